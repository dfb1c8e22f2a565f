#include "analysis/goals/known_goals.h"

#include "util/embedded.h"

typedef struct {
    uint32_t goal;
    unsigned set; /* which of the goal's sets has the word, as a bit */
} Cue;

struct KnownGoals {
    StringTable *names;
    GArray *all_sets; /* of unsigned, by goal: the bits of its sets */
    GHashTable *cues; /* word -> array of Cue */
};

static void add_cues(KnownGoals *known, Cue cue, const char *set)
{
    g_auto(GStrv) words = g_strsplit(set, " ", -1);
    for (char **word = words; *word; word++) {
        GArray *cues = g_hash_table_lookup(known->cues, *word);
        if (!cues) {
            cues = g_array_new(false, false, sizeof(Cue));
            g_hash_table_insert(known->cues, g_strdup(*word), cues);
        }
        g_array_append_val(cues, cue);
    }
}

KnownGoals *known_goals_new(void)
{
    KnownGoals *known = g_new(KnownGoals, 1);
    *known = (KnownGoals){
        string_table_new(), g_array_new(false, false, sizeof(unsigned)),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    g_auto(GStrv) lines =
        g_strsplit(embedded_file("src/analysis/goals/goal-names.txt")->data, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!**line || **line == '#')
            continue;
        g_auto(GStrv) parts = g_strsplit(*line, " | ", -1);
        uint32_t goal = string_table_add(known->names, parts[0]);
        unsigned bit = 1;
        for (char **set = parts + 1; *set; set++, bit *= 2)
            add_cues(known, (Cue){goal, bit}, *set);
        g_array_append_vals(known->all_sets, &(unsigned){bit - 1}, 1);
    }
    return known;
}

void known_goals_free(KnownGoals *known)
{
    string_table_free(known->names);
    g_array_unref(known->all_sets);
    g_hash_table_unref(known->cues);
    g_free(known);
}

const StringTable *known_goal_names(const KnownGoals *known)
{
    return known->names;
}

/* `found` has, for each goal, the bits of the sets that some word so far is in. */
static void match_word(const KnownGoals *known, const char *word, unsigned *found, GArray *fitting)
{
    const GArray *cues = g_hash_table_lookup(known->cues, word);
    for (size_t i = 0; cues && i < cues->len; i++) {
        Cue cue = g_array_index(cues, Cue, i);
        if (found[cue.goal] & cue.set)
            continue;
        found[cue.goal] |= cue.set;
        if (found[cue.goal] == g_array_index(known->all_sets, unsigned, cue.goal))
            g_array_append_val(fitting, cue.goal);
    }
}

GArray *known_goals_fitting(const KnownGoals *known, const StringTable *words)
{
    GArray *fitting = g_array_new(false, false, sizeof(uint32_t));
    g_autofree unsigned *found = g_new0(unsigned, known->names->count);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        match_word(known, word, found, fitting);
        if (g_str_has_suffix(word, "s")) {
            g_autofree char *singular = g_strndup(word, strlen(word) - 1);
            match_word(known, singular, found, fitting);
        }
    }
    return fitting;
}

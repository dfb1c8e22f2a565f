/* Rules for the commands of a shell or an editor. A sub-goal ends at a long pause, or when it has
 * enough distinct commands. */
#include "text/summary.h"

#include "data/value.h"
#include "lexicon/describe.h"
#include "util/text.h"

enum { MAX_SUBGOAL_COMMANDS = 6, MAX_SENTENCE_COMMANDS = 8, PAUSE_US = 30000000 };

/* Commands in order of first use, with how often each was used. */
typedef struct {
    StringTable *names;
    GArray *counts; /* of size_t */
} Tally;

static Tally tally_new(void)
{
    return (Tally){string_table_new(), g_array_new(false, true, sizeof(size_t))};
}

static void tally_add(Tally *tally, const char *command)
{
    uint32_t number = string_table_add(tally->names, command);
    g_array_set_size(tally->counts, tally->names->count);
    g_array_index(tally->counts, size_t, number)++;
}

static int compare_descending(const void *a, const void *b)
{
    return ORDER(*(const size_t *)b, *(const size_t *)a);
}

/* Names the most used commands, in order of first use, and frees the tally. */
static char *tally_finish(Tally tally, size_t limit)
{
    g_autoptr(StringTable) names = tally.names;
    g_autoptr(GArray) counts = tally.counts;
    g_autoptr(GArray) sorted = g_array_copy(counts);
    g_array_sort(sorted, compare_descending);
    limit = MIN(limit, names->count);
    size_t cutoff = g_array_index(sorted, size_t, limit - 1);
    size_t ties = 0; /* how many commands with exactly the cutoff count may be named */
    for (size_t i = 0; i < limit; i++)
        ties += g_array_index(sorted, size_t, i) == cutoff;
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < names->count; i++) {
        size_t count = g_array_index(counts, size_t, i);
        if (count < cutoff || (count == cutoff && ties == 0))
            continue;
        ties -= count == cutoff;
        g_ptr_array_add(items, count > 1 ? g_strdup_printf("%s (%zu times)", names->items[i], count)
                                         : g_strdup(names->items[i]));
    }
    if (names->count > limit)
        g_ptr_array_add(items, g_strdup_printf("%zu more", names->count - limit));
    g_autofree char *list = text_list(items, " and ");
    return g_strconcat("run ", list, NULL);
}

char *summarise_commands(const Timeline *timeline, GArray *subgoals)
{
    Tally whole = tally_new();
    Tally part = tally_new();
    size_t first = 0;
    size_t last = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind != EVENT_ACTION)
            continue;
        g_autofree char *command = abbreviate_action(event);
        bool paused = part.names->count > 0 && event->time_us != NO_TIME &&
                      event->time_us - timeline->events[last].time_us > PAUSE_US;
        if (paused || (part.names->count == MAX_SUBGOAL_COMMANDS &&
                       string_table_find(part.names, command) == NO_STRING)) {
            subgoals_add(subgoals, first, last, tally_finish(part, MAX_SUBGOAL_COMMANDS));
            part = tally_new();
        }
        first = part.names->count == 0 ? i : first;
        last = i;
        tally_add(&whole, command);
        tally_add(&part, command);
    }
    subgoals_add(subgoals, first, last, tally_finish(part, MAX_SUBGOAL_COMMANDS));
    bool is_cut = whole.names->count > MAX_SENTENCE_COMMANDS;
    g_autofree char *list = tally_finish(whole, MAX_SENTENCE_COMMANDS);
    g_autofree char *ending = abbreviate_action(&timeline->events[last]);
    return is_cut ? g_strconcat(list, ", ending with ", ending, NULL) : g_steal_pointer(&list);
}

#include "analysis/search/explanation.h"

#include "analysis/summaries/summaries.h"
#include "data/privacy.h"
#include "store/search.h"

enum { MAX_PASSAGES = 3 };

void explanation_clear(MatchExplanation *explanation)
{
    g_free(explanation->matched);
    g_free(explanation->why);
}

/* Adds the highlighted words of `text` to the set. Returns how many were new. */
static size_t collect_matches(const char *text, StringTable *words)
{
    size_t before = words->count;
    for (const char *mark = strchr(text, *HIGHLIGHT_START); mark;
         mark = strchr(mark + 1, *HIGHLIGHT_START)) {
        g_autofree char *word = g_utf8_strdown(mark + 1, (gssize)strcspn(mark + 1, HIGHLIGHT_END));
        string_table_add(words, word);
    }
    return words->count - before;
}

/* The line with the most matched words that are not yet `shown`; SIZE_MAX if none has any. */
static size_t best_line(char *const *lines, const StringTable *shown)
{
    size_t best = SIZE_MAX;
    size_t best_count = 0;
    for (size_t i = 0; lines[i]; i++) {
        if (!strchr(lines[i], *HIGHLIGHT_START))
            continue;
        g_autoptr(StringTable) words = string_table_new();
        collect_matches(lines[i], words);
        size_t new_words = 0;
        for (size_t k = 0; k < words->count; k++)
            new_words += string_table_find(shown, words->items[k]) == NO_STRING;
        if (new_words > best_count) {
            best_count = new_words;
            best = i;
        }
    }
    return best;
}

/* Sets the explanation's steps to those of the session's sub-goal with this index. */
static void locate_subgoal(const Study *study, const Session *session,
                           MatchExplanation *explanation, size_t index)
{
    g_autoptr(GArray) subgoals = subgoals_load(study->workspace, session->id);
    if (subgoals->len == 0)
        return;
    StoredSubgoal subgoal = g_array_index(subgoals, StoredSubgoal, MIN(index, subgoals->len - 1));
    explanation->first_step = subgoal.first_step;
    explanation->last_step = subgoal.last_step;
}

static bool has_secret(const char *line)
{
    g_autoptr(GString) plain = g_string_new(line);
    g_string_replace(plain, HIGHLIGHT_START, "", 0);
    g_string_replace(plain, HIGHLIGHT_END, "", 0);
    g_autoptr(Pattern) secrets = strpbrk(line, "@" G_CSET_DIGITS) ? privacy_pattern() : NULL;
    return secrets && pattern_matches(secrets, plain->str);
}

/* Greedy set cover: quotes the few passages that together show the most matched words. */
static void quote_matches(const Study *study, const Session *session, MatchExplanation *explanation,
                          const char *query, bool in_intentions)
{
    g_autoptr(StringTable) shown = string_table_new();
    GString *why = g_string_new(NULL);
    g_auto(GStrv) columns = search_highlight(study->workspace, session->id, query, in_intentions);
    static const FtsColumn order[] = {FTS_SUBGOALS, FTS_SITE, FTS_ACTIONS, FTS_SUMMARY};
    size_t count = columns ? g_strv_length(columns) : 0;
    for (size_t c = 0, passages = 0; c < count; c++) {
        FtsColumn column = in_intentions ? FTS_SUMMARY : order[c];
        g_auto(GStrv) lines = g_strsplit(columns[column], "\n", -1);
        for (size_t best = 0; (best = best_line(lines, shown)) != SIZE_MAX; passages++) {
            if (column == FTS_SUBGOALS && passages == 0)
                locate_subgoal(study, session, explanation, best);
            collect_matches(lines[best], shown);
            explanation->secret |= has_secret(lines[best]);
            if (passages < MAX_PASSAGES)
                text_append_item(why, " … ", lines[best]);
        }
    }
    g_string_replace(why, HIGHLIGHT_START, "«", 0);
    g_string_replace(why, HIGHLIGHT_END, "»", 0);
    explanation->why = g_string_free(why, false);
    GString *matched = g_string_new(NULL);
    for (size_t i = 0; i < shown->count; i++)
        text_append_item(matched, " ", shown->items[i]);
    explanation->matched = g_string_free(matched, false);
}

/* The text that is nearest to the query in meaning, or NULL. The caller frees it. */
static char *nearest_passage(const Study *study, const SearchQuery *search, const SearchHit *hit)
{
    if (hit->first_step)
        return subgoal_load_text(study->workspace, hit->session->id, hit->first_step);
    return search->in_intentions ? session_intention(study->workspace, hit->session->id)
                                 : summary_of(study, hit->session);
}

MatchExplanation explain_match(const Study *study, const SearchQuery *search, const SearchHit *hit)
{
    MatchExplanation explanation = {0};
    g_autofree char *words = hit->words > 0 ? fts_query(search->text) : NULL;
    if (words)
        quote_matches(study, hit->session, &explanation, words, search->in_intentions);
    bool other_subgoal = hit->first_step && hit->first_step != explanation.first_step;
    if (!other_subgoal && explanation.why && *explanation.why)
        return explanation;
    g_autofree char *nearest = nearest_passage(study, search, hit);
    g_autofree char *by_words = explanation.why;
    explanation.why = g_strconcat("≈ ", nearest ? nearest : "",
                                  by_words && *by_words ? " … " : NULL, by_words, NULL);
    explanation.first_step = hit->first_step;
    explanation.last_step = hit->last_step;
    return explanation;
}

#include "analysis/search/explanation.h"

#include "analysis/summaries/summaries.h"
#include "data/privacy.h"
#include "text/words.h"

/* The columns of search.explain. It puts bytes 1 and 2 around each match. */
enum { SUMMARY, SUBGOALS, ACTIONS, PLACE };

enum { MAX_PASSAGES = 3 };

void explanation_clear(MatchExplanation *reason)
{
    g_free(reason->matched);
    g_free(reason->why);
}

/* Adds the words marked in `text` to the set. Returns how many were new to it. */
static size_t collect_matches(const char *text, StringTable *words)
{
    size_t before = words->count;
    for (const char *mark = strchr(text, 1); mark; mark = strchr(mark + 1, 1)) {
        g_autofree char *word = g_utf8_strdown(mark + 1, (gssize)strcspn(mark + 1, "\x02"));
        string_table_add(words, word);
    }
    return words->count - before;
}

/* The line with the most matched words that are not yet `shown`; SIZE_MAX if none has any. */
static size_t best_line(char *const *lines, const StringTable *shown)
{
    size_t best = SIZE_MAX;
    size_t most = 0;
    for (size_t i = 0; lines[i]; i++) {
        if (!strchr(lines[i], 1))
            continue;
        g_autoptr(StringTable) words = string_table_new();
        collect_matches(lines[i], words);
        size_t fresh = 0;
        for (size_t k = 0; k < words->count; k++)
            fresh += string_table_find(shown, words->items[k]) == NO_STRING;
        if (fresh > most) {
            most = fresh;
            best = i;
        }
    }
    return best;
}

static void locate_subgoal(const Study *study, const Session *session, MatchExplanation *reason,
                           size_t number)
{
    g_auto(Query) query =
        query_start(study->workspace, "subgoals.get", VALUES(value_int(session->id)));
    for (size_t i = 0; i <= number && query_next(&query); i++) {
        reason->first_step = (uint64_t)query_int(&query, 0);
        reason->last_step = (uint64_t)query_int(&query, 1);
    }
}

static bool has_secret(const char *line)
{
    g_autoptr(GString) plain = g_string_new(line);
    g_string_replace(plain, "\x01", "", 0);
    g_string_replace(plain, "\x02", "", 0);
    g_autoptr(Pattern) secrets = strpbrk(line, "@" G_CSET_DIGITS) ? privacy_pattern() : NULL;
    return secrets && pattern_matches(secrets, plain->str);
}

/* Quotes the few passages that between them show the most matched words. */
static void explain(const Study *study, const Session *session, MatchExplanation *reason,
                    const char *match, bool in_intentions)
{
    g_autoptr(StringTable) shown = string_table_new();
    GString *why = g_string_new(NULL);
    g_auto(Query) query =
        query_start(study->workspace, in_intentions ? "intentions.explain" : "search.explain",
                    VALUES(value_text(match), value_int(session->id)));
    static const int order[] = {SUBGOALS, PLACE, ACTIONS, SUMMARY};
    size_t columns = query_next(&query) ? (in_intentions ? 1 : G_N_ELEMENTS(order)) : 0;
    for (size_t c = 0, passages = 0; c < columns; c++) {
        int column = in_intentions ? 0 : order[c];
        g_auto(GStrv) lines = g_strsplit(query_text(&query, column), "\n", -1);
        for (size_t best = 0; (best = best_line(lines, shown)) != SIZE_MAX; passages++) {
            if (column == SUBGOALS && passages == 0)
                locate_subgoal(study, session, reason, best);
            collect_matches(lines[best], shown);
            reason->secret |= has_secret(lines[best]);
            if (passages < MAX_PASSAGES)
                text_append_item(why, " … ", lines[best]);
        }
    }
    g_string_replace(why, "\x01", "«", 0);
    g_string_replace(why, "\x02", "»", 0);
    reason->why = g_string_free(why, false);
    GString *matched = g_string_new(NULL);
    for (size_t i = 0; i < shown->count; i++)
        text_append_item(matched, " ", shown->items[i]);
    reason->matched = g_string_free(matched, false);
}

/* The caller frees it. */
static char *nearest_passage(const Study *study, const SearchQuery *search, const SearchHit *match)
{
    Value id = value_int(match->session->id);
    if (match->first_step)
        return query_string(study->workspace, "subgoal.get",
                            VALUES(id, value_int(match->first_step)));
    return search->in_intentions ? query_string(study->workspace, "intention.get", VALUES(id))
                                 : summary_of(study, match->session);
}

MatchExplanation explain_match(const Study *study, const SearchQuery *search,
                               const SearchHit *match)
{
    MatchExplanation reason = {0};
    g_autofree char *words = match->words > 0 ? fts_query(search->text) : NULL;
    if (words)
        explain(study, match->session, &reason, words, search->in_intentions);
    bool located = match->first_step && match->first_step != reason.first_step;
    if (!located && reason.why && *reason.why)
        return reason;
    g_autofree char *nearest = nearest_passage(study, search, match);
    g_autofree char *by_words = reason.why;
    reason.why = g_strconcat("≈ ", nearest ? nearest : "", by_words && *by_words ? " … " : NULL,
                             by_words, NULL);
    reason.first_step = match->first_step;
    reason.last_step = match->last_step;
    return reason;
}

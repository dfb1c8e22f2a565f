/* find: the sessions in which someone did this, and how many did. */
#include "commands/matching.h"

#include "analysis/reasons.h"
#include "analysis/spans.h"
#include "analysis/summaries.h"
#include "commands/routes.h"
#include "commands/values.h"
#include "language/words.h"

static void add_hits(const Call *call, const Question *question, const GArray *hits,
                     const char *title)
{
    bool by_words = !question->matching.encoder;
    Table *table = result_add_table(
        call->result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                COLUMN("interface", .spare = true),
                COLUMN("score", by_words ? FORMAT_RATE : FORMAT_SCORE),
                COLUMN("words", .use = USE_DATA), COLUMN("meaning", .use = USE_DATA),
                COLUMN("first_step", .use = USE_DATA), COLUMN("last_step", .use = USE_DATA),
                COLUMN("matched", .use = USE_DATA), COLUMN("why", FORMAT_MARKED, .prose = true),
                COLUMN("summary", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < hits->len; i++) {
        const Match *hit = &g_array_index(hits, Match, i);
        const Session *session = hit->session;
        g_auto(Reason) reason = reason_for(&call->study, question, hit);
        g_autofree char *summary = summary_of(&call->study, session);
        Short at = reason.first_step ? text_short(" --at %" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                                                  reason.first_step, reason.last_step)
                                     : (Short){""};
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->interface), value_real(hit->score),
                                value_real(hit->words), value_real(hit->meaning),
                                value_tally(reason.first_step), value_tally(reason.last_step),
                                value_secret_if(reason.secret, value_text(reason.matched)),
                                value_text(reason.why), value_text(summary),
                                command_link(table, session->reference, "show%s", at.text),
                                command_link(table, session->reference, "show --brief")));
    }
}

static int compare_steps(const void *a, const void *b)
{
    int order = ORDER(((const Match *)a)->steps, ((const Match *)b)->steps);
    return order ? order : match_compare(a, b);
}

static char *name_of(const Match *match)
{
    return span_name(&(Span){
        .session = match->session, match->in_part ? match->first_step : 0, match->last_step});
}

/* The routes of those that have actions, or else the shortest's timeline. */
static Value link_doing(Table *table, const GArray *doing)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < doing->len && names->len < MOST_ROUTES; i++)
        if (g_array_index(doing, Match, i).session->counts[CHANNEL_ACTIONS] > 0)
            g_ptr_array_add(names, name_of(&g_array_index(doing, Match, i)));
    g_autofree char *shortest = name_of(&g_array_index(doing, Match, 0));
    return names->len > 0 ? routes_link(table, names, false)
                          : command_link(table, shortest, "show");
}

static void add_answers(const Call *call, const GArray *matches)
{
    g_autoptr(GArray) doing = matches_doing(matches);
    if (doing->len == 0)
        return;
    g_array_sort(doing, compare_steps);
    const Match *sorted = &g_array_index(doing, Match, 0);
    g_autoptr(GHashTable) people = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Match *match = sorted; match < sorted + doing->len; match++) {
        if (!g_str_equal(match->session->participant, UNKNOWN_PARTICIPANT))
            g_hash_table_add(people, (char *)match->session->participant);
        if (match->session->interface)
            g_hash_table_add(places, (char *)match->session->interface);
    }
    Table *table = result_add_table(
        call->result,
        text_short("who did this: all with %.0f%% of the best score",
                   100 * matches_doing_share(sorted))
            .text,
        COLUMNS(COLUMN("sessions", FORMAT_COUNT),
                COLUMN("participants", FORMAT_COUNT, .heading = "people"),
                COLUMN("interfaces", FORMAT_COUNT, .heading = "sites"),
                COLUMN("fewest_steps", .use = USE_DATA), COLUMN("median_steps", .use = USE_DATA),
                COLUMN("most_steps", .use = USE_DATA),
                COLUMN("steps", .use = USE_DISPLAY, .prose = true),
                COLUMN("shortest", .heading = "shortest route"), OPEN_COLUMN, PREVIEW_COLUMN));
    uint32_t most = sorted[doing->len - 1].steps;
    uint32_t middles[] = {sorted[(doing->len - 1) / 2].steps, sorted[doing->len / 2].steps};
    double median = ((double)middles[0] + middles[1]) / 2;
    g_autofree char *shortest = name_of(sorted);
    table_add(table, VALUES(value_count(doing->len), value_tally(g_hash_table_size(people)),
                            value_tally(g_hash_table_size(places)), value_count(sorted->steps),
                            value_real(median), value_count(most),
                            most > sorted->steps ? table_printf(table, "%u to %u, median %g",
                                                                sorted->steps, most, median)
                                                 : table_printf(table, "%u", most),
                            value_text(shortest), link_doing(table, doing),
                            command_link(table, shortest, "show --brief")));
}

/* What --like names, in words. The caller frees it. */
static char *text_like(const Call *call, Question *question, GError **error)
{
    Range steps;
    g_autoptr(Selection) one = span_load(call, call_text(call, "like"), &steps, error);
    if (!one)
        return NULL;
    const Session *session = one->sessions;
    question->excepted = selection_find(call->study.selection, session->id);
    if (question->in_intentions) {
        char *stated =
            query_string(call->study.workspace, "intention.get", VALUES(value_int(session->id)));
        if (!stated)
            fail_as(error, ERROR_NO_DATA, "%s has no stated intention", session->reference);
        return stated;
    }
    g_autoptr(Timeline) timeline = session_timeline(call->study.workspace, session);
    if (!workspace_check(call->study.workspace, error))
        return NULL;
    g_autoptr(Summary) summary =
        steps.first ? summary_by_rules(
                          &(Timeline){timeline->events + steps.first - 1,
                                      MIN(steps.last, timeline->count) - steps.first + 1, NULL},
                          NULL, study_screen(&call->study, session))
                    : summary_get(&call->study, session, timeline);
    return g_strdup(summary_without_place(summary->sentence, session));
}

static char *text_asked(const Call *call, Question *question, GError **error)
{
    g_autofree char *text = call_prose(call);
    g_autoptr(Names) words = words_to_find(text);
    if (call_flag(call, "like") == (call_argument(call, 0) != NULL))
        fail_as(error, ERROR_USAGE, "`find` takes TEXT, or else --like SESSION");
    else if (call_flag(call, "like"))
        return text_like(call, question, error);
    else if (words->count == 0)
        fail_as(error, ERROR_USAGE, "there is no word to search for in \"%s\"",
                text_excerpt(text).text);
    return *error ? NULL : g_steal_pointer(&text);
}

static bool run_find(Call *call, GError **error)
{
    Question question = {.in_intentions = g_strcmp0(call_text(call, "in"), "intentions") == 0};
    g_autofree char *text = text_asked(call, &question, error);
    question.text = text;
    if (text && question.in_intentions &&
        query_number(call->study.workspace, "intentions.exist", NO_VALUES) == 0)
        return fail_as(error, ERROR_NO_DATA, "no session has a stated intention");
    g_auto(Loan) encoder = {0};
    g_autoptr(GArray) matches = text && call_matching(call, &question.matching, &encoder, error)
                                    ? ranking_match(&call->study, &question, error)
                                    : NULL;
    if (!matches)
        return false;
    size_t most = call_count(call, "top", 10);
    g_autoptr(GArray) hits = matches_best(matches, most);
    g_autofree char *title = g_strdup_printf(
        "%s like: %s · by %s", question.in_intentions ? "intentions" : "sessions",
        call_flag(call, "like") ? call_text(call, "like") : text,
        question.matching.encoder && question.matching.by_words ? "words and meaning"
                                                                : matching_name(question.matching));
    add_hits(call, &question, hits, title);
    add_answers(call, matches);
    const char *what = question.in_intentions ? "stated intention" : "session";
    if (hits->len == 0)
        g_ptr_array_insert(call->result->notes, 0,
                           g_strdup_printf(question.matching.encoder
                                               ? "no %s is near that in meaning"
                                               : "no %s has any of those words",
                                           what));
    else if (call->result->tables->len == 1)
        result_note(call->result, "no %s is near that; these are the nearest", what);
    result_offer(call->result, "in", "behaviour intentions",
                 question.in_intentions ? "intentions" : "behaviour");
    result_offer(call->result, "top", "10 50 500", text_short("%zu", most).text);
    return true;
}

const Command find_command = {
    .name = "find",
    .aliases = "search",
    .arguments = "[TEXT]",
    .most = ANY_NUMBER,
    .summary = "find the sessions in which someone did this",
    .details = "Ranks by the words of summaries, sub-goals, actions and the interface's name, and "
               "by the meaning of summaries and "
               "sub-goals. It shows the passages that matched, and then how many people did this, "
               "in how many steps, and by which "
               "shortest route. Nothing in TEXT is syntax. The first search by meaning downloads "
               "the model; without it, the search is by words.",
    .options =
        OPTIONS(OPTION("top", OPTION_COUNT, "N", "how many (default 10)", .least = 1, .most = 1e9),
                &by_option,
                OPTION("like", OPTION_TEXT, "SESSION",
                       "find more like this session, or like SESSION:FIRST-LAST",
                       .completion = COMPLETE_SESSION),
                OPTION("in", OPTION_CHOICE, "behaviour behavior intentions",
                       "search what was done (the default), or the stated intentions"),
                &encoder_option),
    .needs = NEEDS_SESSIONS,
    .prose = true,
    .run = run_find,
};

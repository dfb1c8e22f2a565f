/* find: the sessions in which someone did this, and how many did. */
#include "commands/search_options.h"

#include "analysis/search/explanation.h"
#include "analysis/search/spans.h"
#include "analysis/summaries/summaries.h"
#include "commands/arguments.h"
#include "commands/routes.h"
#include "text/words.h"

static void add_hits(const CommandContext *context, const SearchQuery *search, const GArray *hits,
                     const char *title)
{
    bool by_words = !search->mode.encoder;
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA),
                COLUMN("interface", .optional = true),
                COLUMN("score", by_words ? FORMAT_RATE : FORMAT_SCORE),
                COLUMN("words", .use = USE_DATA), COLUMN("meaning", .use = USE_DATA),
                COLUMN("first_step", .use = USE_DATA), COLUMN("last_step", .use = USE_DATA),
                COLUMN("matched", .use = USE_DATA), COLUMN("why", FORMAT_MARKED, .long_text = true),
                COLUMN("summary", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < hits->len; i++) {
        const SearchHit *hit = &g_array_index(hits, SearchHit, i);
        const Session *session = hit->session;
        g_auto(MatchExplanation) reason = explain_match(&context->study, search, hit);
        g_autofree char *summary = summary_of(&context->study, session);
        SmallString at = reason.first_step
                             ? small_printf(" --at %" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                                            reason.first_step, reason.last_step)
                             : (SmallString){""};
        table_add(table, VALUES(value_text(session->name), value_text(session->participant),
                                value_text(session->interface), value_real(hit->score),
                                value_real(hit->words), value_real(hit->meaning),
                                value_count_or_null(reason.first_step),
                                value_count_or_null(reason.last_step),
                                value_secret_if(reason.secret, value_text(reason.matched)),
                                value_text(reason.why), value_text(summary),
                                command_link(table, session->reference, "show%s", at.text),
                                command_link(table, session->reference, "show --brief")));
    }
}

static int compare_steps(const void *a, const void *b)
{
    int order = ORDER(((const SearchHit *)a)->steps, ((const SearchHit *)b)->steps);
    return order ? order : search_hit_compare(a, b);
}

static char *name_of(const SearchHit *match)
{
    return span_name(&(Span){.session = match->session,
                             match->route_is_subgoal ? match->first_step : 0,
                             match->last_step});
}

/* The routes of those that have actions, or else the shortest's timeline. */
static Value link_doing(Table *table, const GArray *doing)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < doing->len && names->len < MAX_ROUTES; i++)
        if (g_array_index(doing, SearchHit, i).session->counts[CHANNEL_ACTIONS] > 0)
            g_ptr_array_add(names, name_of(&g_array_index(doing, SearchHit, i)));
    g_autofree char *shortest = name_of(&g_array_index(doing, SearchHit, 0));
    return names->len > 0 ? routes_link(table, names, false)
                          : command_link(table, shortest, "show");
}

static void add_answers(const CommandContext *context, const GArray *matches)
{
    g_autoptr(GArray) doing = search_hits_relevant(matches);
    if (doing->len == 0)
        return;
    g_array_sort(doing, compare_steps);
    const SearchHit *sorted = &g_array_index(doing, SearchHit, 0);
    g_autoptr(GHashTable) people = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (const SearchHit *match = sorted; match < sorted + doing->len; match++) {
        if (!g_str_equal(match->session->participant, UNKNOWN_PARTICIPANT))
            g_hash_table_add(people, (char *)match->session->participant);
        if (match->session->interface)
            g_hash_table_add(places, (char *)match->session->interface);
    }
    Table *table = result_add_table(
        context->result,
        small_printf("who did this: all with %.0f%% of the best score",
                     100 * search_relevance_cutoff(sorted))
            .text,
        COLUMNS(COLUMN("sessions", FORMAT_COUNT),
                COLUMN("participants", FORMAT_COUNT, .heading = "people"),
                COLUMN("interfaces", FORMAT_COUNT, .heading = "sites"),
                COLUMN("fewest_steps", .use = USE_DATA), COLUMN("median_steps", .use = USE_DATA),
                COLUMN("most_steps", .use = USE_DATA),
                COLUMN("steps", .use = USE_DISPLAY, .long_text = true),
                COLUMN("shortest", .heading = "shortest route"), OPEN_COLUMN, PREVIEW_COLUMN));
    uint32_t most = sorted[doing->len - 1].steps;
    uint32_t middles[] = {sorted[(doing->len - 1) / 2].steps, sorted[doing->len / 2].steps};
    double median = ((double)middles[0] + middles[1]) / 2;
    g_autofree char *shortest = name_of(sorted);
    table_add(table, VALUES(value_count(doing->len), value_count_or_null(g_hash_table_size(people)),
                            value_count_or_null(g_hash_table_size(places)),
                            value_count(sorted->steps), value_real(median), value_count(most),
                            most > sorted->steps ? table_printf(table, "%u to %u, median %g",
                                                                sorted->steps, most, median)
                                                 : table_printf(table, "%u", most),
                            value_text(shortest), link_doing(table, doing),
                            command_link(table, shortest, "show --brief")));
}

/* What --like names, in words. The caller frees it. */
static char *text_like(const CommandContext *context, SearchQuery *search, GError **error)
{
    StepRange steps;
    g_autoptr(Selection) one =
        session_range_load(context, option_text(context, "like"), &steps, error);
    if (!one)
        return NULL;
    const Session *session = one->sessions;
    search->excluded = selection_find(context->study.selection, session->id);
    if (search->in_intentions) {
        char *stated =
            query_string(context->study.workspace, "intention.get", VALUES(value_int(session->id)));
        if (!stated)
            fail_as(error, ERROR_NO_DATA, "%s has no stated intention", session->reference);
        return stated;
    }
    g_autoptr(Timeline) timeline = session_timeline(context->study.workspace, session);
    if (!workspace_check(context->study.workspace, error))
        return NULL;
    g_autoptr(Summary) summary =
        steps.first ? summary_by_rules(
                          &(Timeline){timeline->events + steps.first - 1,
                                      MIN(steps.last, timeline->count) - steps.first + 1, NULL},
                          NULL, study_screen(&context->study, session))
                    : summary_get(&context->study, session, timeline);
    return g_strdup(summary_without_site(summary->sentence, session));
}

static char *text_asked(const CommandContext *context, SearchQuery *search, GError **error)
{
    g_autofree char *text = command_free_text(context);
    g_autoptr(StringTable) words = query_terms(text);
    if (option_given(context, "like") == (command_argument(context, 0) != NULL))
        fail_as(error, ERROR_USAGE, "`find` takes TEXT, or else --like SESSION");
    else if (option_given(context, "like"))
        return text_like(context, search, error);
    else if (words->count == 0)
        fail_as(error, ERROR_USAGE, "there is no word to search for in \"%s\"",
                text_excerpt(text).text);
    return *error ? NULL : g_steal_pointer(&text);
}

static bool run_find(CommandContext *context, GError **error)
{
    SearchQuery search = {.in_intentions =
                              g_strcmp0(option_text(context, "in"), "intentions") == 0};
    g_autofree char *text = text_asked(context, &search, error);
    search.text = text;
    if (text && search.in_intentions &&
        query_number(context->study.workspace, "intentions.exist", NO_VALUES) == 0)
        return fail_as(error, ERROR_NO_DATA, "no session has a stated intention");
    g_auto(CacheLease) encoder = {0};
    g_autoptr(GArray) matches =
        text && search_mode_from_options(context, &search.mode, &encoder, error)
            ? search_sessions(&context->study, &search, error)
            : NULL;
    if (!matches)
        return false;
    size_t most = option_count_or(context, "top", 10);
    g_autoptr(GArray) hits = search_hits_top(matches, most);
    g_autofree char *title = g_strdup_printf(
        "%s like: %s · by %s", search.in_intentions ? "intentions" : "sessions",
        option_given(context, "like") ? option_text(context, "like") : text,
        search.mode.encoder && search.mode.by_words ? "words and meaning"
                                                    : search_mode_name(search.mode));
    add_hits(context, &search, hits, title);
    add_answers(context, matches);
    const char *what = search.in_intentions ? "stated intention" : "session";
    if (hits->len == 0)
        g_ptr_array_insert(context->result->notes, 0,
                           g_strdup_printf(search.mode.encoder ? "no %s is near that in meaning"
                                                               : "no %s has any of those words",
                                           what));
    else if (context->result->tables->len == 1)
        result_note(context->result, "no %s is near that; these are the nearest", what);
    result_add_cycle_option(context->result, "in", "behaviour intentions",
                            search.in_intentions ? "intentions" : "behaviour");
    result_add_cycle_option(context->result, "top", "10 50 500", small_printf("%zu", most).text);
    return true;
}

const Command find_command = {
    .name = "find",
    .aliases = "search",
    .arguments = "[TEXT]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .summary = "find the sessions in which someone did this",
    .details = "Ranks by the words of summaries, sub-goals, actions and the interface's name, and "
               "by the meaning of summaries and "
               "sub-goals. It shows the passages that matched, and then how many people did this, "
               "in how many steps, and by which "
               "shortest route. Nothing in TEXT is syntax. The first search by meaning downloads "
               "the model; without it, the search is by words.",
    .options = OPTIONS(
        OPTION("top", OPTION_COUNT, "N", "how many (default 10)", .min = 1, .max = 1e9), &by_option,
        OPTION("like", OPTION_TEXT, "SESSION",
               "find more like this session, or like SESSION:FIRST-LAST",
               .completion = COMPLETE_SESSION),
        OPTION("in", OPTION_CHOICE, "behaviour behavior intentions",
               "search what was done (the default), or the stated intentions"),
        &encoder_option),
    .needs = NEEDS_SESSIONS,
    .free_text = true,
    .run = run_find,
};

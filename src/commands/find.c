/* find: the sessions in which someone did this, and how many did. */
#include "commands/search_options.h"

#include "analysis/search/explanation.h"
#include "analysis/search/hit_statistics.h"
#include "analysis/summaries/summaries.h"
#include "commands/arguments.h"
#include "commands/routes.h"
#include "store/search.h"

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
        g_auto(MatchExplanation) explanation = explain_match(&context->study, search, hit);
        g_autofree char *summary = summary_of(&context->study, session);
        SmallString at = explanation.first_step
                             ? small_printf(" --at %" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT,
                                            explanation.first_step, explanation.last_step)
                             : (SmallString){""};
        table_add(table,
                  VALUES(value_text(session->name), value_text(session->participant),
                         value_text(session->interface), value_real(hit->score),
                         value_real(hit->words), value_real(hit->meaning),
                         value_count_or_null(explanation.first_step),
                         value_count_or_null(explanation.last_step),
                         value_secret_if(explanation.secret, value_text(explanation.matched)),
                         value_text(explanation.why), value_text(summary),
                         command_link(table, session->reference, "show%s", at.text),
                         command_link(table, session->reference, "show --brief")));
    }
}

/* Opens the routes of the hits that have actions, or else the timeline of the shortest hit. */
static Value link_routes(Table *table, const GArray *relevant, const char *shortest)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < relevant->len && names->len < MAX_ROUTES; i++) {
        const SearchHit *hit = &g_array_index(relevant, SearchHit, i);
        if (hit->session->counts[CHANNEL_ACTIONS] > 0)
            g_ptr_array_add(names, hit_route_name(hit));
    }
    return names->len > 0 ? routes_link(table, names, false)
                          : command_link(table, shortest, "show");
}

static void add_statistics(const CommandContext *context, const GArray *all_hits)
{
    g_auto(HitStatistics) statistics = hit_statistics(all_hits);
    const GArray *relevant = statistics.relevant;
    if (relevant->len == 0)
        return;
    const SearchHit *first = &g_array_index(relevant, SearchHit, 0);
    Table *table = result_add_table(
        context->result,
        small_printf("who did this: all with at least %.0f%% of the best score",
                     100 * search_relevance_cutoff(first))
            .text,
        COLUMNS(COLUMN("sessions", FORMAT_COUNT),
                COLUMN("participants", FORMAT_COUNT, .heading = "people"),
                COLUMN("interfaces", FORMAT_COUNT, .heading = "sites"),
                COLUMN("fewest_steps", .use = USE_DATA), COLUMN("median_steps", .use = USE_DATA),
                COLUMN("most_steps", .use = USE_DATA),
                COLUMN("steps", .use = USE_DISPLAY, .long_text = true),
                COLUMN("shortest", .heading = "shortest route"), OPEN_COLUMN, PREVIEW_COLUMN));
    uint32_t max_steps = g_array_index(relevant, SearchHit, relevant->len - 1).steps;
    Value steps = max_steps > first->steps
                      ? table_printf(table, "%u to %u, median %g", first->steps, max_steps,
                                     statistics.median_steps)
                      : table_printf(table, "%u", max_steps);
    g_autofree char *shortest = hit_route_name(first);
    table_add(table,
              VALUES(value_count(relevant->len), value_count_or_null(statistics.participants),
                     value_count_or_null(statistics.interfaces), value_count(first->steps),
                     value_real(statistics.median_steps), value_count(max_steps), steps,
                     value_text(shortest), link_routes(table, relevant, shortest),
                     command_link(table, shortest, "show --brief")));
}

/* The query for --like, whose own session is excluded from `search`. The caller frees the text. */
static char *text_like(const CommandContext *context, SearchQuery *search, GError **error)
{
    StepRange steps;
    g_autoptr(Selection) one =
        session_range_load(context, option_text(context, "like"), &steps, error);
    if (!one)
        return NULL;
    const Session *session = one->sessions;
    search->excluded = selection_find(context->study.selection, session->id);
    if (!search->in_intentions)
        return search_text_like(&context->study, session, steps.first, steps.last, error);
    char *stated = session_intention(context->study.workspace, session->id);
    if (!stated)
        fail_as(error, ERROR_NO_DATA, "%s has no stated intention", session->reference);
    return stated;
}

/* The text to search for, from the arguments or from --like. The caller frees it. */
static char *read_query(const CommandContext *context, SearchQuery *search, GError **error)
{
    if (option_given(context, "like") == (command_argument(context, 0) != NULL)) {
        fail_as(error, ERROR_USAGE, "`find` takes TEXT, or else --like SESSION");
        return NULL;
    }
    if (option_given(context, "like"))
        return text_like(context, search, error);
    g_autofree char *text = command_free_text(context);
    g_autoptr(StringTable) terms = query_terms(text);
    if (terms->count > 0)
        return g_steal_pointer(&text);
    fail_as(error, ERROR_USAGE, "there is no word to search for in \"%s\"",
            text_excerpt(text).text);
    return NULL;
}

static bool run_find(CommandContext *context, GError **error)
{
    SearchQuery search = {.in_intentions = g_str_equal(option_text(context, "in"), "intentions")};
    g_autofree char *text = read_query(context, &search, error);
    if (!text)
        return false;
    search.text = text;
    if (search.in_intentions && !workspace_has_intentions(context->study.workspace))
        return fail_as(error, ERROR_NO_DATA, "no session has a stated intention");
    g_auto(CacheLease) encoder = {0};
    if (!search_mode_from_options(context, &search.mode, &encoder, error))
        return false;
    g_autoptr(GArray) all_hits = search_sessions(&context->study, &search, error);
    if (!all_hits)
        return false;
    size_t top = option_count(context, "top");
    g_autoptr(GArray) hits = search_hits_top(all_hits, top);
    g_autofree char *title = g_strdup_printf(
        "%s like: %s · by %s", search.in_intentions ? "intentions" : "sessions",
        option_given(context, "like") ? option_text(context, "like") : text,
        search.mode.encoder && search.mode.by_words ? "words and meaning"
                                                    : search_mode_name(search.mode));
    add_hits(context, &search, hits, title);
    add_statistics(context, all_hits);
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
    result_add_cycle_option(context->result, "top", "10 50 500", small_printf("%zu", top).text);
    return true;
}

const Command find_command = {
    .name = "find",
    .aliases = "search",
    .arguments = "[TEXT]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_SEARCH,
    .summary = "find the sessions in which someone did this",
    .details = "Ranks sessions by the words of their summaries, sub-goals, actions and interface "
               "(BM25), and by the meaning of their summaries and sub-goals (sentence embeddings). "
               "It shows the passages that matched, and then how many people did this, in how many "
               "steps, and by which shortest route. Nothing in TEXT is syntax. The first search by "
               "meaning downloads the model; without it, the search is by words.",
    .example = "find book a table --by words --top 3",
    .compare = "`find` starts from a goal that you describe. `synonyms` discovers the goals that "
               "several routes share, and `sessions --where` chooses by exact fields.",
    .options = OPTIONS(OPTION("top", OPTION_COUNT, "N", "how many sessions to list", .min = 1,
                              .max = 1e9, .default_value = "10"),
                       &by_option,
                       OPTION("like", OPTION_TEXT, "SESSION",
                              "find more like this session, or like SESSION:FIRST-LAST",
                              .completion = COMPLETE_SESSION),
                       OPTION("in", OPTION_CHOICE, "behaviour behavior intentions",
                              "search what was done, or the stated intentions",
                              .default_value = "behaviour"),
                       &encoder_option),
    .needs = NEEDS_SESSIONS,
    .free_text = true,
    .run = run_find,
};

/* find: the sessions that answer a question, or else the sessions that are most like a text. */
#include "commands/search_options.h"

#include "analysis/search/explanation.h"
#include "analysis/search/questions.h"
#include "analysis/search/reranking.h"
#include "analysis/summaries/summaries.h"
#include "commands/arguments.h"
#include "commands/journey_options.h"
#include "commands/match.h"
#include "store/search.h"
#include "store/session_groups.h"
#include "store/session_writer.h"
#include "store/summaries.h"
#include "util/duration.h"

enum { LISTED = 10, ON_SCREEN = 500, MAX_SUMMARISED_WHILE_TYPING = 5000 };

typedef struct {
    CommandContext *context;
    SearchQuery query;
    Reading reading;
    CacheLease encoder, names_encoder;
    bool asked_for_names; /* `names_encoder` is set, if the model can be had */
} Search;

static void search_clear(Search *search)
{
    reading_clear(&search->reading);
    cache_lease_release(&search->encoder);
    cache_lease_release(&search->names_encoder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool choose_mode(Search *search, GError **error)
{
    if (search->asked_for_names && !search->names_encoder.value) { /* a note has said why */
        search->query.mode = (SearchMode){.by_words = true};
        return true;
    }
    return search_mode_from_options(search->context, ENCODER_FOR_SEARCH, &search->query.mode,
                                    &search->encoder, error);
}

/* A question's words are tied to the actions' names by the untuned encoder. */
static SentenceEncoder *encoder_of(void *data, GError **error)
{
    Search *search = data;
    if (g_str_equal(option_text(search->context, "by"), "words"))
        return NULL;
    search->asked_for_names =
        search->asked_for_names ||
        encoder_from_options(search->context, ENCODER_FOR_SENTENCES, "compared by words alone",
                             &search->names_encoder, error);
    return search->names_encoder.value;
}

static bool is_on_screen(const CommandContext *context)
{
    return context->interpreter->frontend.has_screens && !context->nested &&
           !invocation_wants_data(context->invocation);
}

/* Exact hits have no score, so people see their steps instead. `remark` says how the text was read,
 * and goes above the hits: in their title or, on a screen, in a table of its own. */
static Table *add_table(const Search *search, const char *title, const char *remark, bool is_exact)
{
    const CommandContext *context = search->context;
    ColumnUse steps = is_exact ? USE_EVERYWHERE : USE_DATA;
    bool apart = remark && is_on_screen(context);
    g_autofree char *whole =
        g_strconcat(remark && !apart ? remark : "", remark && !apart ? " · " : "", title, NULL);
    Table *table = result_add_table(
        context->result, apart && is_exact ? "sessions" : whole,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = steps),
                COLUMN("interface", .optional = true),
                COLUMN("score", search->query.mode.encoder ? FORMAT_SCORE : FORMAT_RATE),
                COLUMN("words", .use = USE_DATA), COLUMN("meaning", .use = USE_DATA),
                COLUMN("first_step", FORMAT_COUNT, steps, "from step"),
                COLUMN("last_step", FORMAT_COUNT, steps, "to step"),
                COLUMN("matched", .use = USE_DATA), COLUMN("why", FORMAT_MARKED, .long_text = true),
                COLUMN("summary", .use = USE_DATA), COLUMN("pattern", .use = USE_DATA),
                COLUMN("within", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    table->prints_title = true;
    if (apart) {
        Table *reading = result_add_table(context->result, is_exact ? title : "question",
                                          COLUMNS(COLUMN("reading", .long_text = true)));
        reading->no_headings = true;
        table_add(reading, VALUES(value_text(remark)));
    }

    return table;
}

/* The pattern, with its limit. The caller frees the text. */
static char *pattern_text(const Reading *reading)
{
    return g_strconcat(reading->pattern, reading->within ? " within " : NULL, reading->within,
                       NULL);
}

static void offer_pattern(const Search *search)
{
    const Reading *reading = &search->reading;
    g_autoptr(Invocation) match =
        invocation_new(command_find(search->context->interpreter->commands, "match", NULL));
    g_ptr_array_add(match->arguments, g_strdup(reading->pattern));
    invocation_set(match, "within", reading->within);
    invocation_set(match, "where", option_text(search->context, "where"));
    search->context->result->equivalent = invocation_to_line(match);
}

/* The sessions that fit the question's pattern, and the text of their totals. */
static bool find_matches(const Search *search, size_t limit, Matches *matches, SmallString *totals,
                         GError **error)
{
    CommandContext *context = search->context;
    const Reading *reading = &search->reading;
    int64_t within_us = NO_LIMIT;
    if (reading->within && !duration_parse(reading->within, &within_us, error))
        return false;
    g_autoptr(Journeys) journeys = command_open_journeys(
        context,
        (JourneyRequest){.patterns = (const char *[]){reading->pattern}, .pattern_count = 1},
        error);
    g_autoptr(PatternMatcher) matcher =
        journeys ? journeys_matcher(journeys, 0, within_us, error) : NULL;
    if (!matcher)
        return false;
    *matches = matches_find(matcher, journeys->segments->items, limit, context->study.job);
    *totals = matches_totals(matches, journeys->segments->items);
    offer_pattern(search);
    return true;
}

static void add_matches(const Search *search, Table *table, const GArray *listed)
{
    const Study *study = &search->context->study;
    bool has_links = !invocation_wants_data(search->context->invocation);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    for (size_t i = 0; i < listed->len && !job_cancelled(study->job); i++) {
        MatchedSession matched = g_array_index(listed, MatchedSession, i);
        Session session;
        g_string_chunk_clear(strings);
        if (!session_load(study->workspace, matched.session, strings, &session))
            return;
        g_autofree char *summary = summary_of(study, &session);
        table_add(table,
                  VALUES(value_text(session.name), value_text(session.participant),
                         value_text(session.interface), value_null(), value_null(), value_null(),
                         value_count_or_null(matched.first_step),
                         value_count_or_null(matched.last_step), value_null(), value_null(),
                         value_text(summary), value_text(search->reading.pattern),
                         value_text(search->reading.within),
                         has_links ? matched_session_link(table, &session, matched) : value_null(),
                         has_links ? command_link(table, session.reference, "show --brief")
                                   : value_null()));
    }
}

static bool answer_exactly(const Search *search, GError **error)
{
    CommandContext *context = search->context;
    size_t limit = context->nested ? option_count_or(context, "top", LISTED)
                                   : rows_wanted(context, LISTED, ON_SCREEN);
    Matches found;
    SmallString totals;
    if (!find_matches(search, limit, &found, &totals, error))
        return false;
    g_auto(Matches) matches = found;
    g_autofree char *pattern = pattern_text(&search->reading);
    g_autofree char *remark = g_strconcat("read as ", pattern, NULL);
    add_matches(search, add_table(search, totals.text, remark, true), matches.listed);

    if (search->reading.passed_over)
        result_note(context->result, "\"%s\" is in no action's name, and was passed over",
                    search->reading.passed_over);
    /* An empty table is not printed beside a note, and its title never goes to a program. */
    if (matches.sessions == 0 &&
        (context->result->notes->len > 0 || invocation_wants_data(context->invocation)))
        result_note(context->result, "%s · %s", remark, totals.text);
    if (!is_on_screen(context))
        note_more_rows(context, matches.listed->len, matches.sessions, "session");
    result_add_cycle_option(context->result, "top", "500 5000 50000",
                            small_printf("%zu", limit).text);
    return job_check(context->study.job, error);
}

static void add_hits(const Search *search, Table *table, const GArray *hits)
{
    const Study *study = &search->context->study;
    for (size_t i = 0; i < hits->len; i++) {
        const SearchHit *hit = &g_array_index(hits, SearchHit, i);
        const Session *session = hit->session;
        g_auto(MatchExplanation) explanation = explain_match(study, &search->query, hit);
        g_autofree char *summary = summary_of(study, session);
        MatchedSession at = {session->id, (uint32_t)explanation.first_step,
                             (uint32_t)explanation.last_step};
        table_add(table,
                  VALUES(value_text(session->name), value_text(session->participant),
                         value_text(session->interface), value_real(hit->score),
                         value_real(hit->words), value_real(hit->meaning),
                         value_count_or_null(explanation.first_step),
                         value_count_or_null(explanation.last_step),
                         value_secret_if(explanation.secret, value_text(explanation.matched)),
                         value_text(explanation.why), value_text(summary),
                         value_text(search->reading.pattern), value_text(search->reading.within),
                         matched_session_link(table, session, at),
                         command_link(table, session->reference, "show --brief")));
    }
}

/* Keeps the hits that fit the question's pattern. Both are in order of session. */
static bool filter_hits(const Search *search, GArray *hits, GError **error)
{
    Matches found;
    SmallString totals;
    if (!find_matches(search, SIZE_MAX, &found, &totals, error))
        return false;
    g_auto(Matches) matches = found;
    g_autoptr(GHashTable) fitting = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < matches.listed->len; i++)
        g_hash_table_add(fitting, &g_array_index(matches.listed, MatchedSession, i).session);
    unsigned kept = 0;
    for (size_t i = 0; i < hits->len; i++)
        if (g_hash_table_contains(fitting, &g_array_index(hits, SearchHit, i).session->id))
            g_array_index(hits, SearchHit, kept++) = g_array_index(hits, SearchHit, i);
    g_array_set_size(hits, kept);
    return job_check(search->context->study.job, error);
}

/* What a ranking made of the question's order and absence, or NULL. The caller frees it. */
static char *ranking_remark(const Reading *reading)
{
    g_autofree char *pattern = reading->pattern ? pattern_text(reading) : NULL;
    if (pattern)
        return g_strconcat("among those that fit ", pattern, NULL);
    if (reading->ignored && reading->unknown)
        return g_strdup_printf("could not honour %s, as \"%s\" names no action", reading->ignored,
                               reading->unknown);
    return reading->ignored ? g_strdup_printf("could not honour %s", reading->ignored) : NULL;
}

/* A question cannot choose by an attribute, so this offers the condition that does. */
static void note_attribute_values(const Search *search)
{
    enum { MAX_WORDS = 4 }; /* a longer phrase describes a goal */
    g_auto(GStrv) words =
        g_strsplit(search->reading.unknown ? search->reading.unknown : "", " ", -1);
    for (size_t i = 0; g_strv_length(words) <= MAX_WORDS && words[i]; i++) {
        g_autoptr(GPtrArray) keys =
            attribute_keys_with_value(search->context->study.workspace, words[i]);
        if (keys->len == 1)
            result_note(search->context->result,
                        "\"%s\" is a value of %s; leave it out, and add --where \"%s = '%s'\"",
                        words[i], (const char *)keys->pdata[0], (const char *)keys->pdata[0],
                        words[i]);
    }
}

static bool rank(Search *search, GError **error)
{
    CommandContext *context = search->context;
    SearchQuery *query = &search->query;
    if (query->in_intentions && !workspace_has_intentions(context->study.workspace))
        return fail_as(error, ERROR_NO_DATA, "no session has a stated intention");
    if (!choose_mode(search, error))
        return false;
    g_autoptr(GArray) all_hits = search_sessions(&context->study, query, error);
    if (!all_hits || (search->reading.pattern && !filter_hits(search, all_hits, error)) ||
        !search_rerank(&context->study, query, all_hits, error))
        return false;
    size_t top = option_count_or(context, "top", LISTED);
    g_autoptr(GArray) hits = search_hits_top(all_hits, top);
    g_autofree char *title = g_strdup_printf(
        "similar %s: %s · by %s", query->in_intentions ? "intentions" : "sessions",
        option_given(context, "like") ? option_text(context, "like") : query->text,
        query->mode.encoder && query->mode.by_words ? "words and meaning"
                                                    : search_mode_name(query->mode));
    g_autofree char *remark = ranking_remark(&search->reading);
    add_hits(search, add_table(search, title, remark, false), hits);
    if (remark && (hits->len == 0 || invocation_wants_data(context->invocation)))
        result_note(context->result, "%s", remark);
    note_attribute_values(search);
    if (hits->len == 0)
        g_ptr_array_insert(context->result->notes, 0,
                           g_strdup_printf(query->mode.encoder ? "no %s%s is near that in meaning"
                                                               : "no %s%s has any of those words",
                                           query->in_intentions ? "stated intention" : "session",
                                           search->reading.pattern ? " that fits the rest" : ""));
    result_add_cycle_option(context->result, "top", "10 50 500", small_printf("%zu", top).text);
    return true;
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

static bool find_like(Search *search, GError **error)
{
    g_autofree char *text = command_load_sessions(search->context, error)
                                ? text_like(search->context, &search->query, error)
                                : NULL;
    search->query.text = text;
    return text && rank(search, error);
}

/* Half a question must not start a long wait for summaries that the whole one does not need. */
static bool must_wait_for_enter(const CommandContext *context)
{
    int64_t last = session_last_id(context->study.workspace);
    if (!context->invocation->is_unfinished || last <= MAX_SUMMARISED_WHILE_TYPING)
        return false;
    g_autofree char *summary = summary_load_sentence(context->study.workspace, last);
    return !summary;
}

static bool find_text(Search *search, GError **error)
{
    CommandContext *context = search->context;
    g_autofree char *text = command_free_text(context);
    g_autoptr(StringTable) terms = query_terms(text);
    if (terms->count == 0)
        return fail_as(error, ERROR_USAGE, "there is no word to search for in \"%s\"",
                       text_excerpt(text).text);
    if (!search->query.in_intentions &&
        !question_read_in(&context->study, text, encoder_of, search, &search->reading, error))
        return false;
    if (search->reading.pattern && !search->reading.goal)
        return answer_exactly(search, error);
    if (must_wait_for_enter(context)) {
        add_table(search, "similar sessions", NULL, false);
        result_note(
            context->result,
            "no pattern fits those words yet; Enter summarises the sessions and ranks them");
        return true;
    }
    search->query.text = search->reading.goal ? search->reading.goal : text;
    return command_load_sessions(context, error) && rank(search, error);
}

static bool run_find(CommandContext *context, GError **error)
{
    if (option_given(context, "like") == (command_argument(context, 0) != NULL))
        return fail_as(error, ERROR_USAGE, "`find` takes TEXT, or else --like SESSION");
    bool in_intentions = g_str_equal(option_text(context, "in"), "intentions");
    g_auto(Search) search = {context, .query = {.in_intentions = in_intentions}};
    result_add_cycle_option(context->result, "in", "behaviour intentions",
                            in_intentions ? "intentions" : "behaviour");
    return option_given(context, "like") ? find_like(&search, error) : find_text(&search, error);
}

const Command find_command = {
    .name = "find",
    .aliases = "search",
    .arguments = "[TEXT]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_SEARCH,
    .summary = "find the sessions in which someone did this",
    .details =
        "A question about the workspace's own actions, with words such as \"never\", "
        "\"before\", \"twice\" or \"within an hour\", is read as a pattern, and gets exactly the "
        "sessions that fit. Any other text ranks sessions by the words of their summaries, "
        "sub-goals, actions and interface (BM25), and by the meaning of their summaries and "
        "sub-goals (sentence embeddings), and shows the passages that matched. The first "
        "search by meaning downloads the model; without it, the search is by words.",
    .example = "find book a table --by words --top 3",
    .compare =
        "`find` starts from your words, and `match` from a pattern. `synonyms` discovers the "
        "goals that several routes share, and `sessions --where` chooses by exact fields.",
    .options = OPTIONS(OPTION("top", OPTION_COUNT, "N",
                              "how many sessions to list (default 10, but all of an exact answer "
                              "with --csv or --json)",
                              .min = 1, .max = 1e9),
                       &by_option,
                       OPTION("like", OPTION_TEXT, "SESSION",
                              "find more like this session, or like SESSION:FIRST-LAST",
                              .completion = COMPLETE_SESSION),
                       OPTION("in", OPTION_CHOICE, "behaviour behavior intentions",
                              "search what was done, or the stated intentions",
                              .default_value = "behaviour"),
                       &encoder_option),
    .needs = NEEDS_WORKSPACE,
    .free_text = true,
    .run = run_find,
};

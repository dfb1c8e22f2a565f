/* synonyms: different routes to one end. */
#include "commands/grouping_options.h"

#include "analysis/goals/goals.h"
#include "analysis/search/synonyms.h"
#include "commands/completed_runs.h"
#include "commands/routes.h"

static const char *const span_names[] = {"session", "subgoal", "window"};

static void add_pair(const Study *study, Table *table, SpanKind kind, const Spans *spans,
                     const SynonymPair *pair)
{
    g_autofree char *summary_a = span_summary(study, spans, pair->a);
    g_autofree char *summary_b = span_summary(study, spans, pair->b);
    g_autofree char *a = span_name(pair->a);
    g_autofree char *b = span_name(pair->b);
    size_t steps_a = pair->a->route.count;
    size_t steps_b = pair->b->route.count;
    const char *shorter = steps_a < steps_b ? a : b;
    Value link = align_link(table, a, b);
    const char *interface_a = pair->a->session->interface;
    const char *interface_b = pair->b->session->interface;
    bool differ = g_strcmp0(interface_a, interface_b) != 0;
    Value interfaces = interface_a && interface_b
                           ? table_printf(table, "%s%s%s", interface_a, differ ? ", " : "",
                                          differ ? interface_b : "")
                           : value_null();
    table_add(table, VALUES(value_text(span_names[kind]), value_text(a), value_text(b),
                            value_real(pair->similarity), value_text(synonym_kind_name(pair->kind)),
                            table_printf(table, "%zu:%zu", steps_a, steps_b), interfaces,
                            value_count(steps_a), value_count(steps_b),
                            value_text(steps_a == steps_b ? NULL : shorter), value_text(summary_a),
                            value_text(summary_b), link, link));
}

static void add_intention(Table *table, SpanKind kind, const Intention *intention)
{
    const GPtrArray *routes = intention->routes;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < MIN(routes->len, MAX_ROUTES); i++)
        g_ptr_array_add(names, span_name(routes->pdata[i]));
    size_t fewest = ((const Span *)routes->pdata[0])->route.count;
    size_t most = ((const Span *)routes->pdata[routes->len - 1])->route.count;
    table_add(table, VALUES(value_text(span_names[kind]), value_count(routes->len),
                            value_count_or_null(intention->interfaces),
                            most > fewest ? table_printf(table, "%zu to %zu", fewest, most)
                                          : table_printf(table, "%zu", most),
                            value_count(fewest), value_count(most), value_count(intention->uses),
                            value_count_or_null(intention->participants),
                            value_text(intention->name), value_text(names->pdata[0]),
                            routes_link(table, names, false), routes_link(table, names, true)));
}

static void add_tables(CommandContext *context, SearchMode mode, const SpanGroups *groups)
{
    Result *result = context->result;
    add_threshold_cycle(result, groups->threshold);
    bool has_threshold = groups->grouped > 0 || option_given(context, "threshold");
    SmallString how =
        small_printf("%s%s", option_given(context, "windows") ? "windows · " : "",
                     has_threshold ? grouping_title(search_mode_name(mode), groups->threshold).text
                                   : "routes to one end");
    result_add_table(result, small_printf("synonyms · %s", how.text).text,
                     COLUMNS(COLUMN("span", .dim = true, .optional = true), COLUMN("a"),
                             COLUMN("b"), COLUMN("similarity", FORMAT_SCORE, .heading = "cosine"),
                             COLUMN("kind"), COLUMN("steps", .use = USE_DISPLAY),
                             COLUMN("interfaces", .optional = true),
                             COLUMN("steps_a", .use = USE_DATA), COLUMN("steps_b", .use = USE_DATA),
                             COLUMN("shorter", .use = USE_DATA),
                             COLUMN("summary_a", .heading = "summary of a", .long_text = true),
                             COLUMN("summary_b", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    result_add_table(
        result, small_printf("intentions · %s", how.text).text,
        COLUMNS(COLUMN("span", .dim = true), COLUMN("routes", FORMAT_COUNT),
                COLUMN("interfaces", FORMAT_COUNT, .heading = "sites"),
                COLUMN("steps", FORMAT_NUMBER, USE_DISPLAY),
                COLUMN("fewest_steps", .use = USE_DATA), COLUMN("most_steps", .use = USE_DATA),
                COLUMN("uses", FORMAT_COUNT, .optional = true),
                COLUMN("participants", FORMAT_COUNT, .heading = "people", .optional = true),
                COLUMN("intention", .long_text = true), COLUMN("shortest", .use = USE_DATA),
                OPEN_COLUMN, PREVIEW_COLUMN));
}

/* Adds the rows for one kind of span to both tables, and the tables if they are missing. `search`
 * needs only its groups and goals. */
static bool add_synonyms(CommandContext *context, SpanKind kind, GroupingConfig config,
                         SynonymSearch search, GError **error)
{
    const Study *study = &context->study;
    search.least_similarity = config.threshold;
    search.max_pairs = option_count(context, "top");
    search.one_per_session = kind == SPANS_WINDOWS;
    g_autoptr(Synonyms) found = synonyms_find(study, search, error);
    if (!found)
        return false;
    if (context->result->tables->len == 0)
        add_tables(context, config.mode, search.groups);
    for (size_t i = 0; i < found->pairs->len && !job_cancelled(study->job); i++)
        add_pair(study, result_table(context->result, 0), kind, search.groups->spans,
                 &g_array_index(found->pairs, SynonymPair, i));
    for (size_t i = 0; i < MIN(found->intentions->len, search.max_pairs); i++)
        add_intention(result_table(context->result, 1), kind,
                      &g_array_index(found->intentions, Intention, i));
    static const char *const plurals[] = {"sessions", "sub-goals", "windows"};
    if (found->has_more)
        result_note(context->result, "listed %s of %s; a higher --top lists more",
                    text_quantity(found->pairs->len, "pair").text, plurals[kind]);
    return job_check(study->job, error);
}

/* Both of these add the number of spans to `compared`. */
static bool add_sessions(CommandContext *context, GroupingConfig config, size_t *compared,
                         GError **error)
{
    const Study *study = &context->study;
    g_autoptr(FoundGoals) found = goals_find(study, config, error);
    g_autoptr(GoalTable) goals =
        found ? goals_tabulate(study, found, config.mode.encoder, error) : NULL;
    if (!goals)
        return false;
    const Spans *spans = found->groups->spans;
    for (size_t i = 0; i < spans->all->len; i++)
        *compared += selection_find(study->selection, span_at(spans, i)->session->id) != NULL;
    g_autofree uint32_t *goal_of = goal_of_spans(goals, spans);
    return add_synonyms(context, SPANS_SESSIONS, config,
                        (SynonymSearch){found->groups, goal_of, .goal_names = goals->names}, error);
}

static bool add_parts(CommandContext *context, SpanKind kind, size_t max_length,
                      GroupingConfig config, size_t *compared, GError **error)
{
    g_autoptr(SpanGroups) groups =
        span_groups_new(&context->study, kind, max_length, config, error);
    if (!groups)
        return false;
    *compared += groups->spans->all->len;
    return add_synonyms(context, kind, config, (SynonymSearch){.groups = groups}, error);
}

static bool run_synonyms(CommandContext *context, GError **error)
{
    const char *windows = option_text(context, "windows");
    guint64 max_length = SIZE_MAX;
    if (windows && g_ascii_strcasecmp(windows, "all") != 0 &&
        !g_ascii_string_to_unsigned(windows, 10, 2, UINT32_MAX, &max_length, NULL))
        return fail_as(error, ERROR_USAGE, "--windows takes all, or a longest length of 2 or more");
    if (windows && option_given(context, "spans"))
        return fail_as(error, ERROR_USAGE, "give --windows or --spans, not both");
    g_auto(CacheLease) encoder = {0};
    GroupingConfig config;
    if (!grouping_from_options(context, &config, &encoder, error))
        return false;
    const char *spans = option_text(context, "spans");
    size_t compared = 0;
    if (windows && !add_parts(context, SPANS_WINDOWS, max_length, config, &compared, error))
        return false;
    if (!windows && !g_str_equal(spans, "subgoals") &&
        !add_sessions(context, config, &compared, error))
        return false;
    if (!windows && !g_str_equal(spans, "sessions") &&
        !add_parts(context, SPANS_SUBGOALS, 0, config, &compared, error))
        return false;
    if (result_table(context->result, 0)->row_count == 0)
        g_ptr_array_insert(
            context->result->notes, 0,
            g_strdup(
                compared
                    ? "no goal has two different routes; a lower --threshold makes broader goals"
                    : "synonyms need named events or actions on labelled UI elements, "
                      "and these sessions have none"));
    result_add_cycle_option(context->result, "spans", "both sessions subgoals", spans);
    result_add_cycle_option(context->result, "windows", "3 6 all", windows ? windows : "all");
    return !windows || completed_run_record(context, NULL, error);
}

const Command synonyms_command = {
    .name = "synonyms",
    .group = GROUP_SEARCH,
    .summary = "list different routes to one goal",
    .details =
        "Sessions are grouped as by `goals`, and sub-goals or windows in the same way. Any two "
        "different routes of a group are a pair, the most similar first; in a large group only the "
        "commonest routes are paired. Kinds: strategy (one interface, different "
        "actions), usability (different interfaces and operations) and pattern (different "
        "interfaces, the same operations). Pairs of sessions come first, then pairs of "
        "sub-goals. A second table has the groups, as intentions. Routes of named events are "
        "synonyms if they come to the same end, and the commonest are listed first.",
    .example = "synonyms --by words --top 5",
    .compare = "`goals` counts what people try to do, and `synonyms` pairs the ways in which they "
               "do it. Use `find` when you can name the goal, and `align` to see how two routes "
               "differ.",
    .options = OPTIONS(
        OPTION("threshold", OPTION_REAL, "T",
               "group at this similarity, and list only the pairs that reach it (default: group at "
               "one taken from the log, and list all)",
               .max = 1),
        &by_option,
        OPTION("spans", OPTION_CHOICE, "both sessions subgoals",
               "compare whole sessions, sub-goals, or both", .default_value = "both"),
        OPTION("windows", OPTION_TEXT, "all|N",
               "compare every window of 2 to N actions, and not sessions or sub-goals"),
        OPTION("top", OPTION_COUNT, "N",
               "how many pairs and intentions to list for each kind of span", .min = 1, .max = 1e9,
               .default_value = "2000"),
        &encoder_option),
    .needs = NEEDS_SESSIONS,
    .run = run_synonyms,
};

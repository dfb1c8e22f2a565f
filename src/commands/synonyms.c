/* synonyms: different routes to one end. */
#include "commands/search_options.h"

#include "analysis/search/synonyms.h"
#include "commands/completed_runs.h"
#include "commands/routes.h"

static const char *const span_names[] = {"session", "subgoal", "window"};

static void add_pair(Table *table, SpanKind kind, const SynonymPair *pair)
{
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
    table_add(table,
              VALUES(value_text(span_names[kind]), value_text(a), value_text(b),
                     value_real(pair->similarity), value_text(synonym_kind_name(pair->kind)),
                     table_printf(table, "%zu:%zu", steps_a, steps_b), interfaces,
                     value_count(steps_a), value_count(steps_b),
                     value_text(steps_a == steps_b ? NULL : shorter), value_text(pair->a->summary),
                     value_text(pair->b->summary), link, link));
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

/* Adds the rows for one kind of span to both tables. Returns how many spans were compared, or -1
 * on failure. */
static int64_t add_synonyms(CommandContext *context, SpanKind kind, size_t max_length,
                            SynonymSearch search, GError **error)
{
    Spans *spans = spans_read(&context->study, kind, max_length, error);
    search.one_per_session = kind == SPANS_WINDOWS;
    g_autoptr(Synonyms) found = spans ? synonyms_find(&context->study, spans, search, error) : NULL;
    if (!found)
        return -1;
    for (size_t i = 0; i < found->pairs->len; i++)
        add_pair(result_table(context->result, 0), kind,
                 &g_array_index(found->pairs, SynonymPair, i));
    for (size_t i = 0; i < MIN(found->intentions->len, search.max_pairs); i++)
        add_intention(result_table(context->result, 1), kind,
                      &g_array_index(found->intentions, Intention, i));
    if (kind == SPANS_WINDOWS && found->pairs->len == search.max_pairs)
        result_note(context->result, "listed the best %s of windows (--top)",
                    text_quantity(search.max_pairs, "pair").text);
    else if (kind != SPANS_WINDOWS && found->total > found->pairs->len)
        result_note(context->result, "listed the best %s of %s pairs of %s (--top)",
                    text_count(found->pairs->len).text, text_count((int64_t)found->total).text,
                    kind == SPANS_SESSIONS ? "sessions" : "sub-goals");
    return spans->all->len;
}

static void add_tables(Result *result, SynonymSearch search, bool of_windows)
{
    SmallString how = small_printf("%ssimilarity %g or more by %s", of_windows ? "windows · " : "",
                                   search.threshold, search_mode_name(search.mode));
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
    SynonymSearch search = {.mode.by_words = true, .max_pairs = option_count(context, "top")};
    if (study_has_routes(&context->study) &&
        !search_mode_from_options(context, ENCODER_FOR_GOALS, &search.mode, &encoder, error))
        return false;
    search.threshold =
        option_real_or(context, "threshold", synonyms_default_threshold(search.mode));
    add_tables(context->result, search, windows != NULL);
    const char *spans = option_text(context, "spans");
    bool wanted[] = {!windows && !g_str_equal(spans, "subgoals"),
                     !windows && !g_str_equal(spans, "sessions"), windows != NULL};
    int64_t compared = 0;
    for (SpanKind kind = SPANS_SESSIONS; kind <= SPANS_WINDOWS; kind++) {
        int64_t count = wanted[kind] ? add_synonyms(context, kind, max_length, search, error) : 0;
        if (count < 0)
            return false;
        compared += count;
    }
    if (result_table(context->result, 0)->row_count == 0)
        g_ptr_array_insert(
            context->result->notes, 0,
            g_strdup(compared ? "no two routes are that similar; a lower --threshold finds more"
                              : "synonyms need named events or actions on labelled UI elements, "
                                "and these sessions have none"));
    result_add_cycle_option(context->result, "spans", "both sessions subgoals", spans);
    result_add_cycle_option(context->result, "threshold",
                            "0.3 0.35 0.4 0.45 0.5 0.55 0.6 0.65 0.7 0.75 0.8 0.85 0.9 0.95",
                            small_printf("%g", search.threshold).text);
    result_add_cycle_option(context->result, "windows", "3 6 all", windows ? windows : "all");
    return !windows || completed_run_record(context, NULL, error);
}

const Command synonyms_command = {
    .name = "synonyms",
    .group = GROUP_SEARCH,
    .summary = "list different routes whose summaries say the same",
    .details =
        "Similarity is the cosine of the summaries' TF-IDF vectors, that of their sentence "
        "embeddings, or the mean of the two. Kinds: strategy (one interface, different "
        "actions), usability (different interfaces and operations) and pattern (different "
        "interfaces, the same operations). Pairs of sessions come first, then pairs of "
        "sub-goals. A second table clusters them into intentions. Routes of named events are "
        "synonyms only if they come to the same end, and the commonest are listed first.",
    .example = "synonyms --by words --top 5",
    .compare = "`synonyms` discovers the goals that people reach in different ways. Use `find` "
               "when you can name the goal, and `align` to see how two routes differ.",
    .options = OPTIONS(
        OPTION(
            "threshold", OPTION_REAL, "T",
            "the least similarity of a pair (default: by both 0.5, by words 0.4, by meaning 0.65)",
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

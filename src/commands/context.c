/* context: one activity, what it is made of and where it occurs. */
#include "analysis/vocabulary/occurrences.h"
#include "commands/activities.h"
#include "commands/arguments.h"

enum {
    MAX_NEIGHBOURS = 6,
    MAX_TASKS = 12,
    MAX_BRANCHES = 40,
    DEEPEST_BRANCH = 5,
    OCCURRENCES_AT_A_GLANCE = 10
};

typedef struct {
    const CommandContext *call;
    const Lexicon *lexicon;
    Symbol symbol;
    const bool *members;      /* of the group asked for, or NULL for all */
    Table *occurrences;       /* NULL in brief */
    size_t most;              /* of those */
    ActivityUsage usage;      /* in that group */
    uint64_t *before, *after; /* by symbol */
    uint64_t *by_session;     /* by encoded session */
    Value *descriptions;      /* by symbol; null until needed */
} Survey;

static Value neighbour(Survey *survey, Symbol symbol)
{
    if (symbol == NO_SYMBOL)
        return value_null();
    if (survey->descriptions[symbol].type == VALUE_NULL) {
        g_auto(Activity) activity = lexicon_activity(survey->lexicon, symbol);
        /* Beside the activity, even one key shows what this person typed. */
        survey->descriptions[symbol] =
            value_secret_if(activity.has_printable_keys,
                            table_printf(survey->occurrences, "%s", activity.description));
    }
    return survey->descriptions[symbol];
}

static void add_occurrence(Survey *survey, const Session *session, const Occurrence *occurrence)
{
    const Lexicon *lexicon = survey->lexicon;
    if (occurrence->before != NO_SYMBOL)
        survey->before[occurrence->before]++;
    if (occurrence->after != NO_SYMBOL)
        survey->after[occurrence->after]++;
    Table *table = survey->occurrences;
    if (!table || table->row_count == survey->most)
        return;
    size_t last = occurrence->atom + lexicon->vocabulary->lengths[survey->symbol];
    table_add(table,
              VALUES(value_text(session->name), value_text(session->participant),
                     value_text(session->task), value_count(occurrence->atom + 1),
                     neighbour(survey, occurrence->before), neighbour(survey, occurrence->after),
                     command_link(table, session->reference, "show --atoms %s:%zu-%zu",
                                  modality_name(lexicon->modality), occurrence->atom + 1, last)));
}

static void find_occurrences(Survey *survey, OccurrenceFinder *occurrences)
{
    const Study *study = &survey->call->study;
    const GPtrArray *sessions = survey->lexicon->sessions;
    for (size_t s = 0; s < sessions->len && !job_cancelled(study->job); s++) {
        const Session *session = sessions->pdata[s];
        g_autoptr(GArray) found = occurrences_find(occurrences, s, survey->symbol);
        survey->by_session[s] = found->len;
        if (survey->members && !survey->members[session - study->selection->sessions])
            continue;
        for (size_t i = 0; i < found->len; i++)
            add_occurrence(survey, session, &g_array_index(found, Occurrence, i));
    }
}

/* `stem` is what the lines above have left standing at the left. */
static void add_branch(Table *table, const Survey *survey, Symbol symbol, const char *stem,
                       const char *fork, bool secret)
{
    const Lexicon *lexicon = survey->lexicon;
    g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
    const Merge *merge = vocabulary_merge(lexicon->vocabulary, symbol);
    activity.secret |= secret; /* the parts of a secret spell it */
    table_add(
        table,
        VALUES(activity_cell(&activity,
                             table_printf(table, "%s%s%s", stem, fork, activity.abbreviated).text),
               value_text(merge ? activity.id.text : NULL),
               merge ? value_count(survey->usage.counts[symbol]) : value_null(),
               ACTIVITY_LINKS(table, &activity, NULL)));
    if (!merge || text_width(stem) >= 2 * (DEEPEST_BRANCH - 1) || table->row_count > MAX_BRANCHES ||
        (*fork && lexicon->vocabulary->lengths[symbol] == 2))
        return;
    g_autofree char *longer = g_strconcat(stem,
                                          !*fork                        ? ""
                                          : g_str_has_prefix(fork, "└") ? "  "
                                                                        : "│ ",
                                          NULL);
    if (merge->left == merge->right) {
        add_branch(table, survey, merge->left, longer, "└ 2× ", activity.secret);
        return;
    }
    add_branch(table, survey, merge->left, longer, "├ ", activity.secret);
    add_branch(table, survey, merge->right, longer, "└ ", activity.secret);
}

static void add_neighbours(const Survey *survey, const char *title, const uint64_t *counts,
                           bool types)
{
    Table *table = result_add_table(
        survey->call->result, title,
        COLUMNS(COLUMN("description", .long_text = true), COLUMN("count", .use = USE_DATA),
                COLUMN("share", FORMAT_PERCENT), OPEN_COLUMN, PREVIEW_COLUMN));
    table->no_headings = true;
    table->chart = (Chart){.kind = CHART_BARS, .label = "description", .value = "share"};
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
    for (Symbol symbol = 0; symbol < vocabulary_size(survey->lexicon->vocabulary); symbol++)
        if (counts[symbol] > 0)
            g_array_append_vals(best, &(ScoredSymbol){symbol, (double)counts[symbol]}, 1);
    scored_symbols_keep_top(best, MAX_NEIGHBOURS);
    for (size_t i = 0; i < best->len; i++) {
        ScoredSymbol ranked = g_array_index(best, ScoredSymbol, i);
        g_auto(Activity) activity = lexicon_activity(survey->lexicon, ranked.symbol);
        activity.secret |=
            types && activity.has_printable_keys; /* nothing says how many people join the two */
        table_add(table,
                  VALUES(activity_cell(&activity, activity.description),
                         value_count(counts[ranked.symbol]),
                         value_real(ranked.score / (double)survey->usage.counts[survey->symbol]),
                         ACTIVITY_LINKS(table, &activity, NULL)));
    }
}

static void add_tasks(const Survey *survey, const Activity *activity)
{
    const Study *study = &survey->call->study;
    Table *table = result_add_table(survey->call->result, "per 1,000 atoms of each task",
                                    COLUMNS(COLUMN("task"), COLUMN("count", .use = USE_DATA),
                                            COLUMN("per_1000_atoms", FORMAT_RATE), OPEN_COLUMN));
    table->no_headings = true;
    table->chart =
        (Chart){.kind = CHART_BARS, .group = "task", .label = "task", .value = "per_1000_atoms"};
    g_autofree const char **values = selection_values(study->selection, study->workspace, "task");
    g_autoptr(StringTable) tasks = string_table_new();
    g_autoptr(GPtrArray) members = lexicon_group(study, survey->lexicon, values, tasks);
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ScoredSymbol));
    g_autofree uint64_t *counts = g_new0(uint64_t, tasks->count + 1);
    for (uint32_t task = 0; task < tasks->count; task++) {
        const GArray *sessions = members->pdata[task];
        for (size_t i = 0; i < sessions->len; i++)
            counts[task] += survey->by_session[g_array_index(sessions, size_t, i)];
        g_array_append_vals(best,
                            &(ScoredSymbol){task, counts[task] ? 1000 * (double)counts[task] /
                                                                     (double)lexicon_count_atoms(
                                                                         survey->lexicon, sessions)
                                                               : 0},
                            1);
    }
    if (best->len > MAX_TASKS)
        scored_symbols_keep_top(best, MAX_TASKS);
    for (size_t i = 0; i < best->len; i++) {
        ScoredSymbol ranked = g_array_index(best, ScoredSymbol, i);
        g_autofree char *group = g_strconcat("task=", tasks->items[ranked.symbol], NULL);
        table_add(table, VALUES(value_text(tasks->items[ranked.symbol]),
                                value_count(counts[ranked.symbol]), value_real(ranked.score),
                                activity_link(table, activity, group, "")));
    }
}

static void add_facts(const Survey *survey, const Activity *activity)
{
    const ActivityUsage *usage = &survey->usage;
    const char *group = option_text(survey->call, "in");
    Table *facts = fact_table_new(survey->call->result, activity->id.text);
    table_add(facts, VALUES(value_text("meaning"), activity_cell(activity, activity->description)));
    g_autofree char *where =
        group ? g_strconcat(" in ", group, g_str_has_suffix(group, "=") ? "(none)" : "", NULL)
              : NULL;
    g_autofree char *count =
        g_strconcat(text_quantity(usage->counts[survey->symbol], "time").text, where, NULL);
    g_autofree char *people =
        g_strconcat(text_count(usage->participants[survey->symbol]).text, " of ",
                    text_quantity(usage->participant_count, "participant").text, where, NULL);
    fact_table_add(facts, "occurs", count);
    fact_table_add(facts, "used by", people);
}

static void describe(CommandContext *context, const Lexicon *lexicon, OccurrenceFinder *occurrences,
                     Symbol symbol, const bool *members)
{
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autoptr(GArray) group = members ? lexicon_sessions_among(context, lexicon, members) : NULL;
    g_auto(ActivityUsage) usage = occurrences_usage(occurrences, group);
    g_autofree uint64_t *before = g_new0(uint64_t, size);
    g_autofree uint64_t *after = g_new0(uint64_t, size);
    g_autofree uint64_t *by_session = g_new0(uint64_t, lexicon->sessions->len);
    g_autofree Value *descriptions = g_new0(Value, size);
    g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
    Survey survey = {context,    lexicon,     symbol,
                     members,    NULL,        option_count_or(context, "top", SIZE_MAX),
                     usage,      before,      after,
                     by_session, descriptions};
    if (!option_given(context, "brief")) {
        survey.occurrences = result_add_table(
            context->result, small_printf("occurrences of %s", activity.id.text).text,
            COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA), COLUMN("task"),
                    COLUMN("atom", FORMAT_NUMBER, .dim = true), COLUMN("before", .long_text = true),
                    COLUMN("after", .long_text = true), OPEN_COLUMN));
        survey.occurrences->row_limit = option_given(context, "top") ? 0 : OCCURRENCES_AT_A_GLANCE;
    }
    find_occurrences(&survey, occurrences);
    add_facts(&survey, &activity);
    Table *tree = result_add_table(context->result, "merge tree",
                                   COLUMNS(COLUMN("part"), COLUMN("id", .dim = true),
                                           COLUMN("count", FORMAT_COUNT, .dim = true), OPEN_COLUMN,
                                           PREVIEW_COLUMN));
    tree->no_headings = true;
    add_branch(tree, &survey, symbol, "", "", false);
    add_tasks(&survey, &activity);
    add_neighbours(&survey, "comes after", before, activity.has_printable_keys);
    add_neighbours(&survey, "is followed by", after, activity.has_printable_keys);
}

static bool run_context(CommandContext *context, GError **error)
{
    const char *id = command_argument(context, 0);
    Modality modality = MODALITIES;
    size_t rank = 0;
    if (!activity_id_parse(id, &modality, &rank))
        return fail_as(
            error, ERROR_USAGE,
            "\"%s\" is not an activity's id\n  `vocab` lists them: k12 is the keyboard's twelfth",
            text_excerpt(id).text);
    const char *name = option_text(context, "modality");
    if (name && modality != MODALITIES && modality != modality_named(name))
        return fail_as(error, ERROR_USAGE, "%s belongs to --modality %s", id,
                       modality_name(modality));
    g_autofree bool *members = option_given(context, "in")
                                   ? group_members(context, option_text(context, "in"), error)
                                   : NULL;
    if (*error || !study_choose_modality(&context->study,
                                         modality == MODALITIES ? name : modality_name(modality),
                                         &modality, error))
        return false;
    g_autoptr(Lexicon) lexicon = lexicon_for(context, modality, rank, error);
    g_autoptr(OccurrenceFinder) occurrences =
        lexicon ? occurrences_new(&context->study, lexicon, error) : NULL;
    if (!occurrences)
        return false;
    if (rank > lexicon->vocabulary->merge_count)
        return fail(error, "there is no activity %s: the %s vocabulary ends after %s", id,
                    modality_name(modality),
                    text_quantity(lexicon->vocabulary->merge_count, "merge").text);
    describe(context, lexicon, occurrences, (Symbol)(lexicon->vocabulary->atom_count + rank - 1),
             members);
    return job_check(context->study.job, error);
}

const Command context_command = {
    .name = "context",
    .arguments = "ID",
    .min_arguments = 1,
    .max_arguments = 1,
    .summary = "show an activity's occurrences, its parts, and what comes before and after",
    .details = "An activity occurs wherever its atoms do, without overlapping itself. "
               "An id belongs to the vocabulary of the sessions that --where chooses, so give the "
               "same --where as to `vocab`; --in narrows the occurrences and keeps the vocabulary.",
    .options = OPTIONS(
        &modality_option,
        OPTION("in", OPTION_TEXT, "GROUP", "only occurrences in this task, or where KEY=VALUE",
               .completion = COMPLETE_TASK),
        &top_option, OPTION("brief", OPTION_FLAG, NULL, "leave the occurrences out")),
    .needs = NEEDS_SESSIONS,
    .run = run_context,
};

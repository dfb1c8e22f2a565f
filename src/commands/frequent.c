/* frequent: the most frequent activities of each group of sessions. */
#include "analysis/vocabulary/occurrences.h"
#include "commands/activities.h"
#include "commands/arguments.h"
#include "commands/subsequences.h"
#include "store/session_groups.h"

/* Adds the rows of the group whose value of --by is `value`, which is empty for the unlabelled. */
static void add_group(const CommandContext *context, Table *table, const Lexicon *lexicon,
                      OccurrenceFinder *finder, const char *value, const GArray *sessions)
{
    g_auto(ActivityUsage) usage = occurrences_usage(finder, sessions);
    size_t min_length = MAX(option_count(context, "length"), 2); /* an atom is not an activity */
    g_autoptr(GArray) ranking =
        rank_by_count(lexicon->vocabulary, usage.counts, min_length, option_count(context, "top"));
    g_autoptr(StateSamples) samples = occurrences_sample(finder, sessions);
    double atoms = (double)lexicon_count_atoms(lexicon, sessions);
    g_autofree char *group = g_strconcat(option_text(context, "by"), "=", value, NULL);
    for (size_t i = 0; i < ranking->len; i++) {
        ScoredSymbol ranked = g_array_index(ranking, ScoredSymbol, i);
        g_auto(Activity) activity = lexicon_activity_in(lexicon, ranked.symbol, samples);
        table_add(table,
                  VALUES(value_text(*value ? value : NO_VALUE_NAME), value_text(activity.id.text),
                         ACTIVITY_CELLS(&activity), value_count(usage.counts[ranked.symbol]),
                         value_real(1000 * ranked.score / atoms),
                         ACTIVITY_LINKS(table, &activity, group)));
    }
}

static bool run_frequent(CommandContext *context, GError **error)
{
    if (option_given(context, "gaps"))
        return run_subsequences(context, error);
    if (option_given(context, "support"))
        return fail_as(error, ERROR_USAGE, "--support goes with --gaps");
    if (!command_load_sessions(context, error))
        return false;
    const char *key = option_text(context, "by");
    g_autofree const char **values = group_by_values(context, key, error);
    if (!values)
        return false;
    g_autoptr(Lexicon) lexicon =
        lexicon_for_named(context, option_text(context, "modality"), 0, error);
    g_autoptr(OccurrenceFinder) finder =
        lexicon ? occurrences_new(&context->study, lexicon, error) : NULL;
    if (!finder)
        return false;
    for (size_t i = 0; i < context->study.selection->count; i++)
        if (!values[i])
            values[i] = "";
    g_autoptr(StringTable) names = string_table_new();
    g_autoptr(GPtrArray) groups = lexicon_group(&context->study, lexicon, values, names);
    bool is_ungrouped = names->count == 1 && !*names->items[0]; /* no session has a value */
    Table *table = result_add_table(
        context->result,
        small_printf("%s · frequent activities%s%s", lexicon_title(lexicon).text,
                     is_ungrouped ? "" : " by ", is_ungrouped ? "" : key)
            .text,
        COLUMNS(COLUMN("group", .use = is_ungrouped ? USE_DATA : USE_EVERYWHERE, .heading = key),
                COLUMN("id", .dim = true), ACTIVITY_COLUMNS(true),
                COLUMN("count", FORMAT_COUNT, .heading = "total"),
                COLUMN("per_1000_atoms", FORMAT_RATE, .heading = "per 1,000"), OPEN_COLUMN,
                PREVIEW_COLUMN));
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = is_ungrouped ? NULL : "group",
                           .label = "description",
                           .value = "per_1000_atoms",
                           .value_title = "occurrences per 1,000 atoms"};
    occurrences_begin_stage(finder, NULL, 2, "counting activities");
    /* The unlabelled sessions sort first, and are listed last. */
    size_t first = string_table_find(names, "") == 0 ? 1 : 0;
    for (size_t i = 0; i < names->count && !job_cancelled(context->study.job); i++) {
        size_t group = (first + i) % names->count;
        add_group(context, table, lexicon, finder, names->items[group], groups->pdata[group]);
    }
    note_mouse_legend(context, lexicon);
    result_add_cycle_option(context->result, "length", "2 4 8 16",
                            small_printf("%zu", option_count(context, "length")).text);
    result_add_cycle_option(context->result, "by", "task participant interface", key);
    return job_check(context->study.job, error);
}

const Command frequent_command = {
    .name = "frequent",
    .group = GROUP_VOCABULARY,
    .summary = "show each task's most frequent activities as bars",
    .details =
        "Bars are occurrences per 1,000 atoms of the group, so groups of different sizes compare. "
        "An activity occurs wherever its atoms do, without overlapping itself. With --gaps it "
        "lists frequent subsequences instead: actions that many sessions hold in order, with "
        "anything between. Those are grouped only if --by is given, and CSV and JSON get all that "
        "have the --support.",
    .example = "frequent --modality keyboard --length 4 --top 3",
    .compare = "An activity can be frequent in every task; `compare` finds those that tell two "
               "groups apart. `vocab` ranks the activities over all sessions.",
    .options = OPTIONS(
        &modality_option,
        OPTION("by", OPTION_KEYS, "KEY", "group the sessions by this field or attribute",
               .default_value = "task"),
        OPTION("length", OPTION_COUNT, "N", "only those of at least N atoms or actions", .min = 1,
               .max = 1e9, .default_value = "2"),
        OPTION("top", OPTION_COUNT, "N", "activities to list for each group", .min = 1, .max = 1e9,
               .default_value = "10"),
        OPTION("gaps", OPTION_FLAG, NULL, "list subsequences of actions, with anything between"),
        OPTION("support", OPTION_TEXT, "S",
               "with --gaps: only those in at least this share (0.05, 5%) or number of sessions")),
    .needs = NEEDS_WORKSPACE,
    .run = run_frequent,
};

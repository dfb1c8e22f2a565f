/* context: one activity, what it is made of and where it occurs. */
#include "analysis/vocabulary/concordance.h"
#include "commands/activities.h"
#include "commands/arguments.h"

enum {
    MAX_NEIGHBOURS = 6,
    MAX_TREE_ROWS = 40,
    MAX_TREE_DEPTH = 5,
    OCCURRENCES_PRINTED = 10, /* as plain text, without --top */
};

/* The cell for an occurrence's neighbour. `samples` are those of its side, and that side's `cache`
 * has a cell for each symbol, null until needed. */
static Value neighbour_cell(Table *table, const Lexicon *lexicon, const StateSamples *samples,
                            Value *cache, Symbol symbol)
{
    if (symbol == NO_SYMBOL)
        return value_null();
    if (cache[symbol].type == VALUE_NULL) {
        g_auto(Activity) activity = lexicon_activity_in(lexicon, symbol, samples);
        /* Beside the activity, even one key shows what this person typed. */
        cache[symbol] = value_secret_if(activity.has_printable_keys,
                                        table_printf(table, "%s", activity.description));
    }
    return cache[symbol];
}

static void add_occurrences(const CommandContext *context, const Lexicon *lexicon,
                            const Concordance *concordance, const Activity *activity)
{
    Table *table = result_add_table(
        context->result, small_printf("occurrences of %s", activity->id.text).text,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA), COLUMN("task"),
                COLUMN("atom", FORMAT_NUMBER, .dim = true), COLUMN("before", .long_text = true),
                COLUMN("after", .long_text = true), OPEN_COLUMN));
    table->row_limit = option_given(context, "top") ? 0 : OCCURRENCES_PRINTED;
    g_autofree Value *before = g_new0(Value, vocabulary_size(lexicon->vocabulary));
    g_autofree Value *after = g_new0(Value, vocabulary_size(lexicon->vocabulary));
    size_t length = lexicon->vocabulary->lengths[concordance->symbol];
    for (size_t i = 0; i < concordance->lines->len && !job_cancelled(context->study.job); i++) {
        ConcordanceLine line = g_array_index(concordance->lines, ConcordanceLine, i);
        size_t atom = line.occurrence.atom;
        table_add(table,
                  VALUES(value_text(line.session->name), value_text(line.session->participant),
                         value_text(line.session->task), value_count(atom + 1),
                         neighbour_cell(table, lexicon, concordance->samples_before, before,
                                        line.occurrence.before),
                         neighbour_cell(table, lexicon, concordance->samples_after, after,
                                        line.occurrence.after),
                         command_link(table, line.session->reference, "show --atoms %s:%zu-%zu",
                                      modality_name(lexicon->modality), atom + 1, atom + length)));
    }
}

static void add_facts(const CommandContext *context, const Concordance *concordance,
                      const Activity *activity)
{
    const ActivityUsage *usage = &concordance->usage;
    const char *group = option_text(context, "in");
    g_autofree char *where = NULL;
    if (group)
        where = g_strconcat(" in ", group, g_str_has_suffix(group, "=") ? "(none)" : "", NULL);
    g_autofree char *count =
        g_strconcat(text_quantity(usage->counts[concordance->symbol], "time").text, where, NULL);
    g_autofree char *people =
        g_strconcat(text_count(usage->participants[concordance->symbol]).text, " of ",
                    text_quantity(usage->participant_count, "participant").text, where, NULL);
    Table *facts = fact_table_new(context->result, activity->id.text);
    table_add(facts, VALUES(value_text("meaning"), activity_cell(activity, activity->description)));
    fact_table_add(facts, "occurs", count);
    fact_table_add(facts, "used by", people);
}

typedef struct {
    Table *table;
    const Lexicon *lexicon;
    const uint64_t *counts; /* by symbol */
} MergeTree;

/* Adds a row for `symbol`, and rows for its parts below it. The row starts with `indent`, the lines
 * that run down past it, and then `branch`, which is empty for the root. */
static void add_subtree(const MergeTree *tree, Symbol symbol, const char *indent,
                        const char *branch, bool in_secret)
{
    const Vocabulary *vocabulary = tree->lexicon->vocabulary;
    const Merge *merge = vocabulary_merge(vocabulary, symbol);
    g_auto(Activity) activity = lexicon_activity(tree->lexicon, symbol);
    activity.secret |= in_secret; /* the parts of a secret would spell it out */
    Value label = table_printf(tree->table, "%s%s%s", indent, branch, activity.abbreviated);
    table_add(tree->table, VALUES(activity_cell(&activity, label.text),
                                  value_text(merge ? activity.id.text : NULL),
                                  merge ? value_count(tree->counts[symbol]) : value_null(),
                                  ACTIVITY_LINKS(tree->table, &activity, NULL)));

    bool is_root = *branch == '\0';
    bool parts_are_obvious = !is_root && vocabulary->lengths[symbol] == 2;
    bool too_large =
        text_width(indent) >= 2 * (MAX_TREE_DEPTH - 1) || tree->table->row_count > MAX_TREE_ROWS;
    if (!merge || parts_are_obvious || too_large)
        return;
    const char *rail = g_str_has_prefix(branch, "└") ? "  " : "│ ";
    g_autofree char *deeper = g_strconcat(indent, is_root ? "" : rail, NULL);
    if (merge->left == merge->right) {
        add_subtree(tree, merge->left, deeper, "└ 2× ", activity.secret);
    } else {
        add_subtree(tree, merge->left, deeper, "├ ", activity.secret);
        add_subtree(tree, merge->right, deeper, "└ ", activity.secret);
    }
}

static void add_merge_tree(Result *result, const Lexicon *lexicon, const Concordance *concordance)
{
    Table *table = result_add_table(result, "merge tree",
                                    COLUMNS(COLUMN("part"), COLUMN("id", .dim = true),
                                            COLUMN("count", FORMAT_COUNT, .dim = true), OPEN_COLUMN,
                                            PREVIEW_COLUMN));
    table->no_headings = true;
    add_subtree(&(MergeTree){table, lexicon, concordance->usage.counts}, concordance->symbol, "",
                "", false);
}

static void add_task_rates(Result *result, const Concordance *concordance, const Activity *activity)
{
    Table *table = result_add_table(result, "per 1,000 atoms of each task",
                                    COLUMNS(COLUMN("task"), COLUMN("count", .use = USE_DATA),
                                            COLUMN("per_1000_atoms", FORMAT_RATE), OPEN_COLUMN));
    table->no_headings = true;
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "task",
                           .label = "task",
                           .value = "per_1000_atoms",
                           .value_title = "occurrences per 1,000 atoms"};
    for (size_t i = 0; i < concordance->task_rates->len; i++) {
        TaskRate rate = g_array_index(concordance->task_rates, TaskRate, i);
        g_autofree char *group = g_strconcat("task=", rate.task, NULL);
        table_add(table, VALUES(value_text(rate.task), value_count(rate.count),
                                value_real(rate.per_1000_atoms),
                                activity_link(table, activity, group, "")));
    }
}

/* The commonest neighbours on one side of `activity`, which occurs `total` times. */
static void add_neighbours(Result *result, const char *title, const Lexicon *lexicon,
                           const uint64_t *counts, const StateSamples *samples,
                           const Activity *activity, uint64_t total)
{
    Table *table = result_add_table(
        result, title,
        COLUMNS(COLUMN("description", .long_text = true), COLUMN("count", .use = USE_DATA),
                COLUMN("share", FORMAT_PERCENT), OPEN_COLUMN, PREVIEW_COLUMN));
    table->no_headings = true;
    table->chart = (Chart){.kind = CHART_BARS, .label = "description", .value = "share"};
    g_autoptr(GArray) ranking = rank_by_count(lexicon->vocabulary, counts, 1, MAX_NEIGHBOURS);
    for (size_t i = 0; i < ranking->len; i++) {
        ScoredSymbol ranked = g_array_index(ranking, ScoredSymbol, i);
        g_auto(Activity) neighbour = lexicon_activity_in(lexicon, ranked.symbol, samples);
        /* Together the two may spell what only one person typed. */
        neighbour.secret |= activity->has_printable_keys && neighbour.has_printable_keys;
        table_add(table, VALUES(activity_cell(&neighbour, neighbour.description),
                                value_count(counts[ranked.symbol]),
                                value_real(ranked.score / (double)total),
                                ACTIVITY_LINKS(table, &neighbour, NULL)));
    }
}

/* Reads the argument. `*name` becomes the modality that the id or --modality names, or NULL. */
static bool read_activity_id(const CommandContext *context, const char **name, size_t *rank,
                             GError **error)
{
    const char *id = command_argument(context, 0);
    Modality modality = MODALITIES;
    if (!activity_id_parse(id, &modality, rank))
        return fail_as(
            error, ERROR_USAGE,
            "\"%s\" is not an activity's id\n  `vocab` lists them: k12 is the keyboard's twelfth",
            text_excerpt(id).text);
    *name = option_text(context, "modality");
    if (modality == MODALITIES)
        return true;
    if (*name && modality != modality_named(*name))
        return fail_as(error, ERROR_USAGE, "%s belongs to --modality %s", id,
                       modality_name(modality));
    *name = modality_name(modality);
    return true;
}

static bool run_context(CommandContext *context, GError **error)
{
    const char *name = NULL;
    size_t rank = 0;
    if (!read_activity_id(context, &name, &rank, error))
        return false;
    const char *group = option_text(context, "in");
    g_autofree bool *members = group ? group_members(context, group, error) : NULL;
    Modality modality = MODALITIES;
    if ((group && !members) || !study_choose_modality(&context->study, name, &modality, error))
        return false;
    g_autoptr(Lexicon) lexicon = lexicon_get_preferred(&context->study, modality, rank, error);
    if (!lexicon)
        return false;
    if (rank > lexicon->vocabulary->merge_count)
        return fail(error, "there is no activity %s: the %s vocabulary ends after %s",
                    command_argument(context, 0), modality_name(modality),
                    text_quantity(lexicon->vocabulary->merge_count, "merge").text);
    Symbol symbol = (Symbol)(lexicon->vocabulary->atom_count + rank - 1);
    if (!lexicon_check_not_withheld(lexicon, symbol, error))
        return false;
    bool brief = option_given(context, "brief");
    size_t max_lines = brief ? 0 : option_count_or(context, "top", SIZE_MAX);
    g_autoptr(Concordance) concordance =
        concordance_new(&context->study, lexicon, symbol, members, max_lines, error);
    if (!concordance)
        return false;

    g_auto(Activity) activity = members ? lexicon_activity_in(lexicon, symbol, concordance->samples)
                                        : lexicon_activity(lexicon, symbol);
    if (!brief)
        add_occurrences(context, lexicon, concordance, &activity);
    add_facts(context, concordance, &activity);
    add_merge_tree(context->result, lexicon, concordance);
    add_task_rates(context->result, concordance, &activity);
    uint64_t total = concordance->usage.counts[symbol];
    add_neighbours(context->result, "comes after", lexicon, concordance->before,
                   concordance->samples_before, &activity, total);
    add_neighbours(context->result, "is followed by", lexicon, concordance->after,
                   concordance->samples_after, &activity, total);
    note_mouse_legend(context, lexicon);
    return job_check(context->study.job, error);
}

const Command context_command = {
    .name = "context",
    .arguments = "ID",
    .min_arguments = 1,
    .max_arguments = 1,
    .group = GROUP_VOCABULARY,
    .summary = "show an activity's occurrences, its parts, and what comes before and after",
    .details = "An activity occurs wherever its atoms do, without overlapping itself. "
               "An id belongs to the vocabulary of the sessions that --where chooses, so give the "
               "same --where as to `vocab`; --in narrows the occurrences and keeps the vocabulary.",
    .example = "context k12 --top 5",
    .compare = "This looks into one activity that `vocab`, `frequent` or `compare` lists. In the "
               "workbench, Enter on an activity runs it.",
    .options = OPTIONS(&modality_option,
                       OPTION("in", OPTION_TEXT, "GROUP",
                              "only occurrences in this task, or where KEY=VALUE",
                              .completion = COMPLETE_TASK),
                       &top_option,
                       OPTION("brief", OPTION_FLAG, NULL, "leave out the list of occurrences",
                              .plain_view = true)),
    .needs = NEEDS_SESSIONS,
    .unlisted = true,
    .run = run_context,
};

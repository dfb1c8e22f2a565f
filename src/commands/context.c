/* context: one activity, what it is made of and where it occurs. */
#include "analysis/vocabulary/concordance.h"
#include "analysis/vocabulary/profiles.h"
#include "commands/activities.h"
#include "commands/arguments.h"
#include "util/intern_table.h"

enum {
    MAX_TREE_ROWS = 40,
    MAX_TREE_DEPTH = 5,
    OCCURRENCES_PRINTED = 10,      /* as plain text, without --top */
    OCCURRENCES_ON_SCREEN = 50000, /* in the workbench, without --top */
};

typedef struct {
    Table *table;
    const Lexicon *lexicon;
    InternTable *neighbours; /* those described so far: a symbol, and then its atoms' states */
    GArray *cells;           /* a Value for each of them */
    GByteArray *key;         /* scratch for `neighbours` */
} OccurrenceList;

/* The cell for an occurrence's neighbour, whose atoms have these states. */
static Value neighbour_cell(const OccurrenceList *list, Symbol symbol, const AtomState *states)
{
    GByteArray *key = g_byte_array_set_size(list->key, 0);
    g_byte_array_append(key, (const uint8_t *)&symbol, sizeof symbol);
    g_byte_array_append(key, states, list->lexicon->vocabulary->lengths[symbol]);
    uint32_t number = intern_table_add(list->neighbours, key->data, key->len);
    if (number == list->cells->len) {
        g_auto(Activity) activity = lexicon_activity_at(list->lexicon, symbol, states);
        /* Beside the activity, even one key shows what this person typed. */
        Value cell = value_secret_if(activity.has_printable_keys,
                                     table_printf(list->table, "%s", activity.description));
        g_array_append_val(list->cells, cell);
    }
    return g_array_index(list->cells, Value, number);
}

static void add_occurrence(ConcordanceLine line, void *data)
{
    const OccurrenceList *list = data;
    const uint32_t *lengths = list->lexicon->vocabulary->lengths;
    Occurrence at = line.occurrence;
    size_t end = at.atom + lengths[at.symbol];
    Value before = value_null();
    Value after = value_null();
    if (at.before != NO_SYMBOL)
        before = neighbour_cell(list, at.before, line.states + at.atom - lengths[at.before]);
    if (at.after != NO_SYMBOL)
        after = neighbour_cell(list, at.after, line.states + end);
    table_add(list->table,
              VALUES(value_text(line.session->name), value_text(line.session->participant),
                     value_text(line.session->task), value_count(at.atom + 1), before, after,
                     command_link(list->table, line.session->reference, "show --atoms %s:%zu-%zu",
                                  modality_name(list->lexicon->modality), at.atom + 1, end)));
}

/* How many of `total` occurrences to list. Programs and files get them all. */
static uint64_t lines_to_list(const CommandContext *context, uint64_t total)
{
    if (option_given(context, "top"))
        return MIN(option_count(context, "top"), total);
    if (total <= OCCURRENCES_ON_SCREEN || context->nested ||
        invocation_wants_data(context->invocation))
        return total;
    uint64_t lines =
        context->interpreter->frontend.has_screens ? OCCURRENCES_ON_SCREEN : OCCURRENCES_PRINTED;
    result_note(context->result, "these are the first %s of %s; --top N lists more",
                text_count((int64_t)lines).text, text_count((int64_t)total).text);
    return lines;
}

static bool add_occurrences(const CommandContext *context, const Lexicon *lexicon, Symbol symbol,
                            const bool *members, uint64_t total, GError **error)
{
    g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
    uint64_t lines = lines_to_list(context, total);
    SmallString title = small_printf("occurrences of %s", activity.id.text);
    if (lines < total && !option_given(context, "top"))
        title = small_printf("first %s %s", text_count((int64_t)lines).text, title.text);
    Table *table = result_add_table(
        context->result, title.text,
        COLUMNS(COLUMN("session"), COLUMN("participant", .use = USE_DATA), COLUMN("task"),
                COLUMN("atom", FORMAT_NUMBER, .dim = true), COLUMN("before", .long_text = true),
                COLUMN("after", .long_text = true), OPEN_COLUMN));
    table->row_limit = option_given(context, "top") ? 0 : OCCURRENCES_PRINTED;
    g_autoptr(InternTable) neighbours = intern_table_new();
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Value));
    g_autoptr(GByteArray) key = g_byte_array_new();
    return concordance_visit(&context->study, lexicon, symbol, members, lines, add_occurrence,
                             &(OccurrenceList){table, lexicon, neighbours, cells, key}, error);
}

static void add_facts(const CommandContext *context, const ActivityUsage *usage, Symbol symbol,
                      const Activity *activity)
{
    const char *group = option_text(context, "in");
    g_autofree char *where = NULL;
    if (group)
        where = g_strconcat(" in ", group, g_str_has_suffix(group, "=") ? "(none)" : "", NULL);
    g_autofree char *count =
        g_strconcat(text_quantity(usage->counts[symbol], "time").text, where, NULL);
    g_autofree char *people =
        g_strconcat(text_count(usage->participants[symbol]).text, " of ",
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

static void add_merge_tree(Result *result, const Lexicon *lexicon, const uint64_t *counts,
                           Symbol symbol)
{
    Table *table = result_add_table(result, "merge tree",
                                    COLUMNS(COLUMN("part"), COLUMN("id", .dim = true),
                                            COLUMN("count", FORMAT_COUNT, .dim = true), OPEN_COLUMN,
                                            PREVIEW_COLUMN));
    table->no_headings = true;
    add_subtree(&(MergeTree){table, lexicon, counts}, symbol, "", "", false);
}

static void add_task_rates(Result *result, const GArray *rates, const Activity *activity)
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
    for (size_t i = 0; i < rates->len; i++) {
        TaskRate rate = g_array_index(rates, TaskRate, i);
        g_autofree char *group = g_strconcat("task=", rate.task, NULL);
        table_add(table, VALUES(value_text(rate.task), value_count(rate.count),
                                value_real(rate.per_1000_atoms),
                                activity_link(table, activity, group, "")));
    }
}

/* The symbol's activity, with another description. The caller clears it. */
static Activity activity_described(const Lexicon *lexicon, Symbol symbol, const char *description)
{
    Activity activity = lexicon_activity(lexicon, symbol);
    g_free(activity.description);
    activity.description = g_strdup(description);
    return activity;
}

/* The commonest neighbours on one side of `activity`, which occurs `total` times. */
static void add_neighbours(Result *result, const char *title, const Lexicon *lexicon,
                           const GArray *neighbours, const Activity *activity, uint64_t total)
{
    Table *table = result_add_table(
        result, title,
        COLUMNS(COLUMN("description", .long_text = true), COLUMN("count", .use = USE_DATA),
                COLUMN("share", FORMAT_PERCENT), OPEN_COLUMN, PREVIEW_COLUMN));
    table->no_headings = true;
    table->chart = (Chart){.kind = CHART_BARS, .label = "description", .value = "share"};
    for (size_t i = 0; i < neighbours->len; i++) {
        ActivityNeighbour ranked = g_array_index(neighbours, ActivityNeighbour, i);
        g_auto(Activity) neighbour = activity_described(lexicon, ranked.symbol, ranked.description);
        /* Together the two may spell what only one person typed. */
        neighbour.secret |= activity->has_printable_keys && neighbour.has_printable_keys;
        table_add(table, VALUES(activity_cell(&neighbour, neighbour.description),
                                value_count(ranked.count),
                                value_real((double)ranked.count / (double)total),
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
    g_auto(ActivityUsage) usage = {0};
    if (!activity_usage_get(&context->study, lexicon, members, &usage, error))
        return false;
    uint64_t total = usage.counts[symbol];
    g_autoptr(ActivityProfile) profile =
        activity_profile_get(&context->study, lexicon, symbol, members, error);
    if (!profile || (!option_given(context, "brief") &&
                     !add_occurrences(context, lexicon, symbol, members, total, error)))
        return false;

    g_auto(Activity) activity = activity_described(lexicon, symbol, profile->description);
    add_facts(context, &usage, symbol, &activity);
    add_merge_tree(context->result, lexicon, usage.counts, symbol);
    add_task_rates(context->result, profile->task_rates, &activity);
    add_neighbours(context->result, "comes after", lexicon, profile->neighbours[NEIGHBOUR_BEFORE],
                   &activity, total);
    add_neighbours(context->result, "is followed by", lexicon, profile->neighbours[NEIGHBOUR_AFTER],
                   &activity, total);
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
               "same --where as to `vocab`; --in narrows the occurrences and keeps the vocabulary. "
               "The workbench lists the first 50,000 occurrences, unless --top asks for more.",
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

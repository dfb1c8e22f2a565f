/* measures: how people type, point and look, and the signs that they are stuck. */
#include "commands/group_conditions.h"
#include "commands/measure_options.h"
#include "store/session_groups.h"
#include "util/number_parser.h"

/* A column of the table, and where its cells come from: a variable, or else texts. */
typedef struct {
    Column column;
    const Variable *variable;
    const char **texts; /* by session of the selection; owned */
    char decimal;       /* the mark in those of its texts that are numbers; 0 if none are */
} Source;

/* The table before it is filled. A row is a group of sessions. */
typedef struct {
    const CommandContext *context;
    Partition groups;
    GArray *sources; /* of Source */
} Layout;

static void source_clear(void *data)
{
    g_free(((Source *)data)->texts);
}

static void add_variable(Layout *layout, const Variable *variable, ColumnUse use)
{
    Source source = {.column = variable->column, .variable = variable};
    source.column.use = use;
    g_array_append_val(layout->sources, source);
}

/* People do not see the measures that are meant for another kind of session. */
static void add_standard(Layout *layout, const GPtrArray *variables, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const Variable *variable = variables->pdata[i];
        add_variable(layout, variable, variable->is_unsuited ? USE_DATA : USE_EVERYWHERE);
    }
}

/* The decimal mark of the numbers among the texts, or 0 if there are none. */
static char mark_of_numbers(const char *const *texts, size_t count)
{
    char decimal = attribute_decimal_mark(texts, count) == ',' ? ',' : '.';
    for (size_t i = 0; i < count; i++)
        if (texts[i] && number_is_plain_decimal(texts[i], decimal))
            return decimal;
    return '\0';
}

/* Adds a column of a field or an attribute, unless there is a column with that key. */
static void add_key(Layout *layout, Column column)
{
    for (size_t i = 0; i < layout->sources->len; i++)
        if (g_ascii_strcasecmp(g_array_index(layout->sources, Source, i).column.key, column.key) ==
            0)
            return;
    const Study *study = &layout->context->study;
    Source source = {.column = column,
                     .texts = selection_values(study->selection, study->workspace, column.key)};
    if (!source.texts)
        return;
    if (!session_field_exists(column.key))
        source.decimal = mark_of_numbers(source.texts, study->selection->count);
    g_array_append_val(layout->sources, source);
}

static Value source_cell(const Source *source, size_t group, size_t session)
{
    if (source->variable)
        return value_real(variable_value(source->variable, group));
    const char *text = source->texts[session];
    if (!text || !source->decimal)
        return value_text(text);
    if (!number_is_plain_decimal(text, source->decimal))
        return number_is_missing(text) ? value_null() : value_text(text);
    g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
    return value_real(g_ascii_strtod(with_point, NULL));
}

/* `first` is the column before the sources, and a link comes after them. */
static Table *table_of_layout(const Layout *layout, const char *title, Column first)
{
    size_t count = layout->sources->len + 2;
    g_autofree Column *columns = g_new(Column, count);
    columns[0] = first;
    for (size_t i = 0; i < layout->sources->len; i++)
        columns[1 + i] = g_array_index(layout->sources, Source, i).column;
    columns[count - 1] = OPEN_COLUMN;
    return result_add_table(layout->context->result, title, (Columns){columns, count});
}

/* `session` is one of the group's. */
static void add_row(Table *table, const Layout *layout, size_t group, size_t session,
                    const char *name, Value link)
{
    g_autofree Value *row = g_new(Value, table->column_count);
    row[0] = value_text(name);
    for (size_t i = 0; i < layout->sources->len; i++)
        row[1 + i] = source_cell(&g_array_index(layout->sources, Source, i), group, session);
    row[table->column_count - 1] = link;
    table_add(table, (Values){row, table->column_count});
}

static void add_chosen(Layout *layout, const GPtrArray *variables)
{
    for (size_t i = 0; i < variables->len; i++) {
        add_variable(layout, variables->pdata[i], USE_EVERYWHERE);
        g_array_index(layout->sources, Source, layout->sources->len - 1).column.optional = false;
    }
}

static bool has_whole_values(const Variable *variable, size_t groups)
{
    for (size_t group = 0; group < groups; group++)
        if (fabs(remainder(variable_value(variable, group), 1)) > 0)
            return false;
    return true;
}

/* A row for each session, which in CSV and JSON ends with its attributes. */
static void add_sessions(Layout *layout, const GPtrArray *variables)
{
    const CommandContext *context = layout->context;
    add_key(layout, (Column)COLUMN("participant", .use = USE_DATA));
    add_key(layout, (Column)COLUMN("task", .optional = true));
    if (option_given(context, "measure")) {
        add_chosen(layout, variables);
    } else {
        add_standard(layout, variables, 0, MEASURE_KEYS_PER_SESSION);
        add_standard(layout, variables, FIRST_AVERAGED_MEASURE, variables->len);
    }
    for (size_t i = 0; i < layout->sources->len; i++) {
        Source *source = &g_array_index(layout->sources, Source, i);
        if (source->variable && source->variable->is_total)
            source->column.heading += strlen("total ");
        if (source->variable && source->column.format == FORMAT_RATE &&
            has_whole_values(source->variable, layout->groups.count))
            source->column.format = FORMAT_COUNT;
        source->column.optional &= !g_str_equal(source->column.key, "path_px");
    }
    g_autoptr(GPtrArray) attributes = attribute_keys(context->study.workspace);
    for (size_t i = 0; i < attributes->len; i++)
        add_key(layout, (Column)COLUMN(attributes->pdata[i], .use = USE_DATA));
    Table *table = table_of_layout(layout, "measures, by session", (Column)COLUMN("session"));
    for (size_t i = 0; i < layout->groups.count; i++) {
        const Session *session = &context->study.selection->sessions[i];
        add_row(table, layout, i, i, session->name,
                command_link(table, session->reference, "show"));
    }
}

/* People see the means per session first. In CSV and JSON they come after the totals. */
static void lay_out_standard_groups(Layout *layout, const GPtrArray *variables,
                                    const Variable *sessions)
{
    add_variable(layout, sessions, USE_DISPLAY);
    for (size_t i = MEASURE_KEYS_PER_SESSION; i < FIRST_AVERAGED_MEASURE; i++)
        add_variable(layout, variables->pdata[i], USE_DISPLAY);
    add_standard(layout, variables, 0, MEASURE_KEYS_PER_SESSION);
    for (size_t i = MEASURE_KEYS_PER_SESSION; i < FIRST_AVERAGED_MEASURE; i++)
        add_variable(layout, variables->pdata[i], USE_DATA);
    add_variable(layout, sessions, USE_DATA);
    add_standard(layout, variables, FIRST_AVERAGED_MEASURE, variables->len);
}

static Value group_link(const CommandContext *context, Table *table, const GPtrArray *attributes,
                        const char *name)
{
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add(terms, option_text(context, "where"));
    condition_add_group(terms, attributes, option_text(context, "by"), name);
    g_autofree char *condition = condition_text(terms);
    g_autofree char *options = measure_options_line(context);
    return command_link(table, condition, "measures%s --where", options);
}

/* A row for each group, which in CSV and JSON ends with each of several keys. */
static void add_groups(Layout *layout, const GPtrArray *variables, const StringTable *names)
{
    const CommandContext *context = layout->context;
    const char *key = option_text(context, "by");
    g_autofree double *sizes = g_new0(double, names->count + 1);
    g_autofree size_t *examples = g_new0(size_t, names->count + 1);
    for (size_t i = 0; i < context->study.selection->count; i++) {
        if (layout->groups.of[i] != NO_STRING) {
            sizes[layout->groups.of[i]]++;
            examples[layout->groups.of[i]] = i;
        }
    }
    Variable sessions = {COLUMN("sessions", FORMAT_COUNT, .optional = true), .values = sizes};
    if (option_given(context, "measure")) {
        add_variable(layout, &sessions, USE_EVERYWHERE);
        add_chosen(layout, variables);
    } else {
        lay_out_standard_groups(layout, variables, &sessions);
    }
    g_auto(GStrv) keys = g_strsplit(key, ",", -1);
    for (char **each = keys; keys[1] && *each; each++)
        if (g_ascii_strcasecmp(g_strstrip(*each), "group") != 0)
            add_key(layout, (Column)COLUMN(*each, .use = USE_DATA));
    g_autofree char *title = g_strdup_printf("measures, by %s · means are per session", key);
    Table *table = table_of_layout(layout, title, (Column)COLUMN("group", .heading = key));
    g_autoptr(GPtrArray) attributes = attribute_keys(context->study.workspace);
    for (size_t i = 0; i < names->count; i++)
        add_row(table, layout, i, examples[i], names->items[i],
                group_link(context, table, attributes, names->items[i]));
}

static bool has_values(const GPtrArray *variables, size_t index)
{
    return ((const Variable *)variables->pdata[index])->values != NULL;
}

static bool has_clicks(const Layout *layout, const GPtrArray *variables)
{
    for (size_t group = 0; group < layout->groups.count; group++)
        if (variable_value(variables->pdata[MEASURE_CLICKS], group) > 0)
            return true;
    return false;
}

static bool check_standard(const Layout *layout, const GPtrArray *variables, GError **error)
{
    if (has_clicks(layout, variables) && !has_values(variables, MEASURE_FITTS_B_MS))
        result_note(
            layout->context->result,
            "Fitts's a and b need a column target_size, and three clicks of different difficulty");
    for (size_t i = 0; i < variables->len; i++)
        if (i != MEASURE_DURATION_MS && has_values(variables, i))
            return true;
    return fail_as(error, ERROR_NO_DATA,
                   "these sessions have no keys, mouse events or times to measure");
}

static bool run_measures(CommandContext *context, GError **error)
{
    const char *key = option_text(context, "by");
    g_autofree const char **values = group_by_values(context, key, error);
    if (!values)
        return false;
    g_autoptr(StringTable) names = string_table_new();
    /* Groups are listed as they first occur, but periods in order of time. */
    g_autofree char *keys = g_strdelimit(g_strdup(key), ",", ' ');
    if (word_in_list("day", keys) || word_in_list("week", keys) || word_in_list("month", keys)) {
        for (size_t i = 0; i < context->study.selection->count; i++)
            if (values[i])
                string_table_add(names, values[i]);
        g_free(string_table_sort(names));
    }
    g_auto(Partition) groups = partition_by_values(&context->study, values, names);
    g_auto(GStrv) chosen = option_measure_names(context);
    g_autoptr(GPtrArray) variables = variables_from_options(context, groups, chosen, error);
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(Source));
    g_array_set_clear_func(sources, source_clear);
    Layout layout = {context, groups, sources};
    if (!variables || (!chosen && !check_standard(&layout, variables, error)))
        return false;
    if (g_ascii_strcasecmp(key, "session") == 0)
        add_sessions(&layout, variables);
    else
        add_groups(&layout, variables, names);
    result_add_cycle_option(context->result, "by", "session participant task", key);
    return true;
}

const Command measures_command = {
    .name = "measures",
    .group = GROUP_MEASURES,
    .summary = "list the standard measures of typing, mouse tracking and gaze",
    .details = "For typing: words a minute, inter-key interval, hold time, rollover, corrections, "
               "error rate, pauses and bursts. For the mouse: path length and Fitts's a and b, and "
               "for trials MAD, AUC, x-flips, initiation and idle time, and peak speed. Rage "
               "clicks, dead clicks and backs are the steps @rage, @dead and @back of a pattern. "
               "A measure that the log cannot give is empty. In CSV and JSON a session's row ends "
               "with its attributes, ready for a mixed model. With --by, counts and path are given "
               "as a group's total and as its mean per session.",
    .example = "measures --by task",
    .compare = "This lists the measures; `differ` tests whether conditions or groups differ in "
               "them.",
    .options =
        OPTIONS(OPTION("by", OPTION_KEYS, "KEY", "a row for each value of this field or attribute",
                       .default_value = "session"),
                MEASURE_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_measures,
};

#include "commands/differ_tables.h"

#include "analysis/measures/test_sentence.h"
#include "commands/measure_options.h"

#define DIFFERENCE_CI "difference, 95% CI"

/* A row of the main table, whose cells are set by key since its columns depend on the number of
 * groups. */
typedef struct {
    Table *table;
    Value *cells;
} Row;

static void set(Row row, const char *key, Value value)
{
    for (size_t i = 0; i < row.table->column_count; i++)
        if (g_str_equal(row.table->columns[i].key, key))
            row.cells[i] = value;
}

static void set_text(Row row, const char *key, const char *text)
{
    set(row, key, *text ? table_printf(row.table, "%s", text) : value_null());
}

/* "mean_a" for the first group. */
static SmallString group_column(const char *figure, size_t group)
{
    return small_printf("%s_%c", figure, (char)('a' + group));
}

static void append_columns(GArray *columns, Columns more)
{
    g_array_append_vals(columns, more.items, (unsigned)more.count);
}

/* A column of one figure for each group. `strings` keeps the keys. */
static void append_group_columns(GArray *columns, const Comparison *comparison,
                                 GStringChunk *strings, Column pattern)
{
    for (size_t group = 0; group < comparison->design->groups; group++) {
        Column column = pattern;
        column.key = string_chunk_copy(strings, group_column(pattern.key, group).text);
        if (pattern.use == USE_DISPLAY)
            column.heading = comparison->names[group];
        g_array_append_val(columns, column);
    }
}

static Table *test_table_new(const Comparison *comparison, bool are_corrected)
{
    const GroupDesign *design = comparison->design;
    TestNames names = test_names(design_of(design->groups, design->same_people));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(Column));
    append_columns(columns, COLUMNS(COLUMN("measure", .use = USE_DATA)));
    append_group_columns(columns, comparison, strings, (Column)COLUMN("n", .use = USE_DATA));
    append_group_columns(columns, comparison, strings, (Column)COLUMN("median", .use = USE_DATA));
    append_columns(columns, COLUMNS(COLUMN("u", .use = USE_DATA), COLUMN("p", .use = USE_DATA),
                                    COLUMN("test", .use = USE_DATA)));
    append_group_columns(columns, comparison, strings, (Column)COLUMN("mean", .use = USE_DATA));
    append_group_columns(columns, comparison, strings, (Column)COLUMN("sd", .use = USE_DATA));
    static const char *const figures[] = {
        "statistic", "df",        "df_error",       "effect",     "effect_name",
        "ci_low",    "ci_high",   "p_parametric",   "p_adjusted", "gg_epsilon",
        "p_gg",      "rank_test", "rank_statistic", "sentence"};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        append_columns(columns, COLUMNS(COLUMN(figures[i], .use = USE_DATA)));
    append_columns(columns, COLUMNS(COLUMN("name", .use = USE_DISPLAY, .heading = "measure"),
                                    COLUMN("sizes", FORMAT_NUMBER, USE_DISPLAY, .heading = "n")));
    append_group_columns(columns, comparison, strings,
                         (Column)COLUMN("shown_mean", FORMAT_NUMBER, USE_DISPLAY));
    append_columns(
        columns,
        COLUMNS(COLUMN("shown_test", .use = USE_DISPLAY, .heading = "test", .uncut = true),
                COLUMN("shown_p", FORMAT_P_VALUE, USE_DISPLAY,
                       .heading = are_corrected ? "Holm p" : "p"),
                COLUMN("shown_effect", .use = USE_DISPLAY, .heading = "effect", .uncut = true,
                       .optional = design->groups > 2),
                COLUMN("interval", .use = USE_DISPLAY, .uncut = true,
                       .heading = design->groups > 2 ? "95% CI" : DIFFERENCE_CI, .optional = true),
                COLUMN("shown_rank_p", FORMAT_P_VALUE, USE_DISPLAY, .heading = "rank p",
                       .optional = true),
                OPEN_COLUMN));
    g_autofree char *title = g_strdup_printf("means of %s people · %s and %s",
                                             design->same_people ? "the same" : "different",
                                             names.test, names.rank_test);
    Table *table = result_add_table(comparison->context->result, title,
                                    (Columns){(const void *)columns->data, columns->len});
    table->prints_title = true;
    return table;
}

static void set_group(Row row, size_t group, size_t count, double median, Value shown)
{
    set(row, group_column("n", group).text, value_count(count));
    set(row, group_column("median", group).text, value_real(median));
    set(row, group_column("shown_mean", group).text, shown);
}

static Value shown_number(Table *table, double number, ColumnFormat format)
{
    if (format == FORMAT_RATE && fabs(number) < 10) /* small means differ in their decimals */
        format = FORMAT_SCORE;
    if (format == FORMAT_PERCENT)
        return table_printf(table, "%.1f%%", 100 * number);
    return table_printf(table, "%s", value_display(value_real(number), format, &(SmallString){""}));
}

static void set_ranks(Row row, Design design, RankTest ranks)
{
    set(row, "rank_test", value_text(test_names(design).rank_test));
    set(row, "rank_statistic", value_real(ranks.statistic));
    set(row, "u", value_real(design == DESIGN_INDEPENDENT ? ranks.statistic : NAN));
    set(row, "p", value_real(ranks.p));
    set(row, "shown_rank_p", value_real(ranks.p));
}

static void set_test(Row row, const VariableTest *tested)
{
    const MeanTest *test = &tested->test;
    set(row, "test", value_text(test_names(test->design).test));
    set(row, "statistic", value_real(test->statistic));
    set(row, "df", value_real(test->df));
    set(row, "df_error", value_real(test->df_error));
    set(row, "effect", value_real(test->effect));
    set(row, "effect_name", value_text(test_names(test->design).effect));
    set(row, "ci_low", value_real(test->ci_low));
    set(row, "ci_high", value_real(test->ci_high));
    set(row, "p_parametric", value_real(test->p));
    set(row, "p_adjusted", value_real(tested->p_adjusted));
    set(row, "gg_epsilon", value_real(test->epsilon));
    set(row, "p_gg", value_real(test->p_corrected));
    set_ranks(row, test->design, test->ranks);
    set_text(row, "shown_test", isnan(test->p) ? "no variance" : test_statistic_text(test).text);
    set(row, "shown_p", value_real(tested->p_adjusted));
    set_text(row, "shown_effect", test_effect_text(test).text);
    set_text(row, "interval", test_interval_text(test, tested->variable->column.format).text);
}

/* Opens the test of one variable, or from that test the sessions' values. */
static Value variable_link(const Comparison *comparison, Table *table, const Variable *variable)
{
    const CommandContext *context = comparison->context;
    g_autofree char *options = measure_options_line(context);
    g_autofree char *key = text_shell_word(variable->column.key);
    if (option_given(context, "measure"))
        return table_printf(table, "measures%s --measure %s", options, key);
    g_autoptr(GString) groups = g_string_new(NULL);
    for (size_t group = 0; group < comparison->design->groups; group++) {
        g_autofree char *word = text_shell_word(comparison->groups[group]);
        g_string_append_printf(groups, " %s", word);
    }
    return table_printf(table, "differ%s --measure %s --%s", options, key, groups->str);
}

static Value sentence_cell(const Comparison *comparison, Table *table, const VariableTest *test,
                           bool are_corrected)
{
    g_autofree char *sentence = test_sentence(test, comparison->names, are_corrected);
    return value_secret_if(test->variable->secret, table_printf(table, "%s", sentence));
}

Table *add_test_table(const Comparison *comparison, const GArray *tests)
{
    Table *table = test_table_new(comparison, tests->len > 1);
    for (size_t i = 0; i < tests->len; i++) {
        const VariableTest *test = &g_array_index(tests, VariableTest, i);
        const Column *column = &test->variable->column;
        g_autofree Value *cells = g_new0(Value, table->column_count);
        Row row = {table, cells};
        set(row, "measure", value_text(column->key));
        set(row, "name", value_text(column->heading));
        g_autoptr(GString) sizes = g_string_new(NULL);
        for (size_t group = 0; group < test->groups; group++) {
            DataSample sample = variable_test_sample(test, group);
            set_group(row, group, sample.count, sample_median(sample),
                      shown_number(table, sample_mean(sample), column->format));
            set(row, group_column("mean", group).text, value_real(sample_mean(sample)));
            set(row, group_column("sd", group).text, value_real(sample_sd(sample)));
            if (group == 0 || !comparison->design->same_people)
                text_append_item(sizes, "+", text_count((int64_t)sample.count).text);
        }
        set_text(row, "sizes", sizes->str);
        set_test(row, test);
        set(row, "sentence", sentence_cell(comparison, table, test, tests->len > 1));
        set(row, "open", variable_link(comparison, table, test->variable));
        table_add(table, (Values){cells, table->column_count});
    }
    return table;
}

void add_f1_row(const Comparison *comparison, Table *table, const char *name, GroupTest result)
{
    g_autofree Value *cells = g_new0(Value, table->column_count);
    Row row = {table, cells};
    set(row, "measure", value_text("f1"));
    set(row, "name", value_text(name));
    for (size_t group = 0; group < comparison->design->groups; group++)
        set_group(row, group, result.counts[group], result.medians[group],
                  shown_number(table, result.medians[group], FORMAT_SCORE));
    set_text(row, "sizes", small_printf("%zu+%zu", result.counts[0], result.counts[1]).text);
    set_ranks(row, DESIGN_INDEPENDENT, (RankTest){result.test.u, result.test.p});
    set_text(row, "shown_test",
             small_printf("U = %g, p = %.3f", result.test.u, result.test.p).text);
    table_add(table, (Values){cells, table->column_count});
}

static void add_sentences(const Comparison *comparison, const GPtrArray *chosen, bool are_corrected)
{
    Table *table = result_add_table(comparison->context->result, "for a paper",
                                    COLUMNS(COLUMN("sentence", .long_text = true)));
    table->no_headings = true;
    for (size_t i = 0; i < chosen->len; i++)
        table_add(table, VALUES(sentence_cell(comparison, table, chosen->pdata[i], are_corrected)));
}

static void add_points(const Comparison *comparison, const GPtrArray *chosen)
{
    Table *table = result_add_table(comparison->context->result,
                                    "each participant, with the mean and its 95% interval",
                                    COLUMNS(COLUMN("measure"), COLUMN("group"),
                                            COLUMN("participant"), COLUMN("value", FORMAT_RATE)));
    table->chart = (Chart){.kind = CHART_POINTS,
                           .group = "measure",
                           .label = "group",
                           .value = "value",
                           .target = "participant"};
    for (size_t i = 0; i < chosen->len; i++) {
        const VariableTest *test = chosen->pdata[i];
        g_autofree char *title = variable_axis_title(test->variable);
        double scale = test->variable->column.format == FORMAT_PERCENT ? 100 : 1;
        for (size_t group = 0; group < test->groups; group++) {
            for (size_t k = 0; k < test->values[group]->len; k++) {
                uint32_t who = g_array_index(test->participants[group], uint32_t, k);
                table_add(table, VALUES(value_secret_if(test->variable->secret, value_text(title)),
                                        value_text(comparison->names[group]),
                                        value_text(comparison->design->participants->items[who]),
                                        value_real(scale *
                                                   g_array_index(test->values[group], double, k))));
            }
        }
    }
}

static void add_pairs(const Comparison *comparison, const GPtrArray *chosen)
{
    Table *table = result_add_table(
        comparison->context->result, "post hoc t-tests, with Holm's correction within a measure",
        COLUMNS(COLUMN("measure"), COLUMN("a", .long_text = true), COLUMN("b", .long_text = true),
                COLUMN("test", .use = USE_DISPLAY, .uncut = true),
                COLUMN("statistic", .use = USE_DATA), COLUMN("df", .use = USE_DATA),
                COLUMN("p_parametric", .use = USE_DATA),
                COLUMN("p_adjusted", FORMAT_P_VALUE, .heading = "Holm p"),
                COLUMN("shown_effect", .use = USE_DISPLAY, .heading = "effect", .uncut = true),
                COLUMN("effect", .use = USE_DATA),
                COLUMN("interval", .use = USE_DISPLAY, .uncut = true, .heading = DIFFERENCE_CI,
                       .optional = true),
                COLUMN("ci_low", .use = USE_DATA), COLUMN("ci_high", .use = USE_DATA),
                COLUMN("p", FORMAT_P_VALUE, .heading = "rank p", .optional = true)));
    for (size_t i = 0; i < chosen->len; i++) {
        const VariableTest *tested = chosen->pdata[i];
        const Column *column = &tested->variable->column;
        g_autoptr(GArray) pairs = variable_test_pairs(tested, comparison->design->same_people);
        for (size_t k = 0; k < pairs->len; k++) {
            const PairTest *pair = &g_array_index(pairs, PairTest, k);
            const MeanTest *test = &pair->test;
            table_add(table,
                      VALUES(value_text(column->key), value_text(comparison->names[pair->a]),
                             value_text(comparison->names[pair->b]),
                             value_text(test_statistic_text(test).text),
                             value_real(test->statistic), value_real(test->df), value_real(test->p),
                             value_real(pair->p_adjusted), value_text(test_effect_text(test).text),
                             value_real(test->effect),
                             value_text(test_interval_text(test, column->format).text),
                             value_real(test->ci_low), value_real(test->ci_high),
                             value_real(test->ranks.p)));
        }
    }
}

void add_detail_tables(const Comparison *comparison, const GPtrArray *chosen, bool are_corrected)
{
    add_sentences(comparison, chosen, are_corrected);
    add_points(comparison, chosen);
    if (comparison->design->groups > 2)
        add_pairs(comparison, chosen);
}

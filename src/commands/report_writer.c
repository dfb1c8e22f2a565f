#include "commands/report_writer.h"

#include "commands/gaze_options.h"
#include "commands/search_options.h"
#include "data/row_sorter.h"

enum { MAX_ROWS = 120, MAX_UNFOLDED_ROWS = 25, MAX_UNFOLDED_BARS = 40, MAX_MATRIX_CELLS = 900 };

static void open_section(Report *report)
{
    if (report->heading) {
        document_add(report->document, BLOCK_HEADING, "%s", report->heading);
        document_add(report->document, BLOCK_PARAGRAPH, "%s", report->introduction);
    }
    if (report->subheading)
        report_add_text(report, BLOCK_SUBHEADING, report->subheading);
    report->heading = report->subheading = NULL;
}

void report_add_text(Report *report, DocumentBlockKind kind, const char *text)
{
    g_autofree char *masked = mask_text(report->masker, text);
    document_add(report->document, kind, "%s", masked);
}

/* Whether the table, or its chart, takes more than about a screen. */
static bool is_long(const Table *table)
{
    if (chart_has_line_per_row(table->chart.kind))
        return table->row_count > MAX_UNFOLDED_BARS;
    return table->chart.kind == CHART_NONE && table->row_count > MAX_UNFOLDED_ROWS;
}

static void add_table(Report *report, const Table *table)
{
    size_t limit = MAX_ROWS;
    if (table->chart.kind == CHART_MATRIX)
        limit = MAX_MATRIX_CELLS;
    else if (table->chart.kind == CHART_FLOW || table->chart.kind >= CHART_VIOLINS)
        limit = SIZE_MAX; /* these charts need all their rows */
    if (table->row_count == 0 || (table->chart.kind == CHART_MATRIX && table->row_count > limit))
        return;
    g_autoptr(GArray) rows = table_sort_filter(table, (SortFilter){.sort = NO_COLUMN}, NULL);
    g_array_set_size(rows, (unsigned)MIN(rows->len, limit));
    g_autoptr(Table) start = table_copy(table, rows);
    document_add_table(report->document, mask_table(report->masker, start, NULL), is_long(start));
    if (rows->len < table->row_count)
        document_add(report->document, BLOCK_PARAGRAPH, "The first %u of %s.", rows->len,
                     text_quantity(table->row_count, "row").text);
}

void report_add_failure(Report *report, const char *line, GError *error)
{
    if (error_is(error, ERROR_CANCELLED) || error_is(error, ERROR_CHANGED) ||
        error_is(error, ERROR_GPU) || error_is(error, ERROR_DISK_FULL)) {
        report->error = error;
        return;
    }
    if (error_is(error, ERROR_NO_DATA)) {
        g_error_free(error);
        return;
    }
    g_autofree char *cause = g_strndup(error->message, strcspn(error->message, "\n"));
    g_autofree char *paragraph = g_strdup_printf("Left out: %s.", cause);
    open_section(report);
    report_add_text(report, BLOCK_PARAGRAPH, paragraph);
    Result *result = report->context->result;
    if (error_is(error, ERROR_USAGE) ||
        error_is(error, ERROR_NO_MODEL)) /* the user can correct an option */
        g_ptr_array_add(result->problems, g_strdup_printf("`%s`: %s", line, error->message));
    else
        result_note(result, "the report leaves out `%s`: %s", line, cause);
    g_error_free(error);
}

/* Passes the report's own search and gaze options on to a command that has them. */
static void pass_on_options(const Report *report, Invocation *invocation)
{
    if (invocation->command == &predict_command) /* other options would make it run again */
        return;
    for (const Option *const *option = OPTIONS(&by_option, &encoder_option, DETECTION_OPTIONS);
         *option; option++) {
        const char *name = (*option)->name;
        if (command_find_option(invocation->command, name) == *option &&
            option_given(report->context, name) && !invocation_value(invocation, name))
            invocation_set(invocation, name, option_text(report->context, name));
    }
}

static bool has_rows(const Result *result)
{
    for (size_t i = 0; i < result->tables->len; i++)
        if (result_table(result, i)->row_count > 0)
            return true;
    return false;
}

Result *report_add_invocation(Report *report, Invocation *invocation)
{
    if (report->error)
        return NULL;
    g_autofree char *line = invocation_to_line(invocation);
    pass_on_options(report, invocation);
    GError *error = NULL;
    Result *result = command_run_nested(report->context, invocation, &error);
    if (!result) {
        report_add_failure(report, line, error);
        return NULL;
    }
    if (invocation->command != &find_command && !report->subheading && !has_rows(result))
        return result;
    open_section(report);
    if (invocation->command == &find_command && result_table(result, 0)->row_count == 0)
        report_add_text(report, BLOCK_PARAGRAPH, result_table(result, 0)->title);
    for (size_t i = 0; i < result->tables->len; i++)
        add_table(report, result_table(result, i));
    /* The notes on --where come first, and the report's opening has given them. */
    for (size_t i = report->context->study.selection->notes->len; i < result->notes->len; i++) {
        g_autofree char *note = g_strconcat("Note: ", result->notes->pdata[i], ".", NULL);
        report_add_text(report, BLOCK_PARAGRAPH, note);
    }
    invocation_set(invocation, "workspace", NULL);
    invocation_set(invocation, "threads", NULL);
    g_autofree char *stated = invocation_to_line(invocation);
    g_autofree char *whole = g_strconcat("actlex ", stated, NULL);
    report_add_text(report, BLOCK_COMMANDS, whole);
    return result;
}

Result *report_add_command(Report *report, const char *line)
{
    if (report->error)
        return NULL;
    GError *error = NULL;
    g_autoptr(Invocation) invocation = command_parse_line(line, &error);
    if (!invocation) {
        report_add_failure(report, line, error);
        return NULL;
    }
    return report_add_invocation(report, invocation);
}

void report_add_commandf(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Result *result = report_add_command(report, line);
    g_clear_pointer(&result, result_unref);
}

void report_add_section(Report *report, const char *heading, const char *introduction)
{
    report->heading = heading;
    report->introduction = introduction;
}

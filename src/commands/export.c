/* export: one command's table or chart into a file, masked for sharing. */
#include "commands/handler.h"

#include "analysis/masking.h"
#include "commands/export_sessions.h"
#include "commands/output_file.h"
#include "data/row_sorter.h"
#include "render/csv_json.h"
#include "render/document.h"
#include "render/figure/figure.h"
#include "render/figure/picture_file.h"
#include "render/latex.h"

/* The command to export is the rest of the arguments, or one argument that holds its whole line. */
static Invocation *inner_invocation(const CommandContext *context, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 1; command_argument(context, i); i++)
        g_strv_builder_add(builder, command_argument(context, i));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(Invocation) inner =
        words[1] ? command_parse_words(words, error) : command_parse_line(words[0], error);
    if (inner && (!inner->command || inner->command->runs_commands ||
                  invocation_value(inner, "workspace"))) {
        fail_as(error, ERROR_USAGE,
                "export takes a command that makes a table, and -w belongs before it");
        return NULL;
    }
    if (inner && !context->interpreter->displayed_result && invocation_mutates(inner)) {
        fail_as(error, ERROR_USAGE,
                "export does not run `%s` like this, since that changes the workspace or a file",
                inner->command->name);
        return NULL;
    }
    return g_steal_pointer(&inner);
}

static bool has_figure(const Table *table)
{
    return table->chart.kind != CHART_NONE && table->row_count > 0;
}

/* The table that --table names or, for a figure, by default the first that has a chart. */
static const Table *numbered_table(const CommandContext *context, const Result *result,
                                   bool for_figure, GError **error)
{
    const Table *table = result_table(result, option_count(context, "table") - 1);
    if (!table)
        fail(error, "that command makes %s", text_quantity(result->tables->len, "table").text);
    if (!table || !for_figure || has_figure(table))
        return table;
    size_t first = 0;
    while (first < result->tables->len && !has_figure(result_table(result, first)))
        first++;
    if (first == result->tables->len) {
        fail(error, "that command draws no chart");
        error_hint(error, "its table can be written to .csv, .json, .md, .tex or .html");
        return NULL;
    }
    /* On a screen, --table is only the pane that has the cursor. */
    if (!option_given(context, "table") || context->interpreter->displayed_result)
        return result_table(result, first);
    fail(error, "table %zu has no chart, but table %zu has", option_count(context, "table"),
         first + 1);
    return NULL;
}

/* A masked copy of the rows that the options choose. */
static Table *chosen_rows(const CommandContext *context, const Table *whole, GError **error)
{
    const char *key = option_text(context, "sort");
    SortFilter sort_filter = {option_text(context, "filter"), table_column(whole, key),
                              option_given(context, "reverse")};
    if (key && sort_filter.sort == NO_COLUMN) {
        fail_as(error, ERROR_USAGE, "--sort: the table has no column \"%s\"", key);
        return NULL;
    }
    g_autoptr(GArray) rows = table_sort_filter(whole, sort_filter, error);
    if (!rows)
        return NULL;
    g_autoptr(Table) table = table_copy(whole, rows);
    if (!chart_has_line_per_row(table->chart.kind) && (key || rows->len < whole->row_count))
        table->chart.kind = CHART_NONE; /* other charts need all their rows, in order */
    if (option_given(context, "title"))
        table->title = table_printf(table, "%s", option_text(context, "title")).text;
    g_autoptr(Masker) masker = masker_load(&context->study, option_given(context, "reveal"), error);
    if (!masker)
        return NULL;
    job_begin_stage(context->study.job, table->row_count, "masking rows");
    g_autoptr(Table) masked = mask_table(masker, table, context->study.job);
    return job_check(context->study.job, error) ? g_steal_pointer(&masked) : NULL;
}

/* A page with the table alone, under the table's title. */
static GArray *document_of_table(const Table *table)
{
    GArray *document = document_new(table->title ? table->title : "actlex");
    Table *untitled = table_copy(table, NULL);
    untitled->title = NULL;
    document_add_table(document, untitled, false);
    return document;
}

static void write_table(const char *path, const Table *table, FILE *stream, Job *job)
{
    if (has_extension(path, "csv")) {
        csv_write_table(table, stream, false, job);
    } else if (has_extension(path, "json")) {
        json_write_table(table, stream, false, job);
    } else if (has_extension(path, "tex")) {
        latex_write_table(table, stream);
    } else {
        g_autoptr(GArray) document = document_of_table(table);
        if (has_extension(path, "md"))
            document_write_markdown_tables(document, stream);
        else
            document_write_html(document, stream);
    }
}

#define MASK_REMARK "; what few people typed is masked (--reveal)"

static GBytes *table_bytes(const CommandContext *context, const char *path, const Table *table)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    job_begin_stage(context->study.job, has_extension(path, "csv json") ? table->row_count : 0,
                    "writing rows");
    write_table(path, table, stream, context->study.job);
    (void)fclose(stream);
    bool masked = !option_given(context, "reveal") &&
                  strstr(bytes, has_extension(path, "tex") ? LATEX_BULLET : MASK);
    result_note(context->result, "wrote %s to %s%s", text_quantity(table->row_count, "row").text,
                path, masked ? MASK_REMARK : "");
    return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static bool shows_mask(const Picture *picture)
{
    for (size_t i = 0; i < picture->shapes->len; i++) {
        const char *text = g_array_index(picture->shapes, Shape, i).text;
        if (text && strstr(text, MASK))
            return true;
    }
    return false;
}

static GBytes *figure_bytes(const CommandContext *context, const char *path, const Table *table,
                            GError **error)
{
    if (!has_figure(table)) {
        fail(error, table->row_count ? "this chart needs all its rows in order, so it takes no "
                                       "--filter or --sort"
                                     : "no row matches --filter");
        return NULL;
    }
    g_autoptr(Picture) picture = figure_draw(table);
    if (option_given(context, "title"))
        figure_add_title(picture, table->title);
    GBytes *bytes = picture_file_bytes(picture, path, error);
    bool masked = !option_given(context, "reveal") && shows_mask(picture);
    if (bytes)
        result_note(context->result, "drew “%s” in %s%s", picture->title, path,
                    masked ? MASK_REMARK : "");
    return bytes;
}

static bool run_export(CommandContext *context, GError **error)
{
    const char *path = command_argument(context, 0);
    if (!command_argument(context, 1))
        return export_sessions(context, path, error);
    bool is_figure = has_extension(path, PICTURE_EXTENSIONS);
    if (!is_figure && !has_extension(path, "csv json md tex html"))
        return fail_as(error, ERROR_USAGE,
                       "%s: the name must end in .csv, .json, .md, .tex or .html for a table, or "
                       "in .svg, .pdf or .png for a chart",
                       path);
    g_autoptr(Invocation) inner = inner_invocation(context, error);
    if (!inner || !output_file_check(context, path, error))
        return false;
    Result *shown = context->interpreter->displayed_result;
    g_autoptr(Result) result =
        shown ? result_ref(shown) : command_run_nested(context, inner, error);
    const Table *whole = result ? numbered_table(context, result, is_figure, error) : NULL;
    g_autoptr(Table) table = whole ? chosen_rows(context, whole, error) : NULL;
    if (!table)
        return false;
    for (size_t i = 0; !shown && i < result->problems->len; i++)
        g_ptr_array_add(context->result->problems, g_strdup(result->problems->pdata[i]));
    for (size_t i = 0; !shown && i < result->notes->len; i++)
        result_note(context->result, "%s", (const char *)result->notes->pdata[i]);
    g_autoptr(GBytes) bytes =
        is_figure ? figure_bytes(context, path, table, error) : table_bytes(context, path, table);
    return bytes && output_file_write(context, path, file_content_from_bytes(bytes), error);
}

const Command export_command = {
    .name = "export",
    .arguments = "FILE ['COMMAND']",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .group = GROUP_OUTPUT,
    .summary = "write the sessions, or a command's table or chart, to a file",
    .details =
        "Without a command it writes every event of the sessions, unmasked, to .csv, .jsonl or "
        ".xes; `import` reads those back unchanged. With one it writes that command's table to "
        ".csv, .json, .md, .tex (LaTeX with booktabs) or .html, or its chart to .svg, .pdf or "
        ".png, as the key e does on a screen, and masks what a report masks.",
    .example = "export sessions.csv sessions",
    .compare = "export writes one table, or the raw sessions; `report` writes a page with all the "
               "analyses that have been run. Unlike --csv, export masks what few people typed.",
    .options = OPTIONS(
        OPTION("table", OPTION_COUNT, "N",
               "which table to write; a figure takes the first that has a chart", .min = 1,
               .max = 100, .default_value = "1"),
        OPTION("title", OPTION_TEXT, "TEXT", "a title above the figure, or the table's caption"),
        OPTION("filter", OPTION_TEXT, "REGEX", "write only the rows that have a matching cell"),
        OPTION("sort", OPTION_TEXT, "COLUMN",
               "sort by this column: numbers descending, text ascending"),
        OPTION("reverse", OPTION_FLAG, NULL, "reverse the order of --sort"), &reveal_option,
        &replace_option),
    .mutates = true,
    .runs_commands = true,
    .only_writes_file = true,
    .run = run_export,
};

/* export: one command's table into a file, masked for sharing. */
#include "commands/handler.h"

#include "analysis/masking.h"
#include "commands/export_sessions.h"
#include "commands/output_file.h"
#include "data/row_sorter.h"
#include "render/csv_json.h"
#include "render/document.h"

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

static Table *chosen_table(const CommandContext *context, const Result *result, GError **error)
{
    size_t number = option_count(context, "table");
    const Table *whole = result_table(result, number - 1);
    if (!whole) {
        fail(error, "that command makes %s", text_quantity(result->tables->len, "table").text);
        return NULL;
    }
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
    g_autoptr(Masker) masker = masker_load(&context->study, option_given(context, "reveal"), error);
    return masker ? mask_table(masker, table) : NULL;
}

/* A page with the table alone, under the table's title. */
static GArray *document_of_table(const Table *table)
{
    GArray *document = document_new(table->title ? table->title : "actlex");
    Table *untitled = table_copy(table, NULL);
    untitled->title = NULL;
    document_add_table(document, untitled);
    return document;
}

static void write_table(const char *path, const Table *table, FILE *stream)
{
    if (has_extension(path, "csv")) {
        csv_write_table(table, stream, false);
    } else if (has_extension(path, "json")) {
        json_write_table(table, stream, false);
    } else {
        g_autoptr(GArray) document = document_of_table(table);
        if (has_extension(path, "md"))
            document_write_markdown(document, stream);
        else
            document_write_html(document, stream);
    }
}

static bool run_export(CommandContext *context, GError **error)
{
    const char *path = command_argument(context, 0);
    if (!command_argument(context, 1))
        return export_sessions(context, path, error);
    if (!has_extension(path, "csv json md html"))
        return fail_as(error, ERROR_USAGE, "%s: the name must end in .csv, .json, .md or .html",
                       path);
    g_autoptr(Invocation) inner = inner_invocation(context, error);
    if (!inner || !output_file_check(context, path, error))
        return false;
    Result *shown = context->interpreter->displayed_result;
    g_autoptr(Result) result =
        shown ? result_ref(shown) : command_run_nested(context, inner, error);
    g_autoptr(Table) table = result ? chosen_table(context, result, error) : NULL;
    if (!table)
        return false;
    for (size_t i = 0; !shown && i < result->problems->len; i++)
        g_ptr_array_add(context->result->problems, g_strdup(result->problems->pdata[i]));
    for (size_t i = 0; !shown && i < result->notes->len; i++)
        result_note(context->result, "%s", (const char *)result->notes->pdata[i]);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    write_table(path, table, stream);
    (void)fclose(stream);
    bool masked = !option_given(context, "reveal") && strstr(bytes, MASK);
    result_note(context->result, "wrote %s to %s%s", text_quantity(table->row_count, "row").text,
                path, masked ? "; what few people typed is masked (--reveal)" : "");
    g_autoptr(GBytes) whole = g_bytes_new_static(bytes, size);
    return output_file_write(context, path, file_content_from_bytes(whole), error);
}

const Command export_command = {
    .name = "export",
    .arguments = "FILE ['COMMAND']",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .group = GROUP_OUTPUT,
    .summary = "write the sessions, or a command's table, to a file",
    .details =
        "Without a command it writes every event of the sessions, unmasked, to .csv, .jsonl or "
        ".xes; `import` reads those back unchanged. With one it writes that command's table to "
        ".csv, .json, .md or .html, as the key e does on a screen, and masks what a report masks.",
    .example = "export sessions.csv sessions",
    .compare = "export writes one table, or the raw sessions; `report` writes a page with all the "
               "analyses that have been run. Unlike --csv, export masks what few people typed.",
    .options = OPTIONS(
        OPTION("table", OPTION_COUNT, "N", "which of the command's tables to write", .min = 1,
               .max = 100, .default_value = "1"),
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

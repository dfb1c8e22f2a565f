/* export: one command's table into a file, masked for sharing. */
#include "commands/handler.h"

#include "analysis/masking.h"
#include "commands/export_sessions.h"
#include "commands/output_file.h"
#include "data/row_sorter.h"
#include "render/csv_json.h"
#include "render/document.h"

/* The command is the rest of the arguments, or all in one of them. */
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
    size_t number = option_count_or(context, "table", 1);
    const Table *whole = result_table(result, number - 1);
    if (!whole) {
        fail(error, "that command makes %s", text_quantity(result->tables->len, "table").text);
        return NULL;
    }
    const char *key = option_text(context, "sort");
    SortFilter arrangement = {option_text(context, "filter"), table_column(whole, key),
                              option_given(context, "reverse")};
    if (key && arrangement.sort == NO_COLUMN) {
        fail_as(error, ERROR_USAGE, "--sort: the table has no column \"%s\"", key);
        return NULL;
    }
    g_autoptr(GArray) rows = table_sort_filter(whole, arrangement, error);
    if (!rows)
        return NULL;
    g_autoptr(Table) table = table_copy(whole, rows);
    if (table->chart.kind != CHART_BARS && (key || rows->len < whole->row_count))
        table->chart.kind = CHART_NONE; /* the others need all their rows, in order */
    g_autoptr(Masker) masker = masker_load(&context->study, option_given(context, "reveal"), error);
    return masker ? mask_table(masker, table) : NULL;
}

static void write_table(const char *path, const Table *table, FILE *stream)
{
    if (has_extension(path, "csv json")) {
        (has_extension(path, "csv") ? csv_write_table : json_write_table)(table, stream, false);
        return;
    }
    g_autoptr(GArray) document = document_new(table->title ? table->title : "actlex");
    Table *untitled = table_copy(table, NULL);
    untitled->title = NULL;
    document_add_table(document, untitled);
    (has_extension(path, "md") ? document_write_markdown : document_write_html)(document, stream);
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
    .summary = "write the sessions, or a command's table, to a file",
    .details =
        "Without a command it writes every event of the sessions, unmasked, to .csv, .jsonl or "
        ".xes; `import` reads those back unchanged. With one it writes that command's table to "
        ".csv, .json, .md or .html, as the key e does on a screen, and masks what a report masks.",
    .options = OPTIONS(
        OPTION("table", OPTION_COUNT, "N", "which of the command's tables (default 1)", .min = 1,
               .max = 100),
        OPTION("filter", OPTION_TEXT, "REGEX", "only rows with a cell that matches"),
        OPTION("sort", OPTION_TEXT, "COLUMN", "sort by this column: numbers fall and text rises"),
        OPTION("reverse", OPTION_FLAG, NULL, "sort the other way"), &reveal_option,
        &replace_option),
    .mutates = true,
    .runs_commands = true,
    .only_writes_file = true,
    .run = run_export,
};

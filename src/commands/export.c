/* export: one command's table into a file, masked for sharing. */
#include "commands/call.h"

#include "analysis/masking.h"
#include "base/arranger.h"
#include "commands/export_sessions.h"
#include "commands/outputs.h"
#include "report/data.h"
#include "report/document.h"

/* The command is the rest of the arguments, or all in one of them. */
static Invocation *inner_invocation(const Call *call, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 1; call_argument(call, i); i++)
        g_strv_builder_add(builder, call_argument(call, i));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(Invocation) inner =
        words[1] ? invocation_parse(words, error) : invocation_parse_line(words[0], error);
    if (inner &&
        (!inner->command || inner->command->leads || invocation_value(inner, "workspace"))) {
        fail_as(error, ERROR_USAGE,
                "export takes a command that makes a table, and -w belongs before it");
        return NULL;
    }
    if (inner && !call->sitting->shown && invocation_changes(inner)) {
        fail_as(error, ERROR_USAGE,
                "export does not run `%s` like this, since that changes the workspace or a file",
                inner->command->name);
        return NULL;
    }
    return g_steal_pointer(&inner);
}

static Table *chosen_table(const Call *call, const Result *result, GError **error)
{
    size_t number = call_count(call, "table", 1);
    const Table *whole = result_table(result, number - 1);
    if (!whole) {
        fail(error, "that command makes %s", text_quantity(result->tables->len, "table").text);
        return NULL;
    }
    const char *key = call_text(call, "sort");
    Arrangement arrangement = {call_text(call, "filter"), table_column(whole, key),
                               call_flag(call, "reverse")};
    if (key && arrangement.sort == NO_COLUMN) {
        fail_as(error, ERROR_USAGE, "--sort: the table has no column \"%s\"", key);
        return NULL;
    }
    g_autoptr(GArray) rows = table_arrange(whole, arrangement, error);
    if (!rows)
        return NULL;
    g_autoptr(Table) table = table_copy(whole, rows);
    if (table->chart.kind != CHART_BARS && (key || rows->len < whole->row_count))
        table->chart.kind = CHART_NONE; /* the others need all their rows, in order */
    g_autoptr(Masker) masker = masker_load(&call->study, call_flag(call, "reveal"), error);
    return masker ? mask_table(masker, table) : NULL;
}

static void write_table(const char *path, const Table *table, FILE *stream)
{
    if (has_extension(path, "csv json")) {
        (has_extension(path, "csv") ? data_write_csv : data_write_json)(table, stream, false);
        return;
    }
    g_autoptr(GArray) document = document_new(table->title ? table->title : "actlex");
    Table *untitled = table_copy(table, NULL);
    untitled->title = NULL;
    document_add_table(document, untitled);
    (has_extension(path, "md") ? document_write_markdown : document_write_html)(document, stream);
}

static bool run_export(Call *call, GError **error)
{
    const char *path = call_argument(call, 0);
    if (!call_argument(call, 1))
        return export_sessions(call, path, error);
    if (!has_extension(path, "csv json md html"))
        return fail_as(error, ERROR_USAGE, "%s: the name must end in .csv, .json, .md or .html",
                       path);
    g_autoptr(Invocation) inner = inner_invocation(call, error);
    if (!inner || !call_may_write_output(call, path, error))
        return false;
    Result *shown = call->sitting->shown;
    g_autoptr(Result) result = shown ? result_ref(shown) : call_within(call, inner, error);
    g_autoptr(Table) table = result ? chosen_table(call, result, error) : NULL;
    if (!table)
        return false;
    for (size_t i = 0; !shown && i < result->problems->len; i++)
        g_ptr_array_add(call->result->problems, g_strdup(result->problems->pdata[i]));
    for (size_t i = 0; !shown && i < result->notes->len; i++)
        result_note(call->result, "%s", (const char *)result->notes->pdata[i]);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    write_table(path, table, stream);
    (void)fclose(stream);
    bool masked = !call_flag(call, "reveal") && strstr(bytes, MASK);
    result_note(call->result, "wrote %s to %s%s", text_quantity(table->row_count, "row").text, path,
                masked ? "; what few people typed is masked (--reveal)" : "");
    g_autoptr(GBytes) whole = g_bytes_new_static(bytes, size);
    return call_write_output(call, path, content_of_bytes(whole), error);
}

const Command export_command = {
    .name = "export",
    .arguments = "FILE ['COMMAND']",
    .least = 1,
    .most = ANY_NUMBER,
    .completion = COMPLETE_PATH,
    .summary = "write the sessions, or a command's table, to a file",
    .details =
        "Without a command it writes every event of the sessions, unmasked, to .csv, .jsonl or "
        ".xes; `import` reads those back unchanged. With one it writes that command's table to "
        ".csv, .json, .md or .html, as the key e does on a screen, and masks what a report masks.",
    .options = OPTIONS(
        OPTION("table", OPTION_COUNT, "N", "which of the command's tables (default 1)", .least = 1,
               .most = 100),
        OPTION("filter", OPTION_TEXT, "REGEX", "only rows with a cell that matches"),
        OPTION("sort", OPTION_TEXT, "COLUMN", "sort by this column: numbers fall and text rises"),
        OPTION("reverse", OPTION_FLAG, NULL, "sort the other way"), &reveal_option,
        &replace_option),
    .acts = true,
    .leads = true,
    .run = run_export,
};

/* sql and query: the workspace's tables, read directly. */
#include "commands/sql.h"

#include "analysis/summaries.h"
#include "base/embedded.h"
#include "base/privacy.h"
#include "commands/call.h"
#include "store/user_sql.h"

#define ANALYSES "queries/analyses/"

static bool run_statement(Call *call, const char *sql, const char *title, GError **error)
{
    job_stage(call->study.job, 0, "running SQL");
    Table *table =
        user_sql_run(call->study.workspace, sql,
                     call_flag(call, "where") ? call->study.selection : NULL, title, error);
    if (table)
        g_ptr_array_add(call->result->tables, table);
    return table != NULL;
}

static bool run_sql(Call *call, GError **error)
{
    g_autofree char *statement = call_prose(call);
    return run_statement(call, statement, "SQL", error);
}

const Command sql_command = {
    .name = "sql",
    .arguments = "STATEMENT",
    .least = 1,
    .most = ANY_NUMBER,
    .summary = "run one read-only SQL statement",
    .details = "The main tables are sessions, timeline, attributes, summaries, subgoals and "
               "activities; actlex-workspace(5) describes them. REGEXP takes PCRE2 expressions.",
    .needs = NEEDS_SELECTION,
    .prose = true,
    .run = run_sql,
};

GPtrArray *analysis_names(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, ANALYSES))
            g_ptr_array_add(names, g_strndup(file->path + strlen(ANALYSES),
                                             strlen(file->path) - strlen(ANALYSES ".sql")));
    return names;
}

/* NULL if there is none of that name. */
static const char *analysis_text(const char *name)
{
    g_autofree char *path = g_strconcat(ANALYSES, name, ".sql", NULL);
    return embedded_file(path) ? embedded_file(path)->data : NULL;
}

/* Its first line, which is a comment. */
static char *analysis_purpose(const char *text)
{
    return g_strndup(text + strlen("-- "), strcspn(text, "\n") - strlen("-- "));
}

static void list_analyses(Result *result)
{
    Table *table = result_add_table(
        result, "named analyses",
        COLUMNS(COLUMN("name"), COLUMN("shows", .prose = true), OPEN_COLUMN, PREVIEW_COLUMN));
    g_autoptr(GPtrArray) names = analysis_names();
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *purpose = analysis_purpose(analysis_text(name));
        table_add(table,
                  VALUES(value_text(name), value_text(purpose), command_link(table, name, "query"),
                         command_link(table, name, "query --text")));
    }
}

/* An analysis's whole numbers are counts, and its keys are words. */
static bool dress(Table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        Column *column = &table->columns[i];
        column->heading =
            g_strdelimit(g_string_chunk_insert(table->strings, column->key), "_", ' ');
        if (table->extents[i].largest.type == VALUE_INT && !g_str_equal(column->key, "step"))
            column->format = FORMAT_COUNT;
    }
    /* A key that many participants press is no secret. */
    size_t participants = table_column(table, "participants");
    for (size_t row = 0; participants != NO_COLUMN && row < table->row_count; row++) {
        bool is_rare = privacy_is_rare((uint64_t)table_cell(table, row, participants).integer);
        for (size_t i = 0; i < table->column_count; i++)
            g_array_index(table->cells, Value, row * table->column_count + i).secret &= is_rare;
    }
    return true;
}

static bool run_query(Call *call, GError **error)
{
    const char *name = call_argument(call, 0);
    if (!name) {
        list_analyses(call->result);
        return true;
    }
    const char *text = analysis_text(name);
    if (!text)
        return fail_as(error, ERROR_USAGE,
                       "no analysis is called \"%s\"\n  `query` alone lists them",
                       text_excerpt(name).text);
    if (call_flag(call, "text")) {
        call->result->text = g_strdup(text);
        table_add(result_add_table(call->result, name, COLUMNS(COLUMN("sql"))),
                  VALUES(value_text(text)));
        return true;
    }
    g_autoptr(Selection) selection = call_select(call, error);
    g_autofree char *purpose = analysis_purpose(text);
    return selection && (!strstr(text, "FROM subgoals") || summaries_ensure(&call->study, error)) &&
           run_statement(call, text, purpose, error) && dress(result_table(call->result, 0));
}

const Command query_command = {
    .name = "query",
    .arguments = "[NAME]",
    .most = 1,
    .completion = COMPLETE_QUERY,
    .summary = "run a named analysis, or list them",
    .options =
        OPTIONS(OPTION("text", OPTION_FLAG, NULL, "print its SQL instead, to adapt for `sql`")),
    .run = run_query,
};

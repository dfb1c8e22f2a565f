/* sql and query: the workspace's tables, read directly. */
#include "commands/sql.h"

#include "analysis/summaries/summaries.h"
#include "commands/handler.h"
#include "data/privacy.h"
#include "store/user_sql.h"
#include "util/embedded.h"

#define ANALYSES "queries/analyses/"

static bool run_statement(CommandContext *context, const char *sql, const char *title,
                          GError **error)
{
    Table *table = user_sql_run(context->study.workspace, sql,
                                option_given(context, "where") ? context->study.selection : NULL,
                                title, error);
    if (table)
        g_ptr_array_add(context->result->tables, table);
    return table != NULL;
}

static bool run_sql(CommandContext *context, GError **error)
{
    g_autofree char *statement = command_free_text(context);
    return run_statement(context, statement, "SQL", error);
}

const Command sql_command = {
    .name = "sql",
    .arguments = "STATEMENT",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .group = GROUP_OUTPUT,
    .summary = "run one read-only SQL statement",
    .details = "The main tables are sessions, timeline, attributes, summaries, subgoals and "
               "activities; actlex-workspace(5) describes them. REGEXP takes PCRE2 expressions.",
    .example = "sql \"SELECT task, count(*) FROM sessions GROUP BY task\"",
    .compare = "sql runs a statement that you write; `query` runs a ready-made one by name.",
    .needs = NEEDS_SELECTION,
    .free_text = true,
    .sql_text = true,
    .run = run_sql,
};

GPtrArray *named_analysis_list(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, ANALYSES))
            g_ptr_array_add(names, g_strndup(file->path + strlen(ANALYSES),
                                             strlen(file->path) - strlen(ANALYSES ".sql")));
    return names;
}

/* The SQL of a named analysis, or NULL. */
static const char *analysis_text(const char *name)
{
    g_autofree char *path = g_strconcat(ANALYSES, name, ".sql", NULL);
    return embedded_file(path) ? embedded_file(path)->data : NULL;
}

/* What an analysis shows, from the comment on its first line. The caller frees it. */
static char *analysis_purpose(const char *text)
{
    return g_strndup(text + strlen("-- "), strcspn(text, "\n") - strlen("-- "));
}

static void list_analyses(Result *result)
{
    Table *table = result_add_table(
        result, "named analyses",
        COLUMNS(COLUMN("name"), COLUMN("shows", .long_text = true), OPEN_COLUMN, PREVIEW_COLUMN));
    g_autoptr(GPtrArray) names = named_analysis_list();
    for (size_t i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *purpose = analysis_purpose(analysis_text(name));
        table_add(table,
                  VALUES(value_text(name), value_text(purpose), command_link(table, name, "query"),
                         command_link(table, name, "query --text")));
    }
}

/* Formats a named analysis's table: whole numbers are counts, and headings have spaces for
 * underscores. */
static void format_columns(Table *table)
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
}

static bool run_query(CommandContext *context, GError **error)
{
    const char *name = command_argument(context, 0);
    if (!name) {
        list_analyses(context->result);
        return true;
    }
    const char *text = analysis_text(name);
    if (!text)
        return fail_as(error, ERROR_USAGE,
                       "no analysis is called \"%s\"\n  `query` alone lists them",
                       text_excerpt(name).text);
    if (option_given(context, "text")) {
        context->result->text = g_strdup(text);
        table_add(result_add_table(context->result, name, COLUMNS(COLUMN("sql"))),
                  VALUES(value_text(text)));
        return true;
    }
    g_autoptr(Selection) selection = command_select_sessions(context, error);
    if (!selection)
        return false;
    /* Sub-goals are derived data, which may not have been computed yet. */
    if (strstr(text, "FROM subgoals") && !summaries_ensure(&context->study, error))
        return false;
    g_autofree char *purpose = analysis_purpose(text);
    if (!run_statement(context, text, purpose, error))
        return false;
    format_columns(result_table(context->result, 0));
    return true;
}

const Command query_command = {
    .name = "query",
    .arguments = "[NAME]",
    .max_arguments = 1,
    .completion = COMPLETE_QUERY,
    .group = GROUP_OUTPUT,
    .summary = "run a named analysis, or list them",
    .example = "query keys",
    .compare =
        "query runs the SQL analyses that come with actlex; `sql` runs a statement of your own.",
    .options =
        OPTIONS(OPTION("text", OPTION_FLAG, NULL,
                       "print the analysis's SQL instead of running it, to adapt for `sql`")),
    .run = run_query,
};

#include "store/connection.h"

#include "util/embedded.h"
#include "util/text.h"

#define BULK_MARK '*' /* before a statement's name, stands for its bulk_insert_text() */

GString *statement_text(const char *name)
{
    g_autofree char *marker = g_strconcat("-- name: ", name, "\n", NULL);
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        const char *start =
            g_str_has_prefix(file->path, "queries/statements/") ? strstr(file->data, marker) : NULL;
        if (start) {
            start += strlen(marker);
            const char *end = strstr(start, "\n-- name: ");
            return end ? g_string_new_len(start, end - start) : g_string_new(start);
        }
    }
    g_error("no statement is named %s", name);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* The text of an INSERT with its row of parameters INSERT_ROWS times. The caller frees it. */
static GString *bulk_insert_text(const char *name)
{
    GString *text = statement_text(name);
    g_string_truncate(text, (size_t)(strrchr(text->str, ';') - text->str));
    g_autofree char *row = g_strconcat(",", strrchr(text->str, '('), NULL);
    for (int i = 1; i < INSERT_ROWS; i++)
        g_string_append(text, row);
    return text;
}

/* The prepared statements (sqlite3_stmt) of a name, from the connection's cache; NULL on a
 * failure. */
static GPtrArray *prepared(Workspace *workspace, const char *name)
{
    GPtrArray *known = g_hash_table_lookup(workspace->statements, name);
    if (known)
        return known;
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func(finalize);
    g_autoptr(GString) text =
        *name == BULK_MARK ? bulk_insert_text(name + 1) : statement_text(name);
    for (const char *rest = text->str; *rest;) {
        sqlite3_stmt *statement = NULL;
        if (!connection_status(workspace,
                               sqlite3_prepare_v3(workspace->db, rest, -1,
                                                  SQLITE_PREPARE_PERSISTENT, &statement, &rest)))
            return NULL;
        if (statement)
            g_ptr_array_add(statements, statement);
    }
    g_hash_table_insert(workspace->statements, g_strdup(name), statements);
    return g_steal_pointer(&statements);
}

static int bind(sqlite3_stmt *statement, int index, Value value)
{
    switch (value.type) {
    case VALUE_INT:
        return sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, index, value.real);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_STATIC);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.blob, value.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

Query query_start(Workspace *workspace, const char *name, Values parameters)
{
    Query query = {workspace, NULL};
    GPtrArray *statements = workspace->failure ? NULL : prepared(workspace, name);
    for (size_t i = 0; statements && i < statements->len; i++) {
        while (query_next(&query))
            continue;
        query.statement = statements->pdata[i];
        int wanted = sqlite3_bind_parameter_count(query.statement);
        g_assert((size_t)wanted <= parameters.count);
        int status = SQLITE_OK;
        for (int k = 0; k < wanted && status == SQLITE_OK; k++)
            status = bind(query.statement, k + 1, parameters.items[k]);
        connection_status(workspace, status);
    }
    return query;
}

bool query_next(Query *query)
{
    if (query->statement && !query->workspace->failure) {
        int status = sqlite3_step(query->statement);
        if (status == SQLITE_ROW)
            return true;
        connection_status(query->workspace, status);
    }
    query_end(query);
    return false;
}

void query_end(Query *query)
{
    if (query->statement)
        sqlite3_reset(query->statement);
    query->statement = NULL;
}

Value query_value(const Query *query, int column)
{
    sqlite3_value *value = sqlite3_column_value(query->statement, column);
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return value_int(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return value_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
        return value_text((const char *)sqlite3_value_text(value));
    case SQLITE_BLOB: {
        const void *blob = sqlite3_value_blob(value);
        return value_blob(blob, (size_t)sqlite3_value_bytes(value));
    }
    default:
        return value_null();
    }
}

int64_t query_int(const Query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

int64_t query_int_or(const Query *query, int column, int64_t fallback)
{
    Value value = query_value(query, column);
    return value.type == VALUE_INT ? value.integer : fallback;
}

double query_real(const Query *query, int column)
{
    return value_number(query_value(query, column));
}

const char *query_text(const Query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}

const char *query_text_copy(const Query *query, int column, GStringChunk *strings)
{
    const char *text = query_text(query, column);
    return text ? g_string_chunk_insert(strings, text) : NULL;
}

void query_run(Workspace *workspace, const char *name, Values parameters)
{
    Query query = query_start(workspace, name, parameters);
    while (query_next(&query))
        continue;
}

int64_t query_add(Workspace *workspace, const char *name, Values parameters)
{
    query_run(workspace, name, parameters);
    return workspace->failure ? 0 : sqlite3_last_insert_rowid(workspace->db);
}

void query_insert(Workspace *workspace, const char *name, Values rows)
{
    GPtrArray *single = workspace->failure ? NULL : prepared(workspace, name);
    if (!single)
        return;
    size_t columns = (size_t)sqlite3_bind_parameter_count(single->pdata[0]);
    for (size_t done = 0, count = 0; done < rows.count; done += count) {
        bool is_bulk = rows.count - done >= INSERT_ROWS * columns;
        count = is_bulk ? INSERT_ROWS * columns : columns;
        query_run(workspace, is_bulk ? small_printf("%c%s", BULK_MARK, name).text : name,
                  (Values){rows.items + done, count});
    }
}

int64_t query_number(Workspace *workspace, const char *name, Values parameters)
{
    g_auto(Query) query = query_start(workspace, name, parameters);
    return query_next(&query) ? query_int(&query, 0) : 0;
}

char *query_string(Workspace *workspace, const char *name, Values parameters)
{
    g_auto(Query) query = query_start(workspace, name, parameters);
    return query_next(&query) ? g_strdup(query_text(&query, 0)) : NULL;
}

GPtrArray *query_strings(Workspace *workspace, const char *name, Values parameters)
{
    GPtrArray *strings = g_ptr_array_new_with_free_func(g_free);
    g_auto(Query) query = query_start(workspace, name, parameters);
    while (query_next(&query))
        g_ptr_array_add(strings, g_strdup(query_text(&query, 0)));
    return strings;
}

GPtrArray *query_pairs(Workspace *workspace, const char *name, Values parameters)
{
    enum { KEY, VALUE };
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    g_auto(Query) query = query_start(workspace, name, parameters);
    while (query_next(&query)) {
        g_ptr_array_add(pairs, g_strdup(query_text(&query, KEY)));
        g_ptr_array_add(pairs, g_strdup(query_text(&query, VALUE)));
    }
    return pairs;
}

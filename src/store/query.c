#include "store/connection.h"

#include "util/embedded.h"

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

/* Prepares the statements (sqlite3_stmt) of a text, and keeps them in the connection's cache under
 * `name`. NULL on a failure. */
static GPtrArray *prepare(Workspace *workspace, const char *name, const char *text)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func(finalize);
    while (*text) {
        sqlite3_stmt *statement = NULL;
        if (!connection_status(workspace,
                               sqlite3_prepare_v3(workspace->db, text, -1,
                                                  SQLITE_PREPARE_PERSISTENT, &statement, &text)))
            return NULL;
        if (statement)
            g_ptr_array_add(statements, statement);
    }
    g_hash_table_insert(workspace->statements, g_strdup(name), statements);
    return g_steal_pointer(&statements);
}

static GPtrArray *prepared(Workspace *workspace, const char *name)
{
    GPtrArray *known = g_hash_table_lookup(workspace->statements, name);
    if (known)
        return known;
    g_autoptr(GString) text = statement_text(name);
    return prepare(workspace, name, text->str);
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

/* Each column's letter in the shape of some rows. A column that is null or 0 in all the rows is
 * written into the statement, which costs a fraction of what a parameter does. */
enum { SHAPE_PARAMETER = '?', SHAPE_NULL = 'N', SHAPE_ZERO = '0', MAX_INSERT_COLUMNS = 20 };

static char column_shape(const Value *column, size_t columns)
{
    bool is_null = column->type == VALUE_NULL;
    for (size_t row = 0; row < INSERT_ROWS; row++, column += columns)
        if (is_null ? column->type != VALUE_NULL
                    : column->type != VALUE_INT || column->integer != 0)
            return SHAPE_PARAMETER;
    return is_null ? SHAPE_NULL : SHAPE_ZERO;
}

/* The INSERT for INSERT_ROWS rows of this shape; NULL on a failure. */
static GPtrArray *prepared_for_shape(Workspace *workspace, const char *name, const char *shape)
{
    g_autofree char *key = g_strconcat(name, shape, NULL);
    GPtrArray *known = g_hash_table_lookup(workspace->statements, key);
    if (known)
        return known;
    g_autoptr(GString) text = statement_text(name);
    g_string_truncate(text, (size_t)(strrchr(text->str, '(') - text->str));
    for (size_t row = 0; row < INSERT_ROWS; row++) {
        for (const char *letter = shape; *letter; letter++) {
            g_string_append_c(text, letter == shape ? '(' : ',');
            g_string_append(text, *letter == SHAPE_NULL ? "NULL" : (char[]){*letter, '\0'});
        }
        g_string_append(text, row + 1 < INSERT_ROWS ? ")," : ")");
    }
    return prepare(workspace, key, text->str);
}

static void insert_bulk(Workspace *workspace, const char *name, const Value *rows, size_t columns)
{
    g_assert(columns <= MAX_INSERT_COLUMNS);
    char shape[MAX_INSERT_COLUMNS + 1] = "";
    for (size_t column = 0; column < columns; column++)
        shape[column] = column_shape(rows + column, columns);
    GPtrArray *statements = prepared_for_shape(workspace, name, shape);
    if (!statements)
        return;
    Query query = {workspace, statements->pdata[0]};
    int status = SQLITE_OK;
    for (int row = 0, parameter = 1; row < INSERT_ROWS; row++, rows += columns)
        for (size_t column = 0; column < columns && status == SQLITE_OK; column++)
            if (shape[column] == SHAPE_PARAMETER)
                status = bind(query.statement, parameter++, rows[column]);
    connection_status(workspace, status);
    query_next(&query);
}

void query_insert(Workspace *workspace, const char *name, const Value *rows, size_t count,
                  size_t columns)
{
    if (count == INSERT_ROWS && !workspace->failure) {
        insert_bulk(workspace, name, rows, columns);
        return;
    }
    for (size_t row = 0; row < count; row++)
        query_run(workspace, name, (Values){rows + row * columns, columns});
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

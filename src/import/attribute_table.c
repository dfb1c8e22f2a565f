#include "import/attribute_table.h"

#include "import/table/delimited.h"
#include "util/text.h"

static const char *const no_map[FIELDS] = {0};

static void row_clear(void *row)
{
    g_strfreev(((AttributeRow *)row)->cells);
}

void attribute_table_free(AttributeTable *table)
{
    g_ptr_array_unref(table->header);
    g_array_unref(table->rows);
    g_free(table);
}

/* --map is for the command's logs too, so a usual heading counts where the chosen one is absent. */
static void find_columns(AttributeTable *table, const ImportOptions *options)
{
    int ranks[KEY_FIELDS] = {0};
    for (LogField field = 0; field <= FIELD_TASK; field++)
        table->found[field] = table->keys[field] = NO_COLUMN;
    table->id_column = NO_COLUMN;
    for (size_t i = 0; i < table->header->len; i++) {
        ColumnMatch match = heading_match(table->header->pdata[i], options->column_map);
        if (match.field == FIELDS)
            match = heading_match(table->header->pdata[i], no_map);
        if (match.field <= FIELD_TASK &&
            (table->found[match.field] == NO_COLUMN || match.rank < ranks[match.field])) {
            table->found[match.field] = i;
            ranks[match.field] = MIN(match.rank, 0);
        }
        g_autofree char *folded = text_fold(table->header->pdata[i]);
        if (table->id_column == NO_COLUMN && word_in_list(folded, "id name code"))
            table->id_column = i;
    }
}

static void add_row(AttributeTable *table, const DelimitedRow *row)
{
    AttributeRow copy = {g_new0(char *, table->header->len + 1), row->line};
    bool blank = true;
    for (size_t i = 0; i < table->header->len; i++) {
        copy.cells[i] = g_strdup(i < row->count ? g_strstrip(row->cells[i]) : "");
        blank = blank && !*copy.cells[i];
    }
    if (blank)
        row_clear(&copy);
    else
        g_array_append_val(table->rows, copy);
}

AttributeTable *attribute_table_read(Input *input, const ImportOptions *options, GError **error)
{
    g_autoptr(DelimitedReader) reader = delimited_open(input, no_map, NULL, error);
    if (!reader)
        return NULL;
    g_autoptr(AttributeTable) table = g_new(AttributeTable, 1);
    *table =
        (AttributeTable){input_source_path(input)->name, g_ptr_array_new_with_free_func(g_free),
                         .rows = g_array_new(false, false, sizeof(AttributeRow))};
    g_array_set_clear_func(table->rows, row_clear);
    for (size_t i = 0; i < delimited_header(reader)->len; i++)
        g_ptr_array_add(table->header, g_strstrip(g_strdup(delimited_header(reader)->pdata[i])));
    find_columns(table, options);
    for (DelimitedRow row; !*error && delimited_next(reader, &row, error);) {
        if (row.problem)
            g_propagate_prefixed_error(error, row.problem, "%s:%zu: ", table->name, row.line);
        else
            add_row(table, &row);
    }
    return *error ? NULL : g_steal_pointer(&table);
}

bool attribute_table_is_key(const AttributeTable *table, size_t column)
{
    for (LogField field = 0; field <= FIELD_TASK; field++)
        if (table->keys[field] == column)
            return true;
    return false;
}

char *attribute_table_key(const AttributeTable *table, const char *const names[KEY_FIELDS])
{
    g_autoptr(GString) key = g_string_new(NULL);
    for (LogField field = 0; field <= FIELD_TASK; field++) {
        if (table->keys[field] == NO_COLUMN)
            continue;
        if (!names[field])
            return NULL;
        /* Tasks ignore letter case, and pandas writes the trial 3 as 3.0 in a column with gaps. */
        g_autofree char *name =
            field == FIELD_TASK ? g_utf8_casefold(names[field], -1) : g_strdup(names[field]);
        if (field == FIELD_TRIAL && g_str_has_suffix(name, ".0"))
            name[strlen(name) - strlen(".0")] = '\0';
        g_string_append_printf(key, "%zu %s", strlen(name), name);
    }
    return g_string_free(g_steal_pointer(&key), false);
}

GHashTable *attribute_table_index(const AttributeTable *table, GError **error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < table->rows->len; i++) {
        const AttributeRow *row = attribute_row(table, i);
        const char *names[KEY_FIELDS] = {0};
        g_autoptr(GString) shown = g_string_new(NULL);
        for (LogField field = 0; field <= FIELD_TASK; field++) {
            if (table->keys[field] == NO_COLUMN)
                continue;
            names[field] = row->cells[table->keys[field]];
            if (!*names[field]) {
                fail(error, "%s:%zu: the row names no %s", table->name, row->line,
                     field_name(field));
                return NULL;
            }
            text_append_item(shown, ", ", names[field]);
        }
        if (!g_hash_table_insert(rows, attribute_table_key(table, names), (void *)row)) {
            fail(error, "%s:%zu: \"%s\" has a row already", table->name, row->line, shown->str);
            return NULL;
        }
    }
    return g_steal_pointer(&rows);
}

#include "import/table/secret_rows.h"

#include "util/number_parser.h"

void secret_rows_init(SecretRows *secrets)
{
    *secrets = (SecretRows){.fields = string_table_new()};
    spelling_cache_init(&secrets->words, NULL);
}

void secret_rows_clear(SecretRows *secrets)
{
    spelling_cache_clear(&secrets->words);
    string_table_free(secrets->fields);
}

bool secret_rows_names_secret(SecretRows *secrets, const char *text)
{
    static const bool answers[] = {false, true};
    const bool *known = spelling_cache_find(&secrets->words, text);
    if (!known)
        known = spelling_cache_add(&secrets->words, text, (void *)&answers[is_secret_field(text)]);
    return *known;
}

static bool cell_shows_secret(SecretRows *secrets, const char *cell, SecretHint hint)
{
    if (hint == SECRET_HINT_FLAG)
        return cell_is_true(cell);
    return secret_rows_names_secret(secrets, cell) ||
           (hint == SECRET_HINT_IDENTITY && string_table_find(secrets->fields, cell) != NO_STRING);
}

bool secret_rows_check_hints(SecretRows *secrets, const TableSchema *schema, const RawRow *row)
{
    bool found = false;
    for (size_t k = 0; k < schema->hint_columns->len && !found; k++) {
        size_t i = g_array_index(schema->hint_columns, size_t, k);
        found = i < row->count && *row->cells[i] &&
                (i != schema->source[FIELD_EVENT] || i == schema->source[FIELD_LABEL]) &&
                cell_shows_secret(secrets, row->cells[i], schema_column(schema, i)->secret_hint);
    }
    for (size_t i = 0; found && i < MIN(row->count, schema->columns->len); i++)
        if (schema_column(schema, i)->secret_hint == SECRET_HINT_IDENTITY &&
            !number_is_missing(row->cells[i]))
            string_table_add(secrets->fields, row->cells[i]);
    return found;
}

/* Tells which rows of a table were done in a secret field, by the columns that have a SecretHint.
 * It remembers those fields and follows the focus, so the rows must come in order. */
#pragma once

#include "import/table/schema.h"
#include "util/string_table.h"

typedef struct {
    SpellingCache words; /* of a const bool: whether the text names a secret field */
    StringTable *fields; /* the ids and selectors of the secret fields seen so far */
    bool has_focus;      /* a secret field has the focus */
} SecretRows;

void secret_rows_init(SecretRows *secrets);
void secret_rows_clear(SecretRows *secrets);

/* is_secret_field(), cached. */
bool secret_rows_names_secret(SecretRows *secrets, const char *text);

bool secret_rows_check_hints(SecretRows *secrets, const TableSchema *schema, const RawRow *row);

/* Once a field has held a password it always does, even while it shows it as plain text. */
static inline bool row_is_in_secret_field(SecretRows *secrets, const TableSchema *schema,
                                          const RawRow *row)
{
    return schema->hint_columns->len > 0 && secret_rows_check_hints(secrets, schema, row);
}

#include "import/table/schema.h"

#include "import/table/lifecycles.h"
#include "util/number_parser.h"
#include "util/text.h"

static void spelling_free(void *data)
{
    EventSpelling *spelling = data;
    g_free(spelling->operation);
    g_free(spelling);
}

void schema_init(TableSchema *schema)
{
    *schema = (TableSchema){.columns = g_array_new(false, false, sizeof(SourceColumn)),
                            .hint_columns = g_array_new(false, false, sizeof(size_t)),
                            .start_column = NO_SOURCE,
                            .code_column = NO_SOURCE};
    for (LogField field = 0; field < FIELDS; field++)
        schema->source[field] = NO_SOURCE;
    schema->spellings = g_new(SpellingCache, 1);
    spelling_cache_init(schema->spellings, spelling_free);
}

EventSpelling *schema_add_spelling(const TableSchema *schema, const char *text)
{
    EventSpelling *spelling = g_new(EventSpelling, 1);
    *spelling = (EventSpelling){.parsed = event_name_parse(text)};
    return spelling_cache_add(schema->spellings, text, spelling);
}

const char *schema_operation(const TableSchema *schema, const char *text)
{
    EventSpelling *spelling = schema_spelling(schema, text);
    if (!spelling->operation)
        spelling->operation = operation_canonical(text);
    return spelling->operation;
}

void schema_clear(TableSchema *schema)
{
    for (size_t i = 0; i < schema->columns->len; i++) {
        g_free(schema_column(schema, i)->heading);
        g_free(schema_column(schema, i)->folded);
    }
    g_clear_pointer(&schema->lifecycles, lifecycles_free);
    g_array_unref(schema->columns);
    g_array_unref(schema->hint_columns);
    spelling_cache_clear(schema->spellings);
    g_free(schema->spellings);
}

static SecretHint secret_hint(const char *heading, ColumnMatch match)
{
    bool of_element = match.field == FIELD_ROLE || match.field == FIELD_LABEL;
    if (!of_element && match.field != FIELDS && match.field != FIELD_EVENT)
        return SECRET_HINT_NONE;
    SecretHint hint = secret_hint_from_heading(heading, match.field != FIELDS && match.rank >= 0);
    return of_element && hint != SECRET_HINT_IDENTITY ? SECRET_HINT_WORDS : hint;
}

/* Gives the field to the column, unless another has a better rank or has been read from. */
static void offer_column(TableSchema *schema, LogField field, size_t column, int rank)
{
    size_t current = schema->source[field];
    if (current == NO_SOURCE ||
        ((!schema->inferred || current >= schema->fixed_columns) && rank < schema->ranks[field])) {
        schema->source[field] = column;
        schema->ranks[field] = rank;
    }
}

size_t schema_add_column(TableSchema *schema, const char *heading, ColumnRole column_role,
                         const ImportOptions *options)
{
    SourceColumn column = {g_strstrip(g_strdup(heading)), text_fold(heading),
                           heading_match(heading, options->column_map),
                           .consumed = column_role.kind == COLUMN_CONSUMED,
                           .from_dialect = column_role.kind == COLUMN_FROM_DIALECT};
    if (column_role.kind == COLUMN_FROM_DIALECT || (column.consumed && column.match.rank >= 0))
        column.match = (ColumnMatch){column_role.field, -1, column.match.unit_ns};
    column.secret_hint = secret_hint(heading, column.match);
    size_t number = schema->columns->len;
    if (column.match.field != FIELDS)
        offer_column(schema, column.match.field, number, column.match.rank);
    /* The user may choose one column for several fields. */
    bool chosen = column.match.rank < 0 && column_role.kind != COLUMN_FROM_DIALECT;
    for (LogField field = column.match.field + 1; chosen && field < FIELDS; field++) {
        ColumnMatch match = {field, heading_choice_rank(heading, options->column_map[field]), 0};
        if (match.rank == 0)
            continue;
        offer_column(schema, field, number, match.rank);
        column.secret_hint = MAX(column.secret_hint, secret_hint(heading, match));
    }
    if (column.secret_hint != SECRET_HINT_NONE)
        g_array_append_val(schema->hint_columns, number);
    g_array_append_val(schema->columns, column);
    return number;
}

bool schema_uses_column(const TableSchema *schema, size_t column)
{
    for (LogField field = 0; field < FIELDS; field++)
        if (schema->source[field] == column)
            return !schema_column(schema, column)->kept;
    return schema_column(schema, column)->consumed;
}

const char *schema_time(const TableSchema *schema, const RawRow *row, LogField field,
                        GString *buffer)
{
    const char *time = schema_cell(schema, row, field);
    if (schema->start_column < row->count && (!time || number_is_missing(time)))
        return row->cells[schema->start_column];
    const char *date = schema_cell(schema, row, FIELD_DATE);
    if (!time || !date)
        return time;
    g_string_printf(buffer, "%s %s", date, time);
    return buffer->str;
}

bool schema_heading_is(const TableSchema *schema, LogField field, const char *spellings)
{
    g_autofree char *bare =
        schema_has(schema, field)
            ? heading_normalise(schema_column(schema, schema->source[field])->heading)
            : NULL;
    if (bare && g_str_has_suffix(bare, "px"))
        bare[strlen(bare) - strlen("px")] = '\0';
    return bare && word_in_list(bare, spellings);
}

uint32_t schema_session_hash(const TableSchema *schema, const RawRow *row)
{
    uint32_t hash = 0;
    for (LogField field = 0; field <= FIELD_TASK; field++) {
        const char *cell = schema_cell(schema, row, field);
        hash = 1000003 * hash + (cell ? g_str_hash(cell) : 0);
    }
    return hash;
}

size_t schema_find_column(const TableSchema *schema, const char *spellings)
{
    for (size_t i = 0; i < schema->columns->len; i++)
        if (!schema_column(schema, i)->consumed &&
            word_in_list(schema_column(schema, i)->folded, spellings))
            return i;
    return NO_SOURCE;
}

void schema_keep_column(TableSchema *schema, LogField field)
{
    g_array_index(schema->columns, SourceColumn, schema->source[field]).kept = true;
}

bool cell_is_true(const char *cell)
{
    return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "yes") == 0 ||
           word_in_list(cell, "1 1.0");
}

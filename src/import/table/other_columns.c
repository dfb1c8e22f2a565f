#include "import/table/other_columns.h"

#include "data/properties.h"
#include "import/formats/web.h"
#include "util/number_parser.h"
#include "util/random.h"
#include "util/text.h"

enum { MAX_CACHE_ENTRIES = 4096, MAX_CACHED_BYTES = 500, MAX_LIST_BYTES = 150 };

#define NO_POSITION SIZE_MAX

/* The labels that do not tell sessions apart. */
#define DESCRIBING_LABELS                                                                          \
    (FIELD_BIT(FIELD_INTERFACE) | FIELD_BIT(FIELD_DOMAIN) | FIELD_BIT(FIELD_SUBDOMAIN) |           \
     FIELD_BIT(FIELD_INTENTION))
/* The fields that only some events use. Missing numbers are not blanked before they come here. */
#define NUMERIC_FIELDS (POSITION_FIELDS | SECOND_EYE_FIELDS | TARGET_FIELDS)
#define OPTIONAL_FIELDS                                                                            \
    (NUMERIC_FIELDS | ELEMENT_FIELDS | FIELD_BIT(FIELD_EVENT) | FIELD_BIT(FIELD_KEY) |             \
     FIELD_BIT(FIELD_BUTTON) | FIELD_BIT(FIELD_PRESSED) | FIELD_BIT(FIELD_ACTION) |                \
     FIELD_BIT(FIELD_VALUE))

typedef struct {
    size_t source;        /* the table's column */
    char *key;            /* its heading, with a number if another column has that too */
    FieldSet fields;      /* its cell is a property where the event uses none of these */
    bool is_label;        /* of the session, and so no attribute */
    bool is_token;        /* see is_token_field() */
    bool constant;        /* within each session so far */
    bool had_value;       /* in some session's first row */
    bool decimal_comma;   /* its numbers have one, whatever the times and positions have */
    size_t position;      /* among the properties, or NO_POSITION */
    size_t late_sessions; /* how many sessions had begun, if it then became a property */
    GHashTable *filtered; /* a cache: a cell -> it without secrets; or NULL */
    char *hidden;         /* its cell in the last row that was in a secret field */
} OtherColumn;

/* The constant cells of a session's first row. Sessions that have the same share one. */
typedef struct {
    AttributeList *attributes, *extends; /* these as a list, and the list that it continues */
    size_t count;
    const char *cells[]; /* by the index of the OtherColumn */
} FirstRow;

struct OtherColumns {
    EventSink *sink;
    const TableSchema *schema;
    GArray *columns;       /* of OtherColumn */
    GArray *constant;      /* of size_t: the indices of the constant ones */
    GArray *unused;        /* of size_t: those with `fields` that are no properties yet */
    GHashTable *keys;      /* the set of all their keys, in lower case */
    FieldSet used;         /* by the current row's event */
    GArray *properties;    /* of size_t: the index of the column at each position */
    size_t min_properties; /* that an event has, to show that it came after any late ones began */
    GPtrArray
        *first_rows;   /* of FirstRow, by the session's index; NULL before the session's first */
    FirstRow **recent; /* a cache of those, by a hash of their cells; or NULL */
    GString *text;     /* the current row's properties */
};

static void column_clear(void *data)
{
    OtherColumn *column = data;
    g_clear_pointer(&column->filtered, g_hash_table_unref);
    g_free(column->hidden);
    g_free(column->key);
}

OtherColumns *other_columns_new(EventSink *sink, const TableSchema *schema)
{
    OtherColumns *others = g_new(OtherColumns, 1);
    *others = (OtherColumns){.sink = sink,
                             .schema = schema,
                             .columns = g_array_new(false, false, sizeof(OtherColumn)),
                             .constant = g_array_new(false, false, sizeof(size_t)),
                             .unused = g_array_new(false, false, sizeof(size_t)),
                             .keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .properties = g_array_new(false, false, sizeof(size_t)),
                             .first_rows = g_ptr_array_new(),
                             .text = g_string_new(NULL)};
    g_array_set_clear_func(others->columns, column_clear);
    return others;
}

void other_columns_free(OtherColumns *others)
{
    g_array_unref(others->columns);
    g_array_unref(others->constant);
    g_array_unref(others->unused);
    g_hash_table_unref(others->keys);
    g_array_unref(others->properties);
    g_ptr_array_unref(others->first_rows);
    g_free(others->recent);
    g_string_free(others->text, true);
    g_free(others);
}

static OtherColumn *column_at(const OtherColumns *others, size_t index)
{
    return &g_array_index(others->columns, OtherColumn, index);
}

static size_t index_at(const GArray *indices, size_t i)
{
    return g_array_index(indices, size_t, i);
}

static const char *cell_of(const RawRow *row, const OtherColumn *column)
{
    const char *cell = column->source < row->count ? row->cells[column->source] : "";
    return G_UNLIKELY(column->is_token) && !is_token_name(cell) ? "" : cell;
}

/* Loggers fill the cells that do not apply to an event, such as the button of a movement. */
static bool is_filler(const char *cell)
{
    return cell[0] == '0' ? !cell[1] : cell[0] == 'N' && g_str_equal(cell, "NoButton");
}

/* The cell as a property of the current row's event. */
static inline const char *property_of(const OtherColumns *others, const RawRow *row,
                                      const OtherColumn *column)
{
    if (column->fields & others->used)
        return "";
    const char *cell = cell_of(row, column);
    if (column->fields & NUMERIC_FIELDS && number_is_missing(cell))
        return "";
    return column->fields & FIELD_BIT(FIELD_BUTTON) && is_filler(cell) ? "" : cell;
}

static const char *first_cell(const FirstRow *first, size_t index)
{
    return first && index < first->count ? first->cells[index] : "";
}

static FirstRow *first_row(const OtherColumns *others, size_t session)
{
    return session < others->first_rows->len ? others->first_rows->pdata[session] : NULL;
}

static void make_property(OtherColumns *others, size_t index)
{
    OtherColumn *column = column_at(others, index);
    if (column->position != NO_POSITION)
        return;
    column->position = others->properties->len;
    g_array_append_val(others->properties, index);
    g_ptr_array_add(others->sink->property_keys, g_strdup(column->key));
    if (column->had_value) {
        column->late_sessions = others->first_rows->len;
        others->min_properties = others->properties->len;
    }
}

/* Returns the column's index. */
static size_t add_column(OtherColumns *others, OtherColumn column)
{
    const char *heading = schema_column(others->schema, column.source)->heading;
    column.key = g_strdup(heading);
    for (size_t number = 2; !g_hash_table_add(others->keys, g_ascii_strdown(column.key, -1));
         number++) {
        g_free(column.key);
        column.key = g_strdup_printf("%s_%zu", heading, number);
    }
    column.position = NO_POSITION;
    g_array_append_val(others->columns, column);
    return others->columns->len - 1;
}

static FieldSet fields_of(const TableSchema *schema, size_t column)
{
    FieldSet fields = 0;
    for (LogField field = 0; field < FIELDS; field++)
        fields |= schema->source[field] == column ? FIELD_BIT(field) : 0;
    return fields;
}

static void watch_field(OtherColumns *others, size_t column)
{
    FieldSet fields = fields_of(others->schema, column);
    if (!fields)
        return;
    if (!(fields & ~DESCRIBING_LABELS)) {
        bool is_label = !event_sink_given(others->sink, (LogField)__builtin_ctzll(fields));
        size_t index =
            add_column(others, (OtherColumn){column, .is_label = is_label, .constant = true});
        g_array_append_val(others->constant, index);
    } else if (!(fields & ~OPTIONAL_FIELDS) &&
               !schema_column(others->schema, column)->from_dialect) {
        size_t index = add_column(others, (OtherColumn){column, .fields = fields});
        g_array_append_val(others->unused, index);
    }
}

void other_columns_watch(OtherColumns *others, size_t column)
{
    const char *heading = schema_column(others->schema, column)->heading;
    if (!*heading)
        return;
    if (schema_uses_column(others->schema, column)) {
        watch_field(others, column);
    } else if (!is_secret_field(heading) || is_token_field(heading)) {
        size_t index = add_column(
            others, (OtherColumn){column, .is_token = is_token_field(heading), .constant = true});
        g_array_append_val(others->constant, index);
    }
}

void other_columns_keep(OtherColumns *others, size_t column)
{
    make_property(others, add_column(others, (OtherColumn){.source = column}));
}

static char decimal_of(const OtherColumns *others, const OtherColumn *column)
{
    return (char)(column->decimal_comma ? ',' : others->schema->time_parser.decimal);
}

/* A file with semicolons may have prices with commas, and no time or position that shows it. */
static void find_decimal_commas(OtherColumns *others, const RawRow *sample, size_t count)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    for (size_t k = 0; k < others->columns->len; k++) {
        OtherColumn *column = column_at(others, k);
        g_ptr_array_set_size(numbers, 0);
        for (size_t i = 0; i < count; i++) {
            const char *cell = cell_of(&sample[i], column);
            if (strchr(cell, ',') && number_parse(cell, ',', &(ParsedNumber){0}))
                g_ptr_array_add(numbers, (char *)cell);
        }
        const char *doubtful = NULL;
        column->decimal_comma =
            numbers->len > 0 && number_decimal_mark(numbers, true, &doubtful) == ',';
    }
}

static uint64_t hash_session(const TableSchema *schema, const RawRow *row)
{
    uint64_t hash = 0;
    for (LogField field = 0; field <= FIELD_TASK; field++)
        hash = digest_text(hash, schema_cell(schema, row, field));
    return hash;
}

void other_columns_survey(OtherColumns *others, const RawRow *sample, size_t count)
{
    enum { MAX_ROWS = 2000 };
    if (others->sink->semicolons && !others->sink->options->decimal)
        find_decimal_commas(others, sample, count);
    count = others->constant->len > 0 ? MIN(count, MAX_ROWS) : 0;
    g_autofree uint64_t *hashes = g_new(uint64_t, count);
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree bool *varies = g_new0(bool, others->columns->len + 1);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_session(others->schema, &sample[i]);
        const RawRow *first = g_hash_table_lookup(firsts, &hashes[i]);
        if (!first)
            g_hash_table_insert(firsts, &hashes[i], (void *)&sample[i]);
        for (size_t k = 0; first && k < others->columns->len; k++)
            varies[k] = varies[k] || !g_str_equal(cell_of(first, column_at(others, k)),
                                                  cell_of(&sample[i], column_at(others, k)));
    }
    for (size_t k = 0; k < others->columns->len; k++)
        if (varies[k] && !column_at(others, k)->fields)
            make_property(others, k);
}

static bool has_cells_of(const OtherColumns *others, const FirstRow *first, const RawRow *row)
{
    for (size_t i = 0; i < others->constant->len; i++) {
        size_t index = index_at(others->constant, i);
        if (!g_str_equal(first_cell(first, index), cell_of(row, column_at(others, index))))
            return false;
    }
    return true;
}

static FirstRow *copy_first_row(OtherColumns *others, const RawRow *row)
{
    SpillArena *arena = others->sink->arena;
    size_t count = index_at(others->constant, others->constant->len - 1) + 1;
    FirstRow *first = spill_arena_allocate(arena, sizeof *first + count * sizeof(char *));
    *first = (FirstRow){.count = count};
    for (size_t i = 0; i < count; i++) {
        OtherColumn *column = column_at(others, i);
        const char *cell = column->constant ? cell_of(row, column) : "";
        first->cells[i] = *cell ? spill_arena_copy(arena, cell) : "";
        column->had_value |= *cell != '\0';
    }
    return first;
}

static FirstRow *shared_first_row(OtherColumns *others, const RawRow *row)
{
    if (others->first_rows->len < 2)
        return copy_first_row(others, row);
    if (!others->recent)
        others->recent = g_new0(FirstRow *, MAX_CACHE_ENTRIES);
    uint64_t hash = 0;
    for (size_t i = 0; i < others->constant->len; i++)
        hash = digest_text(hash, cell_of(row, column_at(others, index_at(others->constant, i))));
    FirstRow **slot = &others->recent[random_mix(hash) % MAX_CACHE_ENTRIES];
    if (!*slot || !has_cells_of(others, *slot, row))
        *slot = copy_first_row(others, row);
    return *slot;
}

/* Compares the row with its session's first, or makes it that. */
static void follow_constants(OtherColumns *others, size_t session, const RawRow *row)
{
    const FirstRow *first = first_row(others, session);
    if (!first) {
        while (others->first_rows->len <= session)
            g_ptr_array_add(others->first_rows, NULL);
        others->first_rows->pdata[session] = shared_first_row(others, row);
        return;
    }
    for (unsigned i = 0; i < others->constant->len; i++) {
        size_t index = index_at(others->constant, i);
        if (g_str_equal(first_cell(first, index), cell_of(row, column_at(others, index))))
            continue;
        column_at(others, index)->constant = false;
        g_array_remove_index(others->constant, i--);
        make_property(others, index);
    }
}

/* The cell without secrets, and with only the host and path of an address. The caller frees it. */
static char *filter_cell(const OtherColumns *others, const OtherColumn *column, const char *cell)
{
    bool is_address = g_str_has_prefix(cell, "http://") || g_str_has_prefix(cell, "https://");
    g_autofree char *address = is_address ? url_host_and_path(cell) : NULL;
    const char *clean =
        event_sink_filter_value(others->sink, column->key, address ? address : cell);
    return g_strdup(clean ? clean : "");
}

/* The same, quickly. The result lasts until the next call. */
static const char *clean_cell(const OtherColumns *others, OtherColumn *column, const char *cell)
{
    if (secret_is_impossible(cell) && !g_str_has_prefix(cell, "http"))
        return cell;
    if (!column->filtered)
        column->filtered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    char *clean = g_hash_table_lookup(column->filtered, cell);
    if (clean)
        return clean;
    if (g_hash_table_size(column->filtered) >= MAX_CACHE_ENTRIES || strlen(cell) > MAX_CACHED_BYTES)
        g_hash_table_remove_all(column->filtered);
    clean = filter_cell(others, column, cell);
    g_hash_table_insert(column->filtered, g_strdup(cell), clean);
    return clean;
}

static void follow_unused(OtherColumns *others, const RawRow *row)
{
    for (unsigned i = 0; i < others->unused->len; i++) {
        size_t index = index_at(others->unused, i);
        if (!*property_of(others, row, column_at(others, index)))
            continue;
        g_array_remove_index(others->unused, i--);
        make_property(others, index);
    }
}

const char *other_columns_read(OtherColumns *others, PendingSession *pending, const RawRow *row,
                               FieldSet used)
{
    others->used = used;
    follow_unused(others, row);
    if (others->constant->len > 0)
        follow_constants(others, pending->index, row);
    size_t count = others->properties->len;
    while (count > others->min_properties &&
           !*property_of(others, row, column_at(others, index_at(others->properties, count - 1))))
        count--;
    if (count == 0)
        return NULL;
    g_string_truncate(others->text, 0);
    for (size_t i = 0; i < count; i++) {
        OtherColumn *column = column_at(others, index_at(others->properties, i));
        properties_append(others->text,
                          clean_cell(others, column, property_of(others, row, column)),
                          decimal_of(others, column));
    }
    return properties_close(others->text);
}

/* A cell that grows by a character from one such row to the next is the field's text, and later
 * rows may have it too. */
void other_columns_hide(OtherColumns *others, PendingSession *pending, const RawRow *row)
{
    for (size_t i = 0; i < others->columns->len; i++) {
        OtherColumn *column = column_at(others, i);
        const char *cell = cell_of(row, column);
        if (!column->fields && column->hidden && *column->hidden &&
            g_str_has_prefix(cell, column->hidden) &&
            g_utf8_strlen(cell + strlen(column->hidden), -1) == 1)
            event_sink_add_secret(others->sink, pending, cell);
        g_free(column->hidden);
        column->hidden = g_strdup(cell);
    }
}

const char *other_columns_changed(const OtherColumns *others, const PendingSession *pending,
                                  const RawRow *row)
{
    for (size_t i = 0; i < others->constant->len; i++) {
        size_t index = index_at(others->constant, i);
        const OtherColumn *column = column_at(others, index);
        const char *first = first_cell(first_row(others, pending->index), index);
        if (schema_column(others->schema, column->source)->match.field != FIELD_KEY &&
            !column->is_label && *first && *cell_of(row, column) &&
            !g_str_equal(first, cell_of(row, column)))
            return schema_column(others->schema, column->source)->heading;
    }
    return NULL;
}

/* Gives a session the properties that its first events lack, if there are any. */
static void add_late_properties(OtherColumns *others, size_t session)
{
    bool any = false;
    g_string_truncate(others->text, 0);
    for (size_t i = 0; i < others->min_properties; i++) {
        size_t index = index_at(others->properties, i);
        OtherColumn *column = column_at(others, index);
        const char *cell =
            session < column->late_sessions ? first_cell(first_row(others, session), index) : "";
        properties_append(others->text, clean_cell(others, column, cell),
                          decimal_of(others, column));
        any |= *cell != '\0';
    }
    if (any)
        event_sink_extras(others->sink, event_sink_session_at(others->sink, session))
            ->late_properties = g_strdup(properties_close(others->text));
}

static void add_attributes(OtherColumns *others, PendingSession *pending, FirstRow *first)
{
    if (!first->attributes || first->extends != pending->attributes) {
        first->attributes = first->extends = pending->attributes;
        for (size_t i = 0; i < others->constant->len; i++) {
            size_t index = index_at(others->constant, i);
            OtherColumn *column = column_at(others, index);
            const char *value = clean_cell(others, column, first_cell(first, index));
            if (*value && !column->is_label)
                first->attributes = event_sink_prepend_attribute(others->sink, first->attributes,
                                                                 column->key, value);
        }
    }
    pending->attributes = first->attributes;
}

/* The file's digest takes the attributes column by column. */
static void digest_attributes(OtherColumns *others, size_t index)
{
    OtherColumn *column = column_at(others, index);
    uint64_t *digest = &others->sink->label_digest;
    for (size_t i = 0; !column->is_label && i < others->first_rows->len; i++) {
        const char *value = clean_cell(others, column, first_cell(first_row(others, i), index));
        if (*value)
            *digest = digest_text(digest_text(*digest, column->key), value);
        event_sink_limit_memory(others->sink, i);
    }
}

/* Notes the headings of the constant columns, or of the others. */
static void note_columns(const OtherColumns *others, bool constant, const char *opening)
{
    g_autoptr(GString) list = g_string_new(NULL);
    size_t unnamed = 0;
    for (size_t i = 0; i < others->columns->len; i++) {
        const OtherColumn *column = column_at(others, i);
        bool is_kept =
            constant ? column->had_value && !column->is_label : column->position != NO_POSITION;
        if (column->constant != constant || !is_kept)
            continue;
        unnamed += list->len > MAX_LIST_BYTES;
        if (unnamed == 0)
            text_append_item(list, ", ", column->key);
    }
    if (list->len > 0)
        event_sink_note(others->sink, "%s: %s%s", opening, list->str,
                        unnamed ? small_printf(" and %zu more", unnamed).text : "");
}

void other_columns_finish(OtherColumns *others)
{
    for (size_t i = 0; i < others->first_rows->len; i++) {
        if (others->min_properties > 0)
            add_late_properties(others, i);
        if (first_row(others, i))
            add_attributes(others, event_sink_session_at(others->sink, i), first_row(others, i));
    }
    for (size_t i = 0; i < others->constant->len; i++)
        digest_attributes(others, index_at(others->constant, i));
    note_columns(others, true, "kept as attributes of each session");
    note_columns(others, false, "kept as properties of each event");
    for (size_t i = 0; i < others->columns->len; i++)
        if (column_at(others, i)->is_label && !column_at(others, i)->constant)
            event_sink_note(
                others->sink,
                "column \"%s\" changes within a session, whose label is its first value",
                column_at(others, i)->key);
    for (size_t i = 0; i < others->schema->columns->len; i++) {
        const char *heading = schema_column(others->schema, i)->heading;
        if (!schema_uses_column(others->schema, i) && is_secret_field(heading))
            event_sink_note(others->sink, "column \"%s\" may hold secrets, %s", heading,
                            is_token_field(heading)
                                ? "so only short names such as USDC were imported"
                                : "and was not imported");
    }
}

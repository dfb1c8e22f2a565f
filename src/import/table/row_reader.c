#include "import/table/row_reader.h"

#include "import/formats/web.h"
#include "import/table/coordinates.h"
#include "import/table/pending_key_ups.h"
#include "import/table/row_events.h"
#include "import/table/secret_columns.h"
#include "util/text.h"

#include <math.h>

enum { SAMPLE_ROWS = 20000, SAMPLE_BYTES = 16 << 20, MAX_LIST_BYTES = 150 };

struct RowReader {
    EventSink *sink;
    TableSchema schema;
    RowEventReader *events;
    CoordinateState coordinates;
    PendingKeyUps key_ups;
    GArray *sample;             /* of RawRow: copies of the first rows, for inferring the schema */
    size_t sample_bytes;        /* roughly the memory that the sample takes */
    PendingSession *session;    /* of the last row */
    char *labels[LABEL_FIELDS]; /* of the last row */
    GArray *constant_columns;   /* of size_t: unused columns, constant in each session so far */
    GArray *first_rows;         /* of RawRow: each session's first row; no cells before it */
    uint64_t passwords;         /* rows from which a secret was taken out */
    uint64_t keyless;           /* key events with an empty key */
};

static void row_clear(void *row)
{
    g_strfreev(((RawRow *)row)->cells);
}

static GArray *row_array_new(void)
{
    GArray *rows = g_array_new(false, true, sizeof(RawRow));
    g_array_set_clear_func(rows, row_clear);
    return rows;
}

RowReader *row_reader_new(EventSink *sink, const Dialect *dialect)
{
    RowReader *reader = g_new0(RowReader, 1);
    reader->sink = sink;
    schema_init(&reader->schema);
    reader->schema.dialect = dialect;
    key_ups_init(&reader->key_ups, sink);
    reader->events = row_events_new(&reader->schema);
    reader->sample = row_array_new();
    reader->constant_columns = g_array_new(false, false, sizeof(size_t));
    reader->first_rows = row_array_new();
    return reader;
}

void row_reader_free(RowReader *reader)
{
    key_ups_clear(&reader->key_ups);
    g_array_unref(reader->sample);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        g_free(reader->labels[field]);
    g_array_unref(reader->constant_columns);
    g_array_unref(reader->first_rows);
    row_events_free(reader->events);
    schema_clear(&reader->schema);
    g_free(reader);
}

static void watch_if_unused(RowReader *reader, size_t column)
{
    const char *heading = schema_column(&reader->schema, column)->heading;
    if (!schema_uses_column(&reader->schema, column) && *heading && !is_secret_field(heading))
        g_array_append_val(reader->constant_columns, column);
}

void row_reader_add_column(RowReader *reader, const char *heading, ColumnRole column_role)
{
    size_t column = schema_add_column(&reader->schema, heading, column_role, reader->sink->options);
    if (reader->schema.inferred)
        watch_if_unused(reader, column);
}

size_t row_reader_key_column(const RowReader *reader)
{
    const size_t *source = reader->schema.source;
    return source[source[FIELD_KEY] != NO_SOURCE ? FIELD_KEY : FIELD_VALUE];
}

static char **copy_cells(char *const *cells, size_t count)
{
    char **copy = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = g_strdup(cells[i]);
    return copy;
}

/* Sets `reader->session`. A fault of the row goes to `problem`, and a fault of the whole file to
 * `error`. */
static bool find_session(RowReader *reader, const RawRow *row, GError **problem, GError **error)
{
    const TableSchema *schema = &reader->schema;
    const char *labels[LABEL_FIELDS];
    bool same = reader->session != NULL;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        const char *cell = schema_cell(schema, row, field);
        labels[field] = cell && *cell ? cell : NULL;
        if (!labels[field] && field <= FIELD_SESSION && schema->source[field] != NO_SOURCE)
            return !row_fail_missing(schema, row, field, problem);
        same = same && (labels[field] && reader->labels[field]
                            ? strcmp(labels[field], reader->labels[field]) == 0
                            : labels[field] == reader->labels[field]);
    }
    if (same)
        return true;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        g_free(reader->labels[field]);
        reader->labels[field] = g_strdup(labels[field]);
    }
    reader->session = event_sink_session(reader->sink, labels, false, error);
    if (!reader->session)
        g_prefix_error(error, "%s:%zu: ", reader->sink->source->name, row->line);
    return reader->session != NULL;
}

/* A cell of the session's first row. It is empty if the session has had no row, or that row
 * stops short of the column. */
static const char *first_cell(const RowReader *reader, size_t session_index, size_t column)
{
    const RawRow *first = session_index < reader->first_rows->len
                              ? &g_array_index(reader->first_rows, RawRow, session_index)
                              : NULL;
    return first && column < first->count ? first->cells[column] : "";
}

/* Removes from `constant_columns` those in which this row differs from its session's first row. */
static void drop_changed_columns(RowReader *reader, const RawRow *row)
{
    size_t session_index = reader->session->index;
    if (session_index >= reader->first_rows->len)
        g_array_set_size(reader->first_rows, (unsigned)session_index + 1);
    RawRow *first = &g_array_index(reader->first_rows, RawRow, session_index);
    if (!first->cells)
        *first = (RawRow){copy_cells(row->cells, row->count), row->count, row->line};
    for (unsigned i = reader->constant_columns->len; i-- > 0;) {
        size_t column = g_array_index(reader->constant_columns, size_t, i);
        if (!g_str_equal(first_cell(reader, session_index, column),
                         column < row->count ? row->cells[column] : ""))
            g_array_remove_index(reader->constant_columns, i);
    }
}

/* Two recordings under one name would be shuffled together by their times. They show as a clock
 * that starts again just where a column that had been constant changes. */
static bool check_restart(const RowReader *reader, const RawRow *row, const Event *event,
                          GError **error)
{
    const PendingSession *pending = reader->session;
    if (pending->totals.counts[event_channel(event->kind)] < 2 || event->time_us == NO_TIME ||
        pending->out_of_order || reader->schema.time_parser.unordered ||
        event->time_us - pending->totals.start_us >=
            (pending->totals.end_us - pending->totals.start_us) / 10)
        return true;
    for (size_t i = 0; i < reader->constant_columns->len; i++) {
        size_t column = g_array_index(reader->constant_columns, size_t, i);
        const char *first = first_cell(reader, pending->index, column);
        if (column >= row->count ||
            schema_column(&reader->schema, column)->match.field == FIELD_KEY || !*first ||
            !*row->cells[column] || g_str_equal(first, row->cells[column]))
            continue;
        const char *heading = schema_column(&reader->schema, column)->heading;
        fail(error, "%s:%zu: the time starts again within one session, where column \"%s\" changes",
             reader->sink->source->name, row->line, heading);
        return error_hint(
            error,
            "to keep the recordings apart, pass --map task=%s, or the same with session or trial",
            heading);
    }
    return true;
}

static bool read_row(RowReader *reader, const RawRow *row, GError **error)
{
    GError *problem = NULL;
    RowEvent read;
    if (row_events_read(reader->events, row, &read, &problem) && read.skip) {
        event_sink_skip(reader->sink, read.skip);
        return true;
    }
    if (!problem && !find_session(reader, row, &problem, error))
        return false;
    if (!problem && reader->constant_columns->len > 0 &&
        !check_restart(reader, row, &read.event, error))
        return false;
    if (!problem && coordinates_convert(&reader->coordinates, &reader->schema, row, reader->sink,
                                        reader->session, &read.event, &problem)) {
        key_ups_flush_until(&reader->key_ups, reader->session, read.event.time_us);
        row_event_add(&read, reader->sink, reader->session);
        if (read.keystroke)
            key_ups_schedule(&reader->key_ups, &read.event, read.release_us);
        if (read.secret)
            event_sink_add_secret(reader->sink, reader->session, read.secret);
        reader->passwords += read.password;
        reader->keyless += read.keyless;
        if (reader->constant_columns->len > 0 &&
            !read.password) /* another column could repeat the password */
            drop_changed_columns(reader, row);
    }
    event_sink_count_row(reader->sink, row->line, problem);
    return true;
}

/* Infers the schema from the sample, and then reads the sample's rows. `whole` says that the
 * file has no more. */
static bool read_sample(RowReader *reader, bool whole, GError **error)
{
    const RawRow *sample = (const RawRow *)(void *)reader->sample->data;
    if (!schema_infer(&reader->schema, sample, reader->sample->len, whole, reader->sink, error))
        return false;
    for (size_t column = 0; column < reader->schema.columns->len; column++)
        watch_if_unused(reader, column);
    for (size_t i = 0; i < reader->sample->len; i++)
        if (!read_row(reader, &sample[i], error))
            return false;
    return true;
}

/* Trims the cells, but leaves a space where that could be the key. Returns whether any has text. */
static bool trim_cells(const TableSchema *schema, char **cells, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        char *cell = cells[i];
        if (*cell && (g_ascii_isspace(*cell) || g_ascii_isspace(cell[strlen(cell) - 1]))) {
            bool may_be_key = i == schema->source[FIELD_KEY] || i == schema->source[FIELD_VALUE] ||
                              i == schema->source[FIELD_ACTION];
            if (may_be_key && cell[1] == '\0')
                continue;
            bool spaces = cell[strspn(cell, " ")] == '\0';
            if (may_be_key && spaces) {
                cell[1] = '\0';
                continue;
            }
            g_strstrip(cell);
        }
        any |= *cell != '\0';
    }
    return any;
}

bool row_reader_add(RowReader *reader, char **cells, size_t count, size_t line, GError **error)
{
    if (!trim_cells(&reader->schema, cells, count))
        return true;
    reader->schema.fixed_columns = reader->schema.columns->len;
    if (reader->schema.inferred)
        return read_row(reader, &(RawRow){cells, count, line}, error);
    RawRow copy = {copy_cells(cells, count), count, line};
    g_array_append_val(reader->sample, copy);
    for (size_t i = 0; i < count; i++)
        reader->sample_bytes += strlen(cells[i]) + 4 * sizeof(char *);
    return (reader->sample->len < SAMPLE_ROWS && reader->sample_bytes < SAMPLE_BYTES) ||
           read_sample(reader, false, error);
}

static bool is_constant(const RowReader *reader, size_t column)
{
    for (size_t i = 0; i < reader->constant_columns->len; i++)
        if (g_array_index(reader->constant_columns, size_t, i) == column)
            return true;
    return false;
}

/* Makes a constant column an attribute. Returns whether any session has a value in the column. */
static bool keep_as_attribute(RowReader *reader, size_t column)
{
    bool any = false;
    for (size_t i = 0; i < reader->first_rows->len; i++) {
        const char *value = first_cell(reader, i, column);
        bool is_address = g_str_has_prefix(value, "http://") || g_str_has_prefix(value, "https://");
        g_autofree char *address = is_address ? url_host_and_path(value) : NULL;
        if (*value)
            event_sink_set_attribute(reader->sink, reader->sink->sessions->pdata[i],
                                     schema_column(&reader->schema, column)->heading,
                                     address ? address : value);
        any |= *value != '\0';
    }
    return any;
}

bool row_reader_finish(RowReader *reader, GError **error)
{
    if (!reader->schema.inferred && !read_sample(reader, true, error))
        return false;
    key_ups_flush_until(&reader->key_ups, NULL, NO_TIME);
    note_lost_gaze(reader->sink, reader->coordinates.lost, reader->coordinates.samples,
                   reader->schema.source[FIELD_VALIDITY] != NO_SOURCE
                       ? ", counting those that the tracker doubts (--map validity=)"
                       : "");
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(GString) dropped = g_string_new(NULL);
    size_t unnamed = 0;
    for (size_t column = 0; column < reader->schema.columns->len; column++) {
        const char *heading = schema_column(&reader->schema, column)->heading;
        if (is_constant(reader, column)) {
            if (keep_as_attribute(reader, column))
                text_append_item(kept, ", ", heading);
        } else if (!schema_uses_column(&reader->schema, column) && *heading) {
            unnamed += dropped->len > MAX_LIST_BYTES;
            if (unnamed == 0)
                text_append_item(dropped, ", ", heading);
        }
    }
    if (kept->len > 0)
        event_sink_note(reader->sink, "kept as attributes of each session: %s", kept->str);
    if (dropped->len > 0)
        event_sink_note(reader->sink, "columns not imported: %s%s (--map)", dropped->str,
                        unnamed ? small_printf(" and %zu more", unnamed).text : "");
    if (reader->schema.key_codes)
        event_sink_note(reader->sink, "keys taken as Windows or JavaScript key codes");
    if (reader->keyless > 0)
        event_sink_note(reader->sink, "%s with an empty key were stored as Unidentified",
                        text_quantity(reader->keyless, "key event").text);
    if (reader->passwords > 0)
        event_sink_note(reader->sink, SECRETS_NOTE);
    return true;
}

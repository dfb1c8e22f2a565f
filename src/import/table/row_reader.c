#include "import/table/row_reader.h"

#include "import/formats/web.h"
#include "import/table/coordinates.h"
#include "import/table/pending_key_ups.h"
#include "import/table/row_events.h"
#include "import/table/secret_columns.h"
#include "util/text.h"

#include <math.h>

enum { SAMPLE_ROWS = 20000, SAMPLE_BYTES = 16 << 20, LONGEST_LIST = 150 };

struct RowReader {
    EventSink *collector;
    TableSchema layout;
    RowEventReader *events;
    CoordinateState places;
    PendingKeyUps releases;
    size_t sample_bytes;
    GArray *sample;        /* of RawRow: copies of the first rows, until the layout is settled */
    PendingSession *draft; /* the last row's session */
    char *labels[LABEL_FIELDS]; /* and that row's labels */
    GArray *spare;              /* of size_t: columns that hold no field and have been constant */
    GArray *firsts;             /* of RawRow: for each draft its first, or one without cells */
    uint64_t passwords;         /* rows from which something was taken out */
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
    RowReader *rows = g_new0(RowReader, 1);
    rows->collector = sink;
    schema_init(&rows->layout);
    rows->layout.dialect = dialect;
    key_ups_init(&rows->releases, sink);
    rows->events = row_events_new(&rows->layout);
    rows->sample = row_array_new();
    rows->spare = g_array_new(false, false, sizeof(size_t));
    rows->firsts = row_array_new();
    return rows;
}

void row_reader_free(RowReader *rows)
{
    key_ups_clear(&rows->releases);
    g_array_unref(rows->sample);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        g_free(rows->labels[field]);
    g_array_unref(rows->spare);
    g_array_unref(rows->firsts);
    row_events_free(rows->events);
    schema_clear(&rows->layout);
    g_free(rows);
}

static void watch_if_spare(RowReader *rows, size_t column)
{
    const char *heading = schema_column(&rows->layout, column)->heading;
    if (!schema_uses_column(&rows->layout, column) && *heading && !is_secret_field(heading))
        g_array_append_val(rows->spare, column);
}

void row_reader_add_column(RowReader *rows, const char *heading, ColumnRole column_role)
{
    size_t column =
        schema_add_column(&rows->layout, heading, column_role, rows->collector->options);
    if (rows->layout.inferred)
        watch_if_spare(rows, column);
}

size_t row_reader_key_column(const RowReader *rows)
{
    const size_t *source = rows->layout.source;
    return source[source[FIELD_KEY] != NO_SOURCE ? FIELD_KEY : FIELD_VALUE];
}

static char **copy_cells(char *const *cells, size_t count)
{
    char **copy = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        copy[i] = g_strdup(cells[i]);
    return copy;
}

/* Sets `rows->draft`. A row's own fault goes to `problem`, the whole file's to `error`. */
static bool find_session(RowReader *rows, const RawRow *row, GError **problem, GError **error)
{
    const TableSchema *schema = &rows->layout;
    const char *labels[LABEL_FIELDS];
    bool same = rows->draft != NULL;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        const char *cell = schema_cell(schema, row, field);
        labels[field] = cell && *cell ? cell : NULL;
        if (!labels[field] && field <= FIELD_SESSION && schema->source[field] != NO_SOURCE)
            return !row_fail_missing(schema, row, field, problem);
        same = same && (labels[field] && rows->labels[field]
                            ? strcmp(labels[field], rows->labels[field]) == 0
                            : labels[field] == rows->labels[field]);
    }
    if (same)
        return true;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        g_free(rows->labels[field]);
        rows->labels[field] = g_strdup(labels[field]);
    }
    rows->draft = event_sink_session(rows->collector, labels, false, error);
    if (!rows->draft)
        g_prefix_error(error, "%s:%zu: ", rows->collector->source->name, row->line);
    return rows->draft != NULL;
}

/* Empty where the session has had no row, or its first stops short of the column. */
static const char *first_cell(const RowReader *rows, size_t ordinal, size_t column)
{
    const RawRow *first =
        ordinal < rows->firsts->len ? &g_array_index(rows->firsts, RawRow, ordinal) : NULL;
    return first && column < first->count ? first->cells[column] : "";
}

/* Stops watching the spare columns that change within this session. */
static void watch_spare(RowReader *rows, const RawRow *row)
{
    size_t ordinal = rows->draft->index;
    if (ordinal >= rows->firsts->len)
        g_array_set_size(rows->firsts, (unsigned)ordinal + 1);
    RawRow *first = &g_array_index(rows->firsts, RawRow, ordinal);
    if (!first->cells)
        *first = (RawRow){copy_cells(row->cells, row->count), row->count, row->line};
    for (unsigned i = rows->spare->len; i-- > 0;) {
        size_t column = g_array_index(rows->spare, size_t, i);
        if (!g_str_equal(first_cell(rows, ordinal, column),
                         column < row->count ? row->cells[column] : ""))
            g_array_remove_index(rows->spare, i);
    }
}

/* Two recordings under one name would be shuffled together by their times. They show as a clock
 * that starts again just where a column that had been constant changes. */
static bool check_restart(const RowReader *rows, const RawRow *row, const Event *event,
                          GError **error)
{
    const PendingSession *pending = rows->draft;
    if (pending->counts[event_channel(event->kind)] < 2 || event->time_us == NO_TIME ||
        pending->out_of_order || rows->layout.time_parser.unordered ||
        event->time_us - pending->start_us >= (pending->end_us - pending->start_us) / 10)
        return true;
    for (size_t i = 0; i < rows->spare->len; i++) {
        size_t column = g_array_index(rows->spare, size_t, i);
        const char *first = first_cell(rows, pending->index, column);
        if (column >= row->count ||
            schema_column(&rows->layout, column)->match.field == FIELD_KEY || !*first ||
            !*row->cells[column] || g_str_equal(first, row->cells[column]))
            continue;
        const char *heading = schema_column(&rows->layout, column)->heading;
        fail(error, "%s:%zu: the time starts again within one session, where column \"%s\" changes",
             rows->collector->source->name, row->line, heading);
        return error_hint(
            error,
            "to keep the recordings apart, pass --map task=%s, or the same with session or trial",
            heading);
    }
    return true;
}

static bool read_row(RowReader *rows, const RawRow *row, GError **error)
{
    GError *problem = NULL;
    RowEvent read;
    if (row_events_read(rows->events, row, &read, &problem) && read.skip) {
        event_sink_skip(rows->collector, read.skip);
        return true;
    }
    if (!problem && !find_session(rows, row, &problem, error))
        return false;
    if (!problem && rows->spare->len > 0 && !check_restart(rows, row, &read.event, error))
        return false;
    if (!problem && coordinates_convert(&rows->places, &rows->layout, row, rows->collector,
                                        rows->draft, &read.event, &problem)) {
        key_ups_flush_until(&rows->releases, rows->draft, read.event.time_us);
        event_sink_add(rows->collector, rows->draft, &read.event);
        if (read.keystroke)
            key_ups_schedule(&rows->releases, &read.event, read.release_us);
        if (read.secret)
            event_sink_add_secret(rows->collector, rows->draft, read.secret);
        rows->passwords += read.password;
        rows->keyless += read.keyless;
        if (rows->spare->len > 0 && !read.password) /* a spare column could repeat the password */
            watch_spare(rows, row);
    }
    event_sink_count_row(rows->collector, row->line, problem);
    return true;
}

static bool settle(RowReader *rows, bool whole, GError **error)
{
    const RawRow *sample = (const RawRow *)(void *)rows->sample->data;
    if (!schema_infer(&rows->layout, sample, rows->sample->len, whole, rows->collector, error))
        return false;
    for (size_t column = 0; column < rows->layout.columns->len; column++)
        watch_if_spare(rows, column);
    for (size_t i = 0; i < rows->sample->len; i++)
        if (!read_row(rows, &sample[i], error))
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

bool row_reader_add(RowReader *rows, char **cells, size_t count, size_t line, GError **error)
{
    if (!trim_cells(&rows->layout, cells, count))
        return true;
    rows->layout.fixed_columns = rows->layout.columns->len;
    if (rows->layout.inferred)
        return read_row(rows, &(RawRow){cells, count, line}, error);
    RawRow copy = {copy_cells(cells, count), count, line};
    g_array_append_val(rows->sample, copy);
    for (size_t i = 0; i < count; i++)
        rows->sample_bytes += strlen(cells[i]) + 4 * sizeof(char *);
    return (rows->sample->len < SAMPLE_ROWS && rows->sample_bytes < SAMPLE_BYTES) ||
           settle(rows, false, error);
}

static bool is_spare(const RowReader *rows, size_t column)
{
    for (size_t i = 0; i < rows->spare->len; i++)
        if (g_array_index(rows->spare, size_t, i) == column)
            return true;
    return false;
}

/* Returns whether any session has a value in the column. */
static bool keep_as_attribute(RowReader *rows, size_t column)
{
    bool any = false;
    for (size_t i = 0; i < rows->firsts->len; i++) {
        const char *value = first_cell(rows, i, column);
        bool is_address = g_str_has_prefix(value, "http://") || g_str_has_prefix(value, "https://");
        g_autofree char *place = is_address ? url_host_and_path(value) : NULL;
        if (*value)
            event_sink_set_attribute(rows->collector, rows->collector->sessions->pdata[i],
                                     schema_column(&rows->layout, column)->heading,
                                     place ? place : value);
        any |= *value != '\0';
    }
    return any;
}

bool row_reader_finish(RowReader *rows, GError **error)
{
    if (!rows->layout.inferred && !settle(rows, true, error))
        return false;
    key_ups_flush_until(&rows->releases, NULL, NO_TIME);
    note_lost_gaze(rows->collector, rows->places.lost, rows->places.samples,
                   rows->layout.source[FIELD_VALIDITY] != NO_SOURCE
                       ? ", counting those that the tracker doubts (--map validity=)"
                       : "");
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(GString) dropped = g_string_new(NULL);
    size_t unnamed = 0;
    for (size_t column = 0; column < rows->layout.columns->len; column++) {
        const char *heading = schema_column(&rows->layout, column)->heading;
        if (is_spare(rows, column)) {
            if (keep_as_attribute(rows, column))
                text_append_item(kept, ", ", heading);
        } else if (!schema_uses_column(&rows->layout, column) && *heading) {
            unnamed += dropped->len > LONGEST_LIST;
            if (unnamed == 0)
                text_append_item(dropped, ", ", heading);
        }
    }
    if (kept->len > 0)
        event_sink_note(rows->collector, "kept as attributes of each session: %s", kept->str);
    if (dropped->len > 0)
        event_sink_note(rows->collector, "columns not imported: %s%s (--map)", dropped->str,
                        unnamed ? small_printf(" and %zu more", unnamed).text : "");
    if (rows->layout.key_codes)
        event_sink_note(rows->collector, "keys taken as Windows or JavaScript key codes");
    if (rows->keyless > 0)
        event_sink_note(rows->collector, "%s with an empty key were stored as Unidentified",
                        text_quantity(rows->keyless, "key event").text);
    if (rows->passwords > 0)
        event_sink_note(rows->collector, SECRETS_NOTE);
    return true;
}

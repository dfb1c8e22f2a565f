#include "import/table/row_reader.h"

#include "import/table/coordinates.h"
#include "import/table/missing_values.h"
#include "import/table/other_columns.h"
#include "import/table/pending_key_ups.h"
#include "import/table/row_events.h"
#include "import/table/row_sessions.h"
#include "util/text.h"

enum { SAMPLE_ROWS = 20000, SAMPLE_BYTES = 16 << 20 };

struct RowReader {
    EventSink *sink;
    TableSchema schema;
    RowEventReader *events;
    RowSessions *sessions; /* NULL until the schema has been inferred */
    OtherColumns *others;
    CoordinateState coordinates;
    PendingKeyUps key_ups;
    GArray *sample;           /* of RawRow: copies of the first rows, for inferring the schema */
    SpillArena *sample_cells; /* holds their cells */
    size_t sample_bytes;      /* roughly the memory that the sample takes */
    PendingSession *session;  /* of the last row */
    GString *labels;          /* of the last row, one after another, each with its terminator */
    uint64_t passwords;       /* rows from which a secret was taken out */
    uint64_t keyless;         /* key events with an empty key */
};

RowReader *row_reader_new(EventSink *sink, const Dialect *dialect)
{
    RowReader *reader = g_new0(RowReader, 1);
    reader->sink = sink;
    schema_init(&reader->schema);
    reader->schema.dialect = dialect;
    key_ups_init(&reader->key_ups, sink);
    reader->events = row_events_new(&reader->schema);
    reader->others = other_columns_new(sink, &reader->schema);
    reader->sample = g_array_new(false, false, sizeof(RawRow));
    reader->sample_cells = spill_arena_new();
    reader->labels = g_string_new(NULL);
    return reader;
}

void row_reader_free(RowReader *reader)
{
    key_ups_clear(&reader->key_ups);
    g_array_unref(reader->sample);
    spill_arena_free(reader->sample_cells);
    g_string_free(reader->labels, true);
    other_columns_free(reader->others);
    g_clear_pointer(&reader->sessions, row_sessions_free);
    row_events_free(reader->events);
    schema_clear(&reader->schema);
    g_free(reader);
}

void row_reader_add_column(RowReader *reader, const char *heading, ColumnRole column_role)
{
    size_t column = schema_add_column(&reader->schema, heading, column_role, reader->sink->options);
    if (reader->schema.inferred)
        other_columns_watch(reader->others, column);
}

size_t row_reader_key_column(const RowReader *reader)
{
    const size_t *source = reader->schema.source;
    return source[source[FIELD_KEY] != NO_SOURCE ? FIELD_KEY : FIELD_VALUE];
}

static bool has_last_labels(const RowReader *reader, const char *const labels[LABEL_FIELDS])
{
    const char *last = reader->labels->str;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        const char *label = labels[field];
        for (; label && *label && *label == *last; label++)
            last++;
        if (*last++ || (label && *label))
            return false;
    }
    return true;
}

static void keep_labels(RowReader *reader, const char *const labels[LABEL_FIELDS])
{
    size_t bytes = LABEL_FIELDS;
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        bytes += labels[field] ? strlen(labels[field]) : 0;
    char *at = g_string_set_size(reader->labels, bytes)->str;
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        at = labels[field] ? stpcpy(at, labels[field]) : at;
        *at++ = '\0';
    }
}

static bool check_names(const TableSchema *schema, const RawRow *row, RowNames names,
                        GError **problem)
{
    if (names.ambiguous)
        return fail(problem, "the row has no participant, and several have a session \"%s\"",
                    text_excerpt(names.session).text);
    if (!names.participant && schema->source[FIELD_PARTICIPANT] != NO_SOURCE)
        return row_fail_missing(schema, row, FIELD_PARTICIPANT, problem);
    return names.session || schema->source[FIELD_SESSION] == NO_SOURCE ||
           row_fail_missing(schema, row, FIELD_SESSION, problem);
}

/* Sets `reader->session`. */
static bool find_session(RowReader *reader, const RawRow *row, RowNames names, GError **error)
{
    const char *labels[LABEL_FIELDS] = {
        [FIELD_PARTICIPANT] = names.participant, [FIELD_SESSION] = names.session};
    for (LogField field = FIELD_TRIAL; field < LABEL_FIELDS; field++) {
        const char *cell = schema_cell(&reader->schema, row, field);
        labels[field] = cell && *cell ? cell : NULL;
    }
    if (reader->session && has_last_labels(reader, labels))
        return true;
    keep_labels(reader, labels);
    size_t known = reader->sink->sessions->len;
    PendingSession *pending = reader->session =
        event_sink_session(reader->sink, labels, false, error);
    if (!pending) {
        g_prefix_error(error, "%s:%zu: ", reader->sink->source->name, row->line);
        return false;
    }
    if (pending->index >= known) {
        pending->cut_at_idle = names.cut_at_idle;
        pending->last_us = names.last_us;
        pending->anonymous_id = g_strcmp0(names.anonymous_id, UNKNOWN_PARTICIPANT) == 0
                                    ? UNKNOWN_PARTICIPANT
                                    : spill_arena_copy(reader->sink->arena, names.anonymous_id);
    }
    return true;
}

/* Two recordings under one name would be shuffled together by their times. They show as a clock
 * that starts again just where a column that had been constant changes. */
static bool check_restart(const RowReader *reader, const RawRow *row, const Event *event,
                          GError **error)
{
    const PendingSession *pending = reader->session;
    if (event->time_us >= pending->totals.end_us ||
        pending->totals.counts[event_channel(event->kind)] < 2 || pending->out_of_order ||
        reader->schema.time_parser.unordered ||
        event->time_us - pending->totals.start_us >=
            (pending->totals.end_us - pending->totals.start_us) / 10)
        return true;
    const char *heading = other_columns_changed(reader->others, pending, row);
    if (!heading)
        return true;
    fail(error, "%s:%zu: the time starts again within one session, where column \"%s\" changes",
         reader->sink->source->name, row->line, heading);
    g_autofree char *column = text_shell_word(heading);
    return error_hint(error,
                      "to keep the recordings apart, say what that column is: --map trial=%s, or "
                      "the same with participant, session or task",
                      column);
}

static void add_event(RowReader *reader, const RawRow *row, RowEvent *read)
{
    PendingSession *pending = reader->session;
    if (read->password)
        other_columns_hide(reader->others, pending, row);
    else
        read->event.properties = other_columns_read(reader->others, pending, row, read->used);
    key_ups_flush_until(&reader->key_ups, pending, read->event.time_us);
    row_event_add(read, reader->sink, pending);
    if (read->keystroke)
        key_ups_schedule(&reader->key_ups, &read->event, read->release_us);
    if (read->secret)
        event_sink_add_secret(reader->sink, pending, read->secret);
    reader->passwords += read->password;
    reader->keyless += read->keyless;
}

/* Analytics services send no ids for a visitor who has refused cookies. */
static bool is_unidentified(const TableSchema *schema, const RawRow *row)
{
    return schema_has(schema, FIELD_ANONYMOUS_ID) &&
           (schema->dialect || schema_has(schema, FIELD_PARTICIPANT)) &&
           !schema_text(schema, row, FIELD_ANONYMOUS_ID) &&
           !schema_text(schema, row, FIELD_PARTICIPANT) && !schema_text(schema, row, FIELD_SESSION);
}

static bool read_row(RowReader *reader, const RawRow *row, RowNames names, GError **error)
{
    GError *problem = NULL;
    RowEvent read;
    if (row_events_read(reader->events, row, &read, &problem) && read.skip) {
        event_sink_skip(reader->sink, read.skip);
        return true;
    }
    if (!problem && check_names(&reader->schema, row, names, &problem)) {
        if (!find_session(reader, row, names, error) ||
            !check_restart(reader, row, &read.event, error))
            return false;
        if (coordinates_convert(&reader->coordinates, &reader->schema, row, reader->sink,
                                reader->session, &read.event, &problem))
            add_event(reader, row, &read);
    }
    event_sink_count_row(reader->sink, row->line, problem);
    return true;
}

static bool read_or_hold(RowReader *reader, const RawRow *row, GError **error)
{
    if (is_unidentified(&reader->schema, row)) {
        event_sink_skip(reader->sink, "rows without any user, anonymous id or session");
        return true;
    }
    RowNames names;
    return !row_sessions_name(reader->sessions, row, &names) || read_row(reader, row, names, error);
}

/* Infers the schema from the sample, and then reads the sample's rows. `whole` says that the
 * file has no more. */
static bool read_sample(RowReader *reader, bool whole, GError **error)
{
    TableSchema *schema = &reader->schema;
    const RawRow *sample = (const RawRow *)(void *)reader->sample->data;
    size_t count = reader->sample->len;
    if (!schema_infer(schema, sample, count, whole, reader->sink, error))
        return false;
    for (size_t i = 0; i < count; i++)
        missing_values_blank(schema, &sample[i]);
    reader->sessions = row_sessions_new(reader->sink, schema, sample, count);
    for (size_t column = 0; column < schema->columns->len; column++)
        other_columns_watch(reader->others, column);
    if (row_sessions_are_cases(reader->sessions) && schema->source[FIELD_PARTICIPANT] != NO_SOURCE)
        other_columns_keep(reader->others, schema->source[FIELD_PARTICIPANT]);
    other_columns_survey(reader->others, sample, count);
    for (size_t i = 0; i < count; i++)
        if (!read_or_hold(reader, &sample[i], error))
            return false;
    return true;
}

static void add_to_sample(RowReader *reader, const RawRow *row)
{
    size_t bytes = row->count * sizeof(char *);
    for (size_t i = 0; i < row->count; i++)
        bytes += *row->cells[i] ? strlen(row->cells[i]) + 1 : 1;
    RawRow copy = {spill_arena_allocate(reader->sample_cells, bytes), row->count, row->line};
    char *at = (char *)(copy.cells + row->count);
    for (size_t i = 0; i < row->count; i++) {
        copy.cells[i] = at;
        for (const char *cell = row->cells[i]; (*at++ = *cell++);)
            continue;
    }
    g_array_append_val(reader->sample, copy);
    reader->sample_bytes += bytes;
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
    RawRow row = {cells, count, line};
    if (reader->schema.inferred) {
        missing_values_blank(&reader->schema, &row);
        return read_or_hold(reader, &row, error);
    }
    add_to_sample(reader, &row);
    return (reader->sample->len < SAMPLE_ROWS && reader->sample_bytes < SAMPLE_BYTES) ||
           read_sample(reader, false, error);
}

bool row_reader_finish(RowReader *reader, GError **error)
{
    if (!reader->schema.inferred && !read_sample(reader, true, error))
        return false;
    if (row_sessions_mix_users(reader->sessions))
        other_columns_keep(reader->others, reader->schema.source[FIELD_PARTICIPANT]);
    RawRow row;
    for (RowNames names; row_sessions_next_held(reader->sessions, &row, &names);)
        if (!job_check(reader->sink->job, error) || !read_row(reader, &row, names, error))
            return false;
    key_ups_flush_until(&reader->key_ups, NULL, NO_TIME);
    note_lost_gaze(reader->sink, reader->coordinates.lost, reader->coordinates.samples,
                   reader->schema.source[FIELD_VALIDITY] != NO_SOURCE
                       ? ", counting those that the tracker doubts (--map validity=)"
                       : "");
    other_columns_finish(reader->others);
    if (reader->schema.key_codes)
        event_sink_note(reader->sink, "keys taken as Windows or JavaScript key codes");
    if (reader->keyless > 0)
        event_sink_note(reader->sink, "%s with an empty key were stored as Unidentified",
                        text_quantity(reader->keyless, "key event").text);
    if (reader->passwords > 0)
        event_sink_note(reader->sink, SECRETS_NOTE);
    return true;
}

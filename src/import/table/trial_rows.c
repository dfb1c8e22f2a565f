#include "import/table/trial_rows.h"

#include "import/table/coordinates.h"
#include "import/table/event_lists.h"
#include "util/number_parser.h"
#include "util/text.h"

#include <math.h>

enum { TRIAL_FIELDS = FIELD_SCREEN_HEIGHT + 1, MILLISECOND_NS = 1000000 };

#define MAX_RELATIVE_POSITION 2 /* beyond this, positions are pixels */
#define MAX_HEIGHTS_Y 0.505     /* in screen heights from the centre, y stays within a half */

/* A session's events, which end at this index of `events`. */
typedef struct {
    PendingSession *session;
    size_t end;
} TrialSpan;

struct TrialReader {
    const Dialect *dialect;
    const Header *header;
    EventSink *sink;
    Capture path;
    Template *fields[TRIAL_FIELDS];
    GString *texts[TRIAL_FIELDS]; /* those, filled in for the current row */
    GPtrArray *lists;             /* of EventList */
    GPtrArray *attributes;        /* for each column, its attribute's key; or NULL */
    GHashTable *trials;           /* the labels that name a trial -> how many rows have had them */
    size_t rows;                  /* so far */
    GArray *events;               /* of Event: those not yet in the sink */
    GArray *spans;                /* of TrialSpan: their sessions */
    GStringChunk *strings;        /* their names */
    GStringChunk *items;          /* of the current row's lists */
    uint64_t samples, lost;       /* of gaze */
};

TrialReader *trial_reader_new(const Dialect *dialect, const Header *header, EventSink *sink)
{
    TrialReader *reader = g_new(TrialReader, 1);
    *reader =
        (TrialReader){dialect,
                      header,
                      sink,
                      dialect_match_path(dialect, sink->source),
                      .lists = g_ptr_array_new_with_free_func((GDestroyNotify)event_list_free),
                      .attributes = g_ptr_array_new_with_free_func(g_free),
                      .trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .events = g_array_new(false, false, sizeof(Event)),
                      .spans = g_array_new(false, false, sizeof(TrialSpan)),
                      .strings = g_string_chunk_new(256),
                      .items = g_string_chunk_new(4096)};
    for (size_t field = 0; field < TRIAL_FIELDS; field++)
        reader->texts[field] = g_string_new(NULL);
    return reader;
}

void trial_reader_free(TrialReader *reader)
{
    for (size_t field = 0; field < TRIAL_FIELDS; field++) {
        g_clear_pointer(&reader->fields[field], template_free);
        g_string_free(reader->texts[field], true);
    }
    g_ptr_array_unref(reader->lists);
    g_ptr_array_unref(reader->attributes);
    g_hash_table_unref(reader->trials);
    g_array_unref(reader->events);
    g_array_unref(reader->spans);
    g_string_chunk_free(reader->strings);
    g_string_chunk_free(reader->items);
    g_free(reader);
}

/* The column that the user chose for the field comes first, then the dialect's columns, then one
 * with a usual name, and last what the dialect takes from the path. */
static Template *compile_field(TrialReader *reader, LogField field, size_t usual_column)
{
    g_autoptr(GPtrArray) captures = g_ptr_array_new();
    if (reader->path.subject)
        g_ptr_array_add(captures, &reader->path);
    bool chosen = reader->sink->options->column_map[field] != NULL;
    g_autofree char *text = dialect_value(reader->dialect, COLUMNS_GROUP, field_name(field));
    Template *template =
        template_compile(chosen ? "" : text, (TemplateScope){captures, reader->header});
    if (usual_column == SIZE_MAX || template_columns(template)->len > 0)
        return template;
    template_free(template);
    return template_of_column(usual_column);
}

static bool is_attribute(const TrialReader *reader, size_t column)
{
    for (LogField field = 0; field < (LogField)TRIAL_FIELDS; field++) {
        const GArray *columns = template_columns(reader->fields[field]);
        if (field != FIELD_TRIAL && columns->len > 0 && g_array_index(columns, size_t, 0) == column)
            return false;
    }
    const char *heading = reader->header->headings->pdata[column];
    return heading[strspn(heading, " ")] && !dialect_ignores(reader->dialect, heading);
}

void trial_reader_add_columns(TrialReader *reader)
{
    const Dialect *dialect = reader->dialect;
    const GPtrArray *headings = reader->header->headings;
    size_t usual[TRIAL_FIELDS];
    int ranks[TRIAL_FIELDS] = {0};
    for (size_t field = 0; field < TRIAL_FIELDS; field++)
        usual[field] = SIZE_MAX;
    for (size_t i = 0; i < headings->len; i++) {
        ColumnMatch match = heading_match(headings->pdata[i], reader->sink->options->column_map);
        if (match.field < (LogField)TRIAL_FIELDS &&
            (usual[match.field] == SIZE_MAX || match.rank < ranks[match.field])) {
            usual[match.field] = i;
            ranks[match.field] = match.rank;
        }
    }
    for (LogField field = 0; field < (LogField)TRIAL_FIELDS; field++) {
        g_clear_pointer(&reader->fields[field], template_free);
        reader->fields[field] = compile_field(reader, field, usual[field]);
    }
    g_ptr_array_set_size(reader->lists, 0);
    for (size_t i = 0; i < dialect->lists->len; i++)
        event_lists_bind(dialect, g_array_index(dialect->lists, RowRule, i), reader->header,
                         reader->lists);
    g_ptr_array_set_size(reader->attributes, 0);
    for (size_t i = 0; i < headings->len; i++)
        g_ptr_array_add(reader->attributes, is_attribute(reader, i)
                                                ? dialect_plain_name(dialect, headings->pdata[i])
                                                : NULL);
}

static bool is_list_of_samples(const TrialReader *reader, size_t column, const char *cell)
{
    for (size_t i = 0; strchr(cell, '[') && i < reader->lists->len; i++)
        if (event_list_reads(reader->lists->pdata[i], column))
            return true;
    return false;
}

static void set_attributes(TrialReader *reader, PendingSession *session, char **cells, size_t count)
{
    for (size_t i = 0; i < MIN(count, reader->attributes->len); i++) {
        const char *key = reader->attributes->pdata[i];
        if (key && *g_strstrip(cells[i]) && !word_in_list(cells[i], "NA NaN nan null undefined") &&
            !is_list_of_samples(reader, i, cells[i]))
            event_sink_set_attribute(reader->sink, session, key, cells[i]);
    }
}

/* Fills in the row's labels. Without a trial of its own it is numbered by its row, and a trial
 * whose name has come before, as after a practice block, gets ".2" and so on. */
static void fill_labels(TrialReader *reader, char **cells, size_t count)
{
    for (size_t field = 0; field < TRIAL_FIELDS; field++) {
        GString *text = reader->texts[field];
        template_fill(reader->fields[field], cells, count, text);
        g_string_truncate(text,
                          word_in_list(g_strstrip(text->str), "NA nan") ? 0 : strlen(text->str));
    }
    GString *trial = reader->texts[FIELD_TRIAL];
    if (trial->len == 0)
        g_string_printf(trial, "%zu", reader->rows);
    char *key =
        g_strjoin("\n", reader->texts[FIELD_PARTICIPANT]->str, reader->texts[FIELD_SESSION]->str,
                  reader->texts[FIELD_TASK]->str, trial->str, NULL);
    size_t seen = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->trials, key)) + 1;
    g_hash_table_insert(reader->trials, key, GSIZE_TO_POINTER(seen));
    if (seen > 1)
        g_string_append_printf(trial, ".%zu", seen);
}

/* `stem` is added to the trial's name, unless it is NULL. */
static PendingSession *open_session(TrialReader *reader, const char *stem, GError **error)
{
    const char *labels[LABEL_FIELDS];
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        labels[field] = reader->texts[field]->len > 0 ? reader->texts[field]->str : NULL;
    g_autofree char *trial = g_strconcat(labels[FIELD_TRIAL], stem ? "-" : NULL, stem, NULL);
    labels[FIELD_TRIAL] = trial;
    PendingSession *session = event_sink_session(reader->sink, labels, false, error);
    if (session)
        event_sink_fit_screen(
            reader->sink, session, g_ascii_strtod(reader->texts[FIELD_SCREEN_WIDTH]->str, NULL),
            g_ascii_strtod(reader->texts[FIELD_SCREEN_HEIGHT]->str, NULL), &(Event){0});
    return session;
}

static int compare_times(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    int64_t first = ((const Event *)a)->time_us;
    int64_t second = ((const Event *)b)->time_us;
    return (first > second) - (first < second);
}

static void pass_events(TrialReader *reader, Places places)
{
    Event *events = (Event *)(void *)reader->events->data;
    for (size_t i = 0, start = 0; i < reader->spans->len; i++) {
        TrialSpan span = g_array_index(reader->spans, TrialSpan, i);
        g_qsort_with_data(events + start, (int)(span.end - start), sizeof(Event), compare_times,
                          NULL);
        for (; start < span.end; start++) {
            Event *event = &events[start];
            reader->samples += event->kind == EVENT_GAZE;
            reader->lost += event->kind == EVENT_GAZE && isnan(event->x + event->y);
            coordinates_scale(reader->dialect, places, reader->sink, span.session, event);
            event_sink_add(reader->sink, span.session, event);
        }
    }
    g_array_set_size(reader->events, 0);
    g_array_set_size(reader->spans, 0);
}

/* Appends the row's events. `ends` receives where each list's events end. */
static bool read_lists(TrialReader *reader, char **cells, size_t count, size_t *ends,
                       GError **problem)
{
    int64_t unit_ns = reader->sink->options->time_unit_ns;
    unit_ns = unit_ns ? unit_ns : reader->dialect->time_unit_ns;
    size_t start = reader->events->len;
    g_string_chunk_clear(reader->items);
    for (size_t i = 0; i < reader->lists->len; i++) {
        if (!event_list_read(reader->lists->pdata[i], cells, count,
                             unit_ns ? unit_ns : MILLISECOND_NS, reader->items, reader->events,
                             problem)) {
            g_array_set_size(reader->events, (unsigned)start);
            return false;
        }
        ends[i] = reader->events->len;
    }
    for (size_t i = start; i < reader->events->len; i++) {
        Event *event = &g_array_index(reader->events, Event, i);
        event->name =
            event->name ? g_string_chunk_insert_const(reader->strings, event->name) : NULL;
    }
    return true;
}

/* Whether one section found events under several names, as with two mouse components in a trial.
 * Each has a clock of its own, so they cannot share a session. */
static bool has_several_clocks(const TrialReader *reader, size_t start, const size_t *ends)
{
    const char *last_group = NULL;
    for (size_t i = 0; i < reader->lists->len; start = ends[i++]) {
        if (ends[i] == start)
            continue;
        if (event_list_group(reader->lists->pdata[i]) == last_group)
            return true;
        last_group = event_list_group(reader->lists->pdata[i]);
    }
    return false;
}

static bool add_span(TrialReader *reader, const char *stem, size_t end, char **cells, size_t count,
                     GError **error)
{
    TrialSpan span = {open_session(reader, stem, error), end};
    if (!span.session)
        return false;
    set_attributes(reader, span.session, cells, count);
    g_array_append_val(reader->spans, span);
    return true;
}

bool trial_reader_add(TrialReader *reader, char **cells, size_t count, size_t line, GError **error)
{
    reader->rows++;
    size_t start = reader->events->len;
    g_autofree size_t *ends = g_new0(size_t, reader->lists->len + 1);
    GError *problem = NULL;
    if (read_lists(reader, cells, count, ends, &problem) && reader->events->len == start) {
        event_sink_skip(reader->sink, "trials without samples");
        return true;
    }
    event_sink_count_row(reader->sink, line, problem);
    if (reader->events->len == start)
        return true;
    fill_labels(reader, cells, count);
    bool apart = has_several_clocks(reader, start, ends);
    bool ok = apart || add_span(reader, NULL, reader->events->len, cells, count, error);
    for (size_t i = 0; apart && ok && i < reader->lists->len; start = ends[i++])
        ok = ends[i] == start || add_span(reader, event_list_stem(reader->lists->pdata[i]), ends[i],
                                          cells, count, error);
    if (!ok) {
        g_prefix_error(error, "%s:%zu: ", reader->sink->source->name, line);
        return false;
    }
    if (apart)
        event_sink_note(reader->sink, "where a trial has several recordings of one kind, each of "
                                      "its recordings became a session, TRIAL-NAME");
    if (reader->dialect->places != PLACES_INFERRED)
        pass_events(reader, reader->dialect->places);
    return true;
}

static Places infer_places(const TrialReader *reader)
{
    double widest = NAN;
    double highest = NAN;
    for (size_t i = 0; i < reader->events->len; i++) {
        widest = fmax(widest, fabs(g_array_index(reader->events, Event, i).x));
        highest = fmax(highest, fabs(g_array_index(reader->events, Event, i).y));
    }
    if (isnan(widest))
        return PLACES_PIXELS;
    Places places = highest > MAX_HEIGHTS_Y ? PLACES_NORM : PLACES_HEIGHTS;
    if (fmax(widest, highest) > MAX_RELATIVE_POSITION)
        places = PLACES_PIXELS;
    event_sink_note(reader->sink,
                    "the file gives no unit for positions: by their extent, took places = %s "
                    "(`formats %s` prints the dialect, to change that in)",
                    places_name(places), reader->dialect->name);
    return places;
}

void trial_reader_finish(TrialReader *reader)
{
    if (reader->dialect->places == PLACES_INFERRED)
        pass_events(reader, infer_places(reader));
    note_lost_gaze(reader->sink, reader->lost, reader->samples, "");
}

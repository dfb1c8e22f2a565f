#include "import/formats/native.h"

#include "data/properties.h"
#include "data/secret_fields.h"
#include "util/text.h"
#include "util/time_parser.h"

struct NativeReader {
    EventSink *sink;
    bool has_formula_guards;
    GPtrArray *headings;
    size_t source[NATIVE_COLUMNS]; /* where each native column is in the file, or SIZE_MAX */
    GArray *property_columns;      /* of size_t */
    GString *properties;           /* of the current row */
    PendingSession *pending;       /* the last row's session */
    char *participant, *session;   /* the names in that row */
    char **cells;                  /* of the current row */
    size_t count;
};

NativeReader *native_reader_new(EventSink *sink, bool has_formula_guards)
{
    NativeReader *reader = g_new(NativeReader, 1);
    *reader =
        (NativeReader){sink, has_formula_guards, .headings = g_ptr_array_new_with_free_func(g_free),
                       .property_columns = g_array_new(false, false, sizeof(size_t)),
                       .properties = g_string_new(NULL)};
    for (NativeColumn column = 0; column < NATIVE_COLUMNS; column++)
        reader->source[column] = SIZE_MAX;
    sink->format = "actlex";
    return reader;
}

void native_reader_free(NativeReader *reader)
{
    g_ptr_array_unref(reader->headings);
    g_array_unref(reader->property_columns);
    g_string_free(reader->properties, true);
    g_free(reader->participant);
    g_free(reader->session);
    g_free(reader);
}

void native_reader_add_column(NativeReader *reader, const char *heading)
{
    g_autofree char *folded = strchr(heading, ':') ? NULL : text_fold(heading);
    for (NativeColumn column = 0; folded && column < NATIVE_COLUMNS; column++) {
        g_autofree char *name = text_fold(native_column_name(column));
        if (g_str_equal(folded, name) && reader->source[column] == SIZE_MAX)
            reader->source[column] = reader->headings->len;
    }
    heading += strspn(heading, " ");
    if (g_str_has_prefix(heading, NATIVE_EVENT_PREFIX) && !is_secret_field(heading)) {
        g_array_append_vals(reader->property_columns, &(size_t){reader->headings->len}, 1);
        g_ptr_array_add(reader->sink->property_keys,
                        g_strdup(heading + strlen(NATIVE_EVENT_PREFIX)));
    }
    g_ptr_array_add(reader->headings, g_strdup(heading));
}

static const char *text_at(const NativeReader *reader, size_t column)
{
    const char *cell = column < reader->count ? reader->cells[column] : "";
    cell += reader->has_formula_guards && *cell == '\'';
    return *cell ? cell : NULL;
}

static const char *text_of(const NativeReader *reader, NativeColumn column)
{
    return text_at(reader, reader->source[column]);
}

/* A cell as a number; NaN if it is empty or bad. Only the row's first problem is kept. */
static double number_of(const NativeReader *reader, NativeColumn column, GError **problem)
{
    if (!text_of(reader, column))
        return NAN;
    g_autofree char *plain = g_strdelimit(g_strdup(text_of(reader, column)), ",", '.');
    char *end = NULL;
    double number = g_ascii_strtod(plain, &end);
    if (!*end && isfinite(number))
        return number;
    if (!*problem)
        fail(problem, "\"%s\" in column \"%s\" is not a number",
             text_excerpt(text_of(reader, column)).text, native_column_name(column));
    return NAN;
}

static bool read_event(const NativeReader *reader, Event *event, GError **problem)
{
    const char *kind = text_of(reader, NATIVE_KIND);
    const char *time = text_of(reader, NATIVE_TIME);
    *event = (Event){.time_us = NO_TIME,
                     .kind = event_kind_from_name(kind ? kind : ""),
                     .name = text_of(reader, NATIVE_NAME),
                     .role = text_of(reader, NATIVE_ROLE),
                     .label = text_of(reader, NATIVE_LABEL),
                     .value = text_of(reader, NATIVE_VALUE)};
    if (event->kind == EVENT_KINDS)
        return fail(problem, "\"%s\" is no kind of event", text_excerpt(kind ? kind : "").text);
    if (!event->name && (event->kind == EVENT_ACTION || event_channel(event->kind) == CHANNEL_KEYS))
        return fail(problem, "column \"name\" is empty");
    TimeParser parser = {.decimal = reader->sink->semicolons ? ',' : '.', .unit_ns = 1000};
    if (time && !time_parser_read(&parser, time, &event->time_us, problem)) {
        g_prefix_error(problem, "\"%s\" in column \"time_us\" ", text_excerpt(time).text);
        return false;
    }
    event->x = number_of(reader, NATIVE_X, problem);
    event->y = number_of(reader, NATIVE_Y, problem);
    event->target.size = (float)fmax(number_of(reader, NATIVE_TARGET_SIZE, problem), 0);
    event->target.x = (float)number_of(reader, NATIVE_TARGET_X, problem);
    event->target.y = (float)number_of(reader, NATIVE_TARGET_Y, problem);
    return !*problem;
}

static const char *read_properties(const NativeReader *reader)
{
    bool any = false;
    g_string_truncate(reader->properties, 0);
    for (size_t i = 0; i < reader->property_columns->len; i++) {
        size_t column = g_array_index(reader->property_columns, size_t, i);
        const char *value = text_at(reader, column);
        if (value)
            value = event_sink_filter_value(reader->sink, reader->headings->pdata[column], value);
        properties_append(reader->properties, value ? value : "", '.');
        any |= value != NULL;
    }
    return any ? properties_close(reader->properties) : NULL;
}

static void read_attributes(const NativeReader *reader)
{
    for (size_t i = 0; i < reader->headings->len; i++) {
        const char *heading = reader->headings->pdata[i];
        if (text_at(reader, i) && g_str_has_prefix(heading, NATIVE_SESSION_PREFIX))
            event_sink_set_attribute(reader->sink, reader->pending,
                                     heading + strlen(NATIVE_SESSION_PREFIX), text_at(reader, i));
        if (text_at(reader, i) && g_str_has_prefix(heading, NATIVE_PARTICIPANT_PREFIX)) {
            g_ptr_array_add(
                event_sink_extras(reader->sink, reader->pending)->participant_attributes,
                g_strdup(heading + strlen(NATIVE_PARTICIPANT_PREFIX)));
            g_ptr_array_add(
                event_sink_extras(reader->sink, reader->pending)->participant_attributes,
                g_strdup(text_at(reader, i)));
        }
    }
}

static bool find_session(NativeReader *reader, GError **error)
{
    const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = text_of(reader, NATIVE_PARTICIPANT),
                                        [FIELD_SESSION] = text_of(reader, NATIVE_SESSION),
                                        [FIELD_TASK] = text_of(reader, NATIVE_TASK),
                                        [FIELD_INTERFACE] = text_of(reader, NATIVE_INTERFACE),
                                        [FIELD_DOMAIN] = text_of(reader, NATIVE_DOMAIN),
                                        [FIELD_SUBDOMAIN] = text_of(reader, NATIVE_SUBDOMAIN),
                                        [FIELD_INTENTION] = text_of(reader, NATIVE_INTENTION)};
    if (reader->pending && g_strcmp0(labels[FIELD_PARTICIPANT], reader->participant) == 0 &&
        g_strcmp0(labels[FIELD_SESSION], reader->session) == 0)
        return true;
    g_free(reader->participant);
    g_free(reader->session);
    reader->participant = g_strdup(labels[FIELD_PARTICIPANT]);
    reader->session = g_strdup(labels[FIELD_SESSION]);
    size_t known = reader->sink->sessions->len;
    reader->pending = event_sink_session(reader->sink, labels, false, error);
    if (reader->sink->sessions->len > known)
        read_attributes(reader);
    return reader->pending != NULL;
}

bool native_reader_add_row(NativeReader *reader, char **cells, size_t count, size_t line,
                           GError **error)
{
    reader->cells = cells;
    reader->count = count;
    if (!text_of(reader, NATIVE_KIND) && !text_of(reader, NATIVE_SESSION))
        return true;
    const char *name = reader->sink->source->name;
    GError *problem = NULL;
    double width = number_of(reader, NATIVE_SCREEN_WIDTH, &problem);
    double height = number_of(reader, NATIVE_SCREEN_HEIGHT, &problem);
    double choice = number_of(reader, NATIVE_PAGE_CHOICE, &problem);
    if (number_of(reader, NATIVE_MARKER_COLUMN, &problem) > NATIVE_VERSION && !problem)
        return fail(error, "%s was exported by a newer actlex", name);
    Event event;
    if (!problem && read_event(reader, &event, &problem)) {
        if (!find_session(reader, error)) {
            g_prefix_error(error, "%s:%zu: ", name, line);
            return false;
        }
        event.properties = read_properties(reader);
        event_sink_fit_screen(reader->sink, reader->pending, width, height, &event);
        event_sink_add(reader->sink, reader->pending, &event);
        if (text_of(reader, NATIVE_PAGE) && event.kind == EVENT_ACTION)
            g_array_append_vals(
                event_sink_extras(reader->sink, reader->pending)->pages,
                &(CandidatePage){reader->pending->totals.counts[CHANNEL_ACTIONS],
                                 choice >= 1 && choice < UINT32_MAX ? (size_t)choice : 0,
                                 g_strdup(text_of(reader, NATIVE_PAGE))},
                1);
    }
    event_sink_count_row(reader->sink, line, problem);
    return true;
}

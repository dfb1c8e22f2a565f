#include "import/formats/native.h"

#include "util/text.h"
#include "util/time_parser.h"

struct NativeReader {
    EventSink *collector;
    bool guarded;
    GPtrArray *headings;
    size_t source[NATIVE_COLUMNS]; /* or SIZE_MAX */
    PendingSession *draft;         /* the last row's, whose cells named it so: */
    char *participant, *session;
    char **cells; /* of the current row */
    size_t count;
};

NativeReader *native_reader_new(EventSink *sink, bool guarded)
{
    NativeReader *rows = g_new(NativeReader, 1);
    *rows = (NativeReader){sink, guarded, .headings = g_ptr_array_new_with_free_func(g_free)};
    for (NativeColumn column = 0; column < NATIVE_COLUMNS; column++)
        rows->source[column] = SIZE_MAX;
    sink->format = "actlex";
    return rows;
}

void native_reader_free(NativeReader *rows)
{
    g_ptr_array_unref(rows->headings);
    g_free(rows->participant);
    g_free(rows->session);
    g_free(rows);
}

void native_reader_add_column(NativeReader *rows, const char *heading)
{
    g_autofree char *folded = strchr(heading, ':') ? NULL : text_fold(heading);
    for (NativeColumn column = 0; folded && column < NATIVE_COLUMNS; column++) {
        g_autofree char *name = text_fold(native_column_name(column));
        if (g_str_equal(folded, name) && rows->source[column] == SIZE_MAX)
            rows->source[column] = rows->headings->len;
    }
    g_ptr_array_add(rows->headings, g_strdup(heading + strspn(heading, " ")));
}

static const char *text_at(const NativeReader *rows, size_t column)
{
    const char *cell = column < rows->count ? rows->cells[column] : "";
    cell += rows->guarded && *cell == '\'';
    return *cell ? cell : NULL;
}

static const char *text_of(const NativeReader *rows, NativeColumn column)
{
    return text_at(rows, rows->source[column]);
}

/* NaN if it is absent. Only the first problem is kept. */
static double number_of(const NativeReader *rows, NativeColumn column, GError **problem)
{
    if (!text_of(rows, column))
        return NAN;
    g_autofree char *plain = g_strdelimit(g_strdup(text_of(rows, column)), ",", '.');
    char *end = NULL;
    double number = g_ascii_strtod(plain, &end);
    if (!*end && isfinite(number))
        return number;
    if (!*problem)
        fail(problem, "\"%s\" in column \"%s\" is not a number",
             text_excerpt(text_of(rows, column)).text, native_column_name(column));
    return NAN;
}

static bool read_event(const NativeReader *rows, Event *event, GError **problem)
{
    const char *kind = text_of(rows, NATIVE_KIND);
    const char *time = text_of(rows, NATIVE_TIME);
    *event = (Event){.time_us = NO_TIME,
                     .kind = event_kind_from_name(kind ? kind : ""),
                     .name = text_of(rows, NATIVE_NAME),
                     .role = text_of(rows, NATIVE_ROLE),
                     .label = text_of(rows, NATIVE_LABEL),
                     .value = text_of(rows, NATIVE_VALUE)};
    if (event->kind == EVENT_KINDS)
        return fail(problem, "\"%s\" is no kind of event", text_excerpt(kind ? kind : "").text);
    if (!event->name && (event->kind == EVENT_ACTION || event_channel(event->kind) == CHANNEL_KEYS))
        return fail(problem, "column \"name\" is empty");
    TimeParser clock = {.decimal = rows->collector->semicolons ? ',' : '.', .unit_ns = 1000};
    if (time && !time_parser_read(&clock, time, &event->time_us, problem)) {
        g_prefix_error(problem, "\"%s\" in column \"time_us\" ", text_excerpt(time).text);
        return false;
    }
    event->x = number_of(rows, NATIVE_X, problem);
    event->y = number_of(rows, NATIVE_Y, problem);
    event->target.size = (float)fmax(number_of(rows, NATIVE_TARGET_SIZE, problem), 0);
    event->target.x = (float)number_of(rows, NATIVE_TARGET_X, problem);
    event->target.y = (float)number_of(rows, NATIVE_TARGET_Y, problem);
    return !*problem;
}

static void read_attributes(const NativeReader *rows)
{
    for (size_t i = 0; i < rows->headings->len; i++) {
        const char *heading = rows->headings->pdata[i];
        if (text_at(rows, i) && g_str_has_prefix(heading, NATIVE_SESSION_PREFIX))
            event_sink_set_attribute(rows->collector, rows->draft,
                                     heading + strlen(NATIVE_SESSION_PREFIX), text_at(rows, i));
        if (text_at(rows, i) && g_str_has_prefix(heading, NATIVE_PARTICIPANT_PREFIX)) {
            g_ptr_array_add(rows->draft->participant_attributes,
                            g_strdup(heading + strlen(NATIVE_PARTICIPANT_PREFIX)));
            g_ptr_array_add(rows->draft->participant_attributes, g_strdup(text_at(rows, i)));
        }
    }
}

static bool find_session(NativeReader *rows, GError **error)
{
    const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = text_of(rows, NATIVE_PARTICIPANT),
                                        [FIELD_SESSION] = text_of(rows, NATIVE_SESSION),
                                        [FIELD_TASK] = text_of(rows, NATIVE_TASK),
                                        [FIELD_INTERFACE] = text_of(rows, NATIVE_INTERFACE),
                                        [FIELD_DOMAIN] = text_of(rows, NATIVE_DOMAIN),
                                        [FIELD_SUBDOMAIN] = text_of(rows, NATIVE_SUBDOMAIN),
                                        [FIELD_INTENTION] = text_of(rows, NATIVE_INTENTION)};
    if (rows->draft && g_strcmp0(labels[FIELD_PARTICIPANT], rows->participant) == 0 &&
        g_strcmp0(labels[FIELD_SESSION], rows->session) == 0)
        return true;
    g_free(rows->participant);
    g_free(rows->session);
    rows->participant = g_strdup(labels[FIELD_PARTICIPANT]);
    rows->session = g_strdup(labels[FIELD_SESSION]);
    size_t known = rows->collector->sessions->len;
    rows->draft = event_sink_session(rows->collector, labels, false, error);
    if (rows->collector->sessions->len > known)
        read_attributes(rows);
    return rows->draft != NULL;
}

bool native_reader_add_row(NativeReader *rows, char **cells, size_t count, size_t line,
                           GError **error)
{
    rows->cells = cells;
    rows->count = count;
    if (!text_of(rows, NATIVE_KIND) && !text_of(rows, NATIVE_SESSION))
        return true;
    const char *name = rows->collector->source->name;
    GError *problem = NULL;
    double width = number_of(rows, NATIVE_SCREEN_WIDTH, &problem);
    double height = number_of(rows, NATIVE_SCREEN_HEIGHT, &problem);
    double choice = number_of(rows, NATIVE_PAGE_CHOICE, &problem);
    if (number_of(rows, NATIVE_MARKER_COLUMN, &problem) > NATIVE_VERSION && !problem)
        return fail(error, "%s was exported by a newer actlex", name);
    Event event;
    if (!problem && read_event(rows, &event, &problem)) {
        if (!find_session(rows, error)) {
            g_prefix_error(error, "%s:%zu: ", name, line);
            return false;
        }
        event_sink_fit_screen(rows->collector, rows->draft, width, height, &event);
        event_sink_add(rows->collector, rows->draft, &event);
        if (text_of(rows, NATIVE_PAGE) && event.kind == EVENT_ACTION)
            g_array_append_vals(
                rows->draft->pages,
                &(CandidatePage){rows->draft->counts[CHANNEL_ACTIONS],
                                 choice >= 1 && choice < UINT32_MAX ? (size_t)choice : 0,
                                 g_strdup(text_of(rows, NATIVE_PAGE))},
                1);
    }
    event_sink_count_row(rows->collector, line, problem);
    return true;
}

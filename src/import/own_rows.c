#include "import/own_rows.h"

#include "base/text.h"
#include "base/times.h"

struct OwnRows {
    Collector *collector;
    bool guarded;
    GPtrArray *headings;
    size_t source[OWN_COLUMNS]; /* or SIZE_MAX */
    Draft *draft;               /* the last row's, whose cells named it so: */
    char *participant, *session;
    char **cells; /* of the current row */
    size_t count;
};

OwnRows *own_rows_new(Collector *collector, bool guarded)
{
    OwnRows *rows = g_new(OwnRows, 1);
    *rows = (OwnRows){collector, guarded, .headings = g_ptr_array_new_with_free_func(g_free)};
    for (OwnColumn column = 0; column < OWN_COLUMNS; column++)
        rows->source[column] = SIZE_MAX;
    collector->format = "actlex";
    return rows;
}

void own_rows_free(OwnRows *rows)
{
    g_ptr_array_unref(rows->headings);
    g_free(rows->participant);
    g_free(rows->session);
    g_free(rows);
}

void own_rows_add_column(OwnRows *rows, const char *heading)
{
    g_autofree char *folded = strchr(heading, ':') ? NULL : text_fold(heading);
    for (OwnColumn column = 0; folded && column < OWN_COLUMNS; column++) {
        g_autofree char *name = text_fold(own_column_name(column));
        if (g_str_equal(folded, name) && rows->source[column] == SIZE_MAX)
            rows->source[column] = rows->headings->len;
    }
    g_ptr_array_add(rows->headings, g_strdup(heading + strspn(heading, " ")));
}

static const char *text_at(const OwnRows *rows, size_t column)
{
    const char *cell = column < rows->count ? rows->cells[column] : "";
    cell += rows->guarded && *cell == '\'';
    return *cell ? cell : NULL;
}

static const char *text_of(const OwnRows *rows, OwnColumn column)
{
    return text_at(rows, rows->source[column]);
}

/* NaN if it is absent. Only the first problem is kept. */
static double number_of(const OwnRows *rows, OwnColumn column, GError **problem)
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
             text_excerpt(text_of(rows, column)).text, own_column_name(column));
    return NAN;
}

static bool read_event(const OwnRows *rows, Event *event, GError **problem)
{
    const char *kind = text_of(rows, OWN_KIND);
    const char *time = text_of(rows, OWN_TIME);
    *event = (Event){.time_us = NO_TIME,
                     .kind = event_kind_named(kind ? kind : ""),
                     .name = text_of(rows, OWN_NAME),
                     .role = text_of(rows, OWN_ROLE),
                     .label = text_of(rows, OWN_LABEL),
                     .value = text_of(rows, OWN_VALUE)};
    if (event->kind == EVENT_KINDS)
        return fail(problem, "\"%s\" is no kind of event", text_excerpt(kind ? kind : "").text);
    if (!event->name && (event->kind == EVENT_ACTION || event_channel(event->kind) == CHANNEL_KEYS))
        return fail(problem, "column \"name\" is empty");
    Clock clock = {.decimal = rows->collector->semicolons ? ',' : '.', .unit_ns = 1000};
    if (time && !clock_read(&clock, time, &event->time_us, problem)) {
        g_prefix_error(problem, "\"%s\" in column \"time_us\" ", text_excerpt(time).text);
        return false;
    }
    event->x = number_of(rows, OWN_X, problem);
    event->y = number_of(rows, OWN_Y, problem);
    event->target.size = (float)fmax(number_of(rows, OWN_TARGET_SIZE, problem), 0);
    event->target.x = (float)number_of(rows, OWN_TARGET_X, problem);
    event->target.y = (float)number_of(rows, OWN_TARGET_Y, problem);
    return !*problem;
}

static void read_attributes(const OwnRows *rows)
{
    for (size_t i = 0; i < rows->headings->len; i++) {
        const char *heading = rows->headings->pdata[i];
        if (text_at(rows, i) && g_str_has_prefix(heading, OWN_OF_SESSION))
            collector_set_attribute(rows->collector, rows->draft, heading + strlen(OWN_OF_SESSION),
                                    text_at(rows, i));
        if (text_at(rows, i) && g_str_has_prefix(heading, OWN_OF_PARTICIPANT)) {
            g_ptr_array_add(rows->draft->of_participant,
                            g_strdup(heading + strlen(OWN_OF_PARTICIPANT)));
            g_ptr_array_add(rows->draft->of_participant, g_strdup(text_at(rows, i)));
        }
    }
}

static bool find_session(OwnRows *rows, GError **error)
{
    const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = text_of(rows, OWN_PARTICIPANT),
                                        [FIELD_SESSION] = text_of(rows, OWN_SESSION),
                                        [FIELD_TASK] = text_of(rows, OWN_TASK),
                                        [FIELD_INTERFACE] = text_of(rows, OWN_INTERFACE),
                                        [FIELD_DOMAIN] = text_of(rows, OWN_DOMAIN),
                                        [FIELD_SUBDOMAIN] = text_of(rows, OWN_SUBDOMAIN),
                                        [FIELD_INTENTION] = text_of(rows, OWN_INTENTION)};
    if (rows->draft && g_strcmp0(labels[FIELD_PARTICIPANT], rows->participant) == 0 &&
        g_strcmp0(labels[FIELD_SESSION], rows->session) == 0)
        return true;
    g_free(rows->participant);
    g_free(rows->session);
    rows->participant = g_strdup(labels[FIELD_PARTICIPANT]);
    rows->session = g_strdup(labels[FIELD_SESSION]);
    size_t known = rows->collector->drafts->len;
    rows->draft = collector_session(rows->collector, labels, false, error);
    if (rows->collector->drafts->len > known)
        read_attributes(rows);
    return rows->draft != NULL;
}

bool own_rows_add(OwnRows *rows, char **cells, size_t count, size_t line, GError **error)
{
    rows->cells = cells;
    rows->count = count;
    if (!text_of(rows, OWN_KIND) && !text_of(rows, OWN_SESSION))
        return true;
    const char *name = rows->collector->place->name;
    GError *problem = NULL;
    double width = number_of(rows, OWN_SCREEN_WIDTH, &problem);
    double height = number_of(rows, OWN_SCREEN_HEIGHT, &problem);
    double choice = number_of(rows, OWN_PAGE_CHOICE, &problem);
    if (number_of(rows, OWN_VERSION_MARK, &problem) > OWN_VERSION && !problem)
        return fail(error, "%s was exported by a newer actlex", name);
    Event event;
    if (!problem && read_event(rows, &event, &problem)) {
        if (!find_session(rows, error)) {
            g_prefix_error(error, "%s:%zu: ", name, line);
            return false;
        }
        collector_fit_screen(rows->collector, rows->draft, width, height, &event);
        collector_add(rows->collector, rows->draft, &event);
        if (text_of(rows, OWN_PAGE) && event.kind == EVENT_ACTION)
            g_array_append_vals(rows->draft->pages,
                                &(Page){rows->draft->counts[CHANNEL_ACTIONS],
                                        choice >= 1 && choice < UINT32_MAX ? (size_t)choice : 0,
                                        g_strdup(text_of(rows, OWN_PAGE))},
                                1);
    }
    collector_judge_row(rows->collector, line, problem);
    return true;
}

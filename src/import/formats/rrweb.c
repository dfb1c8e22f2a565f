#include "import/formats/rrweb.h"

#include "import/formats/rrweb_dom.h"
#include "util/text.h"

/* The values of rrweb's enums EventType, IncrementalSource and MouseInteractions. */
enum { SNAPSHOT = 2, INCREMENT = 3, PAGE = 4 };
enum { MUTATION, MOUSE_MOVE, INTERACTION, SCROLL, RESIZE, INPUT, TOUCH_MOVE, DRAG = 12 };
enum {
    MOUSE_UP,
    MOUSE_DOWN,
    CLICK,
    CONTEXT_MENU,
    DOUBLE_CLICK,
    FOCUS,
    BLUR,
    TOUCH_START,
    TOUCH_END = 9
};

#define MAX_TIME_MS 1e15

struct RrwebReader {
    EventSink *sink;
    PendingSession *session; /* NULL before the first event */
    Dom *dom;
    char *host;           /* of the first page */
    double width, height; /* of the window, now */
    double focus;         /* the id of the node that has the focus, or NaN */
    GHashTable *scrolled; /* a node's id -> how far down it is (double) */
    GError *error;        /* a fault of the whole file */
};

bool is_rrweb_event(const Json *record)
{
    const Json *data = json_member(record, "data");
    return json_number(json_member(record, "type")) >= 0 && json_member(record, "timestamp") &&
           data && data->type == JSON_OBJECT;
}

RrwebReader *rrweb_reader_new(EventSink *sink)
{
    RrwebReader *reader = g_new(RrwebReader, 1);
    *reader =
        (RrwebReader){sink, .dom = dom_new(), .focus = NAN,
                      .scrolled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return reader;
}

void rrweb_reader_free(RrwebReader *reader)
{
    dom_free(reader->dom);
    g_free(reader->host);
    g_hash_table_unref(reader->scrolled);
    g_free(reader);
}

static double number_in(const Json *object, const char *key)
{
    return json_number(json_member(object, key));
}

/* `position` is the object that has the x and y, or NULL. */
static void add_event(RrwebReader *reader, double ms, const Json *position, Event event)
{
    if (!reader->session && !reader->error)
        reader->session = event_sink_session(
            reader->sink, (const char *[LABEL_FIELDS]){[FIELD_INTERFACE] = reader->host}, false,
            &reader->error);
    if (!reader->session)
        return;
    event.time_us = llround(CLAMP(ms, -MAX_TIME_MS, MAX_TIME_MS) * 1000);
    event.x = number_in(position, "x");
    event.y = number_in(position, "y");
    event_sink_fit_screen(reader->sink, reader->session, reader->width, reader->height, &event);
    event_sink_add(reader->sink, reader->session, &event);
}

static void read_window_size(RrwebReader *reader, const Json *data)
{
    reader->width = number_in(data, "width");
    reader->height = number_in(data, "height");
}

static void open_page(RrwebReader *reader, double ms, const Json *data)
{
    const char *url = json_text(json_member(data, "href"));
    read_window_size(reader, data);
    g_hash_table_remove_all(reader->scrolled);
    if (!url)
        return;
    reader->host = reader->host ? reader->host : url_host(url);
    g_autofree char *address = url_host_and_path(url);
    add_event(reader, ms, NULL,
              (Event){.kind = EVENT_ACTION,
                      .name = "open",
                      .role = "page",
                      .label = *address ? address : NULL});
}

/* Mouse positions come in batches, each position with a time offset from the batch's. */
static void read_moves(RrwebReader *reader, double ms, const Json *positions)
{
    for (size_t i = 0; i < json_length(positions); i++) {
        const Json *position = json_item(positions, i);
        double offset = number_in(position, "timeOffset");
        if (!isnan(number_in(position, "x")) && !isnan(number_in(position, "y")))
            add_event(reader, ms + (isnan(offset) ? 0 : offset), position,
                      (Event){.kind = EVENT_MOUSE_MOVE});
    }
}

static void read_scroll(RrwebReader *reader, double ms, const Json *data)
{
    char *node = g_strdup_printf("%.0f", number_in(data, "id"));
    const double *known = g_hash_table_lookup(reader->scrolled, node);
    double before = known ? *known : 0;
    double y = number_in(data, "y");
    Event event = {.kind = EVENT_SCROLL};
    if (y > before)
        event.name = "down";
    else if (y < before)
        event.name = "up";
    add_event(reader, ms, NULL, event);
    g_hash_table_insert(reader->scrolled, node, g_memdup2(&y, sizeof y));
}

/* The next three functions return NULL, or for a record that holds no event, the reason for
 * skipping it. */

static const char *read_interaction(RrwebReader *reader, double ms, const Json *data)
{
    double type = number_in(data, "type");
    if (type == FOCUS || type == BLUR) {
        reader->focus = type == FOCUS ? number_in(data, "id") : NAN;
        return "changes of focus";
    }
    if (type == MOUSE_DOWN || type == TOUCH_START || type == MOUSE_UP || type == TOUCH_END) {
        add_event(reader, ms, data,
                  (Event){.kind = type == MOUSE_DOWN || type == TOUCH_START ? EVENT_MOUSE_DOWN
                                                                            : EVENT_MOUSE_UP});
        return NULL;
    }
    const char *name = NULL;
    if (type == CLICK)
        name = "click";
    else if (type == CONTEXT_MENU)
        name = "rightclick";
    else if (type == DOUBLE_CLICK)
        name = "doubleclick";
    else
        return "other records";
    g_auto(WebElement) element = dom_element(reader->dom, json_member(data, "id"));
    add_event(reader, ms, data,
              (Event){.kind = EVENT_ACTION,
                      .name = name,
                      .role = element.role ? element.role : "element",
                      .label = element.label});
    return NULL;
}

/* rrweb also reports the values that scripts put into fields, which are skipped. So is a ticked
 * box, which has its click. A field that the recorded page lacks could be a password's, so its
 * value is not stored. */
static const char *read_input(RrwebReader *reader, double ms, const Json *data)
{
    g_auto(WebElement) element = dom_element(reader->dom, json_member(data, "id"));
    const char *text = json_text(json_member(data, "text"));
    bool focused = number_in(data, "id") == reader->focus;
    bool masked = !text || !text[strspn(text, "*")];
    if (g_strcmp0(json_text(json_member(data, "userTriggered")), "false") == 0 ||
        (!focused && (!text || !element.role || !isnan(reader->focus))) ||
        (element.role && word_in_list(element.role, "checkbox radio hidden")))
        return "values that no one typed";
    add_event(reader, ms, NULL,
              (Event){.kind = EVENT_ACTION,
                      .name = g_strcmp0(element.role, "combobox") == 0 ? "select" : "type",
                      .role = element.role ? element.role : "textbox",
                      .label = element.label,
                      .value = element.secret || masked || !element.role ? NULL : text});
    if (element.secret && reader->session)
        event_sink_add_secret(reader->sink, reader->session, masked ? "" : text);
    return NULL;
}

static const char *read_increment(RrwebReader *reader, double ms, const Json *data)
{
    double source = number_in(data, "source");
    if (source == INTERACTION)
        return read_interaction(reader, ms, data);
    if (source == INPUT)
        return read_input(reader, ms, data);
    if (source == MOUSE_MOVE || source == TOUCH_MOVE || source == DRAG)
        read_moves(reader, ms, json_member(data, "positions"));
    else if (source == SCROLL)
        read_scroll(reader, ms, data);
    else if (source == MUTATION)
        dom_mutate(reader->dom, data);
    else if (source == RESIZE)
        read_window_size(reader, data);
    else
        return "other records";
    return NULL;
}

bool rrweb_reader_add(RrwebReader *reader, const Json *record, size_t line, GError **error)
{
    const Json *data = json_member(record, "data");
    double type = number_in(record, "type");
    double ms = number_in(record, "timestamp");
    GError *problem = NULL;
    const char *skipped = NULL;
    if (isnan(type) || isnan(ms))
        fail(&problem, "the record has no number \"%s\"", isnan(type) ? "type" : "timestamp");
    else if (data && data->type == JSON_SCALAR)
        fail(&problem, "the record's data is packed\n  export the recording unpacked");
    else if (type == SNAPSHOT)
        dom_take_snapshot(reader->dom, data);
    else if (type == PAGE)
        open_page(reader, ms, data);
    else
        skipped = type == INCREMENT ? read_increment(reader, ms, data) : "other records";
    if (skipped)
        event_sink_skip(reader->sink, skipped);
    else
        event_sink_count_row(reader->sink, line, problem);
    if (!reader->error)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&reader->error),
                               "%s: ", reader->sink->source->name);
    return false;
}

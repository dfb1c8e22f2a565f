#include "import/rrweb.h"

#include "base/text.h"
#include "import/dom.h"

/* rrweb's numbers. */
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

#define LATEST_MS 1e15

struct Replay {
    Collector *collector;
    Draft *draft; /* NULL before the first event */
    Dom *dom;
    char *host;
    double width, height; /* of the window, now */
    double focus;         /* the node that has it */
    GHashTable *scrolled; /* a node's id -> how far down it is (double) */
    GError *error;
};

bool is_rrweb_event(const Json *record)
{
    const Json *data = json_member(record, "data");
    return json_number(json_member(record, "type")) >= 0 && json_member(record, "timestamp") &&
           data && data->type == JSON_OBJECT;
}

Replay *replay_new(Collector *collector)
{
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){collector, .dom = dom_new(), .focus = NAN,
                       .scrolled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return replay;
}

void replay_free(Replay *replay)
{
    dom_free(replay->dom);
    g_free(replay->host);
    g_hash_table_unref(replay->scrolled);
    g_free(replay);
}

static double number_in(const Json *object, const char *key)
{
    return json_number(json_member(object, key));
}

/* `place` has the x and y, or is NULL. */
static void add(Replay *replay, double ms, const Json *place, Event event)
{
    if (!replay->draft && !replay->error)
        replay->draft = collector_session(
            replay->collector, (const char *[LABEL_FIELDS]){[FIELD_INTERFACE] = replay->host},
            false, &replay->error);
    if (!replay->draft)
        return;
    event.time_us = llround(CLAMP(ms, -LATEST_MS, LATEST_MS) * 1000);
    event.x = number_in(place, "x");
    event.y = number_in(place, "y");
    collector_fit_screen(replay->collector, replay->draft, replay->width, replay->height, &event);
    collector_add(replay->collector, replay->draft, &event);
}

static void resize(Replay *replay, const Json *data)
{
    replay->width = number_in(data, "width");
    replay->height = number_in(data, "height");
}

static void open_page(Replay *replay, double ms, const Json *data)
{
    const char *url = json_text(json_member(data, "href"));
    resize(replay, data);
    g_hash_table_remove_all(replay->scrolled);
    if (!url)
        return;
    replay->host = replay->host ? replay->host : url_host(url);
    g_autofree char *place = url_place(url);
    add(replay, ms, NULL,
        (Event){
            .kind = EVENT_ACTION, .name = "open", .role = "page", .label = *place ? place : NULL});
}

/* They come in batches, each with its time before the batch's. */
static void move(Replay *replay, double ms, const Json *positions)
{
    for (size_t i = 0; i < json_length(positions); i++) {
        const Json *position = json_item(positions, i);
        double offset = number_in(position, "timeOffset");
        if (!isnan(number_in(position, "x")) && !isnan(number_in(position, "y")))
            add(replay, ms + (isnan(offset) ? 0 : offset), position,
                (Event){.kind = EVENT_MOUSE_MOVE});
    }
}

static void scroll(Replay *replay, double ms, const Json *data)
{
    char *node = g_strdup_printf("%.0f", number_in(data, "id"));
    const double *known = g_hash_table_lookup(replay->scrolled, node);
    double before = known ? *known : 0;
    double y = number_in(data, "y");
    add(replay, ms, NULL,
        (Event){.kind = EVENT_SCROLL,
                .name = y > before   ? "down"
                        : y < before ? "up"
                                     : NULL});
    g_hash_table_insert(replay->scrolled, node, g_memdup2(&y, sizeof y));
}

/* These return what a record is if it holds no event, and otherwise NULL. */

static const char *interact(Replay *replay, double ms, const Json *data)
{
    double type = number_in(data, "type");
    if (type == FOCUS || type == BLUR) {
        replay->focus = type == FOCUS ? number_in(data, "id") : NAN;
        return "changes of focus";
    }
    if (type == MOUSE_DOWN || type == TOUCH_START || type == MOUSE_UP || type == TOUCH_END) {
        add(replay, ms, data,
            (Event){.kind = type == MOUSE_DOWN || type == TOUCH_START ? EVENT_MOUSE_DOWN
                                                                      : EVENT_MOUSE_UP});
        return NULL;
    }
    if (type != CLICK && type != CONTEXT_MENU && type != DOUBLE_CLICK)
        return "other records";
    g_auto(Element) element = dom_element(replay->dom, json_member(data, "id"));
    add(replay, ms, data,
        (Event){.kind = EVENT_ACTION,
                .name = type == CLICK          ? "click"
                        : type == CONTEXT_MENU ? "rightclick"
                                               : "doubleclick",
                .role = element.role ? element.role : "element",
                .label = element.label});
    return NULL;
}

/* rrweb also reports what scripts put into fields. A box that a person ticks has its click. Of a
 * field that the page lacks, nothing says that it holds no password. */
static const char *enter(Replay *replay, double ms, const Json *data)
{
    g_auto(Element) element = dom_element(replay->dom, json_member(data, "id"));
    const char *text = json_text(json_member(data, "text"));
    bool focused = number_in(data, "id") == replay->focus;
    bool masked = !text || !text[strspn(text, "*")];
    if (g_strcmp0(json_text(json_member(data, "userTriggered")), "false") == 0 ||
        (!focused && (!text || !element.role || !isnan(replay->focus))) ||
        (element.role && text_among(element.role, "checkbox radio hidden")))
        return "values that no one typed";
    add(replay, ms, NULL,
        (Event){.kind = EVENT_ACTION,
                .name = g_strcmp0(element.role, "combobox") == 0 ? "select" : "type",
                .role = element.role ? element.role : "textbox",
                .label = element.label,
                .value = element.secret || masked || !element.role ? NULL : text});
    if (element.secret && replay->draft)
        collector_add_secret(replay->collector, replay->draft, masked ? "" : text);
    return NULL;
}

static const char *increment(Replay *replay, double ms, const Json *data)
{
    double source = number_in(data, "source");
    if (source == MOUSE_MOVE || source == TOUCH_MOVE || source == DRAG) {
        move(replay, ms, json_member(data, "positions"));
    } else if (source == SCROLL) {
        scroll(replay, ms, data);
    } else if (source == MUTATION) {
        dom_mutate(replay->dom, data);
    } else if (source == RESIZE) {
        resize(replay, data);
    } else {
        return source == INTERACTION ? interact(replay, ms, data)
               : source == INPUT     ? enter(replay, ms, data)
                                     : "other records";
    }
    return NULL;
}

bool replay_add(Replay *replay, const Json *record, size_t line, GError **error)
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
        dom_take_snapshot(replay->dom, data);
    else if (type == PAGE)
        open_page(replay, ms, data);
    else
        skipped = type == INCREMENT ? increment(replay, ms, data) : "other records";
    if (skipped)
        collector_skip(replay->collector, skipped);
    else
        collector_judge_row(replay->collector, line, problem);
    if (!replay->error)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&replay->error),
                               "%s: ", replay->collector->place->name);
    return false;
}

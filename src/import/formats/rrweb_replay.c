#include "import/formats/rrweb_replay.h"

#include "data/properties.h"
#include "import/formats/rrweb_elements.h"
#include "import/formats/rrweb_frames.h"
#include "import/formats/rrweb_names.h"
#include "import/formats/rrweb_responses.h"
#include "import/formats/rrweb_tab.h"
#include "import/formats/web.h"

#define MAX_TIME_MS 1e15
#define ECHOES "presses that the browser repeated"

enum { MAX_SIMULTANEOUS = 64 }; /* records of one millisecond that are searched for a duplicate */

typedef struct {
    const Recording *recording;
    EventSink *sink;
    PendingSession *session; /* NULL before the first event */
    char *host;              /* of the first page */
    GHashTable *tabs;        /* a tab's number -> Tab */
    size_t *next_in_tab;     /* for each record, the index of its tab's next one, or 0 */
    uint8_t *responses;      /* for each record, a Response */
    Tab *tab;                /* of the record being replayed */
    GError *error;
} Replay;

static Tab *tab_of(Replay *replay, const RrwebRecord *record)
{
    Tab *tab = g_hash_table_lookup(replay->tabs, GUINT_TO_POINTER(record->tab));
    if (!tab) {
        tab = tab_new();
        g_hash_table_insert(replay->tabs, GUINT_TO_POINTER(record->tab), tab);
    }
    return tab;
}

static size_t *link_tabs(const Recording *recording)
{
    size_t *next = g_new(size_t, recording->count);
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    for (size_t i = recording->count; i-- > 0;) {
        void *tab = GUINT_TO_POINTER(recording->records[i].tab);
        next[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(later, tab));
        g_hash_table_insert(later, tab, GSIZE_TO_POINTER(i));
    }
    return next;
}

/* The tab's next record, or NULL. */
static const RrwebRecord *next_record(const Replay *replay, const RrwebRecord *record)
{
    size_t next = replay->next_in_tab[record - replay->recording->records];
    return next > 0 ? &replay->recording->records[next] : NULL;
}

static void add_event(Replay *replay, const RrwebRecord *record, Event event)
{
    const Recording *recording = replay->recording;
    if (!replay->session) {
        const char *labels[LABEL_FIELDS] = {[FIELD_PARTICIPANT] = recording->person,
                                            [FIELD_SESSION] = recording->session,
                                            [FIELD_INTERFACE] = replay->host};
        replay->session =
            event_sink_session(replay->sink, labels, recording->session != NULL, &replay->error);
        g_prefix_error(&replay->error, "%s: ", replay->sink->source->name);
    }
    if (!replay->session)
        return;
    event.time_us =
        llround(CLAMP(record->ms + record->offset_ms, -MAX_TIME_MS, MAX_TIME_MS) * 1000);
    event_sink_fit_screen(replay->sink, replay->session, replay->tab->width, replay->tab->height,
                          &event);
    event_sink_add(replay->sink, replay->session, &event);
}

static Event unplaced(EventKind kind, const char *name)
{
    return (Event){.kind = kind, .name = name, .x = NAN, .y = NAN};
}

/* An event at the record's position in the window. */
static Event placed(Replay *replay, const RrwebRecord *record, EventKind kind, const char *name)
{
    FrameOffset offset = frame_offset(dom_node(replay->tab->dom, record->node));
    if (isnan(offset.x))
        event_sink_note(replay->sink, "positions within a frame were left out, since the recording "
                                      "does not say where the frame lies");
    return (Event){
        .kind = kind, .name = name, .x = record->x + offset.x, .y = record->y + offset.y};
}

/* Pages */

static bool is_checkout(const Replay *replay, const RrwebRecord *snapshot)
{
    return snapshot && snapshot->kind == RECORD_SNAPSHOT && !replay->tab->is_loading &&
           dom_matches_snapshot(replay->tab->dom,
                                rrweb_log_changes(replay->recording->log, snapshot));
}

static void open_page(Replay *replay, const RrwebRecord *meta)
{
    Tab *tab = replay->tab;
    g_autofree char *before = tab->address;
    tab->address = url_host_and_path(meta->text);
    replay->host = replay->host ? replay->host : url_host(meta->text);
    const RrwebRecord *snapshot = next_record(replay, meta);
    while (snapshot && snapshot->kind != RECORD_SNAPSHOT && snapshot->kind != RECORD_META)
        snapshot = next_record(replay, snapshot);
    if (g_strcmp0(before, tab->address) == 0 && is_checkout(replay, snapshot))
        return;
    tab->unknown.scroll_top = 0;
    Event event = unplaced(EVENT_ACTION, "open");
    event.role = "page";
    event.label = *tab->address ? tab->address : NULL;
    add_event(replay, meta, event);
}

/* A field can get the focus before the recorder starts. It then shows by being typed in, or by
 * losing the focus before any other node gets it. */
static int32_t first_focus(const Replay *replay, const RrwebRecord *snapshot)
{
    const RrwebRecord *input = NULL;
    for (const RrwebRecord *record = next_record(replay, snapshot);
         record && record->kind != RECORD_SNAPSHOT; record = next_record(replay, record)) {
        if (record->kind == RECORD_BLUR)
            return record->node;
        if (record->kind == RECORD_FOCUS) {
            const Node *autofocus = dom_autofocus(replay->tab->dom);
            return autofocus ? autofocus->id : NO_NODE;
        }
        if (record->kind != RECORD_INPUT || !record->text)
            continue;
        if (input && input->node == record->node && g_str_has_prefix(record->text, input->text))
            return FOCUS_UNKNOWN;
        input = record;
    }
    return FOCUS_UNKNOWN;
}

static void take_snapshot(Replay *replay, const RrwebRecord *snapshot)
{
    Tab *tab = replay->tab;
    bool is_new = !is_checkout(replay, snapshot);
    dom_take_snapshot(tab->dom, rrweb_log_changes(replay->recording->log, snapshot));
    tab->is_loading = false;
    if (is_new) {
        tab->focus = first_focus(replay, snapshot);
        tab->pressed = tab->forwarded_to = NO_NODE;
    }
    if (dom_root(tab->dom)) {
        dom_root(tab->dom)->scroll_left = snapshot->x;
        dom_root(tab->dom)->scroll_top = snapshot->y;
    }
}

static void scroll(Replay *replay, const RrwebRecord *record)
{
    Node *node = dom_node(replay->tab->dom, record->node);
    node = node ? node : &replay->tab->unknown;
    const char *direction = NULL;
    if (record->y > node->scroll_top)
        direction = "down";
    else if (record->y < node->scroll_top)
        direction = "up";
    node->scroll_left = isnan(record->x) ? 0 : record->x;
    node->scroll_top = record->y;
    add_event(replay, record, unplaced(EVENT_SCROLL, direction));
}

/* Presses */

static void add_button(Replay *replay, const RrwebRecord *record, EventKind kind, bool is_new)
{
    if (is_new)
        add_event(replay, record, placed(replay, record, kind, NULL));
    else
        event_sink_skip(replay->sink, ECHOES);
}

/* A click into a field needs no response. */
static bool takes_input(const Node *element)
{
    return element && (editor_around(element) || node_has_tag(element, "textarea") ||
                       node_has_tag(element, "select") || node_has_tag(element, "option") ||
                       (node_has_tag(element, "input") &&
                        !word_in_list(element_input_type(element).text, "button image submit")));
}

/* The properties that say whether a click was dead; NULL if that is unknown. */
static const char *judge_click(const Replay *replay, const RrwebRecord *record, const Node *element)
{
    Response response = replay->responses[record - replay->recording->records];
    if (response == RESPONSE_UNKNOWN)
        return NULL;
    if (replay->sink->property_keys->len == 0)
        g_ptr_array_add(replay->sink->property_keys, g_strdup(DEAD_CLICK_KEY));
    return response == RESPONSE_NONE && !takes_input(element) ? "[1]" : "[0]";
}

static void click(Replay *replay, const RrwebRecord *record, const char *name)
{
    Tab *tab = replay->tab;
    bool is_pointerless = tab_is_pointerless(tab, record);
    if (!tab_click(tab, record)) {
        event_sink_skip(replay->sink, ECHOES);
        return;
    }
    const Node *element = tab_element(tab, record);
    g_autofree char *role = element ? element_role(element) : g_strdup("element");
    g_autofree char *label = element ? element_label(tab->dom, element) : NULL;
    Event event =
        is_pointerless ? unplaced(EVENT_ACTION, name) : placed(replay, record, EVENT_ACTION, name);
    event.role = role;
    event.label = label;
    event.properties = judge_click(replay, record, element);
    add_event(replay, record, event);
}

/* Entries */

/* `element` is NULL if the page lacks it. It could then be a password's, so `value` is not kept. */
static void add_entry(Replay *replay, const RrwebRecord *record, const char *name,
                      const Node *element, const char *value)
{
    const Dom *dom = replay->tab->dom;
    g_autofree char *role = element ? element_role(element) : g_strdup("textbox");
    g_autofree char *label = element ? element_label(dom, element) : NULL;
    bool secret = element && element_takes_secret(dom, element);
    if (value && text_is_masked(value))
        value = NULL;
    Event event = unplaced(EVENT_ACTION, name);
    event.role = role;
    event.label = label;
    event.value = secret || !element ? NULL : value;
    add_event(replay, record, event);
    if (secret && replay->session)
        event_sink_add_secret(replay->sink, replay->session, value ? value : "");
}

/* A box that is ticked is skipped, since it has its click. */
static void change_field(Replay *replay, const RrwebRecord *record)
{
    const Node *field = dom_node(replay->tab->dom, record->node);
    if (!tab_is_entered_by_person(replay->tab, record) ||
        (field && (element_is_undisplayed(field) ||
                   word_in_list(element_input_type(field).text, "checkbox radio hidden")))) {
        event_sink_skip(replay->sink, "values that no one typed");
    } else if (field && node_has_tag(field, "select")) {
        g_autofree char *option = chosen_option(field, record->text ? record->text : "");
        add_entry(replay, record, "select", field, option ? option : record->text);
    } else {
        add_entry(replay, record, "type", field, record->text);
    }
}

static bool changes_text_in(const Dom *dom, DomChanges changes, const Node *editor)
{
    for (const DomChange *change = changes.items; change < changes.items + changes.count; change++)
        if (change->kind != CHANGE_ATTRIBUTE &&
            node_is_within(dom_node(dom, change->kind == CHANGE_ADD ? change->parent : change->id),
                           editor))
            return true;
    return false;
}

/* Typing in a contenteditable element is recorded only as changes to the text in it. */
static void mutate(Replay *replay, const RrwebRecord *record)
{
    Tab *tab = replay->tab;
    DomChanges changes = rrweb_log_changes(replay->recording->log, record);
    const Node *editor = tab_editor(tab);
    bool edits = editor && changes_text_in(tab->dom, changes, editor);
    bool is_cut = false;
    g_autofree char *before = edits ? editor_text(editor, &is_cut) : NULL;
    dom_mutate(tab->dom, changes);
    g_autofree char *after = edits ? editor_text(editor, &is_cut) : NULL;
    if (is_cut || g_strcmp0(before, after) != 0)
        add_entry(replay, record, "type", editor, after);
}

static void replay_record(Replay *replay, const RrwebRecord *record)
{
    Tab *tab = replay->tab;
    switch ((RecordKind)record->kind) {
    case RECORD_LOAD:
        /* "load" can also follow the snapshot of its own page. */
        tab->is_loading =
            next_record(replay, record) && next_record(replay, record)->kind == RECORD_META;
        break;
    case RECORD_META:
    case RECORD_RESIZE:
        tab->width = record->x;
        tab->height = record->y;
        if (record->kind == RECORD_META && record->text)
            open_page(replay, record);
        break;
    case RECORD_SNAPSHOT:
        take_snapshot(replay, record);
        break;
    case RECORD_MUTATION:
        mutate(replay, record);
        break;
    case RECORD_REPAINT:
    case RECORD_SELECTION:
        break;
    case RECORD_MOVE: {
        Event move = placed(replay, record, EVENT_MOUSE_MOVE, NULL);
        if (!isnan(move.x) && !isnan(move.y))
            add_event(replay, record, move);
        break;
    }
    case RECORD_MOUSE_DOWN:
    case RECORD_TOUCH_START:
        add_button(replay, record, EVENT_MOUSE_DOWN, tab_press(tab, record));
        break;
    case RECORD_MOUSE_UP:
    case RECORD_TOUCH_END:
        add_button(replay, record, EVENT_MOUSE_UP, tab_release(tab, record));
        break;
    case RECORD_CLICK:
        click(replay, record, "click");
        break;
    case RECORD_CONTEXT_MENU:
        click(replay, record, "rightclick");
        break;
    case RECORD_DOUBLE_CLICK:
        click(replay, record, "doubleclick");
        break;
    case RECORD_FOCUS:
    case RECORD_BLUR:
        tab_move_focus(tab, record);
        break;
    case RECORD_SCROLL:
        scroll(replay, record);
        break;
    case RECORD_INPUT:
        change_field(replay, record);
        break;
    }
}

static bool is_same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Whether another batch has given the same record: a browser sends a batch again if it hears no
 * reply. A change to the page does no harm when it is applied twice. */
static bool is_duplicate(const Recording *recording, size_t index)
{
    const RrwebRecord *a = &recording->records[index];
    for (size_t back = 1; back <= MIN(index, MAX_SIMULTANEOUS) && a[-(ptrdiff_t)back].ms == a->ms;
         back++) {
        const RrwebRecord *b = a - back;
        if (a->batch != b->batch && a->tab == b->tab && a->kind == b->kind && a->node == b->node &&
            a->offset_ms == b->offset_ms && is_same_number(a->x, b->x) &&
            is_same_number(a->y, b->y) && g_strcmp0(a->text, b->text) == 0)
            return a->change_count == 0;
    }
    return false;
}

bool rrweb_replay(const Recording *recording, EventSink *sink, GError **error)
{
    g_autoptr(GHashTable) tabs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tab_free);
    g_autofree size_t *next_in_tab = link_tabs(recording);
    g_autofree uint8_t *responses = rrweb_responses(recording->records, recording->count);
    Replay replay = {recording, sink, .tabs = tabs, .next_in_tab = next_in_tab,
                     .responses = responses};
    for (size_t i = 0; i < recording->count && !replay.error && job_check(sink->job, &replay.error);
         i++) {
        replay.tab = tab_of(&replay, &recording->records[i]);
        if (is_duplicate(recording, i) || !tab_observe(replay.tab, &recording->records[i]))
            event_sink_skip(sink, "repeated records");
        else
            replay_record(&replay, &recording->records[i]);
    }
    g_free(replay.host);
    if (replay.error)
        g_propagate_error(error, replay.error);
    return !replay.error;
}

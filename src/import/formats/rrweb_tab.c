#include "import/formats/rrweb_tab.h"

#include "import/formats/rrweb_elements.h"
#include "import/formats/rrweb_frames.h"

#include <math.h>

enum {
    ECHO_MS = 1000,   /* within which a browser repeats a press, on a busy page */
    ECHO_PIXELS = 30, /* by which it may move a tap, to hit a target */
    JITTER_MS = 2,    /* by which two listeners' times for one move differ */
    INSTANT_MS = 50,  /* too soon for a second act of a person */
};

Tab *tab_new(void)
{
    Tab *tab = g_new(Tab, 1);
    *tab = (Tab){dom_new(), .focus = FOCUS_UNKNOWN, .pressed = NO_NODE, .forwarded_to = NO_NODE};
    return tab;
}

void tab_free(Tab *tab)
{
    dom_free(tab->dom);
    g_free(tab->address);
    g_free(tab);
}

const Node *tab_element(const Tab *tab, const RrwebRecord *record)
{
    const Node *target = dom_node(tab->dom, record->node);
    return target ? element_acted_on(tab->dom, target) : NULL;
}

/* After each checkout rrweb listens to a frame once more, and so reports its events once more. */
bool tab_observe(Tab *tab, const RrwebRecord *record)
{
    bool may_repeat = record->kind >= RECORD_MOVE && record->kind != RECORD_INPUT;
    const Node *frame = may_repeat ? frame_of(dom_node(tab->dom, record->node)) : NULL;
    if (!frame)
        return true;
    if (record->kind == RECORD_MOVE) {
        const RrwebRecord *last = tab->frame_move;
        if (last && frame_of(dom_node(tab->dom, last->node)) == frame &&
            record->ms + record->offset_ms <= last->ms + last->offset_ms + JITTER_MS)
            return false;
        tab->frame_move = record;
        return true;
    }
    const RrwebRecord *last = tab->frame_record;
    tab->frame_record = record;
    return !last || record->ms - last->ms > INSTANT_MS || last->kind != record->kind ||
           last->node != record->node || last->x != record->x || last->y != record->y;
}

static bool is_near(const RrwebRecord *earlier, const RrwebRecord *later, double pixels)
{
    return earlier && later->ms - earlier->ms <= ECHO_MS &&
           !(hypot(later->x - earlier->x, later->y - earlier->y) > pixels);
}

/* After a tap, a browser sends "compatibility mouse events" for pages that know nothing of touch.
 */
bool tab_press(Tab *tab, const RrwebRecord *record)
{
    tab->in_echo =
        record->kind == RECORD_MOUSE_DOWN && is_near(tab->touch_end, record, ECHO_PIXELS);
    tab->has_press = true;
    const Node *element = tab_element(tab, record);
    tab->pressed = element ? element->id : NO_NODE;
    return !tab->in_echo;
}

bool tab_release(Tab *tab, const RrwebRecord *record)
{
    if (record->kind == RECORD_TOUCH_END)
        tab->touch_end = record;
    bool is_echo = record->kind == RECORD_MOUSE_UP && tab->in_echo;
    tab->in_echo = false;
    return !is_echo;
}

/* Browsers report such a click at 0,0. */
bool tab_is_pointerless(const Tab *tab, const RrwebRecord *click)
{
    return click->x == 0 && click->y == 0 && !tab->has_press;
}

/* Whether a <label> or a script has passed the last click on to another element. */
static bool is_forwarded(const Tab *tab, const RrwebRecord *click)
{
    if (click->kind != RECORD_CLICK || !tab->click || tab->has_press ||
        click->node == tab->click->node)
        return false;
    bool at_once = click->ms - tab->click->ms <= INSTANT_MS;
    if (click->node == tab->forwarded_to)
        return at_once || is_near(tab->click, click, 1);
    return at_once && tab_is_pointerless(tab, click) && (tab->click->x != 0 || tab->click->y != 0);
}

bool tab_click(Tab *tab, const RrwebRecord *record)
{
    bool is_echo = is_forwarded(tab, record);
    tab->forwarded_to = NO_NODE;
    if (is_echo)
        return false;
    const Node *element = tab_element(tab, record);
    tab->pressed = element ? element->id : NO_NODE;
    if (element && !node_is_within(dom_node(tab->dom, record->node), element))
        tab->forwarded_to = element->id;
    tab->click = record;
    tab->has_press = false;
    return true;
}

void tab_move_focus(Tab *tab, const RrwebRecord *record)
{
    tab->focus = record->kind == RECORD_FOCUS ? record->node : NO_NODE;
    if ((record->kind == RECORD_BLUR) == (record->node == tab->pressed))
        tab->pressed = NO_NODE;
}

/* The outermost shadow host that the node lies in, or NULL. */
static const Node *shadow_host_of(const Node *node)
{
    const Node *host = NULL;
    for (int up = 0; node && node->scope && node->scope->type == NODE_ELEMENT && up < MAX_DOM_DEPTH;
         up++)
        host = node = node->scope;
    return host;
}

/* A person's values are in the field that has the focus, but within a shadow root the focus moves
 * unseen by the recorder. */
bool tab_is_entered_by_person(const Tab *tab, const RrwebRecord *input)
{
    if (input->node == NO_NODE) /* a field that a script made, and never put on the page */
        return false;
    if (input->author != AUTHOR_UNKNOWN)
        return input->author == AUTHOR_USER;
    const Node *field = dom_node(tab->dom, input->node);
    if (input->node == tab->focus || (field && input->node == tab->pressed))
        return true;
    if (!field || !input->text)
        return false;
    const Node *host = shadow_host_of(field);
    const Node *focus = dom_node(tab->dom, tab->focus);
    return tab->focus == FOCUS_UNKNOWN ||
           (host && (host == focus || host == shadow_host_of(focus)));
}

const Node *tab_editor(const Tab *tab)
{
    const Node *editor = editor_around(dom_node(tab->dom, tab->focus));
    if (!editor)
        editor = editor_around(dom_node(tab->dom, tab->pressed));
    if (!editor && tab->focus == FOCUS_UNKNOWN)
        editor = editor_around(dom_autofocus(tab->dom));
    return editor;
}

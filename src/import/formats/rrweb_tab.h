/* One tab of an rrweb recording: its page, and enough of its recent past to tell what a person did
 * from what the browser, a script or the recorder did in consequence. Give it the tab's records in
 * order of time; they must outlive it. */
#pragma once

#include "import/formats/rrweb_dom.h"

enum { FOCUS_UNKNOWN = NO_NODE - 1 }; /* the recording does not say which node has the focus */

typedef struct {
    Dom *dom;
    char *address;        /* of the page, or NULL */
    double width, height; /* of the window */
    bool is_loading;      /* the browser has reported a load, whose snapshot is to come */
    Node unknown;         /* stands for any scrolled node that the DOM lacks */
    int32_t focus;        /* a node, NO_NODE or FOCUS_UNKNOWN */
    int32_t pressed;      /* the element that was last pressed, until it loses the focus */
    /* The last of each, or NULL. Within frames, a move and any other record are kept apart. */
    const RrwebRecord *touch_end, *click, *frame_move, *frame_record;
    int32_t forwarded_to; /* the field of the <label> that `click` was on, or NO_NODE */
    bool in_echo;         /* the mouse button that is down only repeats a tap */
    bool has_press;       /* there has been a press since `click` */
} Tab;

Tab *tab_new(void);
void tab_free(Tab *tab);

/* The element that the record's target belongs to, or NULL if the page lacks the target. */
const Node *tab_element(const Tab *tab, const RrwebRecord *record);

/* Whether a click was made without the pointer, by a key or a script. Ask before tab_click(). */
bool tab_is_pointerless(const Tab *tab, const RrwebRecord *click);

/* Each of these notes a record, and returns false if the record only repeats an earlier one. */
bool tab_observe(Tab *tab, const RrwebRecord *record); /* any record, before the next three */
bool tab_press(Tab *tab, const RrwebRecord *record);
bool tab_release(Tab *tab, const RrwebRecord *record);
bool tab_click(Tab *tab, const RrwebRecord *record);

void tab_move_focus(Tab *tab, const RrwebRecord *record);
/* Whether a person, and not a script, gave a field the value. */
bool tab_is_entered_by_person(const Tab *tab, const RrwebRecord *input);
/* The contenteditable element that has the focus, or NULL. */
const Node *tab_editor(const Tab *tab);

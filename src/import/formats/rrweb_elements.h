/* What kind of element a node of a recorded page is, by HTML's and ARIA's rules. Each function
 * visits a bounded number of nodes. */
#pragma once

#include "import/formats/rrweb_dom.h"
#include "util/text.h"

enum { MAX_VISITS = 250 }; /* nodes, in search of a name, a slot or a label's field */

/* The element that a press on `target` acts on: the editor, link, button or field that it lies in,
 * the field of a <label> that it lies in, or else `target` itself. */
const Node *element_acted_on(const Dom *dom, const Node *target);
/* The caller frees the role, which is never NULL. */
char *element_role(const Node *element);
/* An <input>'s type in lower case; empty for other elements. */
SmallString element_input_type(const Node *node);

bool element_is_control(const Node *node);
bool element_is_editable(const Node *node);
bool element_is_labelable(const Node *node);
/* Whether its own attributes or inline style keep it off the screen. */
bool element_is_undisplayed(const Node *node);
/* Whether a child of a shadow host is shown in this <slot>. */
bool node_fills_slot(const Node *node, const Node *slot);

/* These three return NULL if there is none. The first two also consider the node itself, which may
 * be NULL. */
const Node *editor_around(const Node *node);
const Node *label_around(const Node *node);
/* HTML's "labeled control" of a <label>. */
const Node *labelled_control(const Dom *dom, const Node *label);

/* What an element of a recorded page is called, and the text in it. Names follow the W3C's
 * Accessible Name and Description Computation and HTML-AAM, but never include what was typed, and
 * know of no style sheet. Each function visits a bounded number of nodes. Text that is returned is
 * NULL if it would be empty, and is the caller's to free. */
#pragma once

#include "import/formats/rrweb_dom.h"

/* The accessible name, or for an element that has none, its text, `name` or `id`. */
char *element_label(const Dom *dom, const Node *element);
/* Whether the field or editor is for a password or another secret. */
bool element_takes_secret(const Dom *dom, const Node *element);

/* The text of the <select>'s option that has this value. */
char *chosen_option(const Node *select, const char *value);
/* The text in an editor, up to MAX_TEXT_BYTES or so. Sets `is_cut` if there may be more. */
char *editor_text(const Node *editor, bool *is_cut);
/* Whether the recorder has replaced each of the text's characters with "*". */
bool text_is_masked(const char *text);

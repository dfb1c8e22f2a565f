/* The DOM of an rrweb recording, as its snapshots and mutations leave it. rrweb's events give an
 * element only by its node id, and this module finds the element's role and label. It keeps only
 * the attributes that those need. */
#pragma once

#include "import/formats/web.h"
#include "import/io/json_stream.h"

typedef struct Dom Dom;

Dom *dom_new(void);
void dom_free(Dom *dom);

/* Both take an event's "data". */
void dom_take_snapshot(Dom *dom, const Json *data);
void dom_mutate(Dom *dom, const Json *data);

/* Describes the link, button or field that the node is or lies in, or else the node itself. The
 * role is NULL if the page has no such node. The caller clears the result. */
WebElement dom_element(const Dom *dom, const Json *id);

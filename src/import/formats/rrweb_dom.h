/* The page of an rrweb recording, as its snapshots and mutations leave it, for naming the elements
 * that its events give only by number. */
#pragma once

#include "import/formats/web.h"
#include "import/io/json_stream.h"

typedef struct Dom Dom;

Dom *dom_new(void);
void dom_free(Dom *dom);

/* Both take an event's "data". */
void dom_take_snapshot(Dom *dom, const Json *data);
void dom_mutate(Dom *dom, const Json *data);

/* The link, button or field that the node is or lies in, or else the node itself. Its role is NULL
 * if the page has no such node. The caller clears it. */
WebElement dom_element(const Dom *dom, const Json *id);

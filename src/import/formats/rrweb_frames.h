/* Where a frame lies in the window. rrweb gives a position within a frame from the frame's own
 * corner, and records no layout, so the place is known only if inline styles fix it. */
#pragma once

#include "import/formats/rrweb_dom.h"

typedef struct {
    double x, y;
} FrameOffset;

/* What turns a position over `node`, which may be NULL, into one in the window: zero outside
 * frames, and NaN in a frame whose place is unknown. */
FrameOffset frame_offset(const Node *node);
/* The innermost <iframe> whose document has the node, or NULL. `node` may be NULL. */
const Node *frame_of(const Node *node);

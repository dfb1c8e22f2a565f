/* The atoms of the modality "gestures": one for each of the mouse's gestures, named by its kind
 * and by a direction or a size.
 *
 *     Stroke_UpRight_Long   Drag_Left_Short   Rest_Long   Click_Left   Scroll_Down */
#pragma once

#include "signal/mouse_gestures.h"
#include "util/text.h"

typedef enum { SIZE_SHORT, SIZE_MEDIUM, SIZE_LONG, GESTURE_SIZES } GestureSize;

/* "short", "medium" or "long". */
const char *gesture_size_name(GestureSize size);

/* What an atom's name says. */
typedef struct {
    MouseGestureKind kind;
    GestureSize size; /* of a stroke, a drag or a rest */
    unsigned variant; /* a direction, a MouseButton, or DIRECTIONS for a scroll without any */
} GestureAtom;

GestureAtom gesture_atom_of(const MouseGesture *gesture);
SmallString gesture_atom_name(GestureAtom atom);
/* The reverse. False for any other name. */
bool gesture_atom_parse(const char *name, GestureAtom *atom);

/* "long stroke up and right" */
SmallString gesture_atom_describe(GestureAtom atom);
/* "↗↗↗", with an arrow for each size. */
SmallString gesture_atom_abbreviate(GestureAtom atom);

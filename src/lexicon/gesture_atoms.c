#include "lexicon/gesture_atoms.h"

#define MEDIUM_STROKE 0.05 /* of the screen's diagonal */
#define LONG_STROKE 0.2
#define LONG_REST_MS 2000

static const char *const kind_names[MOUSE_GESTURE_KINDS] = {"Stroke", "Drag", "Rest", "Click",
                                                            "Scroll"};
static const char *const size_names[GESTURE_SIZES] = {"Short", "Medium", "Long"};
static const char *const size_words[GESTURE_SIZES] = {"short", "medium", "long"};
static const char *const button_names[] = {"Left", "Right", "Other"};
static const char *const direction_names[DIRECTIONS + 1] = {
    "Right", "DownRight", "Down", "DownLeft", "Left", "UpLeft", "Up", "UpRight", "Any"};
static const char *const arrows[DIRECTIONS + 1] = {"→", "↘", "↓", "↙", "←", "↖", "↑", "↗", ""};

const char *gesture_size_name(GestureSize size)
{
    return size_words[size];
}

/* The index of a word in any letter case, or `count`. */
static unsigned index_of(const char *word, const char *const *words, unsigned count)
{
    unsigned index = 0;
    while (index < count && (!word || g_ascii_strcasecmp(word, words[index]) != 0))
        index++;
    return index;
}

GestureAtom gesture_atom_of(const MouseGesture *gesture)
{
    GestureAtom atom = {.kind = gesture->kind};
    if (gesture->kind == MOUSE_REST) {
        atom.size = gesture->duration_ms >= LONG_REST_MS ? SIZE_LONG : SIZE_SHORT;
    } else if (gesture->kind == MOUSE_CLICK) {
        atom.variant = mouse_button_named(gesture->name);
    } else if (gesture->kind == MOUSE_SCROLL) {
        atom.variant = index_of(gesture->name, direction_names, DIRECTIONS);
    } else {
        double length = hypot(gesture->dx, gesture->dy);
        atom.size = (GestureSize)((length >= MEDIUM_STROKE) + (length >= LONG_STROKE));
        atom.variant = direction_of(gesture->dx, gesture->dy);
    }
    return atom;
}

SmallString gesture_atom_name(GestureAtom atom)
{
    const char *kind = kind_names[atom.kind];
    switch (atom.kind) {
    case MOUSE_REST:
        return small_printf("%s_%s", kind, size_names[atom.size]);
    case MOUSE_CLICK:
        return small_printf("%s_%s", kind, button_names[MIN(atom.variant, BUTTON_OTHER)]);
    case MOUSE_SCROLL:
        return small_printf("%s_%s", kind, direction_names[atom.variant]);
    default:
        return small_printf("%s_%s_%s", kind, direction_names[atom.variant], size_names[atom.size]);
    }
}

bool gesture_atom_parse(const char *name, GestureAtom *atom)
{
    g_auto(GStrv) parts = g_strsplit(name, "_", 3);
    unsigned count = g_strv_length(parts);
    if (count < 2)
        return false;
    *atom = (GestureAtom){.kind = index_of(parts[0], kind_names, MOUSE_GESTURE_KINDS)};
    if (atom->kind <= MOUSE_REST)
        atom->size = index_of(parts[count - 1], size_names, GESTURE_SIZES);
    if (atom->kind == MOUSE_CLICK)
        atom->variant = index_of(parts[1], button_names, BUTTON_OTHER);
    else if (atom->kind != MOUSE_REST)
        atom->variant = index_of(parts[1], direction_names, DIRECTIONS);
    return atom->kind < MOUSE_GESTURE_KINDS && atom->size < GESTURE_SIZES &&
           g_str_equal(gesture_atom_name(*atom).text, name);
}

SmallString gesture_atom_describe(GestureAtom atom)
{
    static const char *const clicks[] = {"click", "right-click", "click another button"};
    switch (atom.kind) {
    case MOUSE_REST:
        return small_printf("%s rest", size_words[atom.size]);
    case MOUSE_CLICK:
        return small_printf("%s", clicks[atom.variant]);
    case MOUSE_SCROLL:
        return atom.variant == DIRECTIONS ? small_printf("scroll")
                                          : small_printf("scroll %s", direction_name(atom.variant));
    default:
        return small_printf("%s %s %s", size_words[atom.size],
                            atom.kind == MOUSE_DRAG ? "drag" : "stroke",
                            direction_name(atom.variant));
    }
}

SmallString gesture_atom_abbreviate(GestureAtom atom)
{
    const char *arrow = arrows[atom.variant];
    switch (atom.kind) {
    case MOUSE_REST:
        return small_printf(atom.size == SIZE_LONG ? "pause" : "rest");
    case MOUSE_CLICK:
        return small_printf(atom.variant == BUTTON_RIGHT ? "right-click" : "click");
    case MOUSE_SCROLL:
        return small_printf("scroll%s", arrow);
    default:
        return small_printf("%s%s%s%s", atom.kind == MOUSE_DRAG ? "drag" : "", arrow,
                            atom.size >= SIZE_MEDIUM ? arrow : "",
                            atom.size == SIZE_LONG ? arrow : "");
    }
}

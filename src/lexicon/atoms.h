/* Atoms: the alphabet in which a log is read as language. A modality says which events to read, and
 * each of those becomes one atom. An atom is known by its name:
 *
 *     KeyDown_a   KeyUp_Space   Move_Pinpoint_Area0   ls   Click:Add_to_cart   End
 *
 * A mouse atom names a quadrant of the screen, and is a Pinpoint if I-DT puts the event in a
 * fixation of the pointer, and otherwise a Redirection. */
#pragma once

#include "data/event.h"
#include "data/sequences.h"
#include "util/string_table.h"

#define END_ATOM "End" /* ends each session */
#define MODALITY_NAMES "keyboard mouse both actions"

typedef enum {
    MODALITY_KEYBOARD,
    MODALITY_MOUSE,
    MODALITY_BOTH,    /* keyboard and mouse */
    MODALITY_ACTIONS, /* commands, and operations on UI elements */
    MODALITIES,
} Modality;

const char *modality_name(Modality modality);
/* MODALITIES for any other name. */
Modality modality_named(const char *name);
bool modality_includes(Modality modality, Channel channel);

/* A timeline's atoms, without the closing End. */
typedef struct {
    StringTable *names;
    Symbol *symbols; /* numbers in `names` */
    size_t *events;  /* for each atom, the index of its event in the timeline */
    size_t count;
} AtomSequence;

/* `screen` decides the mouse's quadrants. Costs O(events). The caller frees the result. */
AtomSequence *atoms_from_events(const Timeline *timeline, Modality modality, ScreenBounds screen);
void atom_sequence_free(AtomSequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtomSequence, atom_sequence_free)

/* An atom's name taken apart. */
typedef struct {
    const char *name; /* the key or action; points into the atom's name */
    EventKind kind;   /* EVENT_KINDS for End */
    bool pinpoint;    /* for the mouse: a Pinpoint, and not a Redirection */
    uint8_t area;     /* 0 top left, 1 top right, 2 bottom left, 3 bottom right */
} Atom;

Atom atom_parse(const char *name, Modality modality);
/* The kind of event of each atom. The caller frees the array. */
EventKind *atom_kinds(const StringTable *atoms, Modality modality);
/* "top left", and so on. */
const char *area_name(uint8_t area);

/* Atoms: the letters of the language. Each event of a modality becomes one, by name:
 *
 *     KeyDown_a   KeyUp_Space   Move_Pinpoint_Area0   ls   Click:Add_to_cart   End
 */
#pragma once

#include "data/event.h"
#include "data/sequences.h"
#include "util/string_table.h"

#define END_ATOM "End" /* closes each session */
#define MODALITY_NAMES "keyboard mouse both actions"

typedef enum {
    MODALITY_KEYBOARD,
    MODALITY_MOUSE,
    MODALITY_BOTH,
    MODALITY_ACTIONS,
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
    size_t *events;  /* the index of each one's event */
    size_t count;
} AtomSequence;

AtomSequence *atoms_from_events(const Timeline *timeline, Modality modality, ScreenBounds screen);
void atom_sequence_free(AtomSequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtomSequence, atom_sequence_free)

/* An atom's name taken apart. */
typedef struct {
    const char *name; /* the key or action; points into the atom's name */
    EventKind kind;   /* EVENT_KINDS for End */
    bool pinpoint;
    uint8_t area; /* 0 top left, 1 top right, 2 bottom left, 3 bottom right */
} Atom;

Atom atom_parse(const char *name, Modality modality);
/* The kind of each. The caller frees the array. */
EventKind *atom_kinds(const StringTable *atoms, Modality modality);
const char *area_name(uint8_t area);

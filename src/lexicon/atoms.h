/* Atoms: the alphabet in which a log is read as language. A modality says which events to read, and
 * each of those becomes one atom. An atom is known by its name:
 *
 *     KeyDown_a   KeyUp_Space   Move_Pinpoint_Area0   ls   Click:Add_to_cart   End
 *
 * A mouse atom names a quadrant of the screen, and is a Pinpoint if I-DT puts the event in a
 * fixation of the pointer, and otherwise a Redirection. The modality "gestures" is the exception:
 * each of its atoms stands for a run of events (see gesture_atoms.h). */
#pragma once

#include "data/event.h"
#include "data/sequences.h"
#include "util/string_table.h"

#define END_ATOM "End" /* ends each session */
#define MODALITY_NAMES "keyboard mouse both actions gestures"

typedef enum {
    MODALITY_KEYBOARD,
    MODALITY_MOUSE,
    MODALITY_BOTH,     /* keyboard and mouse */
    MODALITY_ACTIONS,  /* commands, and operations on UI elements */
    MODALITY_GESTURES, /* the mouse and its wheel, as strokes, rests, clicks and scrolls */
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
    size_t *last_events; /* only for gestures, where `events` has the first of each; else NULL */
} AtomSequence;

/* `screen` decides the mouse's quadrants. Costs O(events). The caller frees the result. */
AtomSequence *atoms_from_events(const Timeline *timeline, Modality modality, ScreenBounds screen);
void atom_sequence_free(AtomSequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AtomSequence, atom_sequence_free)

static inline size_t atom_last_event(const AtomSequence *sequence, size_t atom)
{
    return (sequence->last_events ? sequence->last_events : sequence->events)[atom];
}

/* What else was so at one atom of a session (see atom_states.h). Workspaces store these bits. */
typedef uint8_t AtomState;

enum {
    STATE_MODIFIERS = 15,   /* at the press of any other key: those held, as in chords.h */
    STATE_BUTTON_DOWN = 16, /* at a move */
    STATE_STILL = 32,       /* at a move: the position is the same as before */
    STATE_NO_RELEASES = 64, /* at a key: releases are not logged, so their absence says nothing */
};

typedef enum { MOVING, PARTLY_STILL, STILL } Stillness;

/* An atom's name taken apart. */
typedef struct {
    const char *name; /* the key or action; points into the atom's name */
    EventKind kind;   /* EVENT_KINDS for End */
    bool pinpoint;    /* for the mouse: a Pinpoint, and not a Redirection */
    uint8_t area;     /* 0 top left, 1 top right, 2 bottom left, 3 bottom right */
    bool is_gesture;  /* its kind is then EVENT_ACTION */
    /* What is usual at this atom of an activity. atom_parse() leaves both 0. */
    AtomState state;
    Stillness stillness; /* of the run of equal moves that it is in */
} Atom;

Atom atom_parse(const char *name, Modality modality);
/* Whether the key that comes up at `atoms[up]` went down among the atoms before. */
bool key_went_down(const Atom *atoms, size_t up);
/* The kind of event of each atom. The caller frees the array. */
EventKind *atom_kinds(const StringTable *atoms, Modality modality);
/* "top left", and so on. */
const char *area_name(uint8_t area);

/* The actions of all sessions, laid out for questions about their order.
 *
 * Sessions that do the same things in the same order share a variant, as process mining calls it.
 * A question without a time limit is answered once for each variant, however many sessions it has.
 * A variant's times are stored by column, so the time between two of its steps is a scan of two
 * arrays.
 *
 * log_builder.h makes a log's arrays, and the store can keep them. A log is only read afterwards.
 */
#pragma once

#include "data/event.h"
#include "data/sequences.h"
#include "util/string_table.h"

#define NO_ACTION UINT32_MAX
/* The channel of a step that is a gesture atom. No other atom is in it. */
#define GESTURE_CHANNEL CHANNEL_SCROLL

/* What a pattern can name: a command or event, an operation on an element, a key or a click. */
typedef struct {
    const char *name;  /* "purchase", "click" or "Backspace" */
    const char *label; /* of the element, or NULL */
    const char *title; /* the name and the label: "click Pay now" */
    const char *folded_name, *folded_label, *folded_title; /* by g_utf8_casefold() */
    Channel channel;
} Action;

/* What happens at one step of a session. A Symbol here is the index of one of these. */
typedef struct {
    uint32_t action; /* or NO_ACTION, for an event that is only an atom */
    uint32_t atom;   /* in the log's `atoms`, or NO_STRING */
    uint16_t marks;  /* see frustration.h */
    uint16_t channel;
} StepType;

typedef struct {
    uint32_t length, sessions;
    const Symbol *symbols;        /* `length` of them */
    const uint32_t *session_ids;  /* rising. An index into these is a member of the variant. */
    const uint32_t *participants; /* each member's, as a number below `participant_count` */
    const int64_t *times;         /* `length` columns, of a time or NO_TIME for each member */
    const uint32_t *steps; /* the same for the events' numbers in their sessions; NULL if they are
                              just 1, 2, 3 ... */
} Variant;

/* The arrays that a log consists of. Workspaces store them under these numbers. */
typedef enum {
    LOG_ACTIONS,    /* char: for each action its channel as a digit, name, NUL, label, NUL */
    LOG_STEP_TYPES, /* StepType */
    LOG_SIZES,      /* uint32_t: each variant's length and sessions */
    LOG_SYMBOLS,    /* This and the rest are the variants' arrays, end to end. */
    LOG_SESSION_IDS,
    LOG_PARTICIPANTS,
    LOG_TIMES,
    LOG_STEPS, /* may be empty */
    LOG_ARRAYS,
} LogArray;

typedef struct {
    Action *actions;
    const StepType *types;
    Variant *variants;
    size_t action_count, type_count, variant_count;
    size_t session_count, participant_count;
    size_t id_limit;    /* above every session's id */
    bool has_times;     /* some event has a time */
    StringTable *atoms; /* the names of the atoms; empty unless activities are looked for */
    uint32_t *counting; /* 0, 1, 2 ...: all the members of any variant */
    GBytes *arrays[LOG_ARRAYS];
    GStringChunk *strings;
} ActionLog;

/* Takes ownership of the arrays and of `atoms`. Returns NULL if they are missing or do not fit
 * together. */
ActionLog *action_log_new(GBytes *arrays[LOG_ARRAYS], StringTable *atoms);
void action_log_free(ActionLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ActionLog, action_log_free)

/* Here and in the modules that build on this one, a position in a variant counts from 1. */

static inline const StepType *variant_step(const ActionLog *log, const Variant *variant,
                                           size_t position)
{
    return &log->types[variant->symbols[position - 1]];
}

/* Each member's time at the position. */
static inline const int64_t *variant_times(const Variant *variant, size_t position)
{
    return variant->times + (position - 1) * variant->sessions;
}

/* The event's step in its session's timeline; 0 for position 0. */
static inline uint32_t variant_event_number(const Variant *variant, uint32_t member,
                                            uint32_t position)
{
    return variant->steps && position
               ? variant->steps[(size_t)(position - 1) * variant->sessions + member]
               : position;
}

/* Whether the action is a key that puts a character into a text, and so must not be shared. */
static inline bool action_is_typing(const Action *action)
{
    return action->channel == CHANNEL_KEYS && key_is_printable(action->name);
}

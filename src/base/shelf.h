/* Keeps things that are slow to make from one command to the next. A thing is taken off the shelf,
 * used by one thread, and put back, so it needs no lock of its own. Any thread may use a shelf. */
#pragma once

#include "base/error.h"

typedef struct Shelf Shelf;

typedef enum {
    SLOT_SESSIONS,
    SLOT_ENCODER,
    SLOT_MISSING_MODEL,
    SLOT_SEARCH,
    SLOT_PREDICTOR,
    SLOTS
} Slot;

Shelf *shelf_new(void);
Shelf *shelf_ref(Shelf *shelf);
void shelf_unref(Shelf *shelf);

/* A thing that is off the shelf. Clearing the loan puts it there, in place of whatever is. */
typedef struct {
    Shelf *shelf;
    Slot slot;
    char *key;   /* all that the thing rests on */
    void *thing; /* NULL if the shelf had none with that key; the borrower may then make it */
    GDestroyNotify free;
} Loan;

/* Takes `key`. */
Loan shelf_lend(Shelf *shelf, Slot slot, char *key, GDestroyNotify free_thing);
void loan_clear(Loan *loan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loan, loan_clear)

void shelf_empty(Shelf *shelf, Slot slot);

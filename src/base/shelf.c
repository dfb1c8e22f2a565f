#include "base/shelf.h"

struct Shelf {
    GMutex mutex;
    Loan slots[SLOTS];
};

Shelf *shelf_new(void)
{
    Shelf *shelf = g_atomic_rc_box_new0(Shelf);
    g_mutex_init(&shelf->mutex);
    return shelf;
}

Shelf *shelf_ref(Shelf *shelf)
{
    return g_atomic_rc_box_acquire(shelf);
}

static void discard(Loan loan)
{
    g_free(loan.key);
    if (loan.thing)
        loan.free(loan.thing);
}

static Loan exchange(Shelf *shelf, Slot slot, Loan loan)
{
    g_mutex_lock(&shelf->mutex);
    Loan earlier = shelf->slots[slot];
    shelf->slots[slot] = loan;
    g_mutex_unlock(&shelf->mutex);
    return earlier;
}

void shelf_empty(Shelf *shelf, Slot slot)
{
    discard(exchange(shelf, slot, (Loan){0}));
}

static void shelf_clear(void *data)
{
    for (Slot slot = 0; slot < SLOTS; slot++)
        shelf_empty(data, slot);
    g_mutex_clear(&((Shelf *)data)->mutex);
}

void shelf_unref(Shelf *shelf)
{
    g_atomic_rc_box_release_full(shelf, shelf_clear);
}

Loan shelf_lend(Shelf *shelf, Slot slot, char *key, GDestroyNotify free_thing)
{
    Loan kept = exchange(shelf, slot, (Loan){0});
    Loan loan = {shelf, slot, NULL,
                 g_strcmp0(kept.key, key) == 0 ? g_steal_pointer(&kept.thing) : NULL, free_thing};
    loan.key = key;
    discard(kept);
    return loan;
}

void loan_clear(Loan *loan)
{
    discard(loan->thing ? exchange(loan->shelf, loan->slot, *loan) : *loan);
    *loan = (Loan){0};
}

/* Keeps things that are slow to make from one command to the next. A thing is taken off the shelf,
 * used by one thread, and put back, so it needs no lock of its own. Any thread may use a shelf. */
#pragma once

#include "util/error.h"

typedef struct ObjectCache ObjectCache;

typedef enum {
    CACHE_SESSIONS,
    CACHE_ENCODER,
    CACHE_MISSING_MODEL,
    CACHE_SEARCH,
    CACHE_PREDICTOR,
    CACHE_SLOTS
} CacheSlot;

ObjectCache *object_cache_new(void);
ObjectCache *object_cache_ref(ObjectCache *cache);
void object_cache_unref(ObjectCache *cache);

/* A thing that is off the shelf. Clearing the loan puts it there, in place of whatever is. */
typedef struct {
    ObjectCache *cache;
    CacheSlot slot;
    char *key;   /* all that the thing rests on */
    void *value; /* NULL if the shelf had none with that key; the borrower may then make it */
    GDestroyNotify free_value;
} CacheLease;

/* Takes `key`. */
CacheLease object_cache_acquire(ObjectCache *cache, CacheSlot slot, char *key,
                                GDestroyNotify free_thing);
void cache_lease_release(CacheLease *lease);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CacheLease, cache_lease_release)

void object_cache_evict(ObjectCache *cache, CacheSlot slot);

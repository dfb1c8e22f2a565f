/* A cache for objects that are slow to make, such as a loaded model, so that they last from one
 * command to the next.
 *
 * The cache has numbered slots, and each slot holds one object under one key. An object leaves the
 * cache while it is in use, so only one thread has it at a time and it needs no lock of its own.
 * Any thread may use the cache.
 *
 *     g_auto(CacheLease) lease = object_cache_acquire(cache, slot, g_strdup(key), index_free);
 *     if (!lease.value)
 *         lease.value = index_build(...);
 *     use(lease.value);    // at the end of the scope the object goes back into the cache
 */
#pragma once

#include "util/error.h"

typedef struct ObjectCache ObjectCache;

/* The cache's users choose the numbers, from 0 up. */
typedef unsigned CacheSlot;

ObjectCache *object_cache_new(void);
ObjectCache *object_cache_ref(ObjectCache *cache);
void object_cache_unref(ObjectCache *cache);

/* An object that has been taken out of the cache. */
typedef struct {
    ObjectCache *cache;
    CacheSlot slot;
    char *key;   /* must include every input that affects the object */
    void *value; /* NULL on a miss; the caller may then make the object and put it here */
    GDestroyNotify free_value;
} CacheLease;

/* Empties the slot, and leases its object if that has this key. Takes ownership of `key`. */
CacheLease object_cache_acquire(ObjectCache *cache, CacheSlot slot, char *key,
                                GDestroyNotify free_value);
/* Puts the lease's object, if it has one, into its slot, and frees whatever was there. */
void cache_lease_release(CacheLease *lease);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CacheLease, cache_lease_release)
/* Frees the slot's object. */
void object_cache_evict(ObjectCache *cache, CacheSlot slot);

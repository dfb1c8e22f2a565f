#include "util/object_cache.h"

struct ObjectCache {
    GMutex mutex;
    CacheLease slots[CACHE_SLOTS];
};

ObjectCache *object_cache_new(void)
{
    ObjectCache *cache = g_atomic_rc_box_new0(ObjectCache);
    g_mutex_init(&cache->mutex);
    return cache;
}

ObjectCache *object_cache_ref(ObjectCache *cache)
{
    return g_atomic_rc_box_acquire(cache);
}

static void discard(CacheLease lease)
{
    g_free(lease.key);
    if (lease.value)
        lease.free_value(lease.value);
}

static CacheLease exchange(ObjectCache *cache, CacheSlot slot, CacheLease lease)
{
    g_mutex_lock(&cache->mutex);
    CacheLease earlier = cache->slots[slot];
    cache->slots[slot] = lease;
    g_mutex_unlock(&cache->mutex);
    return earlier;
}

void object_cache_evict(ObjectCache *cache, CacheSlot slot)
{
    discard(exchange(cache, slot, (CacheLease){0}));
}

static void shelf_clear(void *data)
{
    for (CacheSlot slot = 0; slot < CACHE_SLOTS; slot++)
        object_cache_evict(data, slot);
    g_mutex_clear(&((ObjectCache *)data)->mutex);
}

void object_cache_unref(ObjectCache *cache)
{
    g_atomic_rc_box_release_full(cache, shelf_clear);
}

CacheLease object_cache_acquire(ObjectCache *cache, CacheSlot slot, char *key,
                                GDestroyNotify free_thing)
{
    CacheLease kept = exchange(cache, slot, (CacheLease){0});
    CacheLease lease = {cache, slot, NULL,
                        g_strcmp0(kept.key, key) == 0 ? g_steal_pointer(&kept.value) : NULL,
                        free_thing};
    lease.key = key;
    discard(kept);
    return lease;
}

void cache_lease_release(CacheLease *lease)
{
    discard(lease->value ? exchange(lease->cache, lease->slot, *lease) : *lease);
    *lease = (CacheLease){0};
}

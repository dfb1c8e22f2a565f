#include "util/object_cache.h"

struct ObjectCache {
    GMutex mutex;
    GArray *slots; /* of CacheLease; grows as slots are used */
};

ObjectCache *object_cache_new(void)
{
    ObjectCache *cache = g_atomic_rc_box_new0(ObjectCache);
    g_mutex_init(&cache->mutex);
    cache->slots = g_array_new(false, true, sizeof(CacheLease));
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
    if (slot >= cache->slots->len)
        g_array_set_size(cache->slots, slot + 1);
    CacheLease earlier = g_array_index(cache->slots, CacheLease, slot);
    g_array_index(cache->slots, CacheLease, slot) = lease;
    g_mutex_unlock(&cache->mutex);
    return earlier;
}

void object_cache_evict(ObjectCache *cache, CacheSlot slot)
{
    discard(exchange(cache, slot, (CacheLease){0}));
}

static void object_cache_clear(void *data)
{
    ObjectCache *cache = data;
    for (CacheSlot slot = 0; slot < cache->slots->len; slot++)
        object_cache_evict(cache, slot);
    g_array_unref(cache->slots);
    g_mutex_clear(&cache->mutex);
}

void object_cache_unref(ObjectCache *cache)
{
    g_atomic_rc_box_release_full(cache, object_cache_clear);
}

CacheLease object_cache_acquire(ObjectCache *cache, CacheSlot slot, char *key,
                                GDestroyNotify free_value)
{
    CacheLease cached = exchange(cache, slot, (CacheLease){0});
    CacheLease lease = {cache, slot, NULL,
                        g_strcmp0(cached.key, key) == 0 ? g_steal_pointer(&cached.value) : NULL,
                        free_value};
    lease.key = key;
    discard(cached);
    return lease;
}

void cache_lease_release(CacheLease *lease)
{
    discard(lease->value ? exchange(lease->cache, lease->slot, *lease) : *lease);
    *lease = (CacheLease){0};
}

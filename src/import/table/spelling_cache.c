#include "import/table/spelling_cache.h"

enum { FIRST_SLOTS = 64, MAX_ENTRIES = 8192, MAX_BYTES = 4 << 20 };

void spelling_cache_init(SpellingCache *cache, GDestroyNotify free_value)
{
    *cache = (SpellingCache){g_new0(SpellingSlot, FIRST_SLOTS), FIRST_SLOTS - 1,
                             .free_value = free_value};
}

void spelling_cache_clear(SpellingCache *cache)
{
    for (uint32_t i = 0; i <= cache->mask; i++) {
        if (!cache->slots[i].text)
            continue;
        g_free(cache->slots[i].text);
        if (cache->free_value)
            cache->free_value(cache->slots[i].value);
    }
    g_free(cache->slots);
}

static void place(SpellingCache *cache, SpellingSlot slot)
{
    uint32_t at = spelling_first_slot(slot.key);
    while (cache->slots[at & cache->mask].text)
        at++;
    cache->slots[at & cache->mask] = slot;
}

static void grow(SpellingCache *cache)
{
    g_autofree SpellingSlot *old = cache->slots;
    size_t size = (size_t)cache->mask + 1;
    cache->slots = g_new0(SpellingSlot, 2 * size);
    cache->mask = 2 * cache->mask + 1;
    for (size_t i = 0; i < size; i++)
        if (old[i].text)
            place(cache, old[i]);
}

void *spelling_cache_add(SpellingCache *cache, const char *text, void *value)
{
    if (cache->count == MAX_ENTRIES || cache->bytes > MAX_BYTES) {
        spelling_cache_clear(cache);
        spelling_cache_init(cache, cache->free_value);
    }
    if (4 * ++cache->count > cache->mask)
        grow(cache);
    cache->bytes += strlen(text);
    place(cache, (SpellingSlot){spelling_key(text), g_strdup(text), value});
    return value;
}

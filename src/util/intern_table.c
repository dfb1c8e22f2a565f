#include "util/intern_table.h"

#include "util/random.h"

enum { FIRST_SLOTS = 16 };

typedef struct {
    uint32_t hash;
    uint32_t number; /* of the key, plus one; 0 in a free slot */
} Slot;

struct InternTable {
    GString *keys;
    GArray *ends; /* of size_t: where each key ends */
    Slot *slots;  /* open addressing, with linear probing */
    size_t size;  /* a power of two */
};

InternTable *intern_table_new(void)
{
    InternTable *table = g_new(InternTable, 1);
    *table = (InternTable){g_string_new(NULL), g_array_new(false, false, sizeof(size_t)),
                           g_new0(Slot, FIRST_SLOTS), FIRST_SLOTS};
    return table;
}

void intern_table_free(InternTable *table)
{
    g_string_free(table->keys, true);
    g_array_unref(table->ends);
    g_free(table->slots);
    g_free(table);
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = random_mix(hash ^ word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)random_mix(hash ^ word);
}

static void grow(InternTable *table)
{
    size_t size = 2 * table->size;
    Slot *slots = g_new0(Slot, size);
    for (size_t i = 0; i < table->size; i++) {
        if (!table->slots[i].number)
            continue;
        size_t at = table->slots[i].hash & (size - 1);
        while (slots[at].number)
            at = (at + 1) & (size - 1);
        slots[at] = table->slots[i];
    }
    g_free(table->slots);
    table->slots = slots;
    table->size = size;
}

uint32_t intern_table_add(InternTable *table, const void *bytes, size_t size)
{
    if (4 * (size_t)table->ends->len >= 3 * table->size)
        grow(table);
    uint32_t hash = hash_bytes(bytes, size);
    size_t at = hash & (table->size - 1);
    for (; table->slots[at].number; at = (at + 1) & (table->size - 1)) {
        if (table->slots[at].hash != hash)
            continue;
        size_t key_size = 0;
        const void *key = intern_table_key(table, table->slots[at].number - 1, &key_size);
        if (key_size == size && (size == 0 || memcmp(key, bytes, size) == 0))
            return table->slots[at].number - 1;
    }
    g_string_append_len(table->keys, bytes, (gssize)size);
    g_array_append_val(table->ends, table->keys->len);
    table->slots[at] = (Slot){hash, table->ends->len};
    return table->ends->len - 1;
}

uint32_t intern_table_count(const InternTable *table)
{
    return table->ends->len;
}

const void *intern_table_key(const InternTable *table, uint32_t number, size_t *size)
{
    size_t start = number ? g_array_index(table->ends, size_t, number - 1) : 0;
    *size = g_array_index(table->ends, size_t, number) - start;
    return table->keys->str + start;
}

#include "learn/windows.h"

#include "base/random.h"

static unsigned hash_trait(const void *trait)
{
    return (unsigned)random_mix(*(const Trait *)trait);
}

Windows *windows_new(void)
{
    Windows *windows = g_new(Windows, 1);
    *windows =
        (Windows){sequences_new(0), sequences_new(0), g_array_new(false, false, sizeof(Trait)),
                  g_hash_table_new_full(hash_trait, g_int64_equal, g_free, NULL)};
    return windows;
}

void windows_free(Windows *windows)
{
    sequences_free(windows->atoms);
    sequences_free(windows->traits);
    g_array_unref(windows->dictionary);
    g_clear_pointer(&windows->numbers, g_hash_table_unref);
    g_free(windows);
}

void windows_add(Windows *windows, const Symbol *atoms, size_t length, const GArray *traits)
{
    sequences_append(windows->atoms, atoms, length);
    Symbol *numbers = sequences_add(windows->traits, traits->len);
    for (size_t i = 0; i < traits->len; i++) {
        const Trait *trait = &g_array_index(traits, Trait, i);
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(windows->numbers, trait)) - 1;
        if (numbers[i] != NO_SYMBOL)
            continue;
        numbers[i] = windows->dictionary->len;
        g_array_append_vals(windows->dictionary, trait, 1);
        g_hash_table_insert(windows->numbers, g_memdup2(trait, sizeof *trait),
                            GUINT_TO_POINTER(numbers[i] + 1));
    }
}

Windows *windows_subset(const Windows *windows, const GArray *chosen)
{
    Windows *subset = g_new(Windows, 1);
    *subset = (Windows){sequences_new(0), sequences_new(0), g_array_ref(windows->dictionary), NULL};
    for (size_t i = 0; i < chosen->len; i++) {
        size_t index = g_array_index(chosen, uint32_t, i);
        sequences_append(subset->atoms, sequence_at(windows->atoms, index),
                         sequence_length(windows->atoms, index));
        sequences_append(subset->traits, sequence_at(windows->traits, index),
                         sequence_length(windows->traits, index));
    }
    return subset;
}

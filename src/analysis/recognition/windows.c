#include "analysis/recognition/windows.h"

#include "util/random.h"

static unsigned hash_feature(const void *feature)
{
    return (unsigned)random_mix(*(const WindowFeature *)feature);
}

WindowSet *windows_new(void)
{
    WindowSet *windows = g_new(WindowSet, 1);
    *windows = (WindowSet){sequences_new(0), sequences_new(0),
                           g_array_new(false, false, sizeof(WindowFeature)),
                           g_hash_table_new_full(hash_feature, g_int64_equal, g_free, NULL)};
    return windows;
}

void windows_free(WindowSet *windows)
{
    sequences_free(windows->atoms);
    sequences_free(windows->features);
    g_array_unref(windows->dictionary);
    g_clear_pointer(&windows->numbers, g_hash_table_unref);
    g_free(windows);
}

void windows_add(WindowSet *windows, const Symbol *atoms, size_t length, const GArray *features)
{
    sequences_append(windows->atoms, atoms, length);
    Symbol *numbers = sequences_add(windows->features, features->len);
    for (size_t i = 0; i < features->len; i++) {
        const WindowFeature *feature = &g_array_index(features, WindowFeature, i);
        numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(windows->numbers, feature)) - 1;
        if (numbers[i] != NO_SYMBOL)
            continue;
        numbers[i] = windows->dictionary->len;
        g_array_append_vals(windows->dictionary, feature, 1);
        g_hash_table_insert(windows->numbers, g_memdup2(feature, sizeof *feature),
                            GUINT_TO_POINTER(numbers[i] + 1));
    }
}

WindowSet *windows_subset(const WindowSet *windows, const GArray *chosen)
{
    WindowSet *subset = g_new(WindowSet, 1);
    *subset =
        (WindowSet){sequences_new(0), sequences_new(0), g_array_ref(windows->dictionary), NULL};
    for (size_t i = 0; i < chosen->len; i++) {
        size_t index = g_array_index(chosen, uint32_t, i);
        sequences_append(subset->atoms, sequence_at(windows->atoms, index),
                         sequence_length(windows->atoms, index));
        sequences_append(subset->features, sequence_at(windows->features, index),
                         sequence_length(windows->features, index));
    }
    return subset;
}

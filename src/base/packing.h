/* Arrays of plain numbers as GVariant bytes, for saved models. */
#pragma once

#include "base/error.h"

/* Floating. */
static inline GVariant *bytes_pack(const void *bytes, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, size ? bytes : "", size, 1);
}

static inline GVariant *array_pack(GArray *array)
{
    return bytes_pack(array->data, (size_t)array->len * g_array_get_element_size(array));
}

/* The whole items in a child of a tuple, which must be bytes. The caller frees the array. */
static inline GArray *array_unpack(GVariant *tuple, size_t child, unsigned item_size)
{
    g_autoptr(GVariant) bytes = g_variant_get_child_value(tuple, child);
    unsigned count = (unsigned)(g_variant_get_size(bytes) / item_size);
    return g_array_append_vals(g_array_sized_new(false, false, item_size, count + 1),
                               g_variant_get_data(bytes), count);
}

#include "util/string_table.h"

#include "util/text.h"

StringTable *string_table_new(void)
{
    StringTable *names = g_new0(StringTable, 1);
    names->items = g_new(char *, 1);
    names->ids = g_hash_table_new(g_str_hash, g_str_equal);
    return names;
}

void string_table_free(StringTable *names)
{
    for (uint32_t i = 0; i < names->count; i++)
        g_free(names->items[i]);
    g_free(names->items);
    g_hash_table_unref(names->ids);
    g_free(names);
}

uint32_t string_table_find(const StringTable *names, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->ids, name)) - 1;
}

uint32_t string_table_add(StringTable *names, const char *name)
{
    uint32_t number = string_table_find(names, name);
    if (number != NO_STRING)
        return number;
    number = names->count++;
    if ((number & names->count) == 0) /* the count is a power of two: the array is full */
        names->items = g_renew(char *, names->items, 2 * (size_t)names->count);
    names->items[number] = g_strdup(name);
    g_hash_table_insert(names->ids, names->items[number], GUINT_TO_POINTER(number + 1));
    return number;
}

uint32_t *string_table_sort(StringTable *names)
{
    uint32_t *renumbered = g_new(uint32_t, names->count);
    qsort(names->items, names->count, sizeof *names->items, text_compare);
    for (uint32_t i = 0; i < names->count; i++) {
        renumbered[string_table_find(names, names->items[i])] = i;
        g_hash_table_insert(names->ids, names->items[i], GUINT_TO_POINTER(i + 1));
    }
    return renumbered;
}

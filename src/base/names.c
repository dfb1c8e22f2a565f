#include "base/names.h"

#include "base/text.h"

Names *names_new(void)
{
    Names *names = g_new0(Names, 1);
    names->items = g_new(char *, 1);
    names->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    return names;
}

void names_free(Names *names)
{
    for (uint32_t i = 0; i < names->count; i++)
        g_free(names->items[i]);
    g_free(names->items);
    g_hash_table_unref(names->numbers);
    g_free(names);
}

uint32_t names_find(const Names *names, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, name)) - 1;
}

uint32_t names_add(Names *names, const char *name)
{
    uint32_t number = names_find(names, name);
    if (number != NO_NAME)
        return number;
    number = names->count++;
    if ((number & names->count) == 0) /* the count is a power of two: the array is full */
        names->items = g_renew(char *, names->items, 2 * (size_t)names->count);
    names->items[number] = g_strdup(name);
    g_hash_table_insert(names->numbers, names->items[number], GUINT_TO_POINTER(number + 1));
    return number;
}

uint32_t *names_sort(Names *names)
{
    uint32_t *renumbered = g_new(uint32_t, names->count);
    qsort(names->items, names->count, sizeof *names->items, text_compare);
    for (uint32_t i = 0; i < names->count; i++) {
        renumbered[names_find(names, names->items[i])] = i;
        g_hash_table_insert(names->numbers, names->items[i], GUINT_TO_POINTER(i + 1));
    }
    return renumbered;
}

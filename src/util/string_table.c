#include "util/string_table.h"

#include "util/text.h"

StringTable *string_table_new(void)
{
    StringTable *table = g_new0(StringTable, 1);
    table->items = g_new(char *, 1);
    table->ids = g_hash_table_new(g_str_hash, g_str_equal);
    return table;
}

void string_table_free(StringTable *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        g_free(table->items[i]);
    g_free(table->items);
    g_hash_table_unref(table->ids);
    g_free(table);
}

uint32_t string_table_find(const StringTable *table, const char *string)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table->ids, string)) - 1;
}

uint32_t string_table_add(StringTable *table, const char *string)
{
    uint32_t id = string_table_find(table, string);
    if (id != NO_STRING)
        return id;
    id = table->count++;
    if ((id & table->count) == 0) /* the count is a power of two: the array is full */
        table->items = g_renew(char *, table->items, 2 * (size_t)table->count);
    table->items[id] = g_strdup(string);
    g_hash_table_insert(table->ids, table->items[id], GUINT_TO_POINTER(id + 1));
    return id;
}

uint32_t *string_table_sort(StringTable *table)
{
    uint32_t *renumbered = g_new(uint32_t, table->count);
    qsort(table->items, table->count, sizeof *table->items, text_compare);
    for (uint32_t i = 0; i < table->count; i++) {
        renumbered[string_table_find(table, table->items[i])] = i;
        g_hash_table_insert(table->ids, table->items[i], GUINT_TO_POINTER(i + 1));
    }
    return renumbered;
}

#include "stats/folds.h"

#include "util/string_table.h"

uint32_t *folds_by_participant(const char *const *participants, size_t count, size_t *fold_count)
{
    g_autoptr(StringTable) distinct = string_table_new();
    for (size_t i = 0; i < count; i++)
        string_table_add(distinct, participants[i]);
    g_free(string_table_sort(distinct));
    *fold_count = MIN(*fold_count, distinct->count);
    uint32_t *folds = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        folds[i] = string_table_find(distinct, participants[i]) % (uint32_t)MAX(*fold_count, 1);
    return folds;
}

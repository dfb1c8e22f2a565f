#include "import/task_aliases.h"

typedef struct {
    char *text;
    size_t uses;
} Spelling;

struct TaskAliases {
    GHashTable *spellings; /* folded task -> GArray of Spelling, in order of appearance */
};

static char *fold_case(const char *task)
{
    g_autofree char *lower = g_utf8_casefold(task, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
}

static void spelling_clear(void *data)
{
    g_free(((Spelling *)data)->text);
}

TaskAliases *task_aliases_new(void)
{
    TaskAliases *aliases = g_new(TaskAliases, 1);
    aliases->spellings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return aliases;
}

void task_aliases_free(TaskAliases *aliases)
{
    g_hash_table_unref(aliases->spellings);
    g_free(aliases);
}

const char *task_aliases_add(TaskAliases *aliases, const char *task)
{
    g_autofree char *folded = fold_case(task);
    GArray *spellings = g_hash_table_lookup(aliases->spellings, folded);
    if (!spellings) {
        spellings = g_array_new(false, false, sizeof(Spelling));
        g_array_set_clear_func(spellings, spelling_clear);
        g_hash_table_insert(aliases->spellings, g_steal_pointer(&folded), spellings);
    }
    size_t at = 0;
    while (at < spellings->len && !g_str_equal(g_array_index(spellings, Spelling, at).text, task))
        at++;
    if (at == spellings->len)
        g_array_append_vals(spellings, &(Spelling){g_strdup(task), 0}, 1);
    g_array_index(spellings, Spelling, at).uses++;
    return g_array_index(spellings, Spelling, 0).text;
}

const char *task_aliases_canonical(const TaskAliases *aliases, const char *task, bool *several)
{
    g_autofree char *folded = fold_case(task);
    const GArray *spellings = g_hash_table_lookup(aliases->spellings, folded);
    const Spelling *best = &g_array_index(spellings, Spelling, 0);
    for (size_t i = 1; i < spellings->len; i++) {
        const Spelling *spelling = &g_array_index(spellings, Spelling, i);
        if (spelling->uses > best->uses ||
            (spelling->uses == best->uses && g_str_equal(spelling->text, folded)))
            best = spelling;
    }
    *several = spellings->len > 1;
    return best->text;
}

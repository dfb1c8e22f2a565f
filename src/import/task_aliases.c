#include "import/task_aliases.h"

typedef struct Spelling {
    char *text;
    size_t uses;
    struct Spelling *first, *next; /* among the task's spellings, in order of appearance */
} Spelling;

struct TaskAliases {
    GHashTable *spellings; /* a text -> its Spelling */
    GHashTable *tasks;     /* a folded task -> its first Spelling */
};

char *name_fold_case(const char *name)
{
    if (g_str_is_ascii(name))
        return g_ascii_strdown(name, -1);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
}

TaskAliases *task_aliases_new(void)
{
    TaskAliases *aliases = g_new(TaskAliases, 1);
    *aliases = (TaskAliases){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return aliases;
}

void task_aliases_free(TaskAliases *aliases)
{
    g_hash_table_unref(aliases->spellings);
    g_hash_table_unref(aliases->tasks);
    g_free(aliases);
}

static Spelling *add_spelling(TaskAliases *aliases, const char *task)
{
    Spelling *spelling = g_new0(Spelling, 1);
    spelling->text = g_strdup(task);
    g_hash_table_insert(aliases->spellings, spelling->text, spelling);
    g_autofree char *folded = name_fold_case(task);
    Spelling *last = spelling->first = g_hash_table_lookup(aliases->tasks, folded);
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = spelling;
    else
        g_hash_table_insert(aliases->tasks, g_steal_pointer(&folded), spelling->first = spelling);
    return spelling;
}

const char *task_aliases_add(TaskAliases *aliases, const char *task)
{
    Spelling *spelling = g_hash_table_lookup(aliases->spellings, task);
    if (!spelling)
        spelling = add_spelling(aliases, task);
    spelling->uses++;
    return spelling->first->text;
}

bool task_aliases_differ(const TaskAliases *aliases)
{
    return g_hash_table_size(aliases->spellings) > g_hash_table_size(aliases->tasks);
}

const char *task_aliases_canonical(const TaskAliases *aliases, const char *task, bool *several)
{
    g_autofree char *folded = name_fold_case(task);
    const Spelling *best = g_hash_table_lookup(aliases->tasks, folded);
    *several = best->next != NULL;
    for (const Spelling *spelling = best->next; spelling; spelling = spelling->next)
        if (spelling->uses > best->uses ||
            (spelling->uses == best->uses && g_str_equal(spelling->text, folded)))
            best = spelling;
    return best->text;
}

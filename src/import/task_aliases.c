#include "import/task_aliases.h"

typedef struct {
    char *text;
    size_t uses;
} Form;

struct TaskAliases {
    GHashTable *forms; /* folded task -> GArray of Form, in order of appearance */
};

static char *fold_case(const char *task)
{
    g_autofree char *lower = g_utf8_casefold(task, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
}

static void form_clear(void *data)
{
    g_free(((Form *)data)->text);
}

TaskAliases *task_aliases_new(void)
{
    TaskAliases *spellings = g_new(TaskAliases, 1);
    spellings->forms =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return spellings;
}

void task_aliases_free(TaskAliases *spellings)
{
    g_hash_table_unref(spellings->forms);
    g_free(spellings);
}

const char *task_aliases_add(TaskAliases *spellings, const char *task)
{
    g_autofree char *folded = fold_case(task);
    GArray *forms = g_hash_table_lookup(spellings->forms, folded);
    if (!forms) {
        forms = g_array_new(false, false, sizeof(Form));
        g_array_set_clear_func(forms, form_clear);
        g_hash_table_insert(spellings->forms, g_steal_pointer(&folded), forms);
    }
    size_t at = 0;
    while (at < forms->len && !g_str_equal(g_array_index(forms, Form, at).text, task))
        at++;
    if (at == forms->len)
        g_array_append_vals(forms, &(Form){g_strdup(task), 0}, 1);
    g_array_index(forms, Form, at).uses++;
    return g_array_index(forms, Form, 0).text;
}

const char *task_aliases_canonical(const TaskAliases *spellings, const char *task, bool *several)
{
    g_autofree char *folded = fold_case(task);
    const GArray *forms = g_hash_table_lookup(spellings->forms, folded);
    const Form *usual = &g_array_index(forms, Form, 0);
    for (size_t i = 1; i < forms->len; i++) {
        const Form *form = &g_array_index(forms, Form, i);
        if (form->uses > usual->uses ||
            (form->uses == usual->uses && g_str_equal(form->text, folded)))
            usual = form;
    }
    *several = forms->len > 1;
    return usual->text;
}

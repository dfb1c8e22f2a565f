#include "text/embedding_text.h"

#include "util/pattern.h"

static const char *const replacements[][2] = {
    {" \\([\\d,]+ times\\)| \\d times\\b", ""},
    {" [\\d,]{2,} times\\b", " many times"},
    {"\\b[Tt]ype [\\d,]+ characters?", "type text"},
    {"\\b[Dd]elete [1-7](?=, |\\.| and|$)", "delete a little to correct a mistake"},
    {"\\b[Dd]elete (a lot \\([\\d,]+\\)|\\d+(,\\d{3})*(?=, |\\.| and|$))",
     "delete a lot to correct many mistakes"},
};

GPtrArray *embedding_text_rules(void)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
        g_ptr_array_add(rules, pattern_new(replacements[i][0], CASE_EXACT, NULL));
    return rules;
}

char *embedding_text(const GPtrArray *rules, const char *summary)
{
    char *text = g_strdup(summary);
    for (size_t i = 0; i < rules->len && strpbrk(text, G_CSET_DIGITS); i++) {
        g_autofree char *earlier = text;
        text = pattern_replace(rules->pdata[i], earlier, replacements[i][1]);
    }
    return text;
}

char **input_summary_phrases(const char *description)
{
    g_autoptr(GString) list = g_string_new(description);
    g_string_replace(list, " and ", ", ", 0);
    return g_strsplit(list->str, ", ", -1);
}

size_t input_phrase_count(const char *phrase)
{
    size_t count = 0;
    for (const char *at = phrase + strcspn(phrase, G_CSET_DIGITS);
         g_ascii_isdigit(*at) || *at == ','; at++)
        count = *at == ',' ? count : 10 * count + (size_t)(*at - '0');
    if (count > 0)
        return count;
    return strstr(phrase, "twice") ? 2 : 1;
}

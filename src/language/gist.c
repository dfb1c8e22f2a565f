#include "language/gist.h"

#include "base/pattern.h"

static const char *const replacements[][2] = {
    {" \\([\\d,]+ times\\)| \\d times\\b", ""},
    {" [\\d,]{2,} times\\b", " many times"},
    {"\\b[Tt]ype [\\d,]+ characters?", "type text"},
    {"\\b[Dd]elete \\d+(?:,\\d{3})*(?=[,.]| and|$)", "delete a little to correct a mistake"},
    {"\\b[Dd]elete a lot \\([\\d,]+\\)", "delete a lot to correct many mistakes"},
};

GPtrArray *gist_rules(void)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++)
        g_ptr_array_add(rules, pattern_new(replacements[i][0], CASE_EXACT, NULL));
    return rules;
}

char *gist_of(const GPtrArray *rules, const char *summary)
{
    char *gist = g_strdup(summary);
    for (size_t i = 0; i < rules->len && strpbrk(gist, G_CSET_DIGITS); i++) {
        g_autofree char *earlier = gist;
        gist = pattern_replace(rules->pdata[i], earlier, replacements[i][1]);
    }
    return gist;
}

#include "text/cluster_label.h"

#include "text/words.h"
#include "util/string_table.h"

#define MIN_SHARE 0.4 /* a word in fewer of the summaries lowers its clause's score */

/* The text's content words, without numbers. The caller frees them. */
static StringTable *content_words(const char *text)
{
    g_autoptr(GPtrArray) words = words_split(text);
    StringTable *content = string_table_new();
    for (size_t i = 0; i < words->len; i++)
        if (is_content_word(words->pdata[i]) && !strpbrk(words->pdata[i], G_CSET_DIGITS))
            string_table_add(content, words->pdata[i]);
    return content;
}

/* The rule summariser separates clauses with commas, or with semicolons if a clause has a comma. */
static const char *clause_separator(const char *summary)
{
    if (strstr(summary, "; "))
        return "; ";
    return strstr(summary, ", then ") ? ", " : "\n";
}

char *cluster_label(const char *const *summaries, size_t count)
{
    g_autoptr(StringTable) all = string_table_new();
    g_autoptr(GArray) shares = g_array_new(false, true, sizeof(double));
    for (size_t s = 0; s < count; s++) {
        g_autoptr(StringTable) words = content_words(summaries[s]);
        for (size_t i = 0; i < words->count; i++) {
            uint32_t word = string_table_add(all, words->items[i]);
            g_array_index(g_array_set_size(shares, all->count), double, word) += 1 / (double)count;
        }
    }
    char *name = NULL;
    double best = -G_MAXDOUBLE;
    for (size_t s = 0; s < count; s++) {
        g_auto(GStrv) clauses = g_strsplit(summaries[s], clause_separator(summaries[s]), -1);
        for (char **clause = clauses; *clause; clause++) {
            const char *text = *clause + (g_str_has_prefix(*clause, "then ") ? strlen("then ") : 0);
            g_autoptr(StringTable) words = content_words(text);
            double score = (words->count > 0 ? 0 : -1) - 1e-3 * (double)strlen(text);
            for (size_t i = 0; i < words->count; i++)
                score += g_array_index(shares, double, string_table_find(all, words->items[i])) -
                         MIN_SHARE;
            if (score > best) {
                best = score;
                g_free(name);
                name = g_strndup(text, strlen(text) - (g_str_has_suffix(text, ".") ? 1 : 0));
            }
        }
    }
    return name ? name : g_strdup("");
}

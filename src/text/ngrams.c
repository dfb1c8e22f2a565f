#include "text/ngrams.h"

#include "util/string_table.h"
#include "util/text.h"

size_t ngrams_count(const GPtrArray *tokens, size_t length)
{
    return tokens->len >= length ? tokens->len - length + 1 : 0;
}

static const char *spell(GString *run, const GPtrArray *tokens, size_t first, size_t length)
{
    g_string_truncate(run, 0);
    for (size_t i = first; i < first + length; i++)
        text_append_item(run, " ", tokens->pdata[i]);
    return run->str;
}

size_t ngrams_shared(const GPtrArray *a, const GPtrArray *b, size_t length)
{
    g_autoptr(StringTable) runs = string_table_new();
    g_autoptr(GString) run = g_string_new(NULL);
    g_autofree size_t *unpaired = g_new0(size_t, a->len); /* by the run's number */
    for (size_t i = 0; i < ngrams_count(a, length); i++)
        unpaired[string_table_add(runs, spell(run, a, i, length))]++;
    size_t shared = 0;
    for (size_t i = 0; i < ngrams_count(b, length); i++) {
        uint32_t number = string_table_find(runs, spell(run, b, i, length));
        if (number != NO_STRING && unpaired[number] > 0) {
            unpaired[number]--;
            shared++;
        }
    }
    return shared;
}

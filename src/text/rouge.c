#include "text/rouge.h"

#include "text/metric_tokens.h"
#include "text/ngrams.h"
#include "text/porter.h"

enum { SHORTEST_STEMMED = 4 };

static GPtrArray *stems_of(const char *text)
{
    GPtrArray *tokens = tokens_ascii(text);
    for (size_t i = 0; i < tokens->len; i++)
        if (strlen(tokens->pdata[i]) >= SHORTEST_STEMMED)
            porter_stem(tokens->pdata[i]);
    return tokens;
}

static size_t longest_subsequence(const GPtrArray *a, const GPtrArray *b)
{
    g_autofree size_t *row = g_new0(size_t, (size_t)b->len + 1); /* by the tokens taken of b */
    for (size_t i = 0; i < a->len; i++) {
        size_t diagonal = 0;
        for (size_t j = 0; j < b->len; j++) {
            size_t above = row[j + 1];
            row[j + 1] = g_str_equal(a->pdata[i], b->pdata[j]) ? diagonal + 1 : MAX(above, row[j]);
            diagonal = above;
        }
    }
    return row[b->len];
}

static double f_measure(size_t shared, size_t found, size_t wanted)
{
    return shared ? 2 * (double)shared / (double)(found + wanted) : 0;
}

static double of_runs(const GPtrArray *found, const GPtrArray *wanted, size_t length)
{
    return f_measure(ngrams_shared(found, wanted, length), ngrams_count(found, length),
                     ngrams_count(wanted, length));
}

RougeScores rouge_score(const char *text, const char *reference)
{
    g_autoptr(GPtrArray) found = stems_of(text);
    g_autoptr(GPtrArray) wanted = stems_of(reference);
    return (RougeScores){
        .rouge_1 = of_runs(found, wanted, 1),
        .rouge_2 = of_runs(found, wanted, 2),
        .rouge_l = f_measure(longest_subsequence(found, wanted), found->len, wanted->len),
    };
}

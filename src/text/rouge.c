#include "text/rouge.h"

#include "text/metric_tokens.h"
#include "text/ngrams.h"
#include "text/porter.h"

enum { MIN_STEMMED_LENGTH = 4 };

static GPtrArray *stems_of(const char *text)
{
    GPtrArray *tokens = tokens_ascii(text);
    for (size_t i = 0; i < tokens->len; i++)
        if (strlen(tokens->pdata[i]) >= MIN_STEMMED_LENGTH)
            porter_stem(tokens->pdata[i]);
    return tokens;
}

static size_t lcs_length(const GPtrArray *a, const GPtrArray *b)
{
    g_autofree size_t *row =
        g_new0(size_t, (size_t)b->len + 1); /* one row of the usual LCS table */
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

static double f_measure(size_t shared, size_t hypothesis, size_t target)
{
    return shared ? 2 * (double)shared / (double)(hypothesis + target) : 0;
}

static double rouge_n(const GPtrArray *hypothesis, const GPtrArray *target, size_t length)
{
    return f_measure(ngrams_shared(hypothesis, target, length), ngrams_count(hypothesis, length),
                     ngrams_count(target, length));
}

RougeScores rouge_score(const char *text, const char *reference)
{
    g_autoptr(GPtrArray) hypothesis = stems_of(text);
    g_autoptr(GPtrArray) target = stems_of(reference);
    return (RougeScores){
        .rouge_1 = rouge_n(hypothesis, target, 1),
        .rouge_2 = rouge_n(hypothesis, target, 2),
        .rouge_l = f_measure(lcs_length(hypothesis, target), hypothesis->len, target->len),
    };
}

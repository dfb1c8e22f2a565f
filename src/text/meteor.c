#include "text/meteor.h"

#include "text/metric_tokens.h"
#include "text/porter.h"

#include <math.h>

static const double recall_weight = 0.9;   /* alpha */
static const double penalty_power = 3;     /* beta */
static const double largest_penalty = 0.5; /* gamma */

typedef struct {
    const GPtrArray *hypothesis, *target; /* the tokens of the text, and of the reference */
    size_t *partners; /* for each hypothesis token: its target token's index plus one, or 0 */
    bool *taken;      /* for each target token */
} Alignment;

/* From the text's end backwards, each free token takes the last free one that fits. That does not
 * always give the fewest chunks, which the original METEOR searches for. */
static void pair_up(Alignment *alignment, const WordNet *wordnet)
{
    for (size_t i = alignment->hypothesis->len; i-- > 0;) {
        if (alignment->partners[i])
            continue;
        const char *token = alignment->hypothesis->pdata[i];
        g_autoptr(StringTable) synonyms =
            wordnet ? wordnet_synonyms(wordnet, token, SIZE_MAX) : NULL;
        for (size_t j = alignment->target->len; j-- > 0;) {
            const char *other = alignment->target->pdata[j];
            if (!alignment->taken[j] && (synonyms ? string_table_find(synonyms, other) != NO_STRING
                                                  : g_str_equal(token, other))) {
                alignment->partners[i] = j + 1;
                alignment->taken[j] = true;
                break;
            }
        }
    }
}

static void stem_all(GPtrArray *tokens)
{
    for (size_t i = 0; i < tokens->len; i++)
        porter_stem(tokens->pdata[i]);
}

double meteor_score(const char *text, const char *reference, const WordNet *wordnet)
{
    g_autoptr(GPtrArray) hypothesis = tokens_13a_lower(text);
    g_autoptr(GPtrArray) target = tokens_13a_lower(reference);
    g_autofree size_t *partners = g_new0(size_t, hypothesis->len);
    g_autofree bool *taken = g_new0(bool, target->len);
    Alignment alignment = {hypothesis, target, partners, taken};
    pair_up(&alignment, NULL);
    stem_all(hypothesis);
    stem_all(target);
    pair_up(&alignment, NULL);
    /* NLTK looks up the stems, so "buy" misses "purchase", which is by now "purchas". */
    if (wordnet)
        pair_up(&alignment, wordnet);

    double pairs = 0;
    double chunks = 0; /* runs of pairs that are neighbours in both texts */
    for (size_t i = 0; i < hypothesis->len; i++) {
        if (!partners[i])
            continue;
        pairs++;
        if (i == 0 || !partners[i - 1] || partners[i - 1] + 1 != partners[i])
            chunks++;
    }
    if (pairs == 0)
        return 0;
    double mean = pairs / (recall_weight * target->len + (1 - recall_weight) * hypothesis->len);
    return mean * (1 - largest_penalty * pow(chunks / pairs, penalty_power));
}

#include "ml/markov_classifier.h"

#include <math.h>

#define UNSEEN_PROBABILITY 1e-4 /* the probability of a symbol before any is counted */

struct MarkovClassifier {
    size_t classes;
    ContextTree **trees;     /* one for each class, and then the pooled one */
    double *sequence_counts; /* how many training sequences each class has */
};

MarkovClassifier *markov_classifier_new(size_t classes)
{
    MarkovClassifier *model = g_new(MarkovClassifier, 1);
    *model =
        (MarkovClassifier){classes, g_new(ContextTree *, classes + 1), g_new0(double, classes + 1)};
    for (size_t label = 0; label <= classes; label++)
        model->trees[label] = context_tree_new(MARKOV_ORDERS - 1);
    return model;
}

void markov_classifier_free(MarkovClassifier *model)
{
    for (size_t label = 0; label <= model->classes; label++)
        context_tree_free(model->trees[label]);
    g_free(model->trees);
    g_free(model->sequence_counts);
    g_free(model);
}

void markov_classifier_train(MarkovClassifier *model, const Symbol *sequence, size_t length,
                             uint32_t label)
{
    model->sequence_counts[label]++;
    context_tree_update(model->trees[label], sequence, 0, length);
    context_tree_update(model->trees[model->classes], sequence, 0, length);
}

void markov_log_odds_init(const MarkovClassifier *model, double *log_odds)
{
    for (size_t i = 0; i < MARKOV_ORDERS * model->classes; i++)
        log_odds[i] = log(model->sequence_counts[i % model->classes]);
}

/* The probability of `sequence[at]` at each order. Each order is interpolated with the one below,
 * and the lowest with `base`. */
static void witten_bell(const ContextTree *contexts, const Symbol *sequence, size_t at, double base,
                        double probabilities[MARKOV_ORDERS])
{
    const ContextNode *found[MAX_CONTEXT_LENGTH + 1];
    size_t count = context_tree_find(contexts, sequence, at, found);
    for (size_t order = 0; order < MARKOV_ORDERS; order++) {
        if (order < count) {
            const Successor *successor =
                context_tree_find_successor(contexts, found[order], sequence[at]);
            base = ((successor ? successor->count : 0) + found[order]->distinct * base) /
                   ((double)found[order]->count + found[order]->distinct);
        }
        probabilities[order] = base;
    }
}

void markov_log_odds_update(const MarkovClassifier *model, const Symbol *sequence, size_t at,
                            double *log_odds)
{
    double pooled[MARKOV_ORDERS];
    witten_bell(model->trees[model->classes], sequence, at, UNSEEN_PROBABILITY, pooled);
    for (size_t label = 0; label < model->classes; label++) {
        double own[MARKOV_ORDERS];
        witten_bell(model->trees[label], sequence, at, pooled[0], own);
        for (size_t order = 0; order < MARKOV_ORDERS; order++)
            log_odds[order * model->classes + label] += log(own[order] / pooled[order]);
    }
}

/* The goal of a sequence, by evidence that adds up along it. Each goal has its own counts of what
 * follows what, smoothed by Witten and Bell's rule towards those of all goals together. */
#pragma once

#include "ml/context_tree.h"

enum { MARKOV_ORDERS = 4 }; /* contexts of 0 to 3 symbols */

typedef struct MarkovClassifier MarkovClassifier;

MarkovClassifier *markov_classifier_new(size_t classes);
void markov_classifier_free(MarkovClassifier *model);
void markov_classifier_train(MarkovClassifier *model, const Symbol *sequence, size_t length,
                             uint32_t label);

/* A ledger has, for each order, a row of each goal's log odds. The first function starts one at the
 * goals' frequencies, and the second enters `sequence[at]`. */
void markov_log_odds_init(const MarkovClassifier *model, double *log_odds);
void markov_log_odds_update(const MarkovClassifier *model, const Symbol *sequence, size_t at,
                            double *log_odds);

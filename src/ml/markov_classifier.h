/* Classifies a sequence as it grows. Each class has its own Markov model, with Witten-Bell
 * smoothing towards the model of all classes pooled, and each symbol adds its log likelihood ratio
 * to the class's log odds.
 *
 * Call markov_classifier_new(), train it on each sequence, then use the log odds; the caller frees
 * it. */
#pragma once

#include "ml/context_tree.h"

enum { MARKOV_ORDERS = 4 }; /* contexts of 0 to 3 symbols */

typedef struct MarkovClassifier MarkovClassifier;

MarkovClassifier *markov_classifier_new(size_t classes);
void markov_classifier_free(MarkovClassifier *model);
void markov_classifier_train(MarkovClassifier *model, const Symbol *sequence, size_t length,
                             uint32_t label);

/* `log_odds` has MARKOV_ORDERS rows, each with a value for every class. The first function starts
 * them at the classes' priors, and the second adds the evidence of `sequence[at]`. */
void markov_log_odds_init(const MarkovClassifier *model, double *log_odds);
void markov_log_odds_update(const MarkovClassifier *model, const Symbol *sequence, size_t at,
                            double *log_odds);

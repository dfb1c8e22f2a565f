/* METEOR as NLTK computes it, on 13a tokens in lower case. Tokens are paired if they are the same,
 * then if their stems are, then if WordNet has their stems as synonyms. The time goes as the
 * product of the two lengths. */
#pragma once

#include "text/wordnet.h"

/* From 0 to just under 1. `wordnet` may be NULL, and then synonyms are not paired. */
double meteor_score(const char *text, const char *reference, const WordNet *wordnet);

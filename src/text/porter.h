/* Porter's stemmer with NLTK's amendments, on which the usual figures of ROUGE and METEOR rest.
 * libstemmer has the algorithm as first published, which stems "days", "dying" and "possibly"
 * otherwise. */
#pragma once

/* Cuts a word of valid UTF-8 in lower case down to its stem, which is never longer. */
void porter_stem(char *word);

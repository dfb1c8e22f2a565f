/* The Porter stemmer with NLTK's extensions, which published ROUGE and METEOR scores use.
 * libstemmer has the algorithm as first published, which stems "days", "dying" and "possibly"
 * differently. */
#pragma once

/* Stems a lower-case word of valid UTF-8 in place. The stem is never longer than the word. */
void porter_stem(char *word);

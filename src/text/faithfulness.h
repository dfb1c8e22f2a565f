/* Finds what a summary says that its source text does not support, by rules that need no model:
 *
 * - a name (a capitalised word that does not start a sentence) that the source lacks in any letter
 *   case, with or without a plural s;
 * - a number that it lacks, in digits or as a word;
 * - a garbled value: a code or address that it does not have whole, a number that it has only with
 *   another unit or month, or a range whose ends have different units;
 * - a claim such as "cheapest" or "cart", for which it has no word of evidence.
 *
 * A summary can pass and still be false. The source's first line names the interface, whose words
 * may be run together. A check takes time as the product of the two texts' lengths. */
#pragma once

#include "util/error.h"

typedef struct SourceFacts SourceFacts;

/* The caller frees the facts. */
SourceFacts *facts_new(const char *source);
void facts_free(SourceFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFacts, facts_free)

/* How many of the text's mentions are unsupported. Set `incomplete` for a text that is
 * still being generated, whose last word or number may be only a prefix. */
size_t facts_count_unsupported(const SourceFacts *facts, const char *text, bool incomplete);

/* Detects hallucinated names and numbers: those in a sentence that its source text lacks. A name
 * is a capitalised word that does not start a sentence. The source supports it by having that word
 * in any letter case, with or without a plural s; a month or a day also matches by its first three
 * letters. The source's first line names the interface, whose words may be run together. */
#pragma once

#include "util/error.h"

typedef struct EntityWhitelist EntityWhitelist;

/* The caller frees the whitelist. */
EntityWhitelist *whitelist_new(const char *source);
void whitelist_free(EntityWhitelist *whitelist);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EntityWhitelist, whitelist_free)

/* How many names and numbers of the sentence the source lacks. Set `incomplete` for a sentence
 * that is still being generated, whose last word may be only a prefix. */
size_t whitelist_count_unsupported(const EntityWhitelist *whitelist, const char *sentence,
                                   bool incomplete);

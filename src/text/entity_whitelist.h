/* Whether a sentence's names and numbers come from a trace. A name is a word with a capital that
 * does not open a sentence. The trace has it as a word of its own, in any case and with or without
 * a plural's s; a month or a day also by its first three letters. Its first line names the
 * interface, whose words may be run together. */
#pragma once

#include "util/error.h"

typedef struct EntityWhitelist EntityWhitelist;

EntityWhitelist *whitelist_new(const char *trace);
void whitelist_free(EntityWhitelist *whitelist);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EntityWhitelist, whitelist_free)

/* How many names and numbers the trace lacks. If the sentence `goes_on`, its last word may be the
 * start of one. */
size_t whitelist_count_unsupported(const EntityWhitelist *whitelist, const char *sentence,
                                   bool incomplete);

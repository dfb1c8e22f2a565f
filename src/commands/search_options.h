/* The options that say how texts are compared, and the encoder that they call for. */
#pragma once

#include "analysis/search/embeddings.h"
#include "commands/handler.h"

extern const Option by_option, encoder_option;

/* The encoder is on loan until `loan` is cleared. Where the default model cannot be had, it is NULL
 * and a note says why, ending in `instead`. */
bool encoder_from_options(CommandContext *context, const char *instead, CacheLease *loan,
                          GError **error);
/* What --by asks for, or words if that cannot be had. */
bool search_mode_from_options(CommandContext *context, SearchMode *matching, CacheLease *loan,
                              GError **error);

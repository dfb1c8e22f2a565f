/* The options --by and --model, which say how texts are compared, and the encoder that they
 * select. */
#pragma once

#include "analysis/search/embeddings.h"
#include "commands/handler.h"

extern const Option by_option, encoder_option;

/* Leases the encoder from the object cache as `lease->value`; the caller releases the lease. If
 * the default model is unavailable, this still succeeds: the value is NULL, and a note that starts
 * with `fallback_note` says why. */
bool encoder_from_options(CommandContext *context, EncoderPurpose purpose,
                          const char *fallback_note, CacheLease *lease, GError **error);
/* The mode that --by asks for, or words alone if the default encoder is unavailable. */
bool search_mode_from_options(CommandContext *context, EncoderPurpose purpose, SearchMode *mode,
                              CacheLease *lease, GError **error);

/* The options that say how texts are compared, and the encoder that they call for. */
#pragma once

#include "analysis/embeddings.h"
#include "commands/call.h"

extern const Option by_option, encoder_option;

/* The encoder is on loan until `loan` is cleared. Where the default model cannot be had, it is NULL
 * and a note says why, ending in `instead`. */
bool call_encoder(Call *call, const char *instead, Loan *loan, GError **error);
/* What --by asks for, or words if that cannot be had. */
bool call_matching(Call *call, Matching *matching, Loan *loan, GError **error);

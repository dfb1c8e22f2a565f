/* What must not leave in a report or an export unless the user asks for it. */
#pragma once

#include "base/pattern.h"
#include "base/table.h"

#define MASK "•••"

/* Matches e-mail addresses and runs of seven or more digits. The caller frees it. */
Pattern *privacy_pattern(void);
/* Whether so few people can share a secret. */
bool privacy_is_rare(uint64_t participants);
/* Whether typing that `participants` people share could be someone's secret. */
bool privacy_typing_is_secret(Pattern *pattern, const char *typed, uint64_t participants);
/* A copy with secret cells and the pattern's matches masked. The caller frees it. */
Table *privacy_mask_table(Pattern *pattern, const Table *table);

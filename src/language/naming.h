/* A short name for what some summaries have in common. */
#pragma once

#include "base/error.h"

/* The one clause, among all of theirs, whose words most of them share. The caller frees it. */
char *summaries_name(const char *const *summaries, size_t count);

/* A short name for what some summaries have in common. */
#pragma once

#include "util/error.h"

/* The one clause, among all of theirs, whose words most of them share. The caller frees it. */
char *cluster_label(const char *const *summaries, size_t count);

/* Lengths of time as people type them. */
#pragma once

#include "util/error.h"

/* Parses a number and a unit, such as "30s", "1.5 h" or "2 days", or several: "1h30m". Fails with
 * ERROR_USAGE. */
bool duration_parse(const char *text, int64_t *microseconds, GError **error);

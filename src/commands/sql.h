/* The named analyses in queries/analyses. */
#pragma once

#include "util/error.h"

/* An array of char *, in order, that the caller frees. */
GPtrArray *named_analysis_list(void);

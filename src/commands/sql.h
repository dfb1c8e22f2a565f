/* The named analyses in queries/analyses. */
#pragma once

#include "base/error.h"

/* An array of char *, in order, that the caller frees. */
GPtrArray *analysis_names(void);

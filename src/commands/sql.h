/* The named analyses: the SQL files in queries/analyses, which `query` runs. */
#pragma once

#include "util/error.h"

/* Their names, sorted, as an array of char * that the caller frees. */
GPtrArray *named_analysis_list(void);

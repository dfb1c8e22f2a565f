/* Delimited tables, and logs of plain lines that a dialect describes. */
#pragma once

#include "import/collector.h"

bool read_table(Input *input, Collector *collector, GError **error);

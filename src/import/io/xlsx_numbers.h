/* A workbook stores dates and times as numbers of days, and only a cell's number format tells them
 * from other numbers. This module reads the formats, and writes the numbers as text. */
#pragma once

#include "util/error.h"

/* What a cell's format shows of its number. Zero means the number itself. */
enum { SHOWS_DATE = 1, SHOWS_TIME = 2 };

/* The flags of a format such as "dd/mm/yyyy", and of one that the standard gives a number. */
unsigned xlsx_format_shows(const char *code);
unsigned xlsx_built_in_format_shows(size_t id);

/* `from_1904` says that the workbook counts its days from that year. */
void xlsx_append_number(GString *csv, const char *stored, unsigned shows, bool from_1904);

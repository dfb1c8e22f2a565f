/* The header that every command's file includes. A file in this folder declares a Command (see
 * cli/command.h) and its handler, which reads options (cli/context.h), calls an analysis and fills
 * tables (data/result.h). Here are the options and kinds of table that many handlers share. */
#pragma once

#include "cli/context.h"
#include "commands/table.h"

extern const Option modality_option, top_option, reveal_option, replace_option;

/* A cell for an OPEN_COLUMN or a PREVIEW_COLUMN: the command line `format`, with `word` quoted as
 * its last argument. The text lives as long as the table. */
Value command_link(Table *table, const char *word, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds a table without headings, in which each row is a name and a value. */
Table *fact_table_new(Result *result, const char *title);
/* Adds a row to such a table, unless `value` is NULL. */
void fact_table_add(Table *facts, const char *name, const char *value);

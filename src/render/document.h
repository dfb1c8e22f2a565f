/* A report's content, which html.c and markdown.c each write out. */
#pragma once

#include "data/table.h"

#include <stdio.h>

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_WARNING,
    BLOCK_COMMANDS, /* lines to type */
    BLOCK_TABLE,
} DocumentBlockKind;

typedef struct {
    DocumentBlockKind kind;
    char *text;   /* for all but a table */
    Table *table; /* or NULL */
} DocumentBlock;

/* An array of DocumentBlock, which starts with the title. The caller frees it. */
GArray *document_new(const char *title);
void document_add(GArray *document, DocumentBlockKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Takes the table. */
void document_add_table(GArray *document, Table *table);

/* One file that needs no other, with no script in it. */
void document_write_html(const GArray *document, FILE *stream);
void document_write_markdown(const GArray *document, FILE *stream);

/* A report's content as a list of blocks, independent of its format. Make a document, add blocks
 * in order, and write it as HTML (html.c) or Markdown (markdown.c). */
#pragma once

#include "data/table.h"

#include <stdio.h>

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_SUBHEADING,
    BLOCK_PARAGRAPH,
    BLOCK_WARNING,
    BLOCK_ITEM,     /* of a list, which is all those in a row */
    BLOCK_COMMANDS, /* command lines, in a code block */
    BLOCK_TABLE,
} DocumentBlockKind;

typedef struct {
    DocumentBlockKind kind;
    char *text;   /* for all but a table */
    Table *table; /* or NULL */
    bool folded;  /* the reader opens the table with a click */
} DocumentBlock;

/* An array of DocumentBlock, which starts with the title. The caller frees it. */
GArray *document_new(const char *title);
void document_add(GArray *document, DocumentBlockKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Moves the blocks from `first` on, so that they start at `to`, which is no later. */
void document_move_tail(GArray *document, size_t first, size_t to);
/* Takes the table. */
void document_add_table(GArray *document, Table *table, bool folded);

/* A self-contained page: charts are inline SVG, and there is no script. */
void document_write_html(const GArray *document, FILE *stream);
/* Bar charts and matrices become tables, and other charts are drawn as text. */
void document_write_markdown(const GArray *document, FILE *stream);
/* The same, but every chart becomes a table. */
void document_write_markdown_tables(const GArray *document, FILE *stream);

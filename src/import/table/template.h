/* A dialect's template, such as "{user}-{A | B = text}", compiled for one table. Filling it in for
 * a row allocates nothing. */
#pragma once

#include "import/table/header.h"
#include "util/pattern.h"

/* A pattern whose named groups a template may use, and what it was last tried on. */
typedef struct {
    Pattern *pattern;    /* NULL matches any text */
    const char *subject; /* NULL unless it matched */
} Capture;

/* What a name can stand for, in order of preference. */
typedef struct {
    const GPtrArray *captures; /* of Capture, which must outlive the template */
    const Header *header;
} TemplateScope;

typedef struct Template Template;

/* "{A | B = TEXT}" is A, or B where A is empty, or TEXT if the scope has neither. */
Template *template_compile(const char *text, TemplateScope scope);
Template *template_of_column(size_t column);
void template_free(Template *template);

/* False if there is no text, or if it has names and none stands for anything. */
bool template_is_bound(const Template *template);
/* The columns that it reads (size_t), in order. */
const GArray *template_columns(const Template *template);
/* Replaces `text`. Cells past `count` are empty. */
void template_fill(const Template *template, char *const *cells, size_t count, GString *text);

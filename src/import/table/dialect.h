/* A dialect says how one logger's tables are read. It is a key file, which docs/dialects.md
 * describes; those in dialects/ are built in. One thread at a time uses one. */
#pragma once

#include "import/fields.h"
#include "util/pattern.h"

#define DIALECT_EXTENSION "dialect"
#define ATTRIBUTE_PREFIX "attribute."

/* What some rows are. */
typedef struct {
    char *group;      /* in the key file */
    Pattern *pattern; /* their `if`, or else their whole line */
} RowRule;

typedef struct {
    char *name, *title;
    char *path; /* NULL if it is built in */
    GKeyFile *file;
    char **required_headings; /* headings, each perhaps "A | B"; none if its files have no header */
    Pattern *path_pattern;    /* or NULL */
    GArray *rules;            /* of RowRule */
    int64_t time_unit_ns;     /* or 0 */
    bool fractions, y_up, carries_position, bare_quotes;
    double screen_width, screen_height; /* for fractions, unless the user gives them */
    double *lost_values;                /* values of a coordinate of gaze */
    size_t lost_count;
    double min_valid, max_valid; /* or NaN */
} Dialect;

/* `source` is the file's path, or its name if it is built in. */
Dialect *dialect_parse(const char *source, bool built_in, const char *text, size_t size,
                       GError **error);
void dialect_free(Dialect *dialect);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dialect, dialect_free)

/* The folder of the user's own. The caller frees it. */
char *dialects_folder(void);
/* An array of Dialect: the one in the file `first`, unless that is NULL, the user's, and then those
 * built in. Of several with one name only the first is there. The caller frees it. */
GPtrArray *dialects_load(const char *first, GError **error);
/* NULL if none has that name. */
const Dialect *dialect_find(const GPtrArray *dialects, const char *name);

/* Which of the headings (char *) is called that: in full, or else without its part in brackets.
 * SIZE_MAX if none is. */
size_t dialect_column(const GPtrArray *header, const char *name);
bool dialect_matches_header(const Dialect *dialect, const GPtrArray *header);
/* For one without a header: whether one of a text's first lines is one of its rows. */
bool dialect_matches_text(const Dialect *dialect, const char *text);

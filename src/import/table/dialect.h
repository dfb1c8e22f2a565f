/* A dialect says how one logger's tables are read. It is a GLib key file, whose keys the manual
 * describes; the files in dialects/ are built in. This module parses dialects and recognises
 * their files, and dialect_mapper.h applies one to rows. Only one thread may use a dialect at a
 * time. */
#pragma once

#include "import/fields.h"
#include "util/pattern.h"

#define DIALECT_EXTENSION "dialect"
#define ATTRIBUTE_PREFIX "attribute."

/* A [rows NAME] group, which says how to read one kind of row. */
typedef struct {
    char *group;      /* the group's name in the key file */
    Pattern *pattern; /* matched against the group's `if`, or else the whole line */
} RowRule;

typedef struct {
    char *name, *title;
    char *path; /* NULL if it is built in */
    GKeyFile *file;
    char **required_headings;           /* each perhaps "A | B"; none if there is no header */
    Pattern *path_pattern;              /* its named groups read a log's path; or NULL */
    GArray *rules;                      /* of RowRule */
    int64_t time_unit_ns;               /* or 0 */
    bool fractions;                     /* positions are fractions of the screen */
    bool y_up;                          /* y runs up from the bottom of the screen */
    bool carries_position;              /* a button's row takes the mouse's last position */
    bool bare_quotes;                   /* in TSV, a quote is an ordinary character */
    double screen_width, screen_height; /* unless the log or the user gives a size; or NaN */
    double *lost_values;                /* coordinates that mark a lost gaze sample */
    size_t lost_count;
    double min_valid, max_valid; /* the validity of a good gaze sample; or NaN */
} Dialect;

/* `source` is the file's path, or its name if it is built in. */
Dialect *dialect_parse(const char *source, bool built_in, const char *text, size_t size,
                       GError **error);
void dialect_free(Dialect *dialect);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dialect, dialect_free)

/* The folder of the user's own dialects. The caller frees the path. */
char *dialects_folder(void);
/* An array of Dialect: the one in the file `first`, unless that is NULL, the user's, and then those
 * built in. Of several with one name only the first is there. The caller frees it. */
GPtrArray *dialects_load(const char *first, GError **error);
/* NULL if none has that name. */
const Dialect *dialect_find(const GPtrArray *dialects, const char *name);

/* The index of the heading (char *) with this name, compared in full or else without its part in
 * brackets. SIZE_MAX if there is none. */
size_t dialect_column(const GPtrArray *header, const char *name);
bool dialect_matches_header(const Dialect *dialect, const GPtrArray *header);
/* For a dialect without a header: whether one of the text's first lines matches one of its
 * rules. */
bool dialect_matches_text(const Dialect *dialect, const char *text);

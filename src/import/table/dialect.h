/* A dialect says how one logger's tables or JSON records are read. It is a GLib key file, whose
 * keys the manual describes; the files in dialects/ are built in. This module parses dialects,
 * table_reader.h recognises their files, and dialect_mapper.h and trial_rows.h apply one to rows.
 * Only one thread may use a dialect at a time. */
#pragma once

#include "import/fields.h"
#include "import/io/input.h"
#include "import/origin.h"
#include "import/table/template.h"

#define DIALECT_EXTENSION "dialect"
#define ATTRIBUTE_PREFIX "attribute."
#define COLUMNS_GROUP "columns"
/* What a [lists NAME] group may give, besides `for`; event_lists.c relies on the order. */
#define LIST_KEYS "time event action x y key hold left middle right"

/* A [rows NAME] group, which says how to read one kind of row, or a [groups NAME] or [lists NAME]
 * group. */
typedef struct {
    char *group;      /* the group's name in the key file */
    Pattern *pattern; /* matched against the group's `if`, or else the whole line; or NULL */
} RowRule;

/* A [refuse NAME] group: a file of the logger that holds no events. */
typedef struct {
    HeaderTest *needs;
    char *reason;
} Refusal;

/* The unit of positions. */
typedef enum {
    PLACES_PIXELS,
    PLACES_FRACTIONS, /* of the screen's width and height */
    PLACES_HEIGHTS,   /* both x and y in screen heights */
    PLACES_NORM,      /* in halves of the screen's width and height */
    PLACES_INFERRED,  /* pixels, heights or norm, by the extent of a file's positions */
} Places;

const char *places_name(Places places);

typedef struct {
    char *name, *title;
    char *path; /* NULL if it is built in */
    GKeyFile *file;

    /* How its files are recognised. With neither `needs` nor `header`, rows are whole lines. */
    HeaderTest *needs, *unless; /* either may be NULL */
    char **header;              /* of tab-separated files that have none; or NULL */
    Pattern *line_pattern;      /* matches the first line of such a file */

    /* How its rows are split. */
    char *encoding;      /* or NULL */
    bool bare_quotes;    /* in TSV, a quote is an ordinary character */
    char *raw_column;    /* a column that may hold an unquoted separator or line end; or NULL */
    char **json_columns; /* whose cells may hold JSON; or NULL */

    /* What the rows mean. */
    Pattern *path_pattern;          /* its named groups read a log's path; or NULL */
    GArray *rules, *groups, *lists; /* of RowRule */
    GArray *refusals;               /* of Refusal */
    bool keeps_others;              /* a column that no template reads holds no field */
    Pattern *unwanted;              /* matches the headings of columns that are left out; or NULL */
    Pattern *prefix;                /* matches what is taken off a kept column's heading; or NULL */
    int64_t time_unit_ns;           /* or 0 */
    int64_t idle_us;                /* these two are as in EventSink */
    bool unique_session_ids;

    /* Positions. */
    Places places;
    Origin origin;
    bool y_up;                          /* y runs up from the bottom of the screen */
    bool carries_position;              /* a button's row takes the mouse's last position */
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

/* A key's raw value, so that a backslash reaches a pattern unchanged; empty if the key is absent.
 * The caller frees it. */
char *dialect_value(const Dialect *dialect, const char *group, const char *key);
bool dialect_reads_lines(const Dialect *dialect);
/* Whether the text is that of a file without a header that the dialect reads. */
bool dialect_matches_text(const Dialect *dialect, const char *text);
Capture dialect_match_path(const Dialect *dialect, const SourcePath *source);
/* `dialect` may be NULL. */
bool dialect_holds_json(const Dialect *dialect, const char *heading);
bool dialect_ignores(const Dialect *dialect, const char *heading);
/* The heading without the dialect's prefixes. The caller frees it. */
char *dialect_plain_name(const Dialect *dialect, const char *heading);

/* A table's headings, indexed by the spellings under which a dialect may name them, and the tests
 * by which a dialect recognises them. Columns can be added at any time. */
#pragma once

#include "util/error.h"

typedef struct {
    GPtrArray *headings; /* of char * */
    GHashTable *index;   /* a mark of the kind of spelling, and the spelling -> column + 1 */
} Header;

Header *header_new(void);
void header_free(Header *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Header, header_free)
/* Returns the column's number. */
size_t header_add(Header *header, const char *heading);

/* The column with this heading; or else with the same letters and digits; or else with those before
 * a part in brackets, pixels rather than other units. SIZE_MAX if there is none. */
size_t header_find(const Header *header, const char *name);
/* The same, but a name with `*` for any text gives the first such column from `from` on. */
size_t header_find_from(const Header *header, const char *name, size_t from);

/* The unit of length that a heading states in brackets, as in "Gaze point X [DACS mm]". */
typedef enum { LENGTH_PIXELS, LENGTH_FRACTIONS, LENGTH_MILLIMETRES } LengthUnit;
LengthUnit heading_length_unit(const char *heading);

/* A test such as "a, b | c; d = x*": the headings a and either b or c, or else a column d whose
 * first cell starts with x. */
typedef struct HeaderTest HeaderTest;

/* NULL for an empty text, which no header passes. */
HeaderTest *header_test_parse(const char *text);
void header_test_free(HeaderTest *test);
/* `first_row` (char *) may be short. */
bool header_test_passes(const HeaderTest *test, const Header *header, const GPtrArray *first_row);
/* Whether the test names the heading. `bare` is its heading_normalise(). */
bool header_test_names(const HeaderTest *test, const char *heading, const char *bare);

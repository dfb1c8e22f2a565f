/* The fields that a column of a log can hold, and the headings by which each field is
 * recognised. A folded heading is one that text_fold() has reduced to lower-case letters and
 * digits. */
#pragma once

#include "util/error.h"

typedef enum {
    /* The labels of a session. */
    FIELD_PARTICIPANT,
    FIELD_SESSION,
    FIELD_TRIAL,
    FIELD_TASK,
    FIELD_INTERFACE,
    FIELD_DOMAIN,
    FIELD_SUBDOMAIN,
    FIELD_INTENTION,
    LABEL_FIELDS,
    FIELD_SCREEN_WIDTH = LABEL_FIELDS,
    FIELD_SCREEN_HEIGHT,
    FIELD_ANONYMOUS_ID, /* the device or cookie, which stands for a user who has not logged in */
    /* The parts of an event. */
    FIELD_TIME,
    FIELD_DATE,
    FIELD_RELEASE,
    FIELD_HOLD,
    FIELD_EVENT,
    FIELD_KEY,
    FIELD_CONTROL_KEY,
    FIELD_ALT_KEY,
    FIELD_META_KEY,
    FIELD_SHIFT_KEY,
    FIELD_BUTTON,
    FIELD_PRESSED,
    FIELD_X,
    FIELD_Y,
    FIELD_SECOND_EYE_X,
    FIELD_SECOND_EYE_Y,
    FIELD_VALIDITY,
    FIELD_SECOND_EYE_VALIDITY,
    FIELD_EYE,
    FIELD_TARGET_SIZE,
    FIELD_TARGET_X,
    FIELD_TARGET_Y,
    FIELD_ACTION,
    FIELD_LIFECYCLE,
    FIELD_ROLE,
    FIELD_LABEL,
    FIELD_VALUE,
    FIELDS,
} LogField;

/* A set of fields, with the FIELD_BIT() of each. */
typedef uint64_t FieldSet;
#define FIELD_BIT(field) ((FieldSet)1 << (field))
#define POSITION_FIELDS (FIELD_BIT(FIELD_X) | FIELD_BIT(FIELD_Y))
#define SECOND_EYE_FIELDS (FIELD_BIT(FIELD_SECOND_EYE_X) | FIELD_BIT(FIELD_SECOND_EYE_Y))
#define ELEMENT_FIELDS (FIELD_BIT(FIELD_ROLE) | FIELD_BIT(FIELD_LABEL))
#define TARGET_FIELDS                                                                              \
    (FIELD_BIT(FIELD_TARGET_SIZE) | FIELD_BIT(FIELD_TARGET_X) | FIELD_BIT(FIELD_TARGET_Y))

const char *field_name(LogField field);
/* The field with exactly this name, or FIELDS. */
LogField field_from_name(const char *name);

/* The field that a column's heading suggests. */
typedef struct {
    LogField field;  /* FIELDS if the heading is not a known one */
    int rank;        /* where two columns could be one field, the lower wins */
    int64_t unit_ns; /* the unit of time that the heading states, or 0 */
} ColumnMatch;

/* `map` holds the heading that the user chose for each field, or NULL; "" chooses no column. A
 * column that the user chose gets a negative rank. */
ColumnMatch heading_match(const char *text, const char *const map[FIELDS]);
/* That negative rank, if the heading is the one that the user has `chosen`; otherwise 0. */
int heading_choice_rank(const char *text, const char *chosen);

/* A heading folded, and without any last part in brackets. The caller frees it. */
char *heading_normalise(const char *text);

/* Folded headings of a site's user. In a process log, they say whom a case is for. */
#define CUSTOMER_HEADINGS                                                                          \
    "customerid memberid shopperid buyerid subscriberid playerid studentid learnerid accountid "   \
    "clientid"

/* Folded headings of x that make a table one of gaze. */
#define LEFT_EYE_X "leftx xleft leftgazex gazeleftx gazexleft lefteyex gazepointleftx lx xl"
#define GAZE_X "gazex gazepointx"

/* Nanoseconds in "min", "s", "ms", "us", "ns" or "ticks" (and their longer names); otherwise 0. */
int64_t time_unit_from_name(const char *name);

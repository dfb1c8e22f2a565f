/* The columns of an export of sessions, which has a row for each event and is read back exactly. */
#pragma once

#include "base/error.h"

#define OWN_MARK "actlex_export"
enum { OWN_VERSION = 1 };

/* Further columns hold attributes, and have names that start so. */
#define OWN_OF_SESSION "session:"
#define OWN_OF_PARTICIPANT "participant:"
/* XML cannot hold most control characters. A key that ends so has its text escaped as in a URI. */
#define XES_ESCAPED ":escaped"

typedef enum {
    OWN_VERSION_MARK,
    OWN_PARTICIPANT,
    OWN_SESSION,
    OWN_TASK,
    OWN_INTERFACE,
    OWN_DOMAIN,
    OWN_SUBDOMAIN,
    OWN_INTENTION,
    OWN_SCREEN_WIDTH,
    OWN_SCREEN_HEIGHT,
    OWN_TIME, /* the first that is of the event, and not of its session */
    OWN_KIND,
    OWN_NAME,
    OWN_X,
    OWN_Y,
    OWN_ROLE,
    OWN_LABEL,
    OWN_VALUE,
    OWN_TARGET_SIZE,
    OWN_TARGET_X,
    OWN_TARGET_Y,
    OWN_PAGE,
    OWN_PAGE_CHOICE,
    OWN_COLUMNS,
} OwnColumn;

static inline const char *own_column_name(OwnColumn column)
{
    static const char *const names[OWN_COLUMNS] = {OWN_MARK,        "participant", "session",
                                                   "task",          "interface",   "domain",
                                                   "subdomain",     "intention",   "screen_width",
                                                   "screen_height", "time_us",     "kind",
                                                   "name",          "x",           "y",
                                                   "role",          "label",       "value",
                                                   "target_size",   "target_x",    "target_y",
                                                   "page",          "page_choice"};
    return names[column];
}

/* actlex's own log format, which `export` writes and `import` reads back exactly. It has a row
 * for each event, with these columns, as CSV, JSON Lines or XES. The first column,
 * NATIVE_MARKER, identifies the format and holds its version. */
#pragma once

#include "util/error.h"

#define NATIVE_MARKER "actlex_export"
enum { NATIVE_VERSION = 1 };

/* Further columns hold attributes and properties. Their names are one of these prefixes and the
 * key. */
#define NATIVE_EVENT_PREFIX "event:"
#define NATIVE_SESSION_PREFIX "session:"
#define NATIVE_PARTICIPANT_PREFIX "participant:"
/* XML cannot hold most control characters, so in XES a key with this suffix has a
 * percent-encoded value. */
#define XES_ESCAPED_SUFFIX ":escaped"

typedef enum {
    NATIVE_MARKER_COLUMN,
    NATIVE_PARTICIPANT,
    NATIVE_SESSION,
    NATIVE_TASK,
    NATIVE_INTERFACE,
    NATIVE_DOMAIN,
    NATIVE_SUBDOMAIN,
    NATIVE_INTENTION,
    NATIVE_SCREEN_WIDTH,
    NATIVE_SCREEN_HEIGHT,
    NATIVE_TIME, /* columns before this one describe the session */
    NATIVE_KIND,
    NATIVE_NAME,
    NATIVE_X,
    NATIVE_Y,
    NATIVE_ROLE,
    NATIVE_LABEL,
    NATIVE_VALUE,
    NATIVE_TARGET_SIZE,
    NATIVE_TARGET_X,
    NATIVE_TARGET_Y,
    NATIVE_PAGE,
    NATIVE_PAGE_CHOICE,
    NATIVE_COLUMNS,
} NativeColumn;

static inline const char *native_column_name(NativeColumn column)
{
    static const char *const names[NATIVE_COLUMNS] = {
        NATIVE_MARKER,   "participant", "session",
        "task",          "interface",   "domain",
        "subdomain",     "intention",   "screen_width",
        "screen_height", "time_us",     "kind",
        "name",          "x",           "y",
        "role",          "label",       "value",
        "target_size",   "target_x",    "target_y",
        "page",          "page_choice"};
    return names[column];
}

/* Fills a timeline from rows of `event_blocks`. This header is private to src/store. */
#pragma once

#include "store/query.h"

typedef struct {
    Timeline *timeline;
    size_t room;         /* for its events */
    size_t string_bytes; /* that have been put into its strings */
} TimelineBuffer;

/* Appends the events of the query's current row. Damage sticks to the workspace. */
void timeline_append_block(TimelineBuffer *buffer, const Query *row);

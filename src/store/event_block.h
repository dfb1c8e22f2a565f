/* The text of a row of `event_blocks`, which holds some consecutive events of one session. Writing
 * and reading events by the block takes a tenth of the time that a row for each event does.
 *
 * The text is a JSON array, so the view `events` can read it in any SQLite. Each event is an array
 *
 *     [time, kind, name, x, y, properties, role, label, value, target size, x, y, file]
 *
 * that leaves out the nulls at its end. The time counts from the block's `base_us`, the kind is an
 * EventKind, and the file is null if it is the block's. */
#pragma once

#include "data/event.h"

enum { MAX_BLOCK_EVENTS = 512 };

/* What a block's events are relative to. */
typedef struct {
    int64_t base_us;
    int64_t file;
} BlockOrigin;

/* Appends a comma and the event to `text`. An event whose `file` is 0 is of the block's file. */
void event_block_append(GString *text, BlockOrigin origin, const Event *event);

/* Reads a block of `count` events, which then borrow their strings from `text`, and change it.
 * Returns false if the text is damaged. */
bool event_block_read(char *text, BlockOrigin origin, Event *events, size_t count);

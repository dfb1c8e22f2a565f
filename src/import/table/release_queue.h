/* Holds back the rows that release a key or a button, so that they come out among the later rows in
 * order of time. Before each row, take the releases that are due; at the end, take them all. */
#pragma once

#include "util/error.h"

typedef struct ReleaseQueue ReleaseQueue;

typedef struct {
    char **cells;
    size_t count, line;
} QueuedRow;

ReleaseQueue *release_queue_new(void);
void release_queue_free(ReleaseQueue *queue);

/* Copies the row. */
void release_queue_add(ReleaseQueue *queue, double time, QueuedRow row);
/* Takes the earliest row, if its time is not after `time`. The cells last until the next call. */
bool release_queue_take(ReleaseQueue *queue, double time, QueuedRow *row);

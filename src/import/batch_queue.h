/* Passes a log's events from its reader to whatever takes them, in batches, so that a file of any
 * size takes little memory. Once there is more than one batch, a second thread takes them, and
 * parsing overlaps with writing. */
#pragma once

#include "import/pending_session.h"

/* Takes one event, whose strings last for the call. Calls come in order and never at once, though
 * perhaps on another thread than the reader's. */
typedef void EventConsumer(PendingSession *pending, const Event *event, void *data);

typedef struct BatchQueue BatchQueue;

BatchQueue *batch_queue_new(EventConsumer *consume, void *data);
/* Copies the event and its strings. */
void batch_queue_add(BatchQueue *queue, PendingSession *pending, const Event *event);
/* Returns once every event has been taken, and frees the queue. */
void batch_queue_finish(BatchQueue *queue);

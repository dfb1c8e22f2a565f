#include "import/batch_queue.h"

enum { BATCH_EVENTS = 2048, BATCH_TEXT_BYTES = 128 << 10, MAX_BATCHES = 16 };

typedef struct {
    size_t count;
    char *text; /* the events' strings */
    size_t text_used, text_size;
    PendingSession *sessions[BATCH_EVENTS];
    Event events[BATCH_EVENTS];
} Batch;

struct BatchQueue {
    EventConsumer *consume;
    void *data;
    Batch *filling;
    size_t batches; /* that have been made */
    /* These are NULL until a batch is full. An empty batch in `full` ends the thread. */
    GThread *thread;
    GAsyncQueue *full, *empty;
};

static Batch *batch_new(BatchQueue *queue)
{
    Batch *batch = g_new(Batch, 1);
    batch->count = batch->text_used = 0;
    batch->text_size = BATCH_TEXT_BYTES;
    batch->text = g_malloc(BATCH_TEXT_BYTES);
    queue->batches++;
    return batch;
}

static void batch_free(void *data)
{
    Batch *batch = data;
    g_free(batch->text);
    g_free(batch);
}

BatchQueue *batch_queue_new(EventConsumer *consume, void *data)
{
    BatchQueue *queue = g_new(BatchQueue, 1);
    *queue = (BatchQueue){.consume = consume, .data = data};
    queue->filling = batch_new(queue);
    return queue;
}

static void consume_batch(const BatchQueue *queue, Batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        queue->consume(batch->sessions[i], &batch->events[i], queue->data);
    batch->count = batch->text_used = 0;
}

static void *consume_batches(void *data)
{
    const BatchQueue *queue = data;
    for (bool last = false; !last;) {
        Batch *batch = g_async_queue_pop(queue->full);
        last = batch->count == 0;
        consume_batch(queue, batch);
        g_async_queue_push(queue->empty, batch);
    }
    return NULL;
}

static void send_batch(BatchQueue *queue)
{
    if (!queue->thread) {
        queue->full = g_async_queue_new();
        queue->empty = g_async_queue_new_full(batch_free);
        queue->thread = g_thread_new("loader", consume_batches, queue);
    }
    g_async_queue_push(queue->full, queue->filling);
    queue->filling = g_async_queue_try_pop(queue->empty);
    if (!queue->filling)
        queue->filling =
            queue->batches < MAX_BATCHES ? batch_new(queue) : g_async_queue_pop(queue->empty);
}

void batch_queue_add(BatchQueue *queue, PendingSession *pending, const Event *event)
{
    enum { TEXTS = 5 };
    const char *texts[TEXTS] = {event->name, event->role, event->label, event->value,
                                event->properties};
    size_t sizes[TEXTS];
    size_t total = 0;
    for (size_t i = 0; i < TEXTS; i++)
        total += sizes[i] = texts[i] ? strlen(texts[i]) + 1 : 0;
    Batch *batch = queue->filling;
    if (batch->count == BATCH_EVENTS ||
        (batch->count > 0 && batch->text_used + total > batch->text_size)) {
        send_batch(queue);
        batch = queue->filling;
    }
    if (total > batch->text_size) /* the batch is empty, so nothing points into its text */
        batch->text = g_realloc(batch->text, batch->text_size = total);
    for (size_t i = 0; i < TEXTS; i++) {
        if (texts[i])
            texts[i] = memcpy(batch->text + batch->text_used, texts[i], sizes[i]);
        batch->text_used += sizes[i];
    }
    batch->sessions[batch->count] = pending;
    Event *copy = &batch->events[batch->count++];
    *copy = *event;
    copy->name = texts[0];
    copy->role = texts[1];
    copy->label = texts[2];
    copy->value = texts[3];
    copy->properties = texts[4];
}

void batch_queue_finish(BatchQueue *queue)
{
    if (queue->thread) {
        g_async_queue_push(queue->full, batch_new(queue));
        g_thread_join(queue->thread);
        g_async_queue_unref(queue->full);
        g_async_queue_unref(queue->empty);
    }
    consume_batch(queue, queue->filling);
    batch_free(queue->filling);
    g_free(queue);
}

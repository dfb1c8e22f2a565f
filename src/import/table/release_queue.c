#include "import/table/release_queue.h"

/* More keys seem to be down only if the rows are out of order, and the loader sorts those. */
enum { MAX_HELD = 64 };

typedef struct {
    double time;
    size_t line;
    GString *text; /* the cells, each with its NUL; kept for the next row in this slot */
} Slot;

struct ReleaseQueue {
    Slot slots[MAX_HELD]; /* the first `count` are in use, the earliest last */
    size_t count;
    GPtrArray *cells; /* of the row that was taken last */
};

ReleaseQueue *release_queue_new(void)
{
    ReleaseQueue *queue = g_new0(ReleaseQueue, 1);
    queue->cells = g_ptr_array_new();
    return queue;
}

void release_queue_free(ReleaseQueue *queue)
{
    for (size_t i = 0; i < MAX_HELD; i++)
        if (queue->slots[i].text)
            g_string_free(queue->slots[i].text, true);
    g_ptr_array_unref(queue->cells);
    g_free(queue);
}

void release_queue_add(ReleaseQueue *queue, double time, QueuedRow row)
{
    g_assert(queue->count < MAX_HELD);
    size_t at = queue->count++;
    GString *text = queue->slots[at].text;
    text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
    for (size_t i = 0; i < row.count; i++)
        g_string_append_len(text, row.cells[i], (gssize)strlen(row.cells[i]) + 1);
    for (; at > 0 && queue->slots[at - 1].time <= time; at--)
        queue->slots[at] = queue->slots[at - 1];
    queue->slots[at] = (Slot){time, row.line, text};
}

bool release_queue_take(ReleaseQueue *queue, double time, QueuedRow *row)
{
    if (queue->count == 0 ||
        (queue->slots[queue->count - 1].time > time && queue->count < MAX_HELD))
        return false;
    const Slot *slot = &queue->slots[--queue->count];
    g_ptr_array_set_size(queue->cells, 0);
    for (char *cell = slot->text->str; cell < slot->text->str + slot->text->len;
         cell += strlen(cell) + 1)
        g_ptr_array_add(queue->cells, cell);
    *row = (QueuedRow){(char **)queue->cells->pdata, queue->cells->len, slot->line};
    return true;
}

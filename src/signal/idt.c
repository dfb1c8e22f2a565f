#include "signal/idt.h"

/* The maximum of a sliding window, by a monotonic deque: it holds the samples that no later one
 * exceeds. */
typedef struct {
    struct {
        size_t index;
        double value;
    } * items;
    size_t head, tail;
} SlidingMax;

static void sliding_max_push(SlidingMax *max, size_t index, double value)
{
    while (max->tail > max->head && max->items[max->tail - 1].value <= value)
        max->tail--;
    max->items[max->tail].index = index;
    max->items[max->tail++].value = value;
}

static double sliding_max_from(SlidingMax *max, size_t first)
{
    while (max->items[max->head].index < first)
        max->head++;
    return max->items[max->head].value;
}

typedef struct {
    SlidingMax right, left, bottom, top; /* of x, -x, y and -y */
    size_t end;                          /* samples before this one have been pushed */
} SlidingBounds;

/* The dispersion of samples `first` to `last`. Neither bound ever moves back. */
static double dispersion_of(SlidingBounds *window, const PositionSample *samples, size_t first,
                            size_t last)
{
    for (; window->end <= last; window->end++) {
        sliding_max_push(&window->right, window->end, samples[window->end].x);
        sliding_max_push(&window->left, window->end, -samples[window->end].x);
        sliding_max_push(&window->bottom, window->end, samples[window->end].y);
        sliding_max_push(&window->top, window->end, -samples[window->end].y);
    }
    return sliding_max_from(&window->right, first) + sliding_max_from(&window->left, first) +
           sliding_max_from(&window->bottom, first) + sliding_max_from(&window->top, first);
}

GArray *idt_find(const PositionSample *samples, size_t count, int64_t duration_us,
                 double dispersion)
{
    GArray *ranges = g_array_new(false, false, sizeof(SampleRange));
    SlidingBounds window = {0};
    SlidingMax *maxima[] = {&window.right, &window.left, &window.bottom, &window.top};
    for (size_t i = 0; i < G_N_ELEMENTS(maxima); i++)
        maxima[i]->items = g_malloc0_n(count + 1, sizeof *maxima[i]->items);
    for (size_t first = 0, last = 0; first < count;) {
        last = MAX(last, first);
        while (last < count && samples[last].time_us - samples[first].time_us < duration_us)
            last++;
        if (last == count)
            break;
        if (dispersion_of(&window, samples, first, last) > dispersion) {
            first++;
            continue;
        }
        do
            last++;
        while (last < count && dispersion_of(&window, samples, first, last) <= dispersion);
        g_array_append_vals(ranges, &(SampleRange){first, last}, 1);
        first = last;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(maxima); i++)
        g_free(maxima[i]->items);
    return ranges;
}

void idt_mark(const PositionSample *samples, size_t count, int64_t duration_us, double dispersion,
              bool *in_fixation)
{
    g_autoptr(GArray) ranges = idt_find(samples, count, duration_us, dispersion);
    for (size_t i = 0; i < count; i++)
        in_fixation[i] = false;
    for (size_t s = 0; s < ranges->len; s++) {
        SampleRange range = g_array_index(ranges, SampleRange, s);
        for (size_t i = range.first; i < range.end; i++)
            in_fixation[i] = true;
    }
}

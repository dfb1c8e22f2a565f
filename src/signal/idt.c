#include "signal/idt.h"

/* The largest of a window that slides forward: the samples that nothing later exceeds. */
typedef struct {
    struct {
        size_t index;
        double value;
    } * items;
    size_t head, tail;
} Peak;

static void peak_push(Peak *peak, size_t index, double value)
{
    while (peak->tail > peak->head && peak->items[peak->tail - 1].value <= value)
        peak->tail--;
    peak->items[peak->tail].index = index;
    peak->items[peak->tail++].value = value;
}

static double peak_from(Peak *peak, size_t first)
{
    while (peak->items[peak->head].index < first)
        peak->head++;
    return peak->items[peak->head].value;
}

typedef struct {
    Peak right, left, bottom, top; /* of x, -x, y and -y */
    size_t end;                    /* samples before this one have been pushed */
} Window;

/* The dispersion of samples `first` to `last`. Neither bound ever moves back. */
static double dispersion_of(Window *window, const Sample *samples, size_t first, size_t last)
{
    for (; window->end <= last; window->end++) {
        peak_push(&window->right, window->end, samples[window->end].x);
        peak_push(&window->left, window->end, -samples[window->end].x);
        peak_push(&window->bottom, window->end, samples[window->end].y);
        peak_push(&window->top, window->end, -samples[window->end].y);
    }
    return peak_from(&window->right, first) + peak_from(&window->left, first) +
           peak_from(&window->bottom, first) + peak_from(&window->top, first);
}

GArray *idt_find(const Sample *samples, size_t count, int64_t duration_us, double dispersion)
{
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    Window window = {0};
    Peak *peaks[] = {&window.right, &window.left, &window.bottom, &window.top};
    for (size_t i = 0; i < G_N_ELEMENTS(peaks); i++)
        peaks[i]->items = g_malloc0_n(count + 1, sizeof *peaks[i]->items);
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
        g_array_append_vals(stretches, &(Stretch){first, last}, 1);
        first = last;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(peaks); i++)
        g_free(peaks[i]->items);
    return stretches;
}

void idt_mark(const Sample *samples, size_t count, int64_t duration_us, double dispersion,
              bool *resting)
{
    g_autoptr(GArray) stretches = idt_find(samples, count, duration_us, dispersion);
    for (size_t i = 0; i < count; i++)
        resting[i] = false;
    for (size_t s = 0; s < stretches->len; s++) {
        Stretch stretch = g_array_index(stretches, Stretch, s);
        for (size_t i = stretch.first; i < stretch.end; i++)
            resting[i] = true;
    }
}

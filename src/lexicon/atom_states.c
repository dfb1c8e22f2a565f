#include "lexicon/atom_states.h"

#include "lexicon/chords.h"
#include "signal/mouse_gestures.h"
#include "util/random.h"

enum { SAMPLE_SIZE = 200 };

/* The keyboard and the mouse, after some of a timeline's events. */
typedef struct {
    const Timeline *timeline;
    bool logs_releases; /* of keys */
    HeldModifiers modifiers;
    bool button_down;
    double x, y;
} Devices;

static AtomState read_key(Devices *devices, const Event *event)
{
    if (!devices->logs_releases)
        return STATE_NO_RELEASES;
    return modifiers_follow(&devices->modifiers, event) ? (AtomState)devices->modifiers.held : 0;
}

static AtomState read_mouse(Devices *devices, size_t index)
{
    const Timeline *timeline = devices->timeline;
    const Event *event = &timeline->events[index];
    bool still = event->x == devices->x && event->y == devices->y;
    if (!isnan(event->x + event->y)) {
        devices->x = event->x;
        devices->y = event->y;
    }
    if (event->kind == EVENT_MOUSE_MOVE)
        return (still ? STATE_STILL : 0) | (devices->button_down ? STATE_BUTTON_DOWN : 0);
    devices->button_down = event->kind == EVENT_MOUSE_DOWN &&
                           mouse_press_is_released(timeline->events, timeline->count, index);
    return 0;
}

AtomState *atom_states(const Timeline *timeline, const AtomSequence *atoms, Modality modality)
{
    AtomState *states = g_new0(AtomState, atoms->count + 1);
    Devices devices = {.timeline = timeline, .x = NAN, .y = NAN};
    devices.logs_releases = events_have_kind(timeline->events, timeline->count, EVENT_KEY_UP);
    for (size_t i = 0; i < atoms->count && modality_has_states(modality); i++) {
        const Event *event = &timeline->events[atoms->events[i]];
        states[i] = event_channel(event->kind) == CHANNEL_KEYS
                        ? read_key(&devices, event)
                        : read_mouse(&devices, atoms->events[i]);
    }
    return states;
}

struct StateSamples {
    size_t symbol_count;
    Random random;
    struct {
        GPtrArray *kept; /* NULL until the symbol occurs */
        uint32_t seen;
    } symbols[];
};

StateSamples *state_samples_new(size_t symbol_count)
{
    StateSamples *samples = g_malloc0(sizeof *samples + symbol_count * sizeof *samples->symbols);
    samples->symbol_count = symbol_count;
    return samples;
}

void state_samples_free(StateSamples *samples)
{
    for (size_t i = 0; i < samples->symbol_count; i++)
        g_clear_pointer(&samples->symbols[i].kept, g_ptr_array_unref);
    g_free(samples);
}

void state_samples_add(StateSamples *samples, Symbol symbol, const AtomState *states)
{
    uint32_t seen = ++samples->symbols[symbol].seen;
    if (seen == 1)
        samples->symbols[symbol].kept = g_ptr_array_new();
    GPtrArray *kept = samples->symbols[symbol].kept;
    if (seen <= SAMPLE_SIZE) {
        g_ptr_array_add(kept, (void *)states);
        return;
    }
    uint32_t place = random_below(&samples->random, seen);
    if (place < SAMPLE_SIZE)
        kept->pdata[place] = (void *)states;
}

uint32_t state_samples_seen(const StateSamples *samples, Symbol symbol)
{
    return samples->symbols[symbol].seen;
}

const GPtrArray *state_samples_of(const StateSamples *samples, Symbol symbol)
{
    return samples->symbols[symbol].kept;
}

#include "data/stimulus.h"

Stimulus *stimulus_new(void)
{
    Stimulus *stimulus = g_atomic_rc_box_new0(Stimulus);
    stimulus->areas = area_set_new();
    return stimulus;
}

Stimulus *stimulus_ref(Stimulus *stimulus)
{
    return stimulus ? g_atomic_rc_box_acquire(stimulus) : NULL;
}

static void stimulus_clear(void *data)
{
    Stimulus *stimulus = data;
    g_bytes_unref(stimulus->image);
    area_set_free(stimulus->areas);
}

void stimulus_unref(Stimulus *stimulus)
{
    g_atomic_rc_box_release_full(stimulus, stimulus_clear);
}

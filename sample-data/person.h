/* One simulated person, and the dice that they go by. */
#pragma once

#include "util/random.h"

#include <glib.h>
#include <stdbool.h>

enum { WIDTH = 1440, HEIGHT = 900 };

typedef struct {
    Random random;
    char row_start[32]; /* participant, session and task */
    int time_ms, x, y;
    int target;     /* the size of what is being clicked, or 0 */
    int pace;       /* milliseconds between keys */
    int clumsiness; /* errors in a hundred keys or actions */
} Person;

static inline int between(Person *person, int low, int high)
{
    return low + (int)random_below(&person->random, (uint32_t)(high - low + 1));
}

static inline bool chance(Person *person, int percent)
{
    return between(person, 1, 100) <= percent;
}

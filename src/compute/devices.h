/* Chooses a back end. */
#pragma once

#include "compute/device.h"

/* The best that there is. The caller closes it. */
Device *device_open(size_t threads);

/* A mock of the Hugging Face hub on the loopback interface, which serves a tiny encoder under
 * any name, and goes wrong as it is told to. */
#pragma once

#include "tests/support/encoders.h"

#include <stdatomic.h>

#define HUB_COMMIT "0123456789012345678901234567890123456789"

typedef struct {
    int port, listener;
    atomic_int status;      /* if set, the answer to everything */
    atomic_int cuts;        /* how many times to hang up halfway through the weights */
    atomic_bool then_stops; /* after the last cut, answers 403 */
    atomic_bool ignores_ranges, garbles;
    atomic_int redirect;           /* a port on "localhost" to send requests for the weights to */
    atomic_bool omits_error_codes; /* from its 404s, as a mirror may */
    atomic_int faults; /* how many more of the requests that hold `fault_if_has` get `fault` */
    const char *fault_if_has;
    const char *fault; /* a status, and any headers after it */
    const char *folder;
    GThread *thread;
    GMutex mutex;
    GString *log;
} Hub;

/* Commands that follow use the latest one started. */
Hub *hub_start(void);
void hub_stop(Hub *hub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hub, hub_stop)

/* The requests since the last call. */
const char *hub_log(Hub *hub);

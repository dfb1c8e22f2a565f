/* A browser reports one press in up to three families of events: pointerdown, touchstart and
 * mousedown. This keeps the first report of each press, release and movement, and tells which rows
 * only echo it. The rows must come in order. */
#pragma once

#include "import/event_names.h"

typedef struct PointerEchoes PointerEchoes;

PointerEchoes *pointer_echoes_new(void);
void pointer_echoes_free(PointerEchoes *echoes);

/* `session` is a hash of the event's session. */
bool pointer_is_echo(PointerEchoes *echoes, uint32_t session, PointerFamily family,
                     const Event *event);

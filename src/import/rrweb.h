/* rrweb's recordings: one file is one session. Moves, presses and scrolls are input events; clicks,
 * entries and page loads are actions, on the elements that the recorded page has. */
#pragma once

#include "import/collector.h"
#include "import/json.h"

typedef struct Replay Replay;

bool is_rrweb_event(const Json *record);

Replay *replay_new(Collector *collector);
void replay_free(Replay *replay);
/* False only when the whole file cannot be read. */
bool replay_add(Replay *replay, const Json *record, size_t line, GError **error);

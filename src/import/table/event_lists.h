/* A dialect's [lists] section, bound to the columns of one table. It reads the lists in a row's
 * cells, of times, positions, keys and buttons, as one event for each item. */
#pragma once

#include "import/event_sink.h"
#include "import/table/dialect.h"

typedef struct EventList EventList;

/* Appends an EventList for each heading that fits the section's `for`. */
void event_lists_bind(const Dialect *dialect, RowRule section, const Header *header,
                      GPtrArray *lists);
void event_list_free(EventList *list);

const char *event_list_group(const EventList *list);
/* What the `*` of `for` stands for: the name of a PsychoPy component, for example. */
const char *event_list_stem(const EventList *list);
bool event_list_reads(const EventList *list, size_t column);

/* Appends the row's events (Event), whose names `strings` owns. Times are in units of `unit_ns`. A
 * bad cell fails with `problem`. */
bool event_list_read(EventList *list, char *const *cells, size_t count, int64_t unit_ns,
                     GStringChunk *strings, GArray *events, GError **problem);

/* Some logs have no events for modifier keys, and say in columns such as ctrlKey which were held.
 * A shortcut there becomes what any other log has: the modifiers go down, and then the key. */
#pragma once

#include "import/table/schema.h"

/* A bit for each field from FIELD_CONTROL_KEY to FIELD_SHIFT_KEY. */
typedef unsigned Modifiers;

/* Takes these fields from the columns that hold anything but true and false, and sets
 * `schema->has_modifiers`. */
void modifier_columns_infer(TableSchema *schema, const RawRow *sample, size_t count);

/* The modifiers that the row's key event implies. `logged` gathers those that have events of their
 * own, which need no implying. */
Modifiers modifiers_of_row(const TableSchema *schema, const RawRow *row, const Event *event,
                           Modifiers *logged);

/* Adds the event, with the modifiers going down just before it and up just after. */
void modifiers_add_around(Modifiers modifiers, EventSink *sink, PendingSession *pending,
                          const Event *event);

/* Reads those parts of a row's event that do not depend on earlier rows. */
#pragma once

#include "import/table/schema.h"

/* Reads the field's cell as a number, which is NaN if the cell is missing. */
bool row_number(const TableSchema *schema, const RawRow *row, LogField field, double *number,
                GError **error);
/* Fails, saying that the row lacks the field. */
bool row_fail_missing(const TableSchema *schema, const RawRow *row, LogField field, GError **error);

/* The field that names the row's button. */
LogField row_button_field(const TableSchema *schema, const RawRow *row);
/* The button, or the direction of a scroll; or NULL. */
const char *row_pointer_name(const TableSchema *schema, const RawRow *row, EventKind kind);
bool row_click_target(const TableSchema *schema, const RawRow *row, ClickTarget *target,
                      GError **error);
/* An event called "down" or "up" is a key's, unless the row has a position and no key other than
 * a button's name. */
EventKind row_key_or_button(const TableSchema *schema, const RawRow *row, const EventName *parsed,
                            bool has_position);
/* Linux gives keys and buttons a `state`: 0 for a release, 1 for a press and 2 for a repeat. */
EventKind row_kind_from_state(const TableSchema *schema, const RawRow *row, const char *state);

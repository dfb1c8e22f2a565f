/* Keeps the columns of a table that hold no field. One that is constant within each session becomes
 * an attribute, and any other a property of the events (data/properties.h). A column that holds a
 * field gives a property too where its cell would be lost: if the row's event does not use that
 * field, or if it is a label, such as the interface, that changes within a session.
 *
 * A column counts as constant until a row shows otherwise. Events that were passed on before that
 * get the property from their session's first row, at the end of the file; so that this is rare,
 * the sample is looked through first.
 *
 * The order of calls is: watch each column, survey the sample, read each row, finish. More columns
 * may be watched between rows. */
#pragma once

#include "import/table/schema.h"

typedef struct OtherColumns OtherColumns;

/* The sink and the schema must outlive the result. */
OtherColumns *other_columns_new(EventSink *sink, const TableSchema *schema);
void other_columns_free(OtherColumns *others);

/* Does nothing if the column has no heading, or is headed as a secret. */
void other_columns_watch(OtherColumns *others, size_t column);
/* Makes a column a property, whatever else it is used for. */
void other_columns_keep(OtherColumns *others, size_t column);
void other_columns_survey(OtherColumns *others, const RawRow *sample, size_t count);

/* The properties of the row's event, which last until the next call; NULL if it has none. `used`
 * has the fields that the event uses. */
const char *other_columns_read(OtherColumns *others, PendingSession *pending, const RawRow *row,
                               FieldSet used);
/* For a row in a secret field, in place of reading it: another column could repeat the secret. */
void other_columns_hide(OtherColumns *others, PendingSession *pending, const RawRow *row);
/* The heading of a column that was constant in every session until this row; or NULL. */
const char *other_columns_changed(const OtherColumns *others, const PendingSession *pending,
                                  const RawRow *row);
/* Gives the sessions their attributes, and notes what was kept. */
void other_columns_finish(OtherColumns *others);

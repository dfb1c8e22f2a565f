#include "import/table/process_columns.h"

#include "util/number_parser.h"
#include "util/string_table.h"
#include "util/text.h"

#define CASE_PREFIX "case:"

static void choose(TableSchema *schema, LogField field, size_t column)
{
    if (!schema_has(schema, field) && !schema->sink->options->column_map[field])
        schema->source[field] = column;
}

/* The first column with one of the headings whose first value is a date or a time of day. */
static size_t find_times(const TableSchema *schema, const char *headings, const RawRow *sample,
                         size_t count)
{
    size_t column = schema_find_column(schema, headings);
    for (size_t i = 0; column != NO_SOURCE && i < count; i++)
        if (column < sample[i].count && !number_is_missing(sample[i].cells[column]))
            return time_parser_observe_timestamp(&(TimeParser){0}, sample[i].cells[column])
                       ? column
                       : NO_SOURCE;
    return NO_SOURCE;
}

/* An activity log has a row for each activity, which happens when it completes. */
static void choose_times(TableSchema *schema, const RawRow *sample, size_t count)
{
    size_t start = find_times(schema, "start starttime starttimestamp startdate", sample, count);
    size_t complete = find_times(
        schema, "complete completetime completetimestamp end endtime endtimestamp enddate", sample,
        count);
    if (schema->sink->options->column_map[FIELD_TIME])
        return;
    if (complete != NO_SOURCE && schema->source[FIELD_TIME] == start)
        schema->source[FIELD_TIME] = complete;
    choose(schema, FIELD_TIME, complete != NO_SOURCE ? complete : start);
    schema->start_column = start;
}

/* pm4py writes a case's attribute X as the column case:X. */
static void rename_case_attributes(TableSchema *schema)
{
    g_autoptr(StringTable) headings = string_table_new();
    for (size_t i = 0; i < schema->columns->len; i++)
        string_table_add(headings, schema_column(schema, i)->heading);
    for (size_t i = 0; i < schema->columns->len; i++) {
        char *heading = schema_column(schema, i)->heading;
        if (!g_str_has_prefix(heading, CASE_PREFIX) || schema_uses_column(schema, i))
            continue;
        const char *name = heading + strlen(CASE_PREFIX);
        if (*name && string_table_find(headings, name) == NO_STRING)
            memmove(heading, name, strlen(name) + 1);
    }
}

static bool always_has_action(const TableSchema *schema, const RawRow *sample, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!schema_text(schema, &sample[i], FIELD_ACTION))
            return false;
    return true;
}

static bool has_ui_operations(const TableSchema *schema, const RawRow *sample, size_t count)
{
    LogField field = schema_has(schema, FIELD_ACTION) ? FIELD_ACTION : FIELD_EVENT;
    for (size_t i = 0; i < count; i++) {
        const char *name = schema_text(schema, &sample[i], field);
        if (name && word_in_list(schema_operation(schema, name), "click type select hover"))
            return true;
    }
    return false;
}

void process_columns_choose(TableSchema *schema, const RawRow *sample, size_t count)
{
    schema->of_cases =
        schema->sink->unique_session_ids || schema_heading_is(schema, FIELD_SESSION, CASE_HEADINGS);
    if (!schema->of_cases || schema->dialect)
        return;
    if (schema_heading_is(schema, FIELD_PARTICIPANT, CUSTOMER_HEADINGS) &&
        !schema->sink->options->column_map[FIELD_PARTICIPANT])
        schema->source[FIELD_PARTICIPANT] = NO_SOURCE;
    schema->keeps_action_names = !has_ui_operations(schema, sample, count);
    choose(schema, FIELD_PARTICIPANT, schema_find_column(schema, "resource resourceid"));
    /* Beside activities, a "state" or "type" is one more property. */
    if (schema_has(schema, FIELD_EVENT) && always_has_action(schema, sample, count))
        schema_keep_column(schema, FIELD_EVENT);
    choose_times(schema, sample, count);
    rename_case_attributes(schema);
}

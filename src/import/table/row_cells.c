#include "import/table/row_cells.h"

#include "util/number_parser.h"
#include "util/text.h"

bool row_fail_missing(const TableSchema *schema, const RawRow *row, LogField field, GError **error)
{
    if (schema->source[field] == NO_SOURCE)
        return fail(
            error,
            "this event needs its %s, and no column holds that\n  name one with --map %s=COLUMN",
            field_name(field), field_name(field));
    if (schema->source[field] >= row->count)
        return fail(error, "the row ends before column \"%s\"", schema_heading(schema, field));
    if (schema->missing.noted && field < LABEL_FIELDS)
        return fail(error,
                    "column \"%s\" is empty, or has a missing value such as NA\n  if that is a "
                    "name, pass --missing ''",
                    schema_heading(schema, field));
    return fail(error, "column \"%s\" is empty", schema_heading(schema, field));
}

bool row_number(const TableSchema *schema, const RawRow *row, LogField field, double *number,
                GError **error)
{
    const char *cell = schema_cell(schema, row, field);
    ParsedNumber parsed;
    *number = NAN;
    if (!cell || !*cell)
        return true;
    if (number_parse(cell, schema->time_parser.decimal, &parsed))
        *number = (double)parsed.whole + parsed.fraction;
    else if (number_is_huge(cell))
        *number = copysign(HUGE_NUMBER, *cell == '-' ? -1 : 1);
    else if (!number_is_missing(cell))
        return fail(error, "\"%s\" in column \"%s\" is not a number", text_excerpt(cell).text,
                    schema_heading(schema, field));
    return true;
}

LogField row_button_field(const TableSchema *schema, const RawRow *row)
{
    return schema_text(schema, row, FIELD_BUTTON) ? FIELD_BUTTON : FIELD_KEY;
}

const char *row_pointer_name(const TableSchema *schema, const RawRow *row, EventKind kind)
{
    const char *name = schema_text(schema, row, row_button_field(schema, row));
    if (!name || kind == EVENT_MOUSE_MOVE || kind == EVENT_GAZE)
        return NULL;
    if (kind == EVENT_SCROLL) {
        if (g_ascii_strcasecmp(name, "up") == 0)
            return "up";
        return g_ascii_strcasecmp(name, "down") == 0 ? "down" : name;
    }
    static const char *const numbers[] = {"0", "1", "2", "3", "4"};
    if ((size_t)key_number(name) < G_N_ELEMENTS(numbers))
        return numbers[key_number(name)];
    return button_canonical(name) ? button_canonical(name) : name;
}

EventKind row_key_or_button(const TableSchema *schema, const RawRow *row, const EventName *parsed,
                            bool has_position)
{
    const char *button = schema_text(schema, row, FIELD_BUTTON);
    const char *key = schema_text(schema, row, FIELD_KEY);
    if (button && g_ascii_strcasecmp(button, "scroll") == 0)
        return EVENT_SCROLL;
    if (!has_position || (key && !button_canonical(key)))
        return parsed->kind;
    return parsed->kind == EVENT_KEY_DOWN ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
}

bool row_click_target(const TableSchema *schema, const RawRow *row, ClickTarget *target,
                      GError **error)
{
    double size = NAN;
    double x = NAN;
    double y = NAN;
    if (!row_number(schema, row, FIELD_TARGET_SIZE, &size, error) ||
        !row_number(schema, row, FIELD_TARGET_X, &x, error) ||
        !row_number(schema, row, FIELD_TARGET_Y, &y, error))
        return false;
    *target = size > 0 ? (ClickTarget){(float)size, (float)x, (float)y} : (ClickTarget){0};
    return true;
}

EventKind row_kind_from_state(const TableSchema *schema, const RawRow *row, const char *state)
{
    const char *key = schema_text(schema, row, FIELD_KEY);
    bool released = word_in_list(state, "0 up UP false");
    if (key && g_str_has_prefix(key, "BTN_"))
        return released ? EVENT_MOUSE_UP : EVENT_MOUSE_DOWN;
    return released ? EVENT_KEY_UP : EVENT_KEY_DOWN;
}

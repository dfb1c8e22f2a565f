#include "import/table/row_events.h"

#include "import/event_names.h"
#include "import/table/secret_columns.h"
#include "util/number_parser.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>

struct RowEventReader {
    TableSchema *schema;
    SpellingCache keys;         /* of char *: the key's name */
    SpellingCache secret_words; /* of a const bool: whether the text names a secret field */
    StringTable *secret_fields; /* the ids and selectors of the secret fields seen so far */
    bool in_secret;             /* a secret field has the focus */
    /* Storage for the texts of the current row. */
    GString *time;
    char *name;
    SmallString skip;
};

RowEventReader *row_events_new(TableSchema *schema)
{
    RowEventReader *reader = g_new0(RowEventReader, 1);
    reader->schema = schema;
    spelling_cache_init(&reader->keys, g_free);
    spelling_cache_init(&reader->secret_words, NULL);
    reader->secret_fields = string_table_new();
    reader->time = g_string_new(NULL);
    return reader;
}

void row_events_free(RowEventReader *reader)
{
    spelling_cache_clear(&reader->keys);
    spelling_cache_clear(&reader->secret_words);
    string_table_free(reader->secret_fields);
    g_string_free(reader->time, true);
    g_free(reader->name);
    g_free(reader);
}

static const char *heading(const TableSchema *schema, LogField field)
{
    return schema_column(schema, schema->source[field])->heading;
}

/* The cell, or NULL if it is empty. */
static const char *nonempty_cell(const TableSchema *schema, const RawRow *row, LogField field)
{
    const char *cell = schema_cell(schema, row, field);
    return cell && *cell ? cell : NULL;
}

bool row_fail_missing(const TableSchema *schema, const RawRow *row, LogField field, GError **error)
{
    if (schema->source[field] == NO_SOURCE)
        return fail(
            error,
            "this event needs its %s, and no column holds that\n  name one with --map %s=COLUMN",
            field_name(field), field_name(field));
    if (schema->source[field] >= row->count)
        return fail(error, "the row ends before column \"%s\"", heading(schema, field));
    return fail(error, "column \"%s\" is empty", heading(schema, field));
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
                    heading(schema, field));
    return true;
}

static bool read_position(const TableSchema *schema, const RawRow *row, Event *event,
                          GError **error)
{
    event->x = event->y = NAN;
    return (!nonempty_cell(schema, row, FIELD_X) && !nonempty_cell(schema, row, FIELD_Y)) ||
           (row_number(schema, row, FIELD_X, &event->x, error) &&
            row_number(schema, row, FIELD_Y, &event->y, error));
}

static inline bool read_time(RowEventReader *reader, const RawRow *row, LogField field,
                             int64_t *time_us, GError **error)
{
    TableSchema *schema = reader->schema;
    *time_us = NO_TIME;
    if (schema->source[field] == NO_SOURCE)
        return true;
    const char *text = schema->source[FIELD_DATE] == NO_SOURCE
                           ? schema_cell(schema, row, field)
                           : schema_time(schema, row, field, reader->time);
    if (!text || !*text)
        return row_fail_missing(schema, row, field, error);
    if (time_parser_read(&schema->time_parser, text, time_us, error))
        return true;
    g_prefix_error(error, "\"%s\" in column \"%s\" ", text_excerpt(text).text,
                   heading(schema, field));
    return false;
}

/* Reads when the key came up, from a release time or a hold time. A keystroke has no release if
 * that cell is empty, or is a release time of 0 after a later press. */
static bool read_release(RowEventReader *reader, const RawRow *row, RowEvent *result,
                         GError **error)
{
    const TableSchema *schema = reader->schema;
    LogField field = schema->source[FIELD_RELEASE] != NO_SOURCE ? FIELD_RELEASE : FIELD_HOLD;
    result->release_us = result->event.time_us;
    if (schema->source[field] == NO_SOURCE)
        return true;
    const char *cell = schema_cell(schema, row, field);
    result->keystroke =
        cell && !number_is_missing(cell) &&
        !(field == FIELD_RELEASE && g_str_equal(cell, "0") && result->event.time_us > 0);
    if (!result->keystroke)
        return true;
    double hold = 0;
    if (field == FIELD_RELEASE ? !read_time(reader, row, field, &result->release_us, error)
                               : !row_number(schema, row, field, &hold, error))
        return false;
    result->release_us += llround(CLAMP(hold * (double)schema->hold_unit_ns / 1000, -1e15, 1e15));
    return result->release_us >= result->event.time_us ||
           fail(error, "by column \"%s\" the key comes up before it goes down",
                heading(schema, field));
}

bool cell_is_true(const char *cell)
{
    return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "yes") == 0 ||
           word_in_list(cell, "1 1.0");
}

static bool names_secret(RowEventReader *reader, const char *cell)
{
    static const bool answers[] = {false, true};
    if (!*cell)
        return false;
    const bool *known = spelling_cache_find(&reader->secret_words, cell);
    if (!known)
        known = spelling_cache_add(&reader->secret_words, cell,
                                   (void *)&answers[is_secret_field(cell)]);
    return *known;
}

static bool cell_shows_secret(RowEventReader *reader, const char *cell, SecretHint hint)
{
    if (hint == SECRET_HINT_FLAG)
        return cell_is_true(cell);
    return names_secret(reader, cell) ||
           (hint == SECRET_HINT_IDENTITY &&
            string_table_find(reader->secret_fields, cell) != NO_STRING);
}

/* Once a field has held a password it always does, even while it shows it as plain text. */
static bool hints_show_secret(RowEventReader *reader, const RawRow *row)
{
    const TableSchema *schema = reader->schema;
    bool found = false;
    for (size_t k = 0; k < schema->hint_columns->len && !found; k++) {
        size_t i = g_array_index(schema->hint_columns, size_t, k);
        found = i < row->count && i != schema->source[FIELD_EVENT] &&
                cell_shows_secret(reader, row->cells[i], schema_column(schema, i)->secret_hint);
    }
    for (size_t i = 0; found && i < MIN(row->count, schema->columns->len); i++)
        if (schema_column(schema, i)->secret_hint == SECRET_HINT_IDENTITY &&
            !number_is_missing(row->cells[i]))
            string_table_add(reader->secret_fields, row->cells[i]);
    return found;
}

static inline bool in_secret_field(RowEventReader *reader, const RawRow *row)
{
    return reader->schema->hint_columns->len > 0 && hints_show_secret(reader, row);
}

/* Some loggers put the key in the column of values, or in that of buttons. */
static LogField key_field(const TableSchema *schema)
{
    if (schema->source[FIELD_KEY] != NO_SOURCE)
        return FIELD_KEY;
    if (schema->source[FIELD_VALUE] != NO_SOURCE)
        return FIELD_VALUE;
    return schema->source[FIELD_BUTTON] != NO_SOURCE ? FIELD_BUTTON : FIELD_KEY;
}

static bool read_key(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    TableSchema *schema = reader->schema;
    LogField field = key_field(schema);
    const char *spelling = schema_cell(schema, row, field);
    if (!spelling)
        return row_fail_missing(schema, row, field, error);
    char *name = spelling_cache_find(&reader->keys, spelling);
    const char *event = schema->key_codes ? schema_cell(schema, row, FIELD_EVENT) : NULL;
    if (event && g_ascii_strcasecmp(event, "keypress") == 0 && key_number(spelling) > 0) {
        g_free(reader->name);
        name = reader->name = key_from_character((gunichar)key_number(spelling));
    } else if (!name) {
        /* The first keys can come after the sample that the schema was inferred from. */
        schema->key_codes |=
            reader->keys.count == 0 && *spelling != '<' && key_number(spelling) >= 10;
        name =
            spelling_cache_add(&reader->keys, spelling, key_canonical(spelling, schema->key_codes));
    }
    result->keyless = !*spelling;
    result->password = in_secret_field(reader, row) || reader->in_secret;
    result->event.name = result->password && !word_in_list(name, "Tab Enter") ? HIDDEN_KEY : name;
    result->event.x = result->event.y = NAN;
    return true;
}

/* The button or the direction of a scroll. */
static const char *pointer_name(const TableSchema *schema, const RawRow *row, EventKind kind)
{
    const char *name = nonempty_cell(schema, row, FIELD_BUTTON);
    name = name ? name : nonempty_cell(schema, row, FIELD_KEY);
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

static bool read_action(RowEventReader *reader, const RawRow *row, const char *name,
                        RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    if (!name) {
        bool lacks_event =
            schema->source[FIELD_ACTION] == NO_SOURCE && !nonempty_cell(schema, row, FIELD_EVENT);
        return row_fail_missing(schema, row, lacks_event ? FIELD_EVENT : FIELD_ACTION, error);
    }
    Event *event = &result->event;
    event->kind = EVENT_ACTION;
    event->name = name[0] == ' ' && !name[1] ? "Space" : name;
    event->role = nonempty_cell(schema, row, FIELD_ROLE);
    event->label = nonempty_cell(schema, row, FIELD_LABEL);
    event->value = nonempty_cell(schema, row, FIELD_VALUE);
    event->value = event->value ? event->value : nonempty_cell(schema, row, FIELD_KEY);
    /* An action can itself name the field, as "enter password" does. */
    result->password = in_secret_field(reader, row) || (event->value && names_secret(reader, name));
    if (result->password) {
        result->secret = event->value;
        event->value = NULL;
        event->name = key_is_printable(event->name) ? HIDDEN_KEY : event->name;
    }
    if (event->role || event->label) {
        EventSpelling *spelling = schema_spelling(schema, event->name);
        if (!spelling->operation)
            spelling->operation = operation_canonical(event->name);
        event->name = spelling->operation;
    }
    return true;
}

/* An event called "down" or "up" is a key's, unless the row has a position and no key other than
 * a button's name. */
static EventKind key_or_button(const TableSchema *schema, const RawRow *row, EventName parsed,
                               bool has_position)
{
    const char *button = nonempty_cell(schema, row, FIELD_BUTTON);
    const char *key = nonempty_cell(schema, row, FIELD_KEY);
    if (button && g_ascii_strcasecmp(button, "scroll") == 0)
        return EVENT_SCROLL;
    if (!has_position || (key && !button_canonical(key)))
        return parsed.kind;
    return parsed.kind == EVENT_KEY_DOWN ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
}

static bool read_target(const TableSchema *schema, const RawRow *row, ClickTarget *target,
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

static bool read_input(RowEventReader *reader, const RawRow *row, EventName parsed,
                       RowEvent *result, GError **error)
{
    TableSchema *schema = reader->schema;
    Event *event = &result->event;
    bool has_position = !isnan(event->x) && !isnan(event->y);
    event->kind = parsed.category == EVENT_NAME_KEY_OR_BUTTON
                      ? key_or_button(schema, row, parsed, has_position)
                      : parsed.kind;
    const char *pressed = nonempty_cell(schema, row, FIELD_PRESSED);
    if (pressed && parsed.category == EVENT_NAME_KEYSTROKE) {
        event->kind = cell_is_true(pressed) ? EVENT_KEY_DOWN : EVENT_KEY_UP;
        return read_key(reader, row, result, error);
    }
    if (pressed && event->kind == EVENT_CLICK)
        event->kind = cell_is_true(pressed) ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
    if (event->kind == EVENT_CLICK) {
        event->role = nonempty_cell(schema, row, FIELD_ROLE);
        event->label = nonempty_cell(schema, row, FIELD_LABEL);
    }
    if (event->kind == EVENT_KEY_DOWN || event->kind == EVENT_KEY_UP) {
        schema->has_presses |= parsed.category == EVENT_NAME_INPUT && parsed.kind == EVENT_KEY_DOWN;
        if (parsed.category == EVENT_NAME_KEYSTROKE && schema->has_presses)
            result->skip = "\"keypress\" events, which repeat a keydown";
        result->keystroke = parsed.category == EVENT_NAME_KEYSTROKE && !schema->has_releases;
        return read_key(reader, row, result, error) && read_release(reader, row, result, error);
    }
    bool needs_position = event->kind == EVENT_MOUSE_MOVE ||
                          (event->kind == EVENT_GAZE && schema->source[FIELD_X] == NO_SOURCE);
    if (!has_position &&
        (needs_position || (event->kind != EVENT_GAZE && isnan(event->x) != isnan(event->y))))
        return row_fail_missing(schema, row, isnan(event->x) ? FIELD_X : FIELD_Y, error);
    if (event->kind == EVENT_SCROLL && parsed.category == EVENT_NAME_KEY_OR_BUTTON)
        parsed.name = parsed.kind == EVENT_KEY_DOWN ? "down" : "up";
    event->name = parsed.name ? parsed.name : pointer_name(schema, row, event->kind);
    return !event_is_mouse_button(event->kind) || read_target(schema, row, &event->target, error);
}

bool row_events_read(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    *result = (RowEvent){0};
    Event *event = &result->event;
    if (!read_time(reader, row, FIELD_TIME, &event->time_us, error) ||
        !read_position(schema, row, event, error))
        return false;
    const char *spelling = nonempty_cell(schema, row, FIELD_EVENT);
    const char *action = nonempty_cell(schema, row, FIELD_ACTION);
    /* A keystroke among UI actions is typing all the same. */
    EventName parsed = spelling || action
                           ? schema_spelling(schema, spelling ? spelling : action)->parsed
                           : (EventName){0};
    bool is_key_event = parsed.category == EVENT_NAME_KEYSTROKE ||
                        (parsed.category == EVENT_NAME_INPUT && event_name_is_of_key(parsed));
    if (is_key_event && (nonempty_cell(schema, row, FIELD_KEY) ||
                         (nonempty_cell(schema, row, FIELD_VALUE) &&
                          key_is_printable(nonempty_cell(schema, row, FIELD_VALUE)))))
        return read_input(reader, row, parsed, result, error);
    /* Key rows may not say where they were typed, but the rows that move the focus do. */
    if (parsed.focus != FOCUS_STAYS && schema->source[FIELD_KEY] != NO_SOURCE)
        reader->in_secret = parsed.focus == FOCUS_ENTERS && in_secret_field(reader, row);
    if (!spelling) {
        if (schema->source[FIELD_EVENT] != NO_SOURCE || schema->default_kind == EVENT_ACTION)
            return read_action(reader, row, action, result, error);
        EventName implied = {schema->keystroke_rows ? EVENT_NAME_KEYSTROKE : EVENT_NAME_INPUT,
                             .kind = schema->default_kind};
        return read_input(reader, row, implied, result, error);
    }
    if (parsed.category == EVENT_NAME_INPUT) {
        if (parsed.kind != EVENT_ACTION)
            return read_input(reader, row, parsed, result, error);
        const char *name = action ? action : nonempty_cell(schema, row, FIELD_KEY);
        return read_action(reader, row, name, result, error);
    }
    /* A name such as "click" is an input event in a log of input, and an action in any other. */
    bool on_element =
        nonempty_cell(schema, row, FIELD_LABEL) || nonempty_cell(schema, row, FIELD_ROLE);
    bool is_element_click = parsed.kind == EVENT_CLICK && isnan(event->x) && on_element;
    if (schema->input_log && parsed.category != EVENT_NAME_UNKNOWN && !is_element_click)
        return read_input(reader, row, parsed, result, error);
    if (!schema->input_log || action || is_element_click ||
        (on_element && nonempty_cell(schema, row, FIELD_VALUE)))
        return read_action(reader, row, action ? action : spelling, result, error);
    reader->skip = small_printf("\"%s\" events", text_excerpt(spelling).text);
    result->skip = reader->skip.text;
    return true;
}

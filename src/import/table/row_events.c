#include "import/table/row_events.h"

#include "import/table/lifecycles.h"
#include "import/table/pointer_echoes.h"
#include "import/table/secret_rows.h"
#include "util/number_parser.h"
#include "util/text.h"

#include <math.h>

struct RowEventReader {
    TableSchema *schema;
    SpellingCache keys; /* of char *: the key's name */
    SecretRows secrets;
    PointerEchoes *echoes;      /* NULL until a row needs them */
    Modifiers logged_modifiers; /* those that have had rows of their own */
    bool noted_units;           /* the note on mixed units has been made */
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
    secret_rows_init(&reader->secrets);
    reader->time = g_string_new(NULL);
    return reader;
}

void row_events_free(RowEventReader *reader)
{
    spelling_cache_clear(&reader->keys);
    secret_rows_clear(&reader->secrets);
    g_clear_pointer(&reader->echoes, pointer_echoes_free);
    g_string_free(reader->time, true);
    g_free(reader->name);
    g_free(reader);
}

static bool read_position(const TableSchema *schema, const RawRow *row, Event *event,
                          GError **error)
{
    return (!schema_text(schema, row, FIELD_X) && !schema_text(schema, row, FIELD_Y)) ||
           (row_number(schema, row, FIELD_X, &event->x, error) &&
            row_number(schema, row, FIELD_Y, &event->y, error));
}

G_GNUC_NO_INLINE static bool fail_time(const TableSchema *schema, const char *text, LogField field,
                                       GError **error)
{
    g_prefix_error(error, "\"%s\" in column \"%s\" ", text_excerpt(text).text,
                   schema_heading(schema, field));
    return false;
}

static inline bool read_time(RowEventReader *reader, const RawRow *row, LogField field,
                             int64_t *time_us, GError **error)
{
    TableSchema *schema = reader->schema;
    if (!schema_has(schema, field)) {
        *time_us = NO_TIME;
        return true;
    }
    bool in_one_column = !schema_has(schema, FIELD_DATE) && schema->start_column == NO_SOURCE;
    const char *text = in_one_column ? schema_cell(schema, row, field)
                                     : schema_time(schema, row, field, reader->time);
    if (!text || !*text)
        return row_fail_missing(schema, row, field, error);
    return time_parser_read(&schema->time_parser, text, time_us, error) ||
           fail_time(schema, text, field, error);
}

/* Reads when the key came up, from a release time or a hold time. A keystroke has no release if
 * that cell is empty, or is a release time of 0 after a later press. */
static bool read_release(RowEventReader *reader, const RawRow *row, RowEvent *result,
                         GError **error)
{
    const TableSchema *schema = reader->schema;
    LogField field = schema->source[FIELD_RELEASE] != NO_SOURCE ? FIELD_RELEASE : FIELD_HOLD;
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
                schema_heading(schema, field));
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

static const char *cached_key(RowEventReader *reader, const char *spelling)
{
    const char *name = spelling_cache_find(&reader->keys, spelling);
    if (name)
        return name;
    TableSchema *schema = reader->schema;
    /* The first keys can come after the sample that the schema was inferred from. */
    schema->key_codes |= reader->keys.count == 0 && *spelling != '<' && key_number(spelling) >= 10;
    return spelling_cache_add(&reader->keys, spelling, key_canonical(spelling, schema->key_codes));
}

/* The name of a key that is written as a number; NULL if the codes are not known ones. */
static const char *coded_key(RowEventReader *reader, const RawRow *row, const EventName *parsed,
                             const char *spelling, GError **error)
{
    if (parsed->key_coder) {
        fail(error,
             "the key %s is a code of %s, and only those of Windows and JavaScript are known",
             spelling, parsed->key_coder);
        return NULL;
    }
    const char *event = schema_cell(reader->schema, row, FIELD_EVENT);
    if (!event ||
        (g_ascii_strcasecmp(event, "keypress") != 0 && g_ascii_strcasecmp(event, "WM_CHAR") != 0))
        return cached_key(reader, spelling);
    g_free(reader->name);
    return reader->name = key_from_character((gunichar)key_number(spelling));
}

static bool read_key(RowEventReader *reader, const RawRow *row, const EventName *parsed,
                     RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    LogField field = key_field(schema);
    const char *spelling = schema_cell(schema, row, field);
    if (!spelling)
        return row_fail_missing(schema, row, field, error);
    const char *name = schema->key_codes && !result->skip && key_number(spelling) > 0
                           ? coded_key(reader, row, parsed, spelling, error)
                           : cached_key(reader, spelling);
    if (!name)
        return false;
    if (schema->code_column < row->count && *row->cells[schema->code_column] &&
        key_is_placeholder(name) && *spelling)
        name = cached_key(reader, row->cells[schema->code_column]);
    result->keyless = !*spelling;
    result->used |= FIELD_BIT(field);
    result->password =
        row_is_in_secret_field(&reader->secrets, schema, row) || reader->secrets.has_focus;
    result->event.name = result->password && !word_in_list(name, "Tab Enter") ? HIDDEN_KEY : name;
    if (result->password && !(result->used & FIELD_BIT(FIELD_VALUE)))
        result->secret = schema_text(schema, row, FIELD_VALUE); /* the field's text so far */
    result->event.x = result->event.y = NAN;
    if (schema->has_modifiers && !result->password)
        result->modifiers =
            modifiers_of_row(schema, row, &result->event, &reader->logged_modifiers);
    return true;
}

static bool read_action(RowEventReader *reader, const RawRow *row, const char *name,
                        RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    if (!name) {
        bool lacks_event =
            schema->source[FIELD_ACTION] == NO_SOURCE && !schema_text(schema, row, FIELD_EVENT);
        return row_fail_missing(schema, row, lacks_event ? FIELD_EVENT : FIELD_ACTION, error);
    }
    Event *event = &result->event;
    event->kind = EVENT_ACTION;
    event->name = name[0] == ' ' && !name[1] ? "Space" : name;
    event->role = schema_text(schema, row, FIELD_ROLE);
    event->label = schema_text(schema, row, FIELD_LABEL);
    LogField value = schema_text(schema, row, FIELD_VALUE) ? FIELD_VALUE : FIELD_KEY;
    event->value = schema_text(schema, row, value);
    result->used |= FIELD_BIT(FIELD_ACTION) | ELEMENT_FIELDS | FIELD_BIT(value) |
                    (schema_text(schema, row, FIELD_ACTION) ? 0 : FIELD_BIT(FIELD_EVENT)) |
                    (isnan(event->x + event->y) ? 0 : POSITION_FIELDS);
    /* An action can itself name the field, as "enter password" does. */
    result->password = row_is_in_secret_field(&reader->secrets, schema, row) ||
                       (event->value && secret_rows_names_secret(&reader->secrets, name));
    if (result->password) {
        result->secret = event->value;
        event->value = NULL;
        event->name = key_is_printable(event->name) ? HIDDEN_KEY : event->name;
    }
    if ((event->role || event->label) && !schema->keeps_action_names &&
        !(schema->dialect && schema->dialect->keeps_others))
        event->name = schema_operation(schema, event->name);
    return true;
}

/* Whether a browser has reported this press, release or movement already. */
static bool is_echo(RowEventReader *reader, const RawRow *row, PointerFamily family,
                    const Event *event)
{
    TableSchema *schema = reader->schema;
    schema->has_touches |= family > FAMILY_MOUSE;
    if (!schema->has_touches || family == FAMILY_NONE)
        return false;
    if (!reader->echoes)
        reader->echoes = pointer_echoes_new();
    return pointer_is_echo(reader->echoes, schema_session_hash(schema, row), family, event);
}

/* The fields that an event of the mouse or of gaze uses. In a secret field, a key or a value counts
 * as used, so that it is not kept. */
static FieldSet pointer_fields(RowEventReader *reader, const RawRow *row, EventKind kind)
{
    const TableSchema *schema = reader->schema;
    FieldSet used = POSITION_FIELDS;
    if (kind == EVENT_GAZE)
        used |= SECOND_EYE_FIELDS;
    else if (kind != EVENT_MOUSE_MOVE)
        used |= FIELD_BIT(row_button_field(schema, row));
    if (event_is_mouse_button(kind))
        used |= TARGET_FIELDS;
    if (kind == EVENT_CLICK)
        used |= ELEMENT_FIELDS;
    if ((schema_text(schema, row, FIELD_KEY) || schema_text(schema, row, FIELD_VALUE)) &&
        (reader->secrets.has_focus || row_is_in_secret_field(&reader->secrets, schema, row)))
        used |= FIELD_BIT(FIELD_KEY) | FIELD_BIT(FIELD_VALUE);
    return used;
}

/* Reads an event of the mouse or of gaze, whose kind is set. */
static bool read_pointer(RowEventReader *reader, const RawRow *row, const EventName *parsed,
                         RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    Event *event = &result->event;
    const char *pressed =
        event->kind == EVENT_CLICK ? schema_text(schema, row, FIELD_PRESSED) : NULL;
    if (pressed)
        event->kind = cell_is_true(pressed) ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
    result->used |=
        pointer_fields(reader, row, event->kind) | (pressed ? FIELD_BIT(FIELD_PRESSED) : 0);
    if (event->kind == EVENT_CLICK) {
        event->role = schema_text(schema, row, FIELD_ROLE);
        event->label = schema_text(schema, row, FIELD_LABEL);
    }
    bool needs_position = event->kind == EVENT_MOUSE_MOVE ||
                          (event->kind == EVENT_GAZE && !schema_has(schema, FIELD_X));
    if (isnan(event->x + event->y) &&
        (needs_position || (event->kind != EVENT_GAZE && isnan(event->x) != isnan(event->y))))
        return row_fail_missing(schema, row, isnan(event->x) ? FIELD_X : FIELD_Y, error);
    if (is_echo(reader, row, parsed->family, event))
        result->skip = "mouse, touch or pointer events that repeat one another";
    if (event->kind == EVENT_SCROLL && parsed->category == EVENT_NAME_KEY_OR_BUTTON)
        event->name = parsed->kind == EVENT_KEY_DOWN ? "down" : "up";
    else
        event->name = parsed->name ? parsed->name : row_pointer_name(schema, row, event->kind);
    return !event_is_mouse_button(event->kind) ||
           row_click_target(schema, row, &event->target, error);
}

static bool read_input(RowEventReader *reader, const RawRow *row, const EventName *parsed,
                       RowEvent *result, GError **error)
{
    TableSchema *schema = reader->schema;
    Event *event = &result->event;
    event->kind = parsed->kind;
    result->used |= FIELD_BIT(schema_text(schema, row, FIELD_EVENT) ? FIELD_EVENT : FIELD_ACTION);
    if (parsed->category == EVENT_NAME_INPUT) {
        schema->has_presses |= parsed->kind == EVENT_KEY_DOWN;
    } else if (parsed->category == EVENT_NAME_KEY_OR_BUTTON) {
        event->kind = row_key_or_button(schema, row, parsed, !isnan(event->x + event->y));
    } else if (parsed->category == EVENT_NAME_KEY_STATE) {
        LogField field = schema_has(schema, FIELD_PRESSED) ? FIELD_PRESSED : FIELD_VALUE;
        if (!schema_text(schema, row, field))
            return row_fail_missing(schema, row, field, error);
        const char *key = schema_text(schema, row, FIELD_KEY);
        if (key && g_str_has_prefix(key, "BTN_TOOL_"))
            result->skip = "BTN_TOOL events, which say what touches and are no presses";
        result->used |= FIELD_BIT(field);
        event->kind = row_kind_from_state(schema, row, schema_text(schema, row, field));
    } else if (parsed->category == EVENT_NAME_KEYSTROKE) {
        const char *pressed = schema_text(schema, row, FIELD_PRESSED);
        if (pressed) {
            result->used |= FIELD_BIT(FIELD_PRESSED);
            event->kind = cell_is_true(pressed) ? EVENT_KEY_DOWN : EVENT_KEY_UP;
            return read_key(reader, row, parsed, result, error);
        }
        result->skip = schema->has_presses ? "\"keypress\" events, which repeat a keydown" : NULL;
        result->keystroke = !schema->has_releases;
    }
    if (event->kind != EVENT_KEY_DOWN && event->kind != EVENT_KEY_UP)
        return read_pointer(reader, row, parsed, result, error);
    result->release_us = event->time_us;
    return read_key(reader, row, parsed, result, error) &&
           (!schema->keystroke_rows || read_release(reader, row, result, error));
}

/* Reads a row that does not name its event. */
static bool read_implied(RowEventReader *reader, const RawRow *row, RowEvent *result,
                         GError **error)
{
    const TableSchema *schema = reader->schema;
    EventName implied = {schema->keystroke_rows ? EVENT_NAME_KEYSTROKE : EVENT_NAME_INPUT,
                         .kind = schema->default_kind};
    return read_input(reader, row, &implied, result, error);
}

/* Reads a row whose event column holds `spelling`, a name that not only input loggers write. */
static bool read_doubtful(RowEventReader *reader, const RawRow *row, const char *spelling,
                          const EventName *parsed, RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    const char *action = schema_text(schema, row, FIELD_ACTION);
    if (!schema->input_log)
        return read_action(reader, row, action ? action : spelling, result, error);
    /* A name such as "click" is an input event in a log of input, and an action in any other. */
    bool on_element = schema_text(schema, row, FIELD_LABEL) || schema_text(schema, row, FIELD_ROLE);
    bool is_element_click = parsed->kind == EVENT_CLICK && isnan(result->event.x) && on_element;
    if (parsed->category != EVENT_NAME_UNKNOWN && !is_element_click)
        return read_input(reader, row, parsed, result, error);
    if (schema->has_messages && !isnan(result->event.x))
        return read_implied(reader, row, result, error);
    if (action || is_element_click || (on_element && schema_text(schema, row, FIELD_VALUE)))
        return read_action(reader, row, action ? action : spelling, result, error);
    reader->skip = small_printf("\"%s\" events", text_excerpt(spelling).text);
    result->skip = reader->skip.text;
    return true;
}

/* A keystroke among UI actions is typing all the same. */
static bool is_typing(const TableSchema *schema, const RawRow *row, const EventName *parsed)
{
    if (parsed->category != EVENT_NAME_KEYSTROKE &&
        (parsed->category != EVENT_NAME_INPUT || !event_name_is_of_key(*parsed)))
        return false;
    const char *value = schema_text(schema, row, FIELD_VALUE);
    return schema_text(schema, row, FIELD_KEY) || (value && key_is_printable(value));
}

static bool read_event(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->schema;
    const char *spelling = schema_text(schema, row, FIELD_EVENT);
    const char *name = spelling ? spelling : schema_text(schema, row, FIELD_ACTION);
    /* Only a row with a key or a value can be typing, whatever its action is called. */
    if (spelling || (name && (schema_has(schema, FIELD_KEY) || schema_has(schema, FIELD_VALUE)))) {
        const EventName *parsed = &schema_spelling(schema, name)->parsed;
        if ((spelling && parsed->category == EVENT_NAME_INPUT && parsed->kind != EVENT_ACTION) ||
            is_typing(schema, row, parsed))
            return read_input(reader, row, parsed, result, error);
        /* Key rows may not say where they were typed, but the rows that move the focus do. */
        if (parsed->focus != FOCUS_STAYS && schema_has(schema, FIELD_KEY))
            reader->secrets.has_focus = parsed->focus == FOCUS_ENTERS &&
                                        row_is_in_secret_field(&reader->secrets, schema, row);
        if (spelling && parsed->category != EVENT_NAME_INPUT)
            return read_doubtful(reader, row, spelling, parsed, result, error);
        if (spelling) { /* the event is called "action" */
            result->used |= FIELD_BIT(FIELD_EVENT);
            name = schema_text(schema, row, FIELD_ACTION);
            return read_action(reader, row, name ? name : schema_text(schema, row, FIELD_KEY),
                               result, error);
        }
    }
    if (name || schema->default_kind == EVENT_ACTION ||
        (schema_has(schema, FIELD_EVENT) && !schema->has_messages))
        return read_action(reader, row, name, result, error);
    return read_implied(reader, row, result, error);
}

bool row_events_read(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    TableSchema *schema = reader->schema;
    static const RowEvent blank = {.event = {.x = NAN, .y = NAN}};
    *result = blank;
    if (schema->lifecycles && (result->skip = lifecycles_skip(schema->lifecycles, schema, row)))
        return true;
    if (!read_time(reader, row, FIELD_TIME, &result->event.time_us, error) ||
        !read_position(schema, row, &result->event, error))
        return false;
    if (G_UNLIKELY(schema->time_parser.mixed_units) && !reader->noted_units) {
        event_sink_note(schema->sink,
                        "column \"%s\" mixes units of time: each was taken in the unit that makes "
                        "it a date like the others",
                        schema_heading(schema, FIELD_TIME));
        reader->noted_units = true;
    }
    return read_event(reader, row, result, error);
}

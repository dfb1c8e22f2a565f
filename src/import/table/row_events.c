#include "import/table/row_events.h"

#include "import/event_names.h"
#include "import/table/secret_columns.h"
#include "util/number_parser.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>

enum { MAX_SPELLINGS = 10000, LONGEST_SPELLING = 500 }; /* that are remembered */

struct RowEventReader {
    TableSchema *layout;
    GHashTable *words;          /* spelling -> EventName */
    GHashTable *keys;           /* spelling -> key name */
    StringTable *secret_fields; /* cells that identify them */
    GHashTable *harmless;       /* cells that name no secret field */
    bool in_secret;             /* one has the focus */
    GString *time;              /* these hold text of the current row */
    char *name;
    SmallString skip;
};

RowEventReader *row_events_new(TableSchema *schema)
{
    RowEventReader *reader = g_new0(RowEventReader, 1);
    reader->layout = schema;
    reader->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reader->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reader->secret_fields = string_table_new();
    reader->harmless = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->time = g_string_new(NULL);
    return reader;
}

void row_events_free(RowEventReader *reader)
{
    g_hash_table_unref(reader->words);
    g_hash_table_unref(reader->keys);
    string_table_free(reader->secret_fields);
    g_hash_table_unref(reader->harmless);
    g_string_free(reader->time, true);
    g_free(reader->name);
    g_free(reader);
}

static const char *heading(const TableSchema *schema, LogField field)
{
    return schema_column(schema, schema->source[field])->heading;
}

/* The cell, or NULL if it is empty. */
static const char *filled(const TableSchema *schema, const RawRow *row, LogField field)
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

static bool read_time(RowEventReader *reader, const RawRow *row, LogField field, int64_t *time_us,
                      GError **error)
{
    TableSchema *schema = reader->layout;
    *time_us = NO_TIME;
    if (schema->source[field] == NO_SOURCE)
        return true;
    const char *text = schema_time(schema, row, field, reader->time);
    if (!text || !*text)
        return row_fail_missing(schema, row, field, error);
    if (time_parser_read(&schema->time_parser, text, time_us, error))
        return true;
    g_prefix_error(error, "\"%s\" in column \"%s\" ", text_excerpt(text).text,
                   heading(schema, field));
    return false;
}

/* A keystroke whose row leaves its release empty, or 0 after a later press, has none. */
static bool read_release(RowEventReader *reader, const RawRow *row, RowEvent *result,
                         GError **error)
{
    const TableSchema *schema = reader->layout;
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

static EventName word_for(RowEventReader *reader, const char *spelling)
{
    const EventName *known = g_hash_table_lookup(reader->words, spelling);
    if (known)
        return *known;
    EventName word = event_name_parse(spelling);
    if (g_hash_table_size(reader->words) == MAX_SPELLINGS)
        g_hash_table_remove_all(reader->words);
    g_hash_table_insert(reader->words, g_strdup(spelling), g_memdup2(&word, sizeof word));
    return word;
}

bool cell_is_true(const char *cell)
{
    return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "yes") == 0 ||
           word_in_list(cell, "1 1.0");
}

static bool names_secret(RowEventReader *reader, const char *cell)
{
    if (!cell || g_hash_table_contains(reader->harmless, cell))
        return false;
    if (is_secret_field(cell))
        return true;
    if (g_hash_table_size(reader->harmless) == MAX_SPELLINGS)
        g_hash_table_remove_all(reader->harmless);
    if (strlen(cell) <= LONGEST_SPELLING)
        g_hash_table_add(reader->harmless, g_strdup(cell));
    return false;
}

/* Once a field has held a password it always does, even while it shows it as plain text. */
static bool in_secret_field(RowEventReader *reader, const RawRow *row)
{
    const TableSchema *schema = reader->layout;
    size_t count = MIN(row->count, schema->columns->len);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        SecretHint hint = i == schema->source[FIELD_EVENT] ? SECRET_HINT_NONE
                                                           : schema_column(schema, i)->secret_hint;
        found = hint == SECRET_HINT_FLAG
                    ? cell_is_true(row->cells[i])
                    : hint != SECRET_HINT_NONE && names_secret(reader, row->cells[i]);
        found |= hint == SECRET_HINT_IDENTITY &&
                 string_table_find(reader->secret_fields, row->cells[i]) != NO_STRING;
    }
    for (size_t i = 0; found && i < count; i++)
        if (schema_column(schema, i)->secret_hint == SECRET_HINT_IDENTITY &&
            !number_is_missing(row->cells[i]))
            string_table_add(reader->secret_fields, row->cells[i]);
    return found;
}

/* Key rows may not say where they were typed, but the rows that move the focus do. */
static void follow_focus(RowEventReader *reader, const RawRow *row, const char *event)
{
    g_autofree char *folded = text_fold(event);
    if (word_in_list(folded, "focus focusin"))
        reader->in_secret = in_secret_field(reader, row);
    else if (word_in_list(folded, "blur focusout submit"))
        reader->in_secret = false;
}

static bool read_key(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    TableSchema *schema = reader->layout;
    LogField field = schema->source[FIELD_KEY] != NO_SOURCE      ? FIELD_KEY
                     : schema->source[FIELD_VALUE] != NO_SOURCE  ? FIELD_VALUE
                     : schema->source[FIELD_BUTTON] != NO_SOURCE ? FIELD_BUTTON
                                                                 : FIELD_KEY;
    const char *spelling = schema_cell(schema, row, field);
    if (!spelling)
        return row_fail_missing(schema, row, field, error);
    char *name = g_hash_table_lookup(reader->keys, spelling);
    const char *event = schema_cell(schema, row, FIELD_EVENT);
    if (schema->key_codes && event && g_ascii_strcasecmp(event, "keypress") == 0 &&
        key_number(spelling) > 0) {
        g_free(reader->name);
        name = reader->name = key_from_character((gunichar)key_number(spelling));
    } else if (!name) {
        /* The first keys can come after the rows that settled the layout. */
        schema->key_codes |=
            g_hash_table_size(reader->keys) == 0 && *spelling != '<' && key_number(spelling) >= 10;
        name = key_canonical(spelling, schema->key_codes);
        if (g_hash_table_size(reader->keys) == MAX_SPELLINGS)
            g_hash_table_remove_all(reader->keys);
        g_hash_table_insert(reader->keys, g_strdup(spelling), name);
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
    const char *name = filled(schema, row, FIELD_BUTTON);
    name = name ? name : filled(schema, row, FIELD_KEY);
    if (!name || kind == EVENT_MOUSE_MOVE || kind == EVENT_GAZE)
        return NULL;
    if (kind == EVENT_SCROLL)
        return g_ascii_strcasecmp(name, "up") == 0     ? "up"
               : g_ascii_strcasecmp(name, "down") == 0 ? "down"
                                                       : name;
    static const char *const numbers[] = {"0", "1", "2", "3", "4"};
    if ((size_t)key_number(name) < G_N_ELEMENTS(numbers))
        return numbers[key_number(name)];
    return button_canonical(name) ? button_canonical(name) : name;
}

static bool read_action(RowEventReader *reader, const RawRow *row, const char *name,
                        RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->layout;
    if (!name)
        return row_fail_missing(schema, row,
                                schema->source[FIELD_ACTION] == NO_SOURCE &&
                                        !filled(schema, row, FIELD_EVENT)
                                    ? FIELD_EVENT
                                    : FIELD_ACTION,
                                error);
    Event *event = &result->event;
    event->kind = EVENT_ACTION;
    event->name = g_str_equal(name, " ") ? "Space" : name;
    event->role = filled(schema, row, FIELD_ROLE);
    event->label = filled(schema, row, FIELD_LABEL);
    event->value = filled(schema, row, FIELD_VALUE);
    event->value = event->value ? event->value : filled(schema, row, FIELD_KEY);
    /* An action can itself name the field, as "enter password" does. */
    result->password = in_secret_field(reader, row) || (event->value && is_secret_field(name));
    if (result->password) {
        result->secret = event->value;
        event->value = NULL;
        event->name = key_is_printable(event->name) ? HIDDEN_KEY : event->name;
    }
    if (event_has_element(event)) {
        g_free(reader->name);
        event->name = reader->name = operation_canonical(event->name);
    }
    return true;
}

/* "down" and "up" are of a key if the row has one, unless it is a button's name beside a place. */
static EventKind key_or_button(const TableSchema *schema, const RawRow *row, EventName word,
                               bool placed)
{
    const char *button = filled(schema, row, FIELD_BUTTON);
    const char *key = filled(schema, row, FIELD_KEY);
    if (button && g_ascii_strcasecmp(button, "scroll") == 0)
        return EVENT_SCROLL;
    if (!placed || (key && !button_canonical(key)))
        return word.kind;
    return word.kind == EVENT_KEY_DOWN ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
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

static bool read_input(RowEventReader *reader, const RawRow *row, EventName word, RowEvent *result,
                       GError **error)
{
    TableSchema *schema = reader->layout;
    Event *event = &result->event;
    bool placed = !isnan(event->x) && !isnan(event->y);
    event->kind = word.category == EVENT_NAME_KEY_OR_BUTTON
                      ? key_or_button(schema, row, word, placed)
                      : word.kind;
    const char *pressed = filled(schema, row, FIELD_PRESSED);
    if (pressed && word.category == EVENT_NAME_KEYSTROKE) {
        event->kind = cell_is_true(pressed) ? EVENT_KEY_DOWN : EVENT_KEY_UP;
        return read_key(reader, row, result, error);
    }
    if (pressed && event->kind == EVENT_CLICK)
        event->kind = cell_is_true(pressed) ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
    if (event->kind == EVENT_CLICK) {
        event->role = filled(schema, row, FIELD_ROLE);
        event->label = filled(schema, row, FIELD_LABEL);
    }
    if (event_channel(event->kind) == CHANNEL_KEYS) {
        schema->has_presses |= word.category == EVENT_NAME_INPUT && word.kind == EVENT_KEY_DOWN;
        if (word.category == EVENT_NAME_KEYSTROKE && schema->has_presses)
            result->skip = "\"keypress\" events, which repeat a keydown";
        result->keystroke = word.category == EVENT_NAME_KEYSTROKE && !schema->has_releases;
        return read_key(reader, row, result, error) && read_release(reader, row, result, error);
    }
    bool needs_place = event->kind == EVENT_MOUSE_MOVE ||
                       (event->kind == EVENT_GAZE && schema->source[FIELD_X] == NO_SOURCE);
    if (!placed &&
        (needs_place || (event->kind != EVENT_GAZE && isnan(event->x) != isnan(event->y))))
        return row_fail_missing(schema, row, isnan(event->x) ? FIELD_X : FIELD_Y, error);
    if (event->kind == EVENT_SCROLL && word.category == EVENT_NAME_KEY_OR_BUTTON)
        word.name = word.kind == EVENT_KEY_DOWN ? "down" : "up";
    event->name = word.name ? word.name : pointer_name(schema, row, event->kind);
    return !event_is_mouse_button(event->kind) || read_target(schema, row, &event->target, error);
}

bool row_events_read(RowEventReader *reader, const RawRow *row, RowEvent *result, GError **error)
{
    const TableSchema *schema = reader->layout;
    *result = (RowEvent){0};
    Event *event = &result->event;
    if (!read_time(reader, row, FIELD_TIME, &event->time_us, error) ||
        !row_number(schema, row, FIELD_X, &event->x, error) ||
        !row_number(schema, row, FIELD_Y, &event->y, error))
        return false;
    const char *spelling = filled(schema, row, FIELD_EVENT);
    const char *action = filled(schema, row, FIELD_ACTION);
    /* A keystroke among UI actions is typing all the same. */
    EventName word =
        spelling || action ? word_for(reader, spelling ? spelling : action) : (EventName){0};
    bool of_key = word.category == EVENT_NAME_KEYSTROKE ||
                  (word.category == EVENT_NAME_INPUT && event_channel(word.kind) == CHANNEL_KEYS);
    if (of_key &&
        (filled(schema, row, FIELD_KEY) ||
         (filled(schema, row, FIELD_VALUE) && key_is_printable(filled(schema, row, FIELD_VALUE)))))
        return read_input(reader, row, word, result, error);
    if (word.category == EVENT_NAME_UNKNOWN && schema->source[FIELD_KEY] != NO_SOURCE &&
        (spelling || action))
        follow_focus(reader, row, spelling ? spelling : action);
    if (!spelling) {
        if (schema->source[FIELD_EVENT] == NO_SOURCE && schema->default_kind != EVENT_ACTION)
            return read_input(
                reader, row,
                (EventName){schema->keystroke_rows ? EVENT_NAME_KEYSTROKE : EVENT_NAME_INPUT,
                            schema->default_kind, NULL},
                result, error);
        return read_action(reader, row, action, result, error);
    }
    if (word.category == EVENT_NAME_INPUT)
        return word.kind == EVENT_ACTION
                   ? read_action(reader, row, action ? action : filled(schema, row, FIELD_KEY),
                                 result, error)
                   : read_input(reader, row, word, result, error);
    bool on_element = filled(schema, row, FIELD_LABEL) || filled(schema, row, FIELD_ROLE);
    bool unplaced_click = word.kind == EVENT_CLICK && isnan(event->x) && on_element;
    if (schema->input_log && word.category != EVENT_NAME_UNKNOWN && !unplaced_click)
        return read_input(reader, row, word, result, error);
    if (!schema->input_log || action || unplaced_click ||
        (on_element && filled(schema, row, FIELD_VALUE)))
        return read_action(reader, row, action ? action : spelling, result, error);
    reader->skip = small_printf("\"%s\" events", text_excerpt(spelling).text);
    result->skip = reader->skip.text;
    return true;
}

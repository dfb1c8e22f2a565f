#include "import/row_events.h"

#include "base/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "import/keys.h"
#include "import/secret_columns.h"

#include <math.h>

enum { MOST_SPELLINGS = 10000, LONGEST_SPELLING = 500 }; /* that are remembered */

struct RowEvents {
    Layout *layout;
    GHashTable *words;    /* spelling -> EventWord */
    GHashTable *keys;     /* spelling -> key name */
    Names *secret_fields; /* cells that identify them */
    GHashTable *harmless; /* cells that name no secret field */
    bool in_secret;       /* one has the focus */
    GString *time;        /* these hold text of the current row */
    char *name;
    Short skip;
};

RowEvents *row_events_new(Layout *layout)
{
    RowEvents *reader = g_new0(RowEvents, 1);
    reader->layout = layout;
    reader->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reader->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reader->secret_fields = names_new();
    reader->harmless = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader->time = g_string_new(NULL);
    return reader;
}

void row_events_free(RowEvents *reader)
{
    g_hash_table_unref(reader->words);
    g_hash_table_unref(reader->keys);
    names_free(reader->secret_fields);
    g_hash_table_unref(reader->harmless);
    g_string_free(reader->time, true);
    g_free(reader->name);
    g_free(reader);
}

static const char *heading(const Layout *layout, Field field)
{
    return layout_column(layout, layout->source[field])->heading;
}

/* The cell, or NULL if it is empty. */
static const char *filled(const Layout *layout, const RawRow *row, Field field)
{
    const char *cell = layout_cell(layout, row, field);
    return cell && *cell ? cell : NULL;
}

bool row_lacks(const Layout *layout, const RawRow *row, Field field, GError **error)
{
    if (layout->source[field] == NO_SOURCE)
        return fail(
            error,
            "this event needs its %s, and no column holds that\n  name one with --map %s=COLUMN",
            field_name(field), field_name(field));
    if (layout->source[field] >= row->count)
        return fail(error, "the row ends before column \"%s\"", heading(layout, field));
    return fail(error, "column \"%s\" is empty", heading(layout, field));
}

bool row_number(const Layout *layout, const RawRow *row, Field field, double *number,
                GError **error)
{
    const char *cell = layout_cell(layout, row, field);
    Number parsed;
    *number = NAN;
    if (!cell || !*cell)
        return true;
    if (number_parse(cell, layout->clock.decimal, &parsed))
        *number = (double)parsed.whole + parsed.fraction;
    else if (number_is_vast(cell))
        *number = copysign(VAST, *cell == '-' ? -1 : 1);
    else if (!number_is_absent(cell))
        return fail(error, "\"%s\" in column \"%s\" is not a number", text_excerpt(cell).text,
                    heading(layout, field));
    return true;
}

static bool read_time(RowEvents *reader, const RawRow *row, Field field, int64_t *time_us,
                      GError **error)
{
    Layout *layout = reader->layout;
    *time_us = NO_TIME;
    if (layout->source[field] == NO_SOURCE)
        return true;
    const char *text = layout_time(layout, row, field, reader->time);
    if (!text || !*text)
        return row_lacks(layout, row, field, error);
    if (clock_read(&layout->clock, text, time_us, error))
        return true;
    g_prefix_error(error, "\"%s\" in column \"%s\" ", text_excerpt(text).text,
                   heading(layout, field));
    return false;
}

/* A keystroke whose row leaves its release empty, or 0 after a later press, has none. */
static bool read_release(RowEvents *reader, const RawRow *row, RowEvent *result, GError **error)
{
    const Layout *layout = reader->layout;
    Field field = layout->source[FIELD_RELEASE] != NO_SOURCE ? FIELD_RELEASE : FIELD_HOLD;
    result->release_us = result->event.time_us;
    if (layout->source[field] == NO_SOURCE)
        return true;
    const char *cell = layout_cell(layout, row, field);
    result->stroke =
        cell && !number_is_absent(cell) &&
        !(field == FIELD_RELEASE && g_str_equal(cell, "0") && result->event.time_us > 0);
    if (!result->stroke)
        return true;
    double hold = 0;
    if (field == FIELD_RELEASE ? !read_time(reader, row, field, &result->release_us, error)
                               : !row_number(layout, row, field, &hold, error))
        return false;
    result->release_us += llround(CLAMP(hold * (double)layout->hold_unit_ns / 1000, -1e15, 1e15));
    return result->release_us >= result->event.time_us ||
           fail(error, "by column \"%s\" the key comes up before it goes down",
                heading(layout, field));
}

static EventWord word_for(RowEvents *reader, const char *spelling)
{
    const EventWord *known = g_hash_table_lookup(reader->words, spelling);
    if (known)
        return *known;
    EventWord word = event_word_read(spelling);
    if (g_hash_table_size(reader->words) == MOST_SPELLINGS)
        g_hash_table_remove_all(reader->words);
    g_hash_table_insert(reader->words, g_strdup(spelling), g_memdup2(&word, sizeof word));
    return word;
}

bool cell_is_true(const char *cell)
{
    return g_ascii_strcasecmp(cell, "true") == 0 || g_ascii_strcasecmp(cell, "yes") == 0 ||
           text_among(cell, "1 1.0");
}

static bool names_secret(RowEvents *reader, const char *cell)
{
    if (!cell || g_hash_table_contains(reader->harmless, cell))
        return false;
    if (names_secret_field(cell))
        return true;
    if (g_hash_table_size(reader->harmless) == MOST_SPELLINGS)
        g_hash_table_remove_all(reader->harmless);
    if (strlen(cell) <= LONGEST_SPELLING)
        g_hash_table_add(reader->harmless, g_strdup(cell));
    return false;
}

/* Once a field has held a password it always does, even while it shows it as plain text. */
static bool in_secret_field(RowEvents *reader, const RawRow *row)
{
    const Layout *layout = reader->layout;
    size_t count = MIN(row->count, layout->columns->len);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        SecretClue clue =
            i == layout->source[FIELD_EVENT] ? CLUE_NONE : layout_column(layout, i)->clue;
        found = clue == CLUE_FLAG ? cell_is_true(row->cells[i])
                                  : clue != CLUE_NONE && names_secret(reader, row->cells[i]);
        found |=
            clue == CLUE_IDENTITY && names_find(reader->secret_fields, row->cells[i]) != NO_NAME;
    }
    for (size_t i = 0; found && i < count; i++)
        if (layout_column(layout, i)->clue == CLUE_IDENTITY && !number_is_absent(row->cells[i]))
            names_add(reader->secret_fields, row->cells[i]);
    return found;
}

/* Key rows may not say where they were typed, but the rows that move the focus do. */
static void follow_focus(RowEvents *reader, const RawRow *row, const char *event)
{
    g_autofree char *folded = text_fold(event);
    if (text_among(folded, "focus focusin"))
        reader->in_secret = in_secret_field(reader, row);
    else if (text_among(folded, "blur focusout submit"))
        reader->in_secret = false;
}

static bool read_key(RowEvents *reader, const RawRow *row, RowEvent *result, GError **error)
{
    Layout *layout = reader->layout;
    Field field = layout->source[FIELD_KEY] != NO_SOURCE      ? FIELD_KEY
                  : layout->source[FIELD_VALUE] != NO_SOURCE  ? FIELD_VALUE
                  : layout->source[FIELD_BUTTON] != NO_SOURCE ? FIELD_BUTTON
                                                              : FIELD_KEY;
    const char *spelling = layout_cell(layout, row, field);
    if (!spelling)
        return row_lacks(layout, row, field, error);
    char *name = g_hash_table_lookup(reader->keys, spelling);
    const char *event = layout_cell(layout, row, FIELD_EVENT);
    if (layout->key_codes && event && g_ascii_strcasecmp(event, "keypress") == 0 &&
        key_number(spelling) > 0) {
        g_free(reader->name);
        name = reader->name = key_of_character((gunichar)key_number(spelling));
    } else if (!name) {
        /* The first keys can come after the rows that settled the layout. */
        layout->key_codes |=
            g_hash_table_size(reader->keys) == 0 && *spelling != '<' && key_number(spelling) >= 10;
        name = key_canonical(spelling, layout->key_codes);
        if (g_hash_table_size(reader->keys) == MOST_SPELLINGS)
            g_hash_table_remove_all(reader->keys);
        g_hash_table_insert(reader->keys, g_strdup(spelling), name);
    }
    result->keyless = !*spelling;
    result->password = in_secret_field(reader, row) || reader->in_secret;
    result->event.name = result->password && !text_among(name, "Tab Enter") ? HIDDEN_KEY : name;
    result->event.x = result->event.y = NAN;
    return true;
}

/* The button or the direction of a scroll. */
static const char *pointer_name(const Layout *layout, const RawRow *row, EventKind kind)
{
    const char *name = filled(layout, row, FIELD_BUTTON);
    name = name ? name : filled(layout, row, FIELD_KEY);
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

static bool read_action(RowEvents *reader, const RawRow *row, const char *name, RowEvent *result,
                        GError **error)
{
    const Layout *layout = reader->layout;
    if (!name)
        return row_lacks(layout, row,
                         layout->source[FIELD_ACTION] == NO_SOURCE &&
                                 !filled(layout, row, FIELD_EVENT)
                             ? FIELD_EVENT
                             : FIELD_ACTION,
                         error);
    Event *event = &result->event;
    event->kind = EVENT_ACTION;
    event->name = g_str_equal(name, " ") ? "Space" : name;
    event->role = filled(layout, row, FIELD_ROLE);
    event->label = filled(layout, row, FIELD_LABEL);
    event->value = filled(layout, row, FIELD_VALUE);
    event->value = event->value ? event->value : filled(layout, row, FIELD_KEY);
    /* An action can itself name the field, as "enter password" does. */
    result->password = in_secret_field(reader, row) || (event->value && names_secret_field(name));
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
static EventKind key_or_button(const Layout *layout, const RawRow *row, EventWord word, bool placed)
{
    const char *button = filled(layout, row, FIELD_BUTTON);
    const char *key = filled(layout, row, FIELD_KEY);
    if (button && g_ascii_strcasecmp(button, "scroll") == 0)
        return EVENT_SCROLL;
    if (!placed || (key && !button_canonical(key)))
        return word.kind;
    return word.kind == EVENT_KEY_DOWN ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
}

static bool read_target(const Layout *layout, const RawRow *row, Target *target, GError **error)
{
    double size = NAN;
    double x = NAN;
    double y = NAN;
    if (!row_number(layout, row, FIELD_TARGET_SIZE, &size, error) ||
        !row_number(layout, row, FIELD_TARGET_X, &x, error) ||
        !row_number(layout, row, FIELD_TARGET_Y, &y, error))
        return false;
    *target = size > 0 ? (Target){(float)size, (float)x, (float)y} : (Target){0};
    return true;
}

static bool read_input(RowEvents *reader, const RawRow *row, EventWord word, RowEvent *result,
                       GError **error)
{
    Layout *layout = reader->layout;
    Event *event = &result->event;
    bool placed = !isnan(event->x) && !isnan(event->y);
    event->kind = word.sense == WORD_EITHER ? key_or_button(layout, row, word, placed) : word.kind;
    const char *pressed = filled(layout, row, FIELD_PRESSED);
    if (pressed && word.sense == WORD_STROKE) {
        event->kind = cell_is_true(pressed) ? EVENT_KEY_DOWN : EVENT_KEY_UP;
        return read_key(reader, row, result, error);
    }
    if (pressed && event->kind == EVENT_CLICK)
        event->kind = cell_is_true(pressed) ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP;
    if (event->kind == EVENT_CLICK) {
        event->role = filled(layout, row, FIELD_ROLE);
        event->label = filled(layout, row, FIELD_LABEL);
    }
    if (event_channel(event->kind) == CHANNEL_KEYS) {
        layout->has_presses |= word.sense == WORD_CERTAIN && word.kind == EVENT_KEY_DOWN;
        if (word.sense == WORD_STROKE && layout->has_presses)
            result->skip = "\"keypress\" events, which repeat a keydown";
        result->stroke = word.sense == WORD_STROKE && !layout->has_releases;
        return read_key(reader, row, result, error) && read_release(reader, row, result, error);
    }
    bool needs_place = event->kind == EVENT_MOUSE_MOVE ||
                       (event->kind == EVENT_GAZE && layout->source[FIELD_X] == NO_SOURCE);
    if (!placed &&
        (needs_place || (event->kind != EVENT_GAZE && isnan(event->x) != isnan(event->y))))
        return row_lacks(layout, row, isnan(event->x) ? FIELD_X : FIELD_Y, error);
    if (event->kind == EVENT_SCROLL && word.sense == WORD_EITHER)
        word.name = word.kind == EVENT_KEY_DOWN ? "down" : "up";
    event->name = word.name ? word.name : pointer_name(layout, row, event->kind);
    return !event_is_of_button(event->kind) || read_target(layout, row, &event->target, error);
}

bool row_events_read(RowEvents *reader, const RawRow *row, RowEvent *result, GError **error)
{
    const Layout *layout = reader->layout;
    *result = (RowEvent){0};
    Event *event = &result->event;
    if (!read_time(reader, row, FIELD_TIME, &event->time_us, error) ||
        !row_number(layout, row, FIELD_X, &event->x, error) ||
        !row_number(layout, row, FIELD_Y, &event->y, error))
        return false;
    const char *spelling = filled(layout, row, FIELD_EVENT);
    const char *action = filled(layout, row, FIELD_ACTION);
    /* A keystroke among UI actions is typing all the same. */
    EventWord word =
        spelling || action ? word_for(reader, spelling ? spelling : action) : (EventWord){0};
    bool of_key = word.sense == WORD_STROKE ||
                  (word.sense == WORD_CERTAIN && event_channel(word.kind) == CHANNEL_KEYS);
    if (of_key &&
        (filled(layout, row, FIELD_KEY) ||
         (filled(layout, row, FIELD_VALUE) && key_is_printable(filled(layout, row, FIELD_VALUE)))))
        return read_input(reader, row, word, result, error);
    if (word.sense == WORD_UNKNOWN && layout->source[FIELD_KEY] != NO_SOURCE &&
        (spelling || action))
        follow_focus(reader, row, spelling ? spelling : action);
    if (!spelling) {
        if (layout->source[FIELD_EVENT] == NO_SOURCE && layout->plain_kind != EVENT_ACTION)
            return read_input(
                reader, row,
                (EventWord){layout->strokes ? WORD_STROKE : WORD_CERTAIN, layout->plain_kind, NULL},
                result, error);
        return read_action(reader, row, action, result, error);
    }
    if (word.sense == WORD_CERTAIN)
        return word.kind == EVENT_ACTION
                   ? read_action(reader, row, action ? action : filled(layout, row, FIELD_KEY),
                                 result, error)
                   : read_input(reader, row, word, result, error);
    bool on_element = filled(layout, row, FIELD_LABEL) || filled(layout, row, FIELD_ROLE);
    bool unplaced_click = word.kind == EVENT_CLICK && isnan(event->x) && on_element;
    if (layout->input_log && word.sense != WORD_UNKNOWN && !unplaced_click)
        return read_input(reader, row, word, result, error);
    if (!layout->input_log || action || unplaced_click ||
        (on_element && filled(layout, row, FIELD_VALUE)))
        return read_action(reader, row, action ? action : spelling, result, error);
    reader->skip = text_short("\"%s\" events", text_excerpt(spelling).text);
    result->skip = reader->skip.text;
    return true;
}

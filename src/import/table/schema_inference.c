/* schema_infer(): settles which column holds which field, and what kind of log the table is. */
#include "import/table/ambiguous_headings.h"
#include "import/table/lifecycles.h"
#include "import/table/missing_values.h"
#include "import/table/modifier_columns.h"
#include "import/table/process_columns.h"
#include "import/table/schema_times.h"
#include "util/number_parser.h"
#include "util/text.h"

enum { SHORT_SAMPLE_ROWS = 2000 }; /* enough to infer what kind of log a table is */

static char *list_headings(const TableSchema *schema)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(schema->columns->len, 16); i++)
        text_append_item(list, ", ", text_excerpt(schema_column(schema, i)->heading).text);
    return g_string_free(list, false);
}

/* Whether each row is a keystroke: there is a key and a time, and no column says what happened. */
static bool has_keystroke_rows(const TableSchema *schema)
{
    return schema_has(schema, FIELD_KEY) && schema_has(schema, FIELD_TIME) &&
           !schema_has(schema, FIELD_EVENT) && !schema_has(schema, FIELD_ACTION) &&
           (schema_has(schema, FIELD_RELEASE) || schema_has(schema, FIELD_PRESSED) ||
            (!schema_has(schema, FIELD_X) && !schema_heading_is(schema, FIELD_KEY, "code")));
}

/* Some fields mean something only beside others. */
static void drop_unfit_fields(TableSchema *schema)
{
    size_t *source = schema->source;
    if (!schema_has(schema, FIELD_TARGET_SIZE))
        source[FIELD_TARGET_X] = source[FIELD_TARGET_Y] = NO_SOURCE;
    if (!schema->keystroke_rows)
        source[FIELD_RELEASE] = NO_SOURCE;
    if (!schema->keystroke_rows || schema_has(schema, FIELD_RELEASE))
        source[FIELD_HOLD] = NO_SOURCE;
    /* A second eye counts only beside a first. Beside the mean of both eyes, or beside the
     * mouse, the right eye's column is an ordinary column. */
    if (!schema_has(schema, FIELD_X) || !schema_has(schema, FIELD_SECOND_EYE_X) ||
        !schema_has(schema, FIELD_SECOND_EYE_Y) ||
        (schema_column(schema, source[FIELD_SECOND_EYE_X])->match.rank >= 0 &&
         !schema_heading_is(schema, FIELD_X, LEFT_EYE_X)))
        source[FIELD_SECOND_EYE_X] = source[FIELD_SECOND_EYE_Y] = NO_SOURCE;
}

/* These columns are read, but may leave no trace in the sessions. */
static void keep_spare_columns(TableSchema *schema)
{
    if (schema->dialect)
        return;
    if (schema_has(schema, FIELD_ANONYMOUS_ID) && schema_has(schema, FIELD_PARTICIPANT))
        schema_keep_column(schema, FIELD_ANONYMOUS_ID);
    bool gives_screen = schema_has(schema, FIELD_SCREEN_WIDTH) &&
                        schema_has(schema, FIELD_SCREEN_HEIGHT) &&
                        schema->sink->options->screen_width == 0;
    for (LogField field = FIELD_SCREEN_WIDTH; field <= FIELD_SCREEN_HEIGHT; field++)
        if (!gives_screen && schema_has(schema, field))
            schema_keep_column(schema, field);
}

static bool check_columns(const TableSchema *schema, const EventSink *sink, GError **error)
{
    const char *name = sink->source->name;
    for (LogField field = 0; field < FIELDS; field++) {
        const char *chosen = sink->options->column_map[field];
        if (!chosen || !*chosen || schema_has(schema, field))
            continue;
        g_autofree char *headings = list_headings(schema);
        return fail(error, "%s: there is no column \"%s\" for --map %s\n  the columns are %s", name,
                    chosen, field_name(field), headings);
    }
    if (sink->options->gaze && !(schema_has(schema, FIELD_X) && schema_has(schema, FIELD_Y)))
        return fail(
            error,
            "%s: --gaze needs columns of positions\n  name them with --map x=COLUMN --map y=COLUMN",
            name);
    if (schema_has(schema, FIELD_EVENT) || schema_has(schema, FIELD_ACTION) ||
        has_keystroke_rows(schema) ||
        (schema_has(schema, FIELD_X) && schema_has(schema, FIELD_Y) &&
         !schema_has(schema, FIELD_KEY)))
        return true;
    g_autofree char *headings = list_headings(schema);
    fail_as(error, ERROR_NO_DATA, "%s: no column says what happened; the columns are %s", name,
            headings);
    return error_hint(
        error, "name one with --map event=COLUMN (keydown, mousemove ...) or --map action=COLUMN");
}

/* Counts of the event names in one column of the sample. */
typedef struct {
    size_t certain;         /* names that only an input logger writes, such as "keydown" */
    size_t possible;        /* other known names, such as "click" */
    size_t keys, buttons;   /* events of keys, and of mouse buttons going down or up */
    size_t pointer;         /* mouse movements and gaze samples */
    bool presses, releases; /* there is a "keydown", or a "keyup" */
    bool touches;           /* there is an event of touch or of the pointer */
    size_t named;           /* cells that are not empty */
} SampleStats;

static SampleStats sample_stats(const TableSchema *schema, LogField field, const RawRow *sample,
                                size_t count)
{
    SampleStats stats = {0};
    for (size_t i = 0; i < count && schema_has(schema, field); i++) {
        const char *cell = schema_cell(schema, &sample[i], field);
        if (!cell || !*cell)
            continue;
        EventName parsed = schema_spelling(schema, cell)->parsed;
        stats.named++;
        if (parsed.category == EVENT_NAME_UNKNOWN || parsed.kind == EVENT_ACTION)
            continue;
        bool certain =
            parsed.category == EVENT_NAME_INPUT || parsed.category == EVENT_NAME_KEY_STATE;
        stats.certain += certain;
        stats.possible += !certain;
        stats.touches |= parsed.family > FAMILY_MOUSE;
        stats.keys += event_channel(parsed.kind) == CHANNEL_KEYS;
        stats.buttons += parsed.kind == EVENT_MOUSE_DOWN || parsed.kind == EVENT_MOUSE_UP;
        stats.pointer += parsed.kind == EVENT_MOUSE_MOVE || parsed.kind == EVENT_GAZE;
        stats.presses |= parsed.category == EVENT_NAME_INPUT && parsed.kind == EVENT_KEY_DOWN;
        stats.releases |= parsed.category == EVENT_NAME_INPUT && parsed.kind == EVENT_KEY_UP;
    }
    return stats;
}

static bool records_input(const TableSchema *schema, SampleStats stats, size_t count)
{
    bool has_input_columns = schema_has(schema, FIELD_X) || schema_has(schema, FIELD_KEY);
    bool of_elements = (schema_has(schema, FIELD_LABEL) || schema_has(schema, FIELD_ROLE)) &&
                       stats.pointer == 0 && stats.keys == 0;
    /* Clicks among other named events, such as purchases, are a clickstream's actions. */
    bool is_clickstream = stats.named > stats.possible &&
                          stats.pointer + stats.keys + stats.buttons == 0 &&
                          !schema_has(schema, FIELD_TARGET_SIZE);
    return stats.certain > 0 ||
           (has_input_columns && !of_elements && !is_clickstream && 2 * stats.possible > count);
}

/* The kind of every row, if no column names the event. */
static EventKind default_kind(const TableSchema *schema)
{
    if (schema->sink->options->gaze)
        return EVENT_GAZE;
    if (schema_has(schema, FIELD_ACTION))
        return EVENT_ACTION;
    if (schema->keystroke_rows)
        return EVENT_KEY_DOWN;
    if (schema_heading_is(schema, FIELD_X, GAZE_X " " LEFT_EYE_X) ||
        schema_has(schema, FIELD_SECOND_EYE_X))
        return EVENT_GAZE;
    return EVENT_MOUSE_MOVE;
}

/* Whether the rows are samples of a position, of which only a few have an event or a message. */
static bool has_messages(const TableSchema *schema, SampleStats stats, const RawRow *sample,
                         size_t count)
{
    if (!schema_has(schema, FIELD_EVENT) ||
        (schema->default_kind != EVENT_GAZE && schema->default_kind != EVENT_MOUSE_MOVE))
        return false;
    size_t bare_positions = 0;
    for (size_t i = 0; stats.named < count && i < count; i++)
        bare_positions += !schema_text(schema, &sample[i], FIELD_EVENT) &&
                          schema_text(schema, &sample[i], FIELD_X);
    return schema->sink->options->gaze || (bare_positions > stats.named && stats.pointer == 0);
}

/* Infers whether the table is a log of input or of actions. Returns the channel of most rows. */
static Channel infer_events(TableSchema *schema, const RawRow *sample, size_t count)
{
    SampleStats stats = sample_stats(schema, FIELD_EVENT, sample, count);
    SampleStats actions = sample_stats(schema, FIELD_ACTION, sample, count);
    /* Some loggers call the event "action", and may call the device "type". */
    if (!schema->sink->options->column_map[FIELD_ACTION] && !records_input(schema, stats, count) &&
        records_input(schema, actions, count) && 2 * (actions.certain + actions.possible) > count) {
        schema->source[FIELD_EVENT] = schema->source[FIELD_ACTION];
        schema->source[FIELD_ACTION] = NO_SOURCE;
        stats = actions;
    }
    schema->input_log = records_input(schema, stats, count);
    schema->has_presses = stats.presses;
    schema->has_releases = stats.releases;
    schema->has_touches = stats.touches;
    schema->default_kind = default_kind(schema);
    bool seeks_messages = schema->default_kind == EVENT_GAZE && !schema->dialect &&
                          !schema_has(schema, FIELD_EVENT) &&
                          !schema->sink->options->column_map[FIELD_EVENT];
    if (seeks_messages) {
        schema->source[FIELD_EVENT] = schema_find_column(schema, "message msg annotation");
        stats = sample_stats(schema, FIELD_EVENT, sample, count);
    }
    /* Words on most rows of gaze, such as "Fixation" and "Blink", describe the samples. */
    if (schema->sink->options->gaze && 2 * stats.named > count &&
        stats.certain + stats.possible == 0)
        schema->source[FIELD_EVENT] = NO_SOURCE;
    schema->has_messages = has_messages(schema, stats, sample, count);
    if (seeks_messages && !schema->has_messages)
        schema->source[FIELD_EVENT] = NO_SOURCE;
    if (schema->has_messages) {
        schema->input_log = true;
        schema_keep_column(schema, FIELD_EVENT);
    }
    if (!schema_has(schema, FIELD_EVENT) || schema->has_messages)
        return event_channel(schema->default_kind);
    if (!schema->input_log ||
        2 * (stats.keys + stats.buttons + stats.pointer) < stats.certain + stats.possible)
        return CHANNEL_ACTIONS; /* bare clicks come at the pace of actions */
    return stats.keys + stats.buttons > stats.pointer ? CHANNEL_KEYS : CHANNEL_MOUSE;
}

/* If the screen's size is that of a browser's window, the positions must be clientX and clientY,
 * which are relative to that window. */
static void prefer_client_coordinates(TableSchema *schema, const ImportOptions *options)
{
    if (options->column_map[FIELD_X] || options->column_map[FIELD_Y] ||
        !schema_heading_is(schema, FIELD_SCREEN_WIDTH, "viewportwidth windowwidth innerwidth"))
        return;
    for (size_t i = 0; i < schema->columns->len; i++) {
        const char *folded = schema_column(schema, i)->folded;
        if (word_in_list(folded, "clientx clienty"))
            schema->source[g_str_has_suffix(folded, "x") ? FIELD_X : FIELD_Y] = i;
    }
}

static bool hardly_changes(const TableSchema *schema, LogField field, const RawRow *sample,
                           size_t count)
{
    size_t changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += g_strcmp0(schema_cell(schema, &sample[i], field),
                             schema_cell(schema, &sample[i - 1], field)) != 0;
    return 10 * changes <= count;
}

static size_t count_known_events(const TableSchema *schema, LogField field, const RawRow *sample,
                                 size_t count)
{
    SampleStats stats = sample_stats(schema, field, sample, count);
    return stats.certain + stats.possible;
}

/* Whether the rows are positions or keystrokes, and so are events even without an event column. */
static bool has_bare_events(const TableSchema *schema)
{
    return !schema_has(schema, FIELD_LABEL) && !schema_has(schema, FIELD_ROLE) &&
           ((schema_has(schema, FIELD_X) && schema_has(schema, FIELD_Y) &&
             !schema_has(schema, FIELD_KEY)) ||
            (schema_has(schema, FIELD_KEY) && schema_has(schema, FIELD_TIME) &&
             (schema_has(schema, FIELD_RELEASE) || schema_has(schema, FIELD_HOLD))));
}

/* A column called "type" or "state" may be of the trial or the person. If it names no event that we
 * know, it gives way to one that does, or to none. */
static void choose_event_column(TableSchema *schema, const RawRow *sample, size_t count)
{
    size_t first = schema->source[FIELD_EVENT];
    if (!schema_heading_is(schema, FIELD_EVENT, "type kind state direction") ||
        schema_column(schema, first)->match.rank < 0 ||
        count_known_events(schema, FIELD_EVENT, sample, count) > 0)
        return;
    for (size_t i = 0; i < schema->columns->len; i++) {
        schema->source[FIELD_EVENT] = i;
        if (schema_column(schema, i)->match.field == FIELD_EVENT &&
            2 * count_known_events(schema, FIELD_EVENT, sample, count) > count)
            return;
    }
    schema->source[FIELD_EVENT] = first;
    if (has_bare_events(schema) &&
        (schema_has(schema, FIELD_KEY) ||
         (count >= 10 && hardly_changes(schema, FIELD_EVENT, sample, count))))
        schema->source[FIELD_EVENT] = NO_SOURCE;
}

/* Beside bare events, an "activity" that hardly ever changes is what the person was doing. */
static void use_activity_as_task(TableSchema *schema, const RawRow *sample, size_t count,
                                 const ImportOptions *options)
{
    if (options->column_map[FIELD_ACTION] || !schema_heading_is(schema, FIELD_ACTION, "activity") ||
        !(schema_has(schema, FIELD_X) || has_bare_events(schema)) ||
        schema_has(schema, FIELD_LABEL) || !hardly_changes(schema, FIELD_ACTION, sample, count) ||
        count_known_events(schema, FIELD_ACTION, sample, count) > 0)
        return;
    if (!schema_has(schema, FIELD_TASK))
        schema->source[FIELD_TASK] = schema->source[FIELD_ACTION];
    schema->source[FIELD_ACTION] = NO_SOURCE;
}

/* Keys are codes if most are numbers of two digits or more, which no key is called. */
static bool keys_are_codes(const TableSchema *schema, const RawRow *sample, size_t count)
{
    size_t codes = 0;
    size_t others = 0;
    for (size_t i = 0; i < count; i++) {
        const char *event = schema_cell(schema, &sample[i], FIELD_EVENT);
        const char *key = schema_cell(schema, &sample[i],
                                      schema_has(schema, FIELD_KEY) ? FIELD_KEY : FIELD_VALUE);
        if (key && *key &&
            (event ? event_name_is_of_key(schema_spelling(schema, event)->parsed)
                   : schema->keystroke_rows))
            ++*(key_number(key) >= 10 ? &codes : &others);
    }
    return codes > others && others < 50;
}

/* A browser's `code` names the key on the keyboard, as KeyA does. */
static void find_code_column(TableSchema *schema, const RawRow *sample, size_t count)
{
    size_t column = schema_has(schema, FIELD_KEY) ? schema_find_column(schema, "code") : NO_SOURCE;
    for (size_t i = 0; column != NO_SOURCE && i < count; i++)
        if (column < sample[i].count && g_str_has_prefix(sample[i].cells[column], "Key"))
            schema->code_column = column;
}

/* Names the columns that were taken for something other than what they are called. */
static void note_columns(const TableSchema *schema, EventSink *sink)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (LogField field = 0; field < FIELDS; field++) {
        const SourceColumn *column =
            schema_has(schema, field) ? schema_column(schema, schema->source[field]) : NULL;
        bool is_modifier = field >= FIELD_CONTROL_KEY && field <= FIELD_SHIFT_KEY;
        if (column && !is_modifier && g_ascii_strcasecmp(column->heading, field_name(field)) != 0 &&
            !(field == FIELD_TIME && column->match.unit_ns))
            g_string_append_printf(list, "%s%s=%s", list->len ? ", " : "", field_name(field),
                                   column->heading);
    }
    if (list->len > 0 && !schema->dialect)
        event_sink_note(sink, "columns read as %s", list->str);
}

/* Whether a column's cells count up from 0 or 1. */
static bool counts_rows(size_t column, const RawRow *sample, size_t count)
{
    uint64_t first = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t number = 0;
        if (column >= sample[i].count || !number_parse_digits(sample[i].cells[column], &number))
            return false;
        first = i == 0 ? number : first;
        if (first > 1 || number != first + i)
            return false;
    }
    return true;
}

/* R and pandas write the rows' numbers in a column without a heading. Read and written again, that
 * column is called "Unnamed: 0" by pandas, "...1" by readr and "X" by R. pm4py and bupaR add their
 * own. */
static void drop_index_columns(TableSchema *schema, const RawRow *sample, size_t count)
{
    for (size_t i = 0; i < schema->columns->len; i++) {
        SourceColumn *column = &g_array_index(schema->columns, SourceColumn, i);
        const char *heading = column->heading;
        if (column->match.rank < 0 || g_ascii_islower(*heading))
            continue;
        column->consumed |= !*heading || word_in_list(heading, "...1 .order") ||
                            g_str_has_prefix(heading, "@@") ||
                            g_str_has_prefix(heading, "Unnamed: 0");
        if (i > 1 || !g_str_equal(heading, "X") || !counts_rows(i, sample, count))
            continue;
        size_t other_x = i + 1;
        while (other_x < schema->columns->len &&
               schema_column(schema, other_x)->match.field != FIELD_X)
            other_x++;
        bool has_other = other_x < schema->columns->len;
        column->consumed = has_other || !schema_has(schema, FIELD_Y);
        if (column->consumed && schema->source[FIELD_X] == i)
            schema->source[FIELD_X] = has_other ? other_x : NO_SOURCE;
    }
}

bool schema_infer(TableSchema *schema, const RawRow *sample, size_t sample_count, bool whole,
                  EventSink *sink, GError **error)
{
    size_t count = MIN(sample_count, SHORT_SAMPLE_ROWS);
    schema->inferred = true;
    schema->sink = sink;
    drop_index_columns(schema, sample, count);
    if (!check_columns(schema, sink, error))
        return false;
    ambiguous_headings_settle_labels(schema, sample, count);
    process_columns_choose(schema, sample, count);
    ambiguous_headings_settle_role(schema, sample, count);
    missing_values_infer(schema, sample, sample_count);
    choose_event_column(schema, sample, count);
    use_activity_as_task(schema, sample, count, sink->options);
    schema->keystroke_rows = has_keystroke_rows(schema);
    drop_unfit_fields(schema);
    keep_spare_columns(schema);
    if (!schema_infer_decimal_mark(schema, sample, count, error))
        return false;
    prefer_client_coordinates(schema, sink->options);
    Channel channel = infer_events(schema, sample, count);
    schema->lifecycles = lifecycles_infer(schema, sample, sample_count);
    modifier_columns_infer(schema, sample, count);
    schema->key_codes =
        schema_heading_is(schema, FIELD_KEY, "keycode") || keys_are_codes(schema, sample, count);
    find_code_column(schema, sample, count);
    if ((!schema_has(schema, FIELD_EVENT) || schema->has_messages) && channel == CHANNEL_MOUSE)
        event_sink_note(sink, "%s taken as a mouse movement (--gaze, --map event=COLUMN)",
                        schema->has_messages ? "every row without an event"
                                             : "no event column: every row");
    if (!schema_infer_times(schema, sample, sample_count, whole, channel, error))
        return false;
    if (schema_has(schema, FIELD_HOLD))
        schema_infer_hold_unit(schema, sample, count);
    note_columns(schema, sink);
    return true;
}

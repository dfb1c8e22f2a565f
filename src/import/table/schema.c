#include "import/table/schema.h"

#include "import/table/time_units.h"
#include "util/number_parser.h"
#include "util/text.h"

enum { SHORT_SAMPLE_ROWS = 2000 }; /* enough to infer all but the unit of times */

static void spelling_free(void *data)
{
    EventSpelling *spelling = data;
    g_free(spelling->operation);
    g_free(spelling);
}

void schema_init(TableSchema *schema)
{
    *schema = (TableSchema){.columns = g_array_new(false, false, sizeof(SourceColumn)),
                            .hint_columns = g_array_new(false, false, sizeof(size_t))};
    for (LogField field = 0; field < FIELDS; field++)
        schema->source[field] = NO_SOURCE;
    schema->spellings = g_new(SpellingCache, 1);
    spelling_cache_init(schema->spellings, spelling_free);
}

EventSpelling *schema_add_spelling(const TableSchema *schema, const char *text)
{
    EventSpelling *spelling = g_new(EventSpelling, 1);
    *spelling = (EventSpelling){.parsed = event_name_parse(text)};
    return spelling_cache_add(schema->spellings, text, spelling);
}

void schema_clear(TableSchema *schema)
{
    for (size_t i = 0; i < schema->columns->len; i++)
        g_free(schema_column(schema, i)->heading);
    g_array_unref(schema->columns);
    g_array_unref(schema->hint_columns);
    spelling_cache_clear(schema->spellings);
    g_free(schema->spellings);
}

static SecretHint secret_hint(const char *heading, ColumnMatch match)
{
    bool of_element = match.field == FIELD_ROLE || match.field == FIELD_LABEL;
    if (!of_element && match.field != FIELDS && match.field != FIELD_EVENT)
        return SECRET_HINT_NONE;
    SecretHint hint = secret_hint_from_heading(heading, match.field != FIELDS && match.rank >= 0);
    return of_element && hint != SECRET_HINT_IDENTITY ? SECRET_HINT_WORDS : hint;
}

/* Gives the field to the column, unless another has a better rank or has been read from. */
static void offer_column(TableSchema *schema, LogField field, size_t column, int rank)
{
    size_t current = schema->source[field];
    if (current == NO_SOURCE ||
        ((!schema->inferred || current >= schema->fixed_columns) && rank < schema->ranks[field])) {
        schema->source[field] = column;
        schema->ranks[field] = rank;
    }
}

size_t schema_add_column(TableSchema *schema, const char *heading, ColumnRole column_role,
                         const ImportOptions *options)
{
    SourceColumn column = {g_strstrip(g_strdup(heading)),
                           heading_match(heading, options->column_map),
                           .consumed = column_role.kind == COLUMN_CONSUMED};
    if (column_role.kind == COLUMN_FROM_DIALECT || (column.consumed && column.match.rank >= 0))
        column.match = (ColumnMatch){column_role.field, -1, column.match.unit_ns};
    column.secret_hint = secret_hint(heading, column.match);
    size_t number = schema->columns->len;
    if (column.match.field != FIELDS)
        offer_column(schema, column.match.field, number, column.match.rank);
    /* The user may choose one column for several fields. */
    bool chosen = column.match.rank < 0 && column_role.kind != COLUMN_FROM_DIALECT;
    for (LogField field = column.match.field + 1; chosen && field < FIELDS; field++) {
        ColumnMatch match = {field, heading_choice_rank(heading, options->column_map[field]), 0};
        if (match.rank == 0)
            continue;
        offer_column(schema, field, number, match.rank);
        column.secret_hint = MAX(column.secret_hint, secret_hint(heading, match));
    }
    if (column.secret_hint != SECRET_HINT_NONE)
        g_array_append_val(schema->hint_columns, number);
    g_array_append_val(schema->columns, column);
    return number;
}

bool schema_uses_column(const TableSchema *schema, size_t column)
{
    for (LogField field = 0; field < FIELDS; field++)
        if (schema->source[field] == column)
            return true;
    return schema_column(schema, column)->consumed;
}

const char *schema_time(const TableSchema *schema, const RawRow *row, LogField field,
                        GString *buffer)
{
    const char *time = schema_cell(schema, row, field);
    const char *date = schema_cell(schema, row, FIELD_DATE);
    if (!time || !date)
        return time;
    g_string_printf(buffer, "%s %s", date, time);
    return buffer->str;
}

static bool has_field(const TableSchema *schema, LogField field)
{
    return schema->source[field] != NO_SOURCE;
}

/* Whether the field's heading, folded and without its unit, is one of the `spellings`. */
static bool heading_is(const TableSchema *schema, LogField field, const char *spellings)
{
    g_autofree char *bare =
        has_field(schema, field)
            ? heading_normalise(schema_column(schema, schema->source[field])->heading)
            : NULL;
    if (bare && g_str_has_suffix(bare, "px"))
        bare[strlen(bare) - strlen("px")] = '\0';
    return bare && word_in_list(bare, spellings);
}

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
    return has_field(schema, FIELD_KEY) && has_field(schema, FIELD_TIME) &&
           !has_field(schema, FIELD_EVENT) && !has_field(schema, FIELD_ACTION) &&
           (has_field(schema, FIELD_RELEASE) || has_field(schema, FIELD_PRESSED) ||
            (!has_field(schema, FIELD_X) && !heading_is(schema, FIELD_KEY, "code")));
}

/* Some fields mean something only beside others. */
static void drop_unfit_fields(TableSchema *schema)
{
    size_t *source = schema->source;
    if (!has_field(schema, FIELD_TARGET_SIZE))
        source[FIELD_TARGET_X] = source[FIELD_TARGET_Y] = NO_SOURCE;
    if (!schema->keystroke_rows)
        source[FIELD_RELEASE] = NO_SOURCE;
    if (!schema->keystroke_rows || has_field(schema, FIELD_RELEASE))
        source[FIELD_HOLD] = NO_SOURCE;
    /* A second eye counts only beside a first. Beside the mean of both eyes, or beside the
     * mouse, the right eye's column is an ordinary column. */
    if (!has_field(schema, FIELD_X) || !has_field(schema, FIELD_SECOND_EYE_X) ||
        !has_field(schema, FIELD_SECOND_EYE_Y) ||
        (schema_column(schema, source[FIELD_SECOND_EYE_X])->match.rank >= 0 &&
         !heading_is(schema, FIELD_X, LEFT_EYE_X)))
        source[FIELD_SECOND_EYE_X] = source[FIELD_SECOND_EYE_Y] = NO_SOURCE;
}

static bool check_columns(const TableSchema *schema, const EventSink *sink, GError **error)
{
    const char *name = sink->source->name;
    for (LogField field = 0; field < FIELDS; field++) {
        const char *chosen = sink->options->column_map[field];
        if (!chosen || !*chosen || has_field(schema, field))
            continue;
        g_autofree char *headings = list_headings(schema);
        return fail(error, "%s: there is no column \"%s\" for --map %s\n  the columns are %s", name,
                    chosen, field_name(field), headings);
    }
    if (has_field(schema, FIELD_EVENT) || has_field(schema, FIELD_ACTION) ||
        has_keystroke_rows(schema) ||
        (has_field(schema, FIELD_X) && has_field(schema, FIELD_Y) && !has_field(schema, FIELD_KEY)))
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
} SampleStats;

static SampleStats sample_stats(const TableSchema *schema, LogField field, const RawRow *sample,
                                size_t count)
{
    SampleStats stats = {0};
    for (size_t i = 0; i < count && has_field(schema, field); i++) {
        const char *cell = schema_cell(schema, &sample[i], field);
        if (!cell || !*cell)
            continue;
        EventName parsed = schema_spelling(schema, cell)->parsed;
        if (parsed.category == EVENT_NAME_UNKNOWN || parsed.kind == EVENT_ACTION)
            continue;
        stats.certain += parsed.category == EVENT_NAME_INPUT;
        stats.possible += parsed.category != EVENT_NAME_INPUT;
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
    bool has_input_columns = has_field(schema, FIELD_X) || has_field(schema, FIELD_KEY);
    bool of_elements = (has_field(schema, FIELD_LABEL) || has_field(schema, FIELD_ROLE)) &&
                       stats.pointer == 0 && stats.keys == 0;
    return stats.certain > 0 || (has_input_columns && !of_elements && 2 * stats.possible > count);
}

/* The kind of every row, if no column names the event. */
static EventKind default_kind(const TableSchema *schema)
{
    if (has_field(schema, FIELD_ACTION))
        return EVENT_ACTION;
    if (schema->keystroke_rows)
        return EVENT_KEY_DOWN;
    if (heading_is(schema, FIELD_X, GAZE_X " " LEFT_EYE_X) || has_field(schema, FIELD_SECOND_EYE_X))
        return EVENT_GAZE;
    return EVENT_MOUSE_MOVE;
}

/* Infers whether the table is a log of input or of actions. Returns the channel of most rows. */
static Channel infer_events(TableSchema *schema, const RawRow *sample, size_t count)
{
    SampleStats stats = sample_stats(schema, FIELD_EVENT, sample, count);
    SampleStats actions = sample_stats(schema, FIELD_ACTION, sample, count);
    /* Some loggers call the event "action", and may call the device "type". */
    if (!records_input(schema, stats, count) && records_input(schema, actions, count) &&
        2 * (actions.certain + actions.possible) > count) {
        schema->source[FIELD_EVENT] = schema->source[FIELD_ACTION];
        schema->source[FIELD_ACTION] = NO_SOURCE;
        stats = actions;
    }
    schema->input_log = records_input(schema, stats, count);
    schema->has_presses = stats.presses;
    schema->has_releases = stats.releases;
    schema->default_kind = default_kind(schema);
    if (!has_field(schema, FIELD_EVENT))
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
        !heading_is(schema, FIELD_SCREEN_WIDTH, "viewportwidth windowwidth innerwidth"))
        return;
    for (size_t i = 0; i < schema->columns->len; i++) {
        g_autofree char *folded = text_fold(schema_column(schema, i)->heading);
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
    return !has_field(schema, FIELD_LABEL) && !has_field(schema, FIELD_ROLE) &&
           ((has_field(schema, FIELD_X) && has_field(schema, FIELD_Y) &&
             !has_field(schema, FIELD_KEY)) ||
            (has_field(schema, FIELD_KEY) && has_field(schema, FIELD_TIME) &&
             (has_field(schema, FIELD_RELEASE) || has_field(schema, FIELD_HOLD))));
}

/* A column called "type" or "state" may be of the trial or the person. If it names no event that we
 * know, it gives way to one that does, or to none. */
static void choose_event_column(TableSchema *schema, const RawRow *sample, size_t count)
{
    size_t first = schema->source[FIELD_EVENT];
    if (!heading_is(schema, FIELD_EVENT, "type kind state direction") ||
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
        (has_field(schema, FIELD_KEY) ||
         (count >= 10 && hardly_changes(schema, FIELD_EVENT, sample, count))))
        schema->source[FIELD_EVENT] = NO_SOURCE;
}

/* Beside bare events, an "activity" that hardly ever changes is what the person was doing. */
static void use_activity_as_task(TableSchema *schema, const RawRow *sample, size_t count,
                                 const ImportOptions *options)
{
    if (options->column_map[FIELD_ACTION] || !heading_is(schema, FIELD_ACTION, "activity") ||
        !(has_field(schema, FIELD_X) || has_bare_events(schema)) ||
        has_field(schema, FIELD_LABEL) || !hardly_changes(schema, FIELD_ACTION, sample, count) ||
        count_known_events(schema, FIELD_ACTION, sample, count) > 0)
        return;
    if (!has_field(schema, FIELD_TASK))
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
        const char *key =
            schema_cell(schema, &sample[i], has_field(schema, FIELD_KEY) ? FIELD_KEY : FIELD_VALUE);
        if (!key || !*key || (!event && !schema->keystroke_rows))
            continue;
        if (key_number(key) >= 10)
            codes++;
        else if (others < 50 &&
                 (!event || event_name_is_of_key(schema_spelling(schema, event)->parsed)))
            others++;
    }
    return codes > others && others < 50;
}

static bool infer_decimal_mark(TableSchema *schema, const RawRow *sample, size_t count,
                               EventSink *sink, GError **error)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    static const LogField numeric[] = {FIELD_TIME, FIELD_X, FIELD_Y, FIELD_RELEASE, FIELD_HOLD};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(numeric); k++) {
            size_t column = schema->source[numeric[k]];
            if (column < sample[i].count && strpbrk(sample[i].cells[column], ".,"))
                g_ptr_array_add(numbers, sample[i].cells[column]);
        }
    }
    const char *doubtful = NULL;
    schema->time_parser.decimal = sink->options->decimal;
    if (!schema->time_parser.decimal)
        schema->time_parser.decimal = number_decimal_mark(numbers, sink->semicolons, &doubtful);
    if (schema->time_parser.decimal)
        return true;
    bool comma = strchr(doubtful, ',') != NULL;
    fail(error, "%s: the %s in \"%s\" could mark decimals or thousands", sink->source->name,
         comma ? "comma" : "point", doubtful);
    return error_hint(error, "pass --decimal %s, or --decimal %s if it marks thousands",
                      comma ? "comma" : "point", comma ? "point" : "comma");
}

uint32_t schema_session_hash(const TableSchema *schema, const RawRow *row)
{
    uint32_t hash = 0;
    for (LogField field = 0; field <= FIELD_TASK; field++) {
        const char *cell = schema_cell(schema, row, field);
        hash = 1000003 * hash + (cell ? g_str_hash(cell) : 0);
    }
    return hash;
}

static void infer_hold_unit(TableSchema *schema, const RawRow *sample, size_t count,
                            EventSink *sink)
{
    const SourceColumn *column = schema_column(schema, schema->source[FIELD_HOLD]);
    g_autoptr(GArray) holds = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const char *cell = schema_cell(schema, &sample[i], FIELD_HOLD);
        ParsedNumber number;
        if (cell && number_parse(cell, schema->time_parser.decimal, &number))
            g_array_append_vals(holds, &(double){(double)number.whole + number.fraction}, 1);
    }
    schema->hold_unit_ns = column->match.unit_ns
                               ? column->match.unit_ns
                               : hold_unit_infer(holds, schema->time_parser.unit_ns);
    if (!column->match.unit_ns && schema->hold_unit_ns != schema->time_parser.unit_ns)
        event_sink_note(sink,
                        "a unit of column \"%s\" was taken as %g ms, which a key can be held for",
                        column->heading, (double)schema->hold_unit_ns / 1e6);
}

static bool infer_times(TableSchema *schema, const RawRow *sample, size_t count, bool whole,
                        Channel channel, EventSink *sink, GError **error)
{
    /* A date column is the time if there is no other, and otherwise only completes a time of day.
     */
    const char *time = count > 0 ? schema_cell(schema, sample, FIELD_TIME) : NULL;
    const char *date = count > 0 ? schema_cell(schema, sample, FIELD_DATE) : NULL;
    if (!has_field(schema, FIELD_TIME) && date && strchr(date, ':'))
        schema->source[FIELD_TIME] = schema->source[FIELD_DATE];
    if (!time || !date || time[strspn(time, G_CSET_DIGITS)] != ':' || !strpbrk(date, "-/. ") ||
        strchr(date, ':'))
        schema->source[FIELD_DATE] = NO_SOURCE;
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(TimeSample));
    g_autoptr(GStringChunk) joined = g_string_chunk_new(1024);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = schema_time(schema, &sample[i], FIELD_TIME, buffer);
        if (!text || number_is_missing(text))
            continue;
        TimeSample sampled = {text == buffer->str ? g_string_chunk_insert(joined, text) : text,
                              schema_session_hash(schema, &sample[i])};
        g_array_append_val(times, sampled);
    }
    if (!has_field(schema, FIELD_TIME)) {
        event_sink_note(sink, "no time column: events keep the file's order (--map time=COLUMN)");
        return true;
    }
    const ImportOptions *options = sink->options;
    schema->time_parser.date_order = options->dates;
    const SourceColumn *column = schema_column(schema, schema->source[FIELD_TIME]);
    if (options->time_unit_ns)
        schema->time_parser.unit_ns = options->time_unit_ns;
    else if (column->match.unit_ns)
        schema->time_parser.unit_ns = column->match.unit_ns;
    else if (schema->dialect)
        schema->time_parser.unit_ns = schema->dialect->time_unit_ns;
    g_autofree char *guess = time_unit_infer(&schema->time_parser, times, whole, channel, error);
    if (guess)
        event_sink_note(sink, "%s", guess);
    g_prefix_error(error, "%s: the unit of column \"%s\" cannot be told: ", sink->source->name,
                   column->heading);
    return !*error;
}

/* Names the columns that were taken for something other than what they are called. */
static void note_columns(const TableSchema *schema, EventSink *sink)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (LogField field = 0; field < FIELDS; field++) {
        const SourceColumn *column =
            has_field(schema, field) ? schema_column(schema, schema->source[field]) : NULL;
        if (column && g_ascii_strcasecmp(column->heading, field_name(field)) != 0 &&
            !(field == FIELD_TIME && column->match.unit_ns))
            g_string_append_printf(list, "%s%s=%s", list->len ? ", " : "", field_name(field),
                                   column->heading);
    }
    if (list->len > 0 && !schema->dialect)
        event_sink_note(sink, "columns read as %s", list->str);
}

bool schema_infer(TableSchema *schema, const RawRow *sample, size_t sample_count, bool whole,
                  EventSink *sink, GError **error)
{
    size_t count = MIN(sample_count, SHORT_SAMPLE_ROWS);
    schema->inferred = true;
    if (!check_columns(schema, sink, error))
        return false;
    choose_event_column(schema, sample, count);
    use_activity_as_task(schema, sample, count, sink->options);
    schema->keystroke_rows = has_keystroke_rows(schema);
    drop_unfit_fields(schema);
    if (!infer_decimal_mark(schema, sample, count, sink, error))
        return false;
    prefer_client_coordinates(schema, sink->options);
    Channel channel = infer_events(schema, sample, count);
    schema->key_codes =
        heading_is(schema, FIELD_KEY, "keycode") || keys_are_codes(schema, sample, count);
    if (!has_field(schema, FIELD_EVENT) && channel == CHANNEL_MOUSE)
        event_sink_note(
            sink, "no event column: every row taken as a mouse movement (--map event=COLUMN)");
    if (!infer_times(schema, sample, sample_count, whole, channel, sink, error))
        return false;
    if (has_field(schema, FIELD_HOLD))
        infer_hold_unit(schema, sample, count, sink);
    note_columns(schema, sink);
    return true;
}

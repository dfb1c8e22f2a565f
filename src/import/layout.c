#include "import/layout.h"

#include "base/numbers.h"
#include "base/text.h"
#include "import/keys.h"
#include "import/time_units.h"

enum { TELLING_ROWS = 2000 }; /* are enough for all but the unit of times */

void layout_init(Layout *layout)
{
    *layout = (Layout){.columns = g_array_new(false, false, sizeof(SourceColumn))};
    for (Field field = 0; field < FIELDS; field++)
        layout->source[field] = NO_SOURCE;
}

void layout_clear(Layout *layout)
{
    for (size_t i = 0; i < layout->columns->len; i++)
        g_free(layout_column(layout, i)->heading);
    g_array_unref(layout->columns);
}

size_t layout_add_column(Layout *layout, const char *heading, Purpose purpose,
                         const ImportOptions *options)
{
    SourceColumn column = {g_strstrip(g_strdup(heading)), heading_read(heading, options->map),
                           secret_clue_of(heading), purpose.how == USED_UP};
    if (purpose.how == USED_AS || (column.used_up && column.meaning.rank >= 0))
        column.meaning = (Heading){purpose.field, -1, column.meaning.unit_ns};
    Field field = column.meaning.field;
    if (field == FIELD_ROLE || field == FIELD_LABEL)
        column.clue = column.clue == CLUE_IDENTITY ? CLUE_IDENTITY : CLUE_WORDS;
    else if (field != FIELDS && field != FIELD_EVENT)
        column.clue = CLUE_NONE;
    size_t number = layout->columns->len;
    if (field != FIELDS) {
        size_t rival = layout->source[field];
        if (rival == NO_SOURCE ||
            ((!layout->settled || rival >= layout->established) &&
             column.meaning.rank < layout_column(layout, rival)->meaning.rank))
            layout->source[field] = number;
    }
    g_array_append_val(layout->columns, column);
    return number;
}

bool layout_uses(const Layout *layout, size_t column)
{
    for (Field field = 0; field < FIELDS; field++)
        if (layout->source[field] == column)
            return true;
    return layout_column(layout, column)->used_up;
}

const char *layout_time(const Layout *layout, const RawRow *row, Field field, GString *buffer)
{
    const char *time = layout_cell(layout, row, field);
    const char *date = layout_cell(layout, row, FIELD_DATE);
    if (!time || !date)
        return time;
    g_string_printf(buffer, "%s %s", date, time);
    return buffer->str;
}

static bool has(const Layout *layout, Field field)
{
    return layout->source[field] != NO_SOURCE;
}

/* Whatever unit follows. */
static bool heading_is(const Layout *layout, Field field, const char *spellings)
{
    g_autofree char *bare =
        has(layout, field) ? heading_bare(layout_column(layout, layout->source[field])->heading)
                           : NULL;
    if (bare && g_str_has_suffix(bare, "px"))
        bare[strlen(bare) - strlen("px")] = '\0';
    return bare && text_among(bare, spellings);
}

static char *list_headings(const Layout *layout)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(layout->columns->len, 16); i++)
        text_append_item(list, ", ", text_excerpt(layout_column(layout, i)->heading).text);
    return g_string_free(list, false);
}

/* A key and a time, with nothing to say what happened. */
static bool is_of_keystrokes(const Layout *layout)
{
    return has(layout, FIELD_KEY) && has(layout, FIELD_TIME) && !has(layout, FIELD_EVENT) &&
           !has(layout, FIELD_ACTION) &&
           (has(layout, FIELD_RELEASE) || has(layout, FIELD_PRESSED) ||
            (!has(layout, FIELD_X) && !heading_is(layout, FIELD_KEY, "code")));
}

/* Some fields mean something only beside others. */
static void drop_unfit_fields(Layout *layout)
{
    size_t *source = layout->source;
    if (!has(layout, FIELD_TARGET_SIZE))
        source[FIELD_TARGET_X] = source[FIELD_TARGET_Y] = NO_SOURCE;
    if (!layout->strokes)
        source[FIELD_RELEASE] = NO_SOURCE;
    if (!layout->strokes || has(layout, FIELD_RELEASE))
        source[FIELD_HOLD] = NO_SOURCE;
    /* Beside the mean of both eyes, or beside the mouse, the right eye's is a column like any
     * other. */
    if (!has(layout, FIELD_X) || !has(layout, FIELD_OTHER_X) || !has(layout, FIELD_OTHER_Y) ||
        (layout_column(layout, source[FIELD_OTHER_X])->meaning.rank >= 0 &&
         !heading_is(layout, FIELD_X, LEFT_EYE_X)))
        source[FIELD_OTHER_X] = source[FIELD_OTHER_Y] = NO_SOURCE;
}

static bool check_columns(const Layout *layout, const Collector *collector, GError **error)
{
    g_autofree char *headings = list_headings(layout);
    const char *name = collector->place->name;
    for (Field field = 0; field < FIELDS; field++) {
        const char *chosen = collector->options->map[field];
        if (chosen && *chosen && !has(layout, field))
            return fail(error, "%s: there is no column \"%s\" for --map %s\n  the columns are %s",
                        name, chosen, field_name(field), headings);
    }
    if (has(layout, FIELD_EVENT) || has(layout, FIELD_ACTION) || is_of_keystrokes(layout) ||
        (has(layout, FIELD_X) && has(layout, FIELD_Y) && !has(layout, FIELD_KEY)))
        return true;
    fail_as(error, ERROR_NO_DATA, "%s: no column says what happened; the columns are %s", name,
            headings);
    return error_hint(
        error, "name one with --map event=COLUMN (keydown, mousemove ...) or --map action=COLUMN");
}

/* What the words in a column say of the first rows. */
typedef struct {
    size_t certain, possible, keys, buttons, pointer;
    bool presses, releases;
} Census;

static Census take_census(const Layout *layout, Field field, const RawRow *sample, size_t count)
{
    Census census = {0};
    const char *last = NULL;
    EventWord word = {0};
    for (size_t i = 0; i < count; i++) {
        const char *cell = layout_cell(layout, &sample[i], field);
        if (!cell)
            continue;
        if (!last || !g_str_equal(cell, last))
            word = event_word_read(cell);
        last = cell;
        if (word.sense == WORD_UNKNOWN || word.kind == EVENT_ACTION)
            continue;
        census.certain += word.sense == WORD_CERTAIN;
        census.possible += word.sense != WORD_CERTAIN;
        census.keys += event_channel(word.kind) == CHANNEL_KEYS;
        census.buttons += word.kind == EVENT_MOUSE_DOWN || word.kind == EVENT_MOUSE_UP;
        census.pointer += word.kind == EVENT_MOUSE_MOVE || word.kind == EVENT_GAZE;
        census.presses |= word.sense == WORD_CERTAIN && word.kind == EVENT_KEY_DOWN;
        census.releases |= word.sense == WORD_CERTAIN && word.kind == EVENT_KEY_UP;
    }
    return census;
}

static bool records_input(const Layout *layout, Census census, size_t count)
{
    bool placed = has(layout, FIELD_X) || has(layout, FIELD_KEY);
    bool of_elements = (has(layout, FIELD_LABEL) || has(layout, FIELD_ROLE)) &&
                       census.pointer == 0 && census.keys == 0;
    return census.certain > 0 || (placed && !of_elements && 2 * census.possible > count);
}

/* Returns the channel that most rows belong to. */
static Channel settle_events(Layout *layout, const RawRow *sample, size_t count)
{
    Census census = take_census(layout, FIELD_EVENT, sample, count);
    Census actions = take_census(layout, FIELD_ACTION, sample, count);
    /* Some loggers call the event "action", and may call the device "type". */
    if (!records_input(layout, census, count) && records_input(layout, actions, count) &&
        2 * (actions.certain + actions.possible) > count) {
        layout->source[FIELD_EVENT] = layout->source[FIELD_ACTION];
        layout->source[FIELD_ACTION] = NO_SOURCE;
        census = actions;
    }
    layout->input_log = records_input(layout, census, count);
    layout->has_presses = census.presses;
    layout->has_releases = census.releases;
    layout->plain_kind =
        has(layout, FIELD_ACTION) ? EVENT_ACTION
        : layout->strokes         ? EVENT_KEY_DOWN
        : heading_is(layout, FIELD_X, GAZE_X " " LEFT_EYE_X) || has(layout, FIELD_OTHER_X)
            ? EVENT_GAZE
            : EVENT_MOUSE_MOVE;
    if (!has(layout, FIELD_EVENT))
        return event_channel(layout->plain_kind);
    if (!layout->input_log ||
        2 * (census.keys + census.buttons + census.pointer) < census.certain + census.possible)
        return CHANNEL_ACTIONS; /* bare clicks come at the pace of actions */
    return census.keys + census.buttons > census.pointer ? CHANNEL_KEYS : CHANNEL_MOUSE;
}

/* Against the size of a browser's window, only places within that window will do. */
static void prefer_client_places(Layout *layout, const ImportOptions *options)
{
    if (options->map[FIELD_X] || options->map[FIELD_Y] ||
        !heading_is(layout, FIELD_SCREEN_WIDTH, "viewportwidth windowwidth innerwidth"))
        return;
    for (size_t i = 0; i < layout->columns->len; i++) {
        g_autofree char *folded = text_fold(layout_column(layout, i)->heading);
        if (text_among(folded, "clientx clienty"))
            layout->source[g_str_has_suffix(folded, "x") ? FIELD_X : FIELD_Y] = i;
    }
}

static bool hardly_changes(const Layout *layout, Field field, const RawRow *sample, size_t count)
{
    size_t changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += g_strcmp0(layout_cell(layout, &sample[i], field),
                             layout_cell(layout, &sample[i - 1], field)) != 0;
    return 10 * changes <= count;
}

static size_t known_words(const Layout *layout, Field field, const RawRow *sample, size_t count)
{
    Census census = take_census(layout, field, sample, count);
    return census.certain + census.possible;
}

/* Rows of places or keystrokes, that are events whatever else is said of them. */
static bool has_bare_events(const Layout *layout)
{
    return !has(layout, FIELD_LABEL) && !has(layout, FIELD_ROLE) &&
           ((has(layout, FIELD_X) && has(layout, FIELD_Y) && !has(layout, FIELD_KEY)) ||
            (has(layout, FIELD_KEY) && has(layout, FIELD_TIME) &&
             (has(layout, FIELD_RELEASE) || has(layout, FIELD_HOLD))));
}

/* A column called "type" or "state" may be of the trial or the person. If it names no event that we
 * know, it gives way to one that does, or to none. */
static void choose_event_column(Layout *layout, const RawRow *sample, size_t count)
{
    size_t first = layout->source[FIELD_EVENT];
    if (!heading_is(layout, FIELD_EVENT, "type kind state direction") ||
        layout_column(layout, first)->meaning.rank < 0 ||
        known_words(layout, FIELD_EVENT, sample, count) > 0)
        return;
    for (size_t i = 0; i < layout->columns->len; i++) {
        layout->source[FIELD_EVENT] = i;
        if (layout_column(layout, i)->meaning.field == FIELD_EVENT &&
            2 * known_words(layout, FIELD_EVENT, sample, count) > count)
            return;
    }
    layout->source[FIELD_EVENT] = first;
    if (has_bare_events(layout) &&
        (has(layout, FIELD_KEY) ||
         (count >= 10 && hardly_changes(layout, FIELD_EVENT, sample, count))))
        layout->source[FIELD_EVENT] = NO_SOURCE;
}

/* Beside bare events, an "activity" that hardly ever changes is what the person was doing. */
static void notice_activity_label(Layout *layout, const RawRow *sample, size_t count,
                                  const ImportOptions *options)
{
    if (options->map[FIELD_ACTION] || !heading_is(layout, FIELD_ACTION, "activity") ||
        !(has(layout, FIELD_X) || has_bare_events(layout)) || has(layout, FIELD_LABEL) ||
        !hardly_changes(layout, FIELD_ACTION, sample, count) ||
        known_words(layout, FIELD_ACTION, sample, count) > 0)
        return;
    if (!has(layout, FIELD_TASK))
        layout->source[FIELD_TASK] = layout->source[FIELD_ACTION];
    layout->source[FIELD_ACTION] = NO_SOURCE;
}

/* Keys are codes if most are numbers of two digits or more, which no key is called. */
static bool keys_are_codes(const Layout *layout, const RawRow *sample, size_t count)
{
    size_t codes = 0;
    size_t others = 0;
    for (size_t i = 0; i < count; i++) {
        const char *event = layout_cell(layout, &sample[i], FIELD_EVENT);
        const char *key =
            layout_cell(layout, &sample[i], has(layout, FIELD_KEY) ? FIELD_KEY : FIELD_VALUE);
        if (!key || !*key || (!event && !layout->strokes))
            continue;
        if (key_number(key) >= 10)
            codes++;
        else if (others < 50 &&
                 (!event || (event_word_read(event).sense != WORD_UNKNOWN &&
                             event_channel(event_word_read(event).kind) == CHANNEL_KEYS)))
            others++;
    }
    return codes > others && others < 50;
}

static bool settle_decimal(Layout *layout, const RawRow *sample, size_t count, Collector *collector,
                           GError **error)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    static const Field numeric[] = {FIELD_TIME, FIELD_X, FIELD_Y, FIELD_RELEASE, FIELD_HOLD};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(numeric); k++) {
            size_t column = layout->source[numeric[k]];
            if (column < sample[i].count)
                g_ptr_array_add(numbers, sample[i].cells[column]);
        }
    }
    const char *doubtful = NULL;
    layout->clock.decimal = collector->options->decimal;
    if (!layout->clock.decimal)
        layout->clock.decimal = number_decimal_mark(numbers, collector->semicolons, &doubtful);
    if (layout->clock.decimal)
        return true;
    bool comma = strchr(doubtful, ',') != NULL;
    fail(error, "%s: the %s in \"%s\" could mark decimals or thousands", collector->place->name,
         comma ? "comma" : "point", doubtful);
    return error_hint(error, "pass --decimal %s, or --decimal %s if it marks thousands",
                      comma ? "comma" : "point", comma ? "point" : "comma");
}

static uint32_t session_hash(const Layout *layout, const RawRow *row)
{
    uint32_t hash = 0;
    for (Field field = 0; field <= FIELD_TASK; field++)
        hash = 1000003 * hash +
               (layout_cell(layout, row, field) ? g_str_hash(layout_cell(layout, row, field)) : 0);
    return hash;
}

static void time_sample_clear(void *sample)
{
    g_free(((TimeSample *)sample)->text);
}

static void settle_hold(Layout *layout, const RawRow *sample, size_t count, Collector *collector)
{
    const SourceColumn *column = layout_column(layout, layout->source[FIELD_HOLD]);
    g_autoptr(GArray) holds = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const char *cell = layout_cell(layout, &sample[i], FIELD_HOLD);
        Number number;
        if (cell && number_parse(cell, layout->clock.decimal, &number))
            g_array_append_vals(holds, &(double){(double)number.whole + number.fraction}, 1);
    }
    layout->hold_unit_ns =
        column->meaning.unit_ns ? column->meaning.unit_ns : hold_unit(holds, layout->clock.unit_ns);
    if (!column->meaning.unit_ns && layout->hold_unit_ns != layout->clock.unit_ns)
        collector_note(collector,
                       "a unit of column \"%s\" was taken as %g ms, which a key can be held for",
                       column->heading, (double)layout->hold_unit_ns / 1e6);
}

static bool settle_times(Layout *layout, const RawRow *sample, size_t count, bool whole,
                         Channel channel, Collector *collector, GError **error)
{
    /* A date column is the time if there is no other, and otherwise only completes a time of day.
     */
    const char *time = count > 0 ? layout_cell(layout, sample, FIELD_TIME) : NULL;
    const char *date = count > 0 ? layout_cell(layout, sample, FIELD_DATE) : NULL;
    if (!has(layout, FIELD_TIME) && date && strchr(date, ':'))
        layout->source[FIELD_TIME] = layout->source[FIELD_DATE];
    if (!time || !date || time[strspn(time, G_CSET_DIGITS)] != ':' || !strpbrk(date, "-/. ") ||
        strchr(date, ':'))
        layout->source[FIELD_DATE] = NO_SOURCE;
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(TimeSample));
    g_array_set_clear_func(times, time_sample_clear);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = layout_time(layout, &sample[i], FIELD_TIME, buffer);
        if (text && !number_is_absent(text))
            g_array_append_vals(times,
                                &(TimeSample){g_strdup(text), session_hash(layout, &sample[i])}, 1);
    }
    if (!has(layout, FIELD_TIME)) {
        collector_note(collector,
                       "no time column: events keep the file's order (--map time=COLUMN)");
        return true;
    }
    const ImportOptions *options = collector->options;
    layout->clock.order = options->dates;
    const SourceColumn *column = layout_column(layout, layout->source[FIELD_TIME]);
    layout->clock.unit_ns = options->time_unit_ns     ? options->time_unit_ns
                            : column->meaning.unit_ns ? column->meaning.unit_ns
                            : layout->dialect         ? layout->dialect->time_unit_ns
                                                      : 0;
    g_autofree char *guess = clock_calibrate(&layout->clock, times, whole, channel, error);
    if (guess)
        collector_note(collector, "%s", guess);
    g_prefix_error(error, "%s: the unit of column \"%s\" cannot be told: ", collector->place->name,
                   column->heading);
    return !*error;
}

/* Names the columns that were taken for something other than what they are called. */
static void note_columns(const Layout *layout, Collector *collector)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (Field field = 0; field < FIELDS; field++) {
        const SourceColumn *column =
            has(layout, field) ? layout_column(layout, layout->source[field]) : NULL;
        if (column && field_named(column->heading) != field &&
            !(field == FIELD_TIME && column->meaning.unit_ns))
            g_string_append_printf(list, "%s%s=%s", list->len ? ", " : "", field_name(field),
                                   column->heading);
    }
    if (list->len > 0 && !layout->dialect)
        collector_note(collector, "columns read as %s", list->str);
}

bool layout_settle(Layout *layout, const RawRow *sample, size_t all, bool whole,
                   Collector *collector, GError **error)
{
    size_t count = MIN(all, TELLING_ROWS);
    layout->settled = true;
    if (!check_columns(layout, collector, error))
        return false;
    choose_event_column(layout, sample, count);
    notice_activity_label(layout, sample, count, collector->options);
    layout->strokes = is_of_keystrokes(layout);
    drop_unfit_fields(layout);
    if (!settle_decimal(layout, sample, count, collector, error))
        return false;
    prefer_client_places(layout, collector->options);
    Channel channel = settle_events(layout, sample, count);
    layout->key_codes =
        heading_is(layout, FIELD_KEY, "keycode") || keys_are_codes(layout, sample, count);
    if (!has(layout, FIELD_EVENT) && channel == CHANNEL_MOUSE)
        collector_note(collector,
                       "no event column: every row taken as a mouse movement (--map event=COLUMN)");
    if (!settle_times(layout, sample, all, whole, channel, collector, error))
        return false;
    if (has(layout, FIELD_HOLD))
        settle_hold(layout, sample, count, collector);
    note_columns(layout, collector);
    return true;
}

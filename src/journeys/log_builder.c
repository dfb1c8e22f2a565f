#include "journeys/log_builder.h"

#include "journeys/frustration.h"
#include "util/intern_table.h"

typedef struct {
    uint32_t id, participant, variant;
} SessionRow;

/* A named event that came lately, which spares the two look-ups of its action and its type. */
typedef struct {
    char name[32];
    Symbol symbol;
} RecentName;

enum { RECENT_NAMES = 256 };

struct LogBuilder {
    RecentName recent[RECENT_NAMES];
    bool has_input;
    InternTable *actions, *types, *variants, *participants;
    StringTable *atoms;
    GString *key;     /* of the current action */
    GArray *symbols;  /* of the current session */
    GArray *sessions; /* of SessionRow */
    GArray *times;    /* of int64_t: of all the sessions' steps, in order */
    GArray *steps;    /* of uint32_t: their numbers; empty while those have just counted up */
};

LogBuilder *log_builder_new(bool has_input)
{
    LogBuilder *builder = g_new(LogBuilder, 1);
    *builder = (LogBuilder){.has_input = has_input,
                            .actions = intern_table_new(),
                            .types = intern_table_new(),
                            .variants = intern_table_new(),
                            .participants = intern_table_new(),
                            .atoms = string_table_new(),
                            .key = g_string_new(NULL),
                            .symbols = g_array_new(false, false, sizeof(Symbol)),
                            .sessions = g_array_new(false, false, sizeof(SessionRow)),
                            .times = g_array_new(false, false, sizeof(int64_t)),
                            .steps = g_array_new(false, false, sizeof(uint32_t))};
    return builder;
}

/* The key is the action as LOG_ACTIONS has it. An element without a label goes by its role. */
static uint32_t add_action(LogBuilder *builder, const Event *event)
{
    Channel channel = event_channel(event->kind);
    const char *name = channel == CHANNEL_MOUSE ? "click" : event->name;
    bool has_label = event->label && *event->label;
    const char *label = has_label ? event->label : event->role;
    size_t size = strlen(name) + (label ? strlen(label) : 0) + sizeof "0\0<>";
    if (builder->key->len < size)
        g_string_set_size(builder->key, size);
    char *at = builder->key->str;
    *at++ = (char)('0' + channel);
    at = stpcpy(at, name) + 1;
    *at = '\0';
    if (has_label)
        at = stpcpy(at, label);
    else if (label && *label)
        at = stpcpy(stpcpy(stpcpy(at, "<"), label), ">");
    return intern_table_add(builder->actions, builder->key->str,
                            (size_t)(at + 1 - builder->key->str));
}

static Symbol add_type(LogBuilder *builder, const Event *event, bool is_action, uint8_t marks,
                       const char *atom)
{
    RecentName *recent = NULL;
    if (event->kind == EVENT_ACTION && !marks && !atom && !event->label && !event->role &&
        *event->name) {
        recent = &builder->recent[g_str_hash(event->name) % RECENT_NAMES];
        if (g_str_equal(recent->name, event->name))
            return recent->symbol;
    }
    StepType type = {is_action ? add_action(builder, event) : NO_ACTION,
                     atom ? string_table_add(builder->atoms, atom) : NO_STRING,
                     is_action ? marks : 0, (uint16_t)event_channel(event->kind)};
    Symbol symbol = intern_table_add(builder->types, &type, sizeof type);
    if (recent && strlen(event->name) < sizeof recent->name) {
        g_strlcpy(recent->name, event->name, sizeof recent->name);
        recent->symbol = symbol;
    }
    return symbol;
}

static size_t variant_length(const LogBuilder *builder, uint32_t variant)
{
    size_t size = 0;
    intern_table_key(builder->variants, variant, &size);
    return size / sizeof(Symbol);
}

/* Numbers all the steps so far, which were their sessions' first, second and so on. */
static void start_numbering(LogBuilder *builder)
{
    for (size_t i = 0; i <= builder->sessions->len; i++) {
        size_t length =
            i < builder->sessions->len
                ? variant_length(builder, g_array_index(builder->sessions, SessionRow, i).variant)
                : builder->symbols->len;
        for (uint32_t step = 1; step <= length; step++)
            g_array_append_val(builder->steps, step);
    }
}

/* Adds a step for the session's event number `index`. */
static void add_step(LogBuilder *builder, const LoggedSession *session, uint32_t index,
                     Symbol symbol)
{
    bool is_numbered = builder->steps->len > 0 || index != builder->symbols->len;
    if (is_numbered && builder->steps->len == 0)
        start_numbering(builder);
    if (is_numbered)
        g_array_append_vals(builder->steps, &(uint32_t){index + 1}, 1);
    g_array_append_val(builder->symbols, symbol);
    g_array_append_val(builder->times, session->events[index].time_us);
}

static Symbol add_gesture_type(LogBuilder *builder, const AtomSequence *gestures, size_t index)
{
    const char *atom = gestures->names->items[gestures->symbols[index]];
    StepType type = {NO_ACTION, string_table_add(builder->atoms, atom), 0, GESTURE_CHANNEL};
    return intern_table_add(builder->types, &type, sizeof type);
}

void log_builder_add(LogBuilder *builder, const LoggedSession *session)
{
    EventKind clicks =
        builder->has_input ? kind_of_clicks(session->events, session->count) : EVENT_ACTION;
    const AtomSequence *gestures = session->gestures;
    g_array_set_size(builder->symbols, 0);
    for (uint32_t i = 0, gesture = 0; i < session->count; i++) {
        const Event *event = &session->events[i];
        bool is_action = event->kind == EVENT_ACTION || event->kind == clicks ||
                         (builder->has_input && event->kind == EVENT_KEY_DOWN);
        const char *atom = session->atoms ? session->atoms[i] : NULL;
        if (is_action || atom)
            add_step(builder, session, i,
                     add_type(builder, event, is_action, session->marks[i], atom));
        for (; gestures && gesture < gestures->count && gestures->events[gesture] == i; gesture++)
            add_step(builder, session, i, add_gesture_type(builder, gestures, gesture));
    }
    SessionRow row = {
        session->id,
        intern_table_add(builder->participants, session->participant, strlen(session->participant)),
        intern_table_add(builder->variants, builder->symbols->data,
                         builder->symbols->len * sizeof(Symbol))};
    g_array_append_val(builder->sessions, row);
}

/* Frees the table, and returns its keys. */
static GBytes *take_keys(InternTable *table)
{
    uint32_t count = intern_table_count(table);
    size_t size = 0;
    const char *start = count ? intern_table_key(table, 0, &size) : NULL;
    const char *last = count ? intern_table_key(table, count - 1, &size) : NULL;
    GBytes *keys = g_bytes_new(start, count ? (size_t)(last - start) + size : 0);
    intern_table_free(table);
    return keys;
}

/* Where a variant's next member goes. */
typedef struct {
    size_t row, event;
} Place;

/* Sorts the sessions by variant, and their events into columns. `sizes` is LOG_SIZES. */
static void lay_out(const LogBuilder *builder, const uint32_t *sizes, GBytes *arrays[LOG_ARRAYS])
{
    size_t variants = intern_table_count(builder->variants);
    g_autofree Place *places = g_new0(Place, variants + 1);
    for (size_t i = 0; i < variants; i++)
        places[i + 1] = (Place){places[i].row + sizes[2 * i + 1],
                                places[i].event + (size_t)sizes[2 * i] * sizes[2 * i + 1]};
    size_t sessions = builder->sessions->len;
    uint32_t *ids = g_new(uint32_t, sessions);
    uint32_t *participants = g_new(uint32_t, sessions);
    int64_t *times = g_new(int64_t, builder->times->len);
    uint32_t *steps = g_new(uint32_t, builder->steps->len);
    for (size_t i = 0, event = 0; i < sessions; i++) {
        SessionRow row = g_array_index(builder->sessions, SessionRow, i);
        Place *place = &places[row.variant];
        const uint32_t *size = &sizes[2 * (size_t)row.variant];
        ids[place->row] = row.id;
        participants[place->row++] = row.participant;
        for (size_t k = 0, at = place->event++; k < size[0]; k++, at += size[1], event++) {
            times[at] = g_array_index(builder->times, int64_t, event);
            if (steps)
                steps[at] = g_array_index(builder->steps, uint32_t, event);
        }
    }
    arrays[LOG_SESSION_IDS] = g_bytes_new_take(ids, sessions * sizeof *ids);
    arrays[LOG_PARTICIPANTS] = g_bytes_new_take(participants, sessions * sizeof *participants);
    arrays[LOG_TIMES] = g_bytes_new_take(times, builder->times->len * sizeof *times);
    arrays[LOG_STEPS] = g_bytes_new_take(steps, builder->steps->len * sizeof *steps);
}

ActionLog *log_builder_finish(LogBuilder *builder)
{
    intern_table_free(builder->participants);
    size_t variants = intern_table_count(builder->variants);
    uint32_t *sizes = g_new0(uint32_t, 2 * variants + 1);
    for (uint32_t i = 0; i < variants; i++)
        sizes[2 * (size_t)i] = (uint32_t)variant_length(builder, i);
    for (size_t i = 0; i < builder->sessions->len; i++)
        sizes[2 * (size_t)g_array_index(builder->sessions, SessionRow, i).variant + 1]++;
    GBytes *arrays[LOG_ARRAYS] = {0};
    lay_out(builder, sizes, arrays);
    arrays[LOG_SIZES] = g_bytes_new_take(sizes, 2 * variants * sizeof *sizes);
    arrays[LOG_ACTIONS] = take_keys(builder->actions);
    arrays[LOG_STEP_TYPES] = take_keys(builder->types);
    arrays[LOG_SYMBOLS] = take_keys(builder->variants);
    StringTable *atoms = builder->atoms;
    g_string_free(builder->key, true);
    g_array_unref(builder->symbols);
    g_array_unref(builder->sessions);
    g_array_unref(builder->times);
    g_array_unref(builder->steps);
    g_free(builder);
    return action_log_new(arrays, atoms);
}

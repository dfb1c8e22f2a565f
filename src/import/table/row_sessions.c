#include "import/table/row_sessions.h"

#include "data/value.h"
#include "import/table/process_columns.h"

/* Folded headings. */
#define ANALYTICS_USER_HEADINGS                                                                    \
    "userid uid distinctid visitorid anonymousid userpseudoid " CUSTOMER_HEADINGS

/* Rows that share a session's name, an anonymous id or a user. */
typedef struct {
    const char *name;
    const char *user; /* the first that any of the rows names, or NULL */
    uint32_t number;  /* in order of appearance */
    bool several_users, lacks_user;
    bool has_pause;  /* some row is undated, or lies far in time from the one before */
    int64_t last_us; /* the time of the latest row, or NO_TIME */
} RowGroup;

typedef struct {
    char *cells; /* one after another, each with its terminator */
    int64_t time_us;
    RowGroup *visit;  /* by the session's name; NULL if the row has none */
    RowGroup *person; /* in a row without one, the user or the anonymous id; otherwise the latter */
    uint32_t count, line;
} HeldRow;

struct RowSessions {
    EventSink *sink;
    const TableSchema *schema;
    bool are_cases;
    bool has_logins;        /* the rows are named events of users, who may be missing at first */
    int64_t idle_us;        /* 0 if sessions are not cut */
    TimeParser time_parser; /* a copy, since the schema's follows the rows as they are read */
    GString *text;          /* for a key or a time, and later for the name of the current cut */
    /* The rest is NULL or 0 until a row is held. */
    SpillArena *arena;
    GHashTable *visits, *devices, *users; /* a name -> its RowGroup */
    GPtrArray *held;                      /* of HeldRow */
    GPtrArray *uncut;                     /* the same, for the rows without a session */
    bool names_repeat;                    /* different people have sessions of one name */
    bool mixes_users;                     /* a session without a user on some rows names several */
    int64_t cut_end_us;                   /* the time of the last row of the current cut */
    size_t next;                          /* the number of rows handed out */
    GPtrArray *cells;                     /* of the last of those */
};

static const char *name_in(const TableSchema *schema, const RawRow *row, LogField field)
{
    const char *cell = schema_cell(schema, row, field);
    return cell && *cell ? cell : NULL;
}

static bool has_column(const RowSessions *sessions, LogField field)
{
    return sessions->schema->source[field] != NO_SOURCE;
}

/* NO_TIME if the row has no good time; reading the row will report that. */
static int64_t time_of(RowSessions *sessions, const RawRow *row)
{
    const char *text = schema_time(sessions->schema, row, FIELD_TIME, sessions->text);
    int64_t time_us = NO_TIME;
    g_autoptr(GError) problem = NULL;
    return text && *text && time_parser_read(&sessions->time_parser, text, &time_us, &problem)
               ? time_us
               : NO_TIME;
}

/* Whether a plain table is a site's record of its users' named events, as from a warehouse. */
static bool is_clickstream(RowSessions *sessions, const RawRow *sample, size_t count)
{
    const TableSchema *schema = sessions->schema;
    LogField user =
        has_column(sessions, FIELD_PARTICIPANT) ? FIELD_PARTICIPANT : FIELD_ANONYMOUS_ID;
    if (schema->dialect || schema->input_log || count == 0 || has_column(sessions, FIELD_SESSION) ||
        has_column(sessions, FIELD_TRIAL) || has_column(sessions, FIELD_TASK) ||
        !(has_column(sessions, FIELD_EVENT) || has_column(sessions, FIELD_ACTION)) ||
        !schema_heading_is(schema, user, ANALYTICS_USER_HEADINGS) ||
        sessions->sink->options->split_us)
        return false;
    int64_t first_us = time_of(sessions, sample);
    if (!time_is_date(first_us))
        return false;
    /* One user's unbroken file is rather a recording from a lab, unless its siblings were cut. */
    g_autofree char *siblings =
        g_strconcat(schema_column(schema, schema->source[user])->heading, ",",
                    schema_column(schema, schema->source[FIELD_TIME])->heading, NULL);
    GHashTable *cut = sessions->sink->options->cut_tables;
    bool found = cut && g_hash_table_contains(cut, siblings);
    for (size_t i = 1; i < count && !found; i++)
        found = g_strcmp0(name_in(schema, &sample[i], user), name_in(schema, sample, user)) != 0 ||
                fabs((double)time_of(sessions, &sample[i]) -
                     (double)time_of(sessions, &sample[i - 1])) > ANALYTICS_IDLE_US;
    if (found && cut)
        g_hash_table_add(cut, g_steal_pointer(&siblings));
    return found;
}

/* Whether the row's own cells do not say whose session it belongs to, but other rows' might. */
static bool needs_other_rows(const RowSessions *sessions, const RawRow *row)
{
    const TableSchema *schema = sessions->schema;
    if (!name_in(schema, row, FIELD_SESSION))
        return sessions->idle_us > 0;
    return has_column(sessions, FIELD_PARTICIPANT) && !name_in(schema, row, FIELD_PARTICIPANT);
}

static RowGroup *group_named(RowSessions *sessions, GHashTable *groups, const char *name)
{
    RowGroup *group = g_hash_table_lookup(groups, name);
    if (group)
        return group;
    group = spill_arena_allocate(sessions->arena, sizeof *group);
    *group = (RowGroup){.name = spill_arena_copy(sessions->arena, name),
                        .number = g_hash_table_size(sessions->devices) +
                                  g_hash_table_size(sessions->users),
                        .last_us = NO_TIME};
    g_hash_table_insert(groups, (char *)group->name, group);
    return group;
}

static void add_user(RowSessions *sessions, RowGroup *group, const char *user)
{
    group->lacks_user |= !user;
    if (user && !group->user)
        group->user = spill_arena_copy(sessions->arena, user);
    group->several_users |= user && !g_str_equal(user, group->user);
}

static void start_holding(RowSessions *sessions)
{
    sessions->arena = spill_arena_new();
    sessions->visits = g_hash_table_new(g_str_hash, g_str_equal);
    sessions->devices = g_hash_table_new(g_str_hash, g_str_equal);
    sessions->users = g_hash_table_new(g_str_hash, g_str_equal);
    sessions->held = g_ptr_array_new();
    sessions->uncut = g_ptr_array_new();
    sessions->cells = g_ptr_array_new();
    for (size_t i = 0; i < sessions->sink->sessions->len; i++) {
        const char *const *labels = event_sink_session_at(sessions->sink, i)->labels;
        add_user(sessions, group_named(sessions, sessions->visits, labels[FIELD_SESSION]),
                 labels[FIELD_PARTICIPANT]);
    }
}

RowSessions *row_sessions_new(EventSink *sink, const TableSchema *schema, const RawRow *sample,
                              size_t count)
{
    RowSessions *sessions = g_new(RowSessions, 1);
    *sessions = (RowSessions){.sink = sink,
                              .schema = schema,
                              .time_parser = schema->time_parser,
                              .text = g_string_new(NULL)};
    sessions->are_cases = schema_heading_is(schema, FIELD_SESSION, CASE_HEADINGS) &&
                          !schema->input_log &&
                          (has_column(sessions, FIELD_EVENT) || has_column(sessions, FIELD_ACTION));
    sink->unique_session_ids |= sessions->are_cases;
    sessions->has_logins =
        !schema->input_log && !sessions->are_cases &&
        (has_column(sessions, FIELD_PARTICIPANT) || has_column(sessions, FIELD_ANONYMOUS_ID));
    if (!sink->idle_us && is_clickstream(sessions, sample, count))
        sink->idle_us = ANALYTICS_IDLE_US;
    if (sink->idle_us && sink->options->split_us)
        sink->idle_us = sink->options->split_us;
    bool may_cut = has_column(sessions, FIELD_TIME) && !event_sink_given(sink, FIELD_SESSION);
    sessions->idle_us = may_cut ? sink->idle_us : 0;
    bool holds = has_column(sessions, FIELD_ANONYMOUS_ID) &&
                 has_column(sessions, FIELD_PARTICIPANT) && has_column(sessions, FIELD_SESSION);
    for (size_t i = 0; i < count && !holds; i++)
        holds = needs_other_rows(sessions, &sample[i]);
    if (holds)
        start_holding(sessions);
    return sessions;
}

void row_sessions_free(RowSessions *sessions)
{
    if (sessions->arena) {
        g_hash_table_unref(sessions->visits);
        g_hash_table_unref(sessions->devices);
        g_hash_table_unref(sessions->users);
        g_ptr_array_unref(sessions->held);
        g_ptr_array_unref(sessions->uncut);
        g_ptr_array_unref(sessions->cells);
        spill_arena_free(sessions->arena);
    }
    g_string_free(sessions->text, true);
    g_free(sessions);
}

bool row_sessions_are_cases(const RowSessions *sessions)
{
    return sessions->are_cases;
}

bool row_sessions_mix_users(const RowSessions *sessions)
{
    return sessions->mixes_users && !sessions->are_cases;
}

static HeldRow *copy_row(RowSessions *sessions, const RawRow *row)
{
    size_t bytes = 0;
    for (size_t i = 0; i < row->count; i++)
        bytes += strlen(row->cells[i]) + 1;
    HeldRow *held = spill_arena_allocate(sessions->arena, sizeof *held + bytes);
    *held = (HeldRow){.cells = (char *)(held + 1),
                      .time_us = sessions->are_cases ? NO_TIME : time_of(sessions, row),
                      .count = (uint32_t)row->count,
                      .line = (uint32_t)row->line};
    char *at = held->cells;
    for (size_t i = 0; i < row->count; i++)
        at = g_stpcpy(at, row->cells[i]) + 1;
    return held;
}

/* Unless session ids are unique, a session's name means something only on its own device. */
static RowGroup *visit_of(RowSessions *sessions, const char *name, const char *device)
{
    if (device && !sessions->sink->unique_session_ids) {
        g_string_append_c(g_string_assign(sessions->text, device), '\n');
        name = g_string_append(sessions->text, name)->str;
    }
    return group_named(sessions, sessions->visits, name);
}

static void hold_row(RowSessions *sessions, const RawRow *row)
{
    const char *user = name_in(sessions->schema, row, FIELD_PARTICIPANT);
    const char *device = name_in(sessions->schema, row, FIELD_ANONYMOUS_ID);
    const char *name = name_in(sessions->schema, row, FIELD_SESSION);
    HeldRow *held = copy_row(sessions, row);
    if (device) {
        held->person = group_named(sessions, sessions->devices, device);
        add_user(sessions, held->person, user);
    }
    if (name) {
        RowGroup *visit = held->visit = visit_of(sessions, name, device);
        add_user(sessions, visit, user);
        sessions->mixes_users |=
            visit->several_users && (visit->lacks_user || sessions->sink->unique_session_ids);
        visit->has_pause |=
            held->time_us == NO_TIME || held->time_us < YEAR_1980_US ||
            (visit->last_us != NO_TIME &&
             fabs((double)held->time_us - (double)visit->last_us) > ANALYTICS_IDLE_US);
        visit->last_us = held->time_us;
    }
    bool is_cut = !name && sessions->idle_us && held->time_us != NO_TIME &&
                  (user || device || !has_column(sessions, FIELD_PARTICIPANT));
    if (is_cut && (user || !device))
        held->person = group_named(sessions, sessions->users, user ? user : "");
    g_ptr_array_add(is_cut ? sessions->uncut : sessions->held, held);
}

static RowNames own_names(const RowSessions *sessions, const RawRow *row)
{
    const char *user = name_in(sessions->schema, row, FIELD_PARTICIPANT);
    const char *device = name_in(sessions->schema, row, FIELD_ANONYMOUS_ID);
    RowNames names = {.participant = user ? user : device,
                      .session = name_in(sessions->schema, row, FIELD_SESSION)};
    if (sessions->has_logins)
        names.anonymous_id = device ? device : UNKNOWN_PARTICIPANT;
    return names;
}

bool row_sessions_name(RowSessions *sessions, const RawRow *row, RowNames *names)
{
    if (!sessions->arena && !needs_other_rows(sessions, row)) {
        *names = own_names(sessions, row);
        return true;
    }
    if (!sessions->arena)
        start_holding(sessions);
    hold_row(sessions, row);
    return false;
}

static int compare_people_and_times(const void *a, const void *b)
{
    const HeldRow *one = *(const HeldRow *const *)a;
    const HeldRow *other = *(const HeldRow *const *)b;
    return one->person != other->person ? ORDER(one->person->number, other->person->number)
                                        : ORDER(one->time_us, other->time_us);
}

/* In an export that has its newest row first, rows of one time are in reverse too. */
static void reverse_if_newest_first(GPtrArray *rows)
{
    HeldRow **held = (HeldRow **)rows->pdata;
    for (size_t i = 1; i < rows->len; i++)
        if (held[i]->time_us > held[i - 1]->time_us)
            return;
    if (rows->len == 0 || held[0]->time_us == held[rows->len - 1]->time_us)
        return;
    for (size_t low = 0, high = rows->len - 1; low < high; low++, high--) {
        HeldRow *swapped = held[low];
        held[low] = held[high];
        held[high] = swapped;
    }
}

static void prepare_held_rows(RowSessions *sessions)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sessions->visits);
    for (void *visit = NULL; g_hash_table_iter_next(&iterator, NULL, &visit);)
        sessions->names_repeat |=
            ((RowGroup *)visit)->several_users && !((RowGroup *)visit)->lacks_user;
    for (size_t i = 0; i < sessions->uncut->len; i++) {
        HeldRow *held = sessions->uncut->pdata[i];
        /* An anonymous id stands for the user who logged in with it, or who has that name. */
        const char *user = held->person->user;
        if (user || g_hash_table_contains(sessions->users, held->person->name))
            held->person = group_named(sessions, sessions->users, user ? user : held->person->name);
    }
    reverse_if_newest_first(sessions->uncut);
    g_ptr_array_sort(sessions->uncut, compare_people_and_times);
    if (sessions->uncut->len > 0)
        event_sink_note(sessions->sink,
                        "%s: a new session starts after %g idle minutes (--split SECONDS)",
                        sessions->held->len ? "some rows have no session" : "no session column",
                        (double)sessions->idle_us / 60e6);
}

static RowNames names_in_visit(RowSessions *sessions, const HeldRow *held, const RawRow *row)
{
    RowNames names = own_names(sessions, row);
    const RowGroup *visit = held->visit;
    bool unique = sessions->sink->unique_session_ids;
    names.last_us = visit ? visit->last_us : NO_TIME;
    if (!visit || !(unique || visit->lacks_user) || !has_column(sessions, FIELD_PARTICIPANT))
        return names;
    bool is_one = unique || held->person || !visit->several_users ||
                  (!sessions->names_repeat && !visit->has_pause);
    const char *device_user =
        held->person && !held->person->several_users ? held->person->user : NULL;
    if (!is_one) {
        names.ambiguous = !names.participant;
    } else if (visit->user || device_user) {
        names.participant = visit->user ? visit->user : device_user;
    } else if (!names.participant) {
        names.participant = UNKNOWN_PARTICIPANT;
        event_sink_note(sessions->sink, "sessions in which no row names a user have the "
                                        "participant \"" UNKNOWN_PARTICIPANT "\"");
    }
    if (is_one && visit->user && visit->lacks_user && !sessions->are_cases)
        event_sink_note(sessions->sink, "rows without a user were given their session's");
    return names;
}

static bool starts_cut(const RowSessions *sessions, size_t number)
{
    if (number == 0 || number == sessions->uncut->len)
        return true;
    const HeldRow *previous = sessions->uncut->pdata[number - 1];
    const HeldRow *held = sessions->uncut->pdata[number];
    return previous->person != held->person ||
           (double)held->time_us - (double)previous->time_us > (double)sessions->idle_us;
}

/* `number` is the row's index in `uncut`. */
static RowNames names_in_cut(RowSessions *sessions, size_t number, const RawRow *row)
{
    const HeldRow *held = sessions->uncut->pdata[number];
    const char *person = *held->person->name ? held->person->name : NULL;
    if (starts_cut(sessions, number)) {
        while (!starts_cut(sessions, number + 1))
            number++;
        sessions->cut_end_us = ((const HeldRow *)sessions->uncut->pdata[number])->time_us;
        time_t seconds = (time_t)(held->time_us / G_USEC_PER_SEC);
        struct tm date;
        char stamp[sizeof "-2147483648MMDD-HHMMSS"];
        size_t length = strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&seconds, &date));
        g_string_assign(sessions->text, person ? person : "");
        g_string_append_len(g_string_append(sessions->text, person ? "-" : ""), stamp,
                            (gssize)length);
    }
    return (RowNames){person, sessions->text->str,
                      name_in(sessions->schema, row, FIELD_ANONYMOUS_ID), sessions->cut_end_us,
                      .cut_at_idle = true};
}

bool row_sessions_next_held(RowSessions *sessions, RawRow *row, RowNames *names)
{
    if (!sessions->arena || sessions->next == sessions->held->len + sessions->uncut->len)
        return false;
    if (sessions->next == 0)
        prepare_held_rows(sessions);
    size_t number = sessions->next++;
    bool is_cut = number >= sessions->held->len;
    number -= is_cut ? sessions->held->len : 0;
    const HeldRow *held = (is_cut ? sessions->uncut : sessions->held)->pdata[number];
    if (!is_cut && number % ITEMS_BETWEEN_TRIMS == 0)
        spill_arena_trim(sessions->arena);
    g_ptr_array_set_size(sessions->cells, (int)held->count);
    char *cell = held->cells;
    for (size_t i = 0; i < held->count; i++, cell += strlen(cell) + 1)
        sessions->cells->pdata[i] = cell;
    *row = (RawRow){(char **)sessions->cells->pdata, held->count, held->line};
    *names = is_cut ? names_in_cut(sessions, number, row) : names_in_visit(sessions, held, row);
    return true;
}

#include "import/reimport.h"

#include "store/detached.h"
#include "store/dropped.h"
#include "store/labels.h"
#include "store/splitting.h"
#include "store/undo.h"
#include "util/text.h"

enum {
    DAY_MS = 86400000,
    TIMED_EVENTS_THAT_PROVE_A_COPY = 3, /* in a file that does not name its session */
};

/* What one file gave to one session in an earlier import: a row of `parts`. */
typedef struct {
    int64_t session, file;
    uint64_t ordinal, digest, events;
    int64_t idle_us; /* not 0 if the session is a piece of one that was split */
    char *identity, *path, *task;
} StoredPart;

static void stored_part_clear(void *data)
{
    StoredPart *part = data;
    g_free(part->identity);
    g_free(part->path);
    g_free(part->task);
}

/* The rows of one of the statements "stored_parts.*", as an array of StoredPart. */
static GArray *read_parts(FileLoad *load, const char *statement, Values parameters)
{
    GArray *parts = g_array_new(false, false, sizeof(StoredPart));
    g_array_set_clear_func(parts, stored_part_clear);
    g_auto(Query) row = query_start(load->workspace, statement, parameters);
    while (query_next(&row)) {
        StoredPart part = {.session = query_int(&row, 0),
                           .file = query_int(&row, 1),
                           .ordinal = (uint64_t)query_int(&row, 2),
                           .digest = (uint64_t)query_int(&row, 3),
                           .events = (uint64_t)query_int(&row, 4),
                           .idle_us = query_int(&row, 5),
                           .identity = g_strdup(query_text(&row, 6)),
                           .path = g_strdup(query_text(&row, 7)),
                           .task = g_strdup(query_text(&row, 8))};
        g_array_append_val(parts, part);
    }
    return parts;
}

static GArray *equal_parts(FileLoad *load, const PendingSession *pending)
{
    return read_parts(load, "stored_parts.equal",
                      VALUES(value_count(pending->digest), value_text(pending->identity)));
}

static bool is_of_sibling_file(const FileLoad *load, const StoredPart *part)
{
    return g_strcmp0(part->path, load->path) != 0 && load_includes_file(load, part->path);
}

static bool fail_as_rival(const FileLoad *load, const PendingSession *pending, const char *path,
                          GError **error)
{
    fail(error, "%s: session \"%s\" of %s already has other events like these, from %s",
         load->sink->source->name, pending->labels[FIELD_SESSION],
         pending->labels[FIELD_PARTICIPANT], path);
    if (load_includes_file(load, path))
        return error_hint(error, "nothing was imported from this file; to keep both, give them "
                                 "different names with --names, --trial or --session");
    return error_hint(error, "--replace puts these in their place; to keep both, name this "
                             "file's with --trial, --session or --participant");
}

/* Whether the options ask for a split session to be made afresh, though its file is the same. */
static bool asks_for_new_pieces(const FileLoad *load, const PendingSession *pending,
                                const GArray *equal)
{
    const ImportOptions *options = load->sink->options;
    int64_t idle_us = g_array_index(equal, StoredPart, 0).idle_us;
    uint64_t stored = 0;
    for (size_t i = 0; i < equal->len; i++)
        stored += g_array_index(equal, StoredPart, i).events;
    bool lacks_piece = stored < pending->steps - pending->steps_before;
    bool other_idle = options->split_us && idle_us && options->split_us != idle_us;
    return (options->restore && lacks_piece) || (options->replace && other_idle);
}

static SessionSource source_of(const FileLoad *load, const PendingSession *pending)
{
    uint64_t events = pending->steps - pending->steps_before;
    bool nameless = load->sink->named_by_path;
    bool timed = pending->start_us != NO_TIME;
    uint64_t enough = nameless && timed ? TIMED_EVENTS_THAT_PROVE_A_COPY : MIN_EVENTS_FOR_DUPLICATE;
    return (SessionSource){
        .identity = pending->identity,
        .participant = pending->labels[FIELD_PARTICIPANT],
        .path = load->path,
        .ordinal = pending->index,
        .digest = pending->digest,
        .distinctive = events >= enough && (timed || nameless),
        .date_us = nameless && timed && pending->start_us >= YEAR_1980_US ? pending->start_us : 0};
}

/* Whether all of the session stays out. `is_stored` says that the workspace has these very events.
 */
static bool stays_out(FileLoad *load, PendingSession *pending, bool is_stored)
{
    SessionSource source = source_of(load, pending);
    DropExtent extent = session_drop_extent(load->workspace, source);
    if (extent == DROPPED_NOTHING || (extent == DROPPED_WHOLE && is_stored))
        return false;
    if (load->sink->options->restore) {
        session_allow_again(load->workspace, source);
        load->changed = true;
        return false;
    }
    g_autoptr(GArray) pieces =
        read_parts(load, "stored_parts.of_pieces", VALUES(value_text(pending->identity)));
    pending->lacks_pieces =
        extent == DROPPED_PIECES && (is_stored || pending->existed || pieces->len > 0);
    return !pending->lacks_pieces;
}

static bool classify(FileLoad *load, PendingSession *pending, bool any_dropped, GError **error)
{
    const ImportOptions *options = load->sink->options;
    g_autoptr(GArray) equal = equal_parts(load, pending);
    if (any_dropped && stays_out(load, pending, equal->len > 0)) {
        pending->outcome = MERGE_DROPPED;
        return true;
    }
    if (equal->len == 0) {
        /* Without --replace the file is known to be unchanged, so its sessions come in the same
         * order, though other options may name them differently. */
        bool known =
            !options->replace &&
            query_number(load->workspace, "file.earlier_has_part",
                         VALUES(value_int(load->file), value_text(load->path),
                                value_count(pending->index), value_count(pending->digest)));
        pending->outcome = known ? MERGE_UNCHANGED : MERGE_NEW;
        return true;
    }
    const StoredPart *first = &g_array_index(equal, StoredPart, 0);
    const char *task = pending->labels[FIELD_TASK];
    if (is_of_sibling_file(load, first) && task && first->task && !g_str_equal(task, first->task) &&
        !label_is_manual(load->workspace, first->session, "task"))
        return fail_as_rival(load, pending, first->path, error);
    pending->outcome = asks_for_new_pieces(load, pending, equal) ? MERGE_NEW : MERGE_UNCHANGED;
    return true;
}

static void adopt_part(FileLoad *load, const PendingSession *pending, const StoredPart *part)
{
    query_run(load->workspace, "part.adopt",
              VALUES(value_int(part->session), value_int(part->file), value_int(load->file),
                     value_count(pending->index)));
}

/* Under --replace, the parts that stay as they are become this import's. */
static void adopt_equal_parts(FileLoad *load, const PendingSession *pending)
{
    g_autoptr(GArray) parts = equal_parts(load, pending);
    for (size_t i = 0; i < parts->len; i++) {
        const StoredPart *part = &g_array_index(parts, StoredPart, i);
        if (g_strcmp0(part->path, load->path) != 0 &&
            g_hash_table_contains(load->sink->options->loaded, part->path))
            continue;
        adopt_part(load, pending, part);
        load_relabel(load, pending, part->session);
    }
}

/* An unchanged file can still give another screen size, which its digest does not cover. */
static void update_screens(FileLoad *load, const PendingSession *pending)
{
    if (pending->outcome != MERGE_UNCHANGED || isnan(pending->screen_width))
        return;
    g_autoptr(GArray) parts = equal_parts(load, pending);
    for (size_t i = 0; i < parts->len; i++)
        load_relabel(load, pending, g_array_index(parts, StoredPart, i).session);
}

/* Makes a split session whole, with the draft's events at its end. */
static bool join_pieces(FileLoad *load, PendingSession *pending, GError **error)
{
    Workspace *workspace = load->workspace;
    g_autoptr(GArray) parts =
        read_parts(load, "stored_parts.of_pieces", VALUES(value_text(pending->identity)));
    if (parts->len == 0)
        return true;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < parts->len; i++) {
        const StoredPart *part = &g_array_index(parts, StoredPart, i);
        pending->idle_us = MAX(pending->idle_us, part->idle_us);
        if (pieces->len > 0 && g_array_index(pieces, int64_t, pieces->len - 1) == part->session)
            continue;
        g_array_append_val(pieces, part->session);
        summary_detach(workspace, part->session, pending->identity, load->file);
        labels_detach(workspace, part->session, pending->identity);
    }
    changes_leave_pieces(workspace, pieces);
    query_run(workspace, "labels.widen_detached",
              VALUES(value_text(pending->identity), value_count(pieces->len)));
    query_run(workspace, "summaries.claim_detached",
              VALUES(value_text(pending->identity), value_int(load->file)));
    load->detached = true;
    /* A piece that was renamed can be the very session that the draft's events went to. */
    if (!query_number(workspace, "session.idle", VALUES(value_int(pending->id))))
        g_array_append_val(pieces, pending->id);
    sessions_join(workspace, pieces);
    pending->id = g_array_index(pieces, int64_t, 0);
    pending->existed = true;
    return session_set_label(workspace, pending->id, "session", pending->labels[FIELD_SESSION],
                             error) &&
           session_set_label(workspace, pending->id, "participant",
                             pending->labels[FIELD_PARTICIPANT], error);
}

static void remove_part(FileLoad *load, int64_t session, int64_t file, const char *identity)
{
    summary_detach(load->workspace, session, identity, load->file);
    session_invalidate(load->workspace, session);
    query_run(load->workspace, "part.drop", VALUES(value_int(session), value_int(file)));
    load->changed = load->detached = true;
}

/* The new draft that takes the place of a stored part: the one with its identity, or else the one
 * with its events and position in the file, which other options have named differently. */
static PendingSession *find_successor(const FileLoad *load, GHashTable *by_identity,
                                      const StoredPart *part)
{
    const GPtrArray *pending_sessions = load->sink->sessions;
    PendingSession *pending = g_hash_table_lookup(by_identity, part->identity);
    if (pending || part->ordinal >= pending_sessions->len)
        return pending;
    pending = pending_sessions->pdata[part->ordinal];
    return pending->outcome == MERGE_NEW && pending->digest == part->digest ? pending : NULL;
}

/* Removes the parts of earlier imports of the path that this import has not adopted. */
static void remove_obsolete(FileLoad *load)
{
    Workspace *workspace = load->workspace;
    g_autoptr(GHashTable) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < load->sink->sessions->len; i++) {
        PendingSession *pending = load->sink->sessions->pdata[i];
        if (pending->outcome != MERGE_UNCHANGED)
            g_hash_table_insert(by_identity, pending->identity, pending);
    }
    g_autoptr(StringTable) missing = string_table_new();
    g_autoptr(GArray) parts = read_parts(load, "stored_parts.of_path",
                                         VALUES(value_int(load->file), value_text(load->path)));
    for (size_t i = 0; i < parts->len; i++) {
        const StoredPart *part = &g_array_index(parts, StoredPart, i);
        Value session = value_int(part->session);
        PendingSession *successor = find_successor(load, by_identity, part);
        if (successor && successor->outcome == MERGE_DROPPED) { /* nothing takes the part's place */
            adopt_part(load, successor, part);
            continue;
        }
        const char *identity = successor ? successor->identity : part->identity;
        bool stays = successor && successor->id == part->session;
        bool emptied =
            !stays && query_number(workspace, "session.part_count", VALUES(session)) == 1;
        if (successor)
            successor->idle_us = MAX(successor->idle_us, part->idle_us);
        g_autofree char *name =
            successor ? NULL : query_string(workspace, "session.full_name", VALUES(session));
        if (name)
            string_table_add(missing, name);
        if (emptied) {
            labels_detach(workspace, part->session, identity);
            query_run(workspace, "summaries.claim_detached",
                      VALUES(value_text(part->identity), value_int(load->file)));
        }
        remove_part(load, part->session, part->file, identity);
        if (stays)
            continue;
        query_run(workspace, "events.reorder", VALUES(session));
        query_run(workspace, "session.total", VALUES(session));
        query_run(workspace, "session.drop_if_empty", VALUES(session));
        if (!emptied)
            summary_attach(workspace, part->session, identity);
    }
    load_note_names(load, "the file no longer holds", missing,
                    "so its events for them were removed");
    if (missing->count > 0)
        sessions_purge_index(workspace);
}

bool reimport_prepare(FileLoad *load, GError **error)
{
    Workspace *workspace = load->workspace;
    const GPtrArray *pending_sessions = load->sink->sessions;
    bool any_dropped = sessions_were_dropped(workspace);
    bool any_new = false;
    for (size_t i = 0; i < pending_sessions->len; i++) {
        PendingSession *pending = pending_sessions->pdata[i];
        if (!classify(load, pending, any_dropped, error))
            return false;
        any_new |= pending->outcome == MERGE_NEW;
        if (pending->outcome != MERGE_NEW) {
            query_run(workspace, "part.drop",
                      VALUES(value_int(pending->id), value_int(load->file)));
            query_run(workspace, "session.drop_if_empty", VALUES(value_int(pending->id)));
        }
    }
    bool replace = load->sink->options->replace;
    bool replaces = replace && (any_new || !load->same_file);
    load->detached = query_number(workspace, "detached.any", NO_VALUES);
    load->changed |= any_new || replaces;
    for (size_t i = 0; i < pending_sessions->len; i++) {
        PendingSession *pending = pending_sessions->pdata[i];
        if (pending->outcome == MERGE_NEW && !join_pieces(load, pending, error))
            return false;
        if (pending->outcome == MERGE_UNCHANGED && replaces)
            adopt_equal_parts(load, pending);
        else if (replace)
            update_screens(load, pending);
    }
    if (replaces)
        remove_obsolete(load);
    return true;
}

/* The time between a draft and the part that the query is at: positive if they lie apart, and NaN
 * if either has no times. */
static double gap_ms(const PendingSession *pending, const Query *part)
{
    if (pending->start_us == NO_TIME)
        return NAN;
    return fmax(query_real(part, 2 + CHANNELS) - (double)pending->end_us,
                (double)pending->start_us - query_real(part, 3 + CHANNELS)) /
           1000;
}

/* Two files join where they hold different channels, or different times of one task. */
static bool can_join(const PendingSession *pending, const Query *part)
{
    bool same_channel = false;
    for (int channel = 0; channel < CHANNELS; channel++)
        same_channel |= pending->counts[channel] > 0 && query_int(part, 2 + channel) > 0;
    bool same_task = !pending->task_before || !pending->labels[FIELD_TASK] ||
                     g_str_equal(pending->task_before, pending->labels[FIELD_TASK]);
    return !same_channel || (gap_ms(pending, part) > 0 && same_task);
}

bool reimport_resolve_conflicts(FileLoad *load, PendingSession *pending, GError **error)
{
    if (!pending->existed)
        return true;
    EventSink *sink = load->sink;
    g_autoptr(GArray) obstacles = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) part =
        query_start(load->workspace, "session.parts", VALUES(value_int(pending->id)));
    while (query_next(&part)) {
        const char *path = query_text(&part, 4 + CHANNELS);
        bool equal = (uint64_t)query_int(&part, 1) == pending->digest;
        if (!equal && can_join(pending, &part)) {
            if (gap_ms(pending, &part) > DAY_MS)
                event_sink_note(sink,
                                "its times lie over a day from those of the session that it joins, "
                                "so the two may be on different clocks and their order wrong");
            continue;
        }
        if (!equal && (!sink->options->replace || load_includes_file(load, path)))
            return fail_as_rival(load, pending, path, error);
        if (!equal)
            event_sink_note(sink, "took the place of events from %s", path);
        g_array_append_vals(obstacles, &(int64_t){query_int(&part, 0)}, 1);
    }
    for (size_t i = 0; i < obstacles->len; i++)
        remove_part(load, pending->id, g_array_index(obstacles, int64_t, i), pending->identity);
    summary_detach(load->workspace, pending->id, pending->identity, load->file);
    load->detached = true;
    return true;
}

bool reimport_restore(FileLoad *load, const PendingSession *pending, GError **error)
{
    if (!load->detached && !pending->lacks_pieces)
        return true;
    const ImportOptions *options = load->sink->options;
    int64_t idle_us = options->replace && options->split_us ? options->split_us : pending->idle_us;
    g_autoptr(GArray) sessions =
        pending->idle_us
            ? session_split(load->workspace, pending->id, idle_us, error)
            : g_array_append_vals(g_array_new(false, false, sizeof(int64_t)), &pending->id, 1);
    if (!sessions)
        return false;
    if (pending->idle_us)
        changes_return_to_pieces(load->workspace, sessions);
    for (unsigned i = sessions->len; pending->lacks_pieces && i-- > 0;)
        if (!session_leave_out_pieces(load->workspace, g_array_index(sessions, int64_t, i),
                                      pending->identity))
            g_array_remove_index(sessions, i);
    if (!labels_attach(load->workspace, sessions, pending->identity, error)) {
        g_prefix_error(error, "%s: ", load->sink->source->name);
        return false;
    }
    for (size_t i = 0; i < sessions->len; i++)
        summary_attach(load->workspace, g_array_index(sessions, int64_t, i), pending->identity);
    return true;
}

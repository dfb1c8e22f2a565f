/* A "row" here is a SessionFile: the events that one earlier import gave to one session. */
#include "import/reimport.h"

#include "import/overlap.h"
#include "import/session_labels.h"
#include "store/detached.h"
#include "store/dropped.h"
#include "store/events.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/session_writer.h"
#include "store/sessions.h"
#include "store/splitting.h"
#include "store/undo.h"
#include "util/text.h"

enum {
    DAY_MS = 86400000,
    MIN_TIMED_EVENTS_FOR_DUPLICATE = 3, /* in a file that does not name its session */
    MAX_NAMES_IN_A_NOTE = 50,
};

/* Whether the running `import` command has read, or is going to read, the file at `path`. */
static bool load_includes_file(const FileLoad *load, const char *path)
{
    const ImportOptions *options = load->sink->options;
    if (g_hash_table_contains(options->loaded, path))
        return true;
    for (size_t i = 0; i < options->roots->len; i++) {
        const char *root = options->roots->pdata[i];
        if (g_str_has_prefix(path, root) && strchr("/", path[strlen(root)]))
            return g_file_test(path, G_FILE_TEST_IS_REGULAR);
    }
    return false;
}

void reimport_note_names(FileLoad *load, const char *opening, const StringTable *names,
                         const char *closing)
{
    if (names->count == 0)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(names->count, MAX_NAMES_IN_A_NOTE); i++)
        text_append_item(list, ", ", names->items[i]);
    if (names->count > MAX_NAMES_IN_A_NOTE)
        g_string_append_printf(list, " and %u more", names->count - MAX_NAMES_IN_A_NOTE);
    g_ptr_array_add(load->report.notes, g_strdup_printf("%s %s (%s), %s", opening,
                                                        text_quantity(names->count, "session").text,
                                                        list->str, closing));
}

/* The rows (SessionFile) of earlier imports that gave this session the very same events. */
static GArray *equal_rows(FileLoad *load, const PendingSession *pending)
{
    return session_files_with_events(load->workspace, pending->identity,
                                     pending->labels[FIELD_PARTICIPANT],
                                     pending->labels[FIELD_SESSION], pending->totals.digest);
}

static bool is_from_same_command(const FileLoad *load, const SessionFile *row)
{
    return g_strcmp0(row->path, load->file.path) != 0 && load_includes_file(load, row->path);
}

static bool fail_conflict(const FileLoad *load, const PendingSession *pending, const char *path,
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
    int64_t idle_us = g_array_index(equal, SessionFile, 0).idle_us;
    uint64_t stored = 0;
    for (size_t i = 0; i < equal->len; i++)
        stored += g_array_index(equal, SessionFile, i).events;
    bool lacks_piece = stored < event_totals_count(&pending->totals);
    bool other_idle = options->split_us && idle_us && options->split_us != idle_us;
    return (options->restore && lacks_piece) || (options->replace && other_idle);
}

static SessionSource source_of(const FileLoad *load, const PendingSession *pending)
{
    uint64_t events = event_totals_count(&pending->totals);
    bool nameless = load->sink->named_by_path;
    bool timed = pending->totals.start_us != NO_TIME;
    uint64_t enough = nameless && timed ? MIN_TIMED_EVENTS_FOR_DUPLICATE : MIN_EVENTS_FOR_DUPLICATE;
    return (SessionSource){.identity = pending->identity,
                           .participant = pending->labels[FIELD_PARTICIPANT],
                           .path = load->file.path,
                           .ordinal = pending->index,
                           .digest = pending->totals.digest,
                           .distinctive = events >= enough && (timed || nameless),
                           .date_us = nameless && timed && pending->totals.start_us >= YEAR_1980_US
                                          ? pending->totals.start_us
                                          : 0};
}

bool reimport_is_needless(const FileLoad *load)
{
    const ImportOptions *options = load->sink->options;
    return load->same_file && !options->replace && !options->restore &&
           !sessions_were_dropped(load->workspace) &&
           imported_file_stored_sessions(load->workspace, &load->file) == load->sink->sessions->len;
}

ImportTraces reimport_find_traces(const FileLoad *load)
{
    return (ImportTraces){.renamed = session_was_renamed(load->workspace, NULL),
                          .dropped = sessions_were_dropped(load->workspace),
                          .detached = workspace_has_detached_work(load->workspace, NULL)};
}

static bool has_same_task(const PendingSession *pending)
{
    const char *stored = pending->before ? pending->before->task : NULL;
    return !stored || !pending->labels[FIELD_TASK] ||
           g_str_equal(stored, pending->labels[FIELD_TASK]);
}

MergeOutcome reimport_quick_outcome(const FileLoad *load, ImportTraces traces,
                                    const PendingSession *pending)
{
    Workspace *workspace = load->workspace;
    if (!pending->stream.session)
        return MERGE_EMPTY;
    if (load->known_path || (traces.renamed && session_was_renamed(workspace, pending->identity)) ||
        (traces.dropped &&
         session_drop_extent(workspace, source_of(load, pending)) != DROPPED_NOTHING) ||
        (traces.detached && workspace_has_detached_work(workspace, pending->identity)))
        return MERGE_NEW;
    if (!pending->before)
        return MERGE_FRESH;
    bool continues =
        pending->totals.start_us != NO_TIME && pending->totals.start_us > pending->before->end_us;
    return continues && has_same_task(pending) ? MERGE_APPENDED : MERGE_NEW;
}

/* Whether the whole session must be left out because the user dropped it. `is_stored` says that
 * the workspace has these very events. Sets `lacks_pieces` if only some pieces were dropped. */
static bool is_excluded_as_dropped(FileLoad *load, PendingSession *pending, bool is_stored)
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
    g_autoptr(GArray) pieces = session_files_of_pieces(load->workspace, pending->identity);
    pending->lacks_pieces =
        extent == DROPPED_PIECES && (is_stored || pending->before || pieces->len > 0);
    return !pending->lacks_pieces;
}

/* Sets the session's `outcome`. */
static bool classify(FileLoad *load, PendingSession *pending, bool any_dropped, GError **error)
{
    const ImportOptions *options = load->sink->options;
    g_autoptr(GArray) equal = equal_rows(load, pending);
    if (any_dropped && is_excluded_as_dropped(load, pending, equal->len > 0)) {
        pending->outcome = MERGE_DROPPED;
        return true;
    }
    if (equal->len == 0) {
        /* Without --replace the file is known to be unchanged, so its sessions come in the same
         * order, though other options may name them differently. */
        bool known = !options->replace && load->known_path &&
                     session_file_was_imported(load->workspace, &load->file, pending->index,
                                               pending->totals.digest);
        pending->outcome = known ? MERGE_UNCHANGED : MERGE_NEW;
        return true;
    }
    const SessionFile *first = &g_array_index(equal, SessionFile, 0);
    const char *task = pending->labels[FIELD_TASK];
    if (is_from_same_command(load, first) && task && first->task &&
        !g_str_equal(task, first->task) &&
        !label_is_manual(load->workspace, first->session, "task"))
        return fail_conflict(load, pending, first->path, error);
    bool other_details = options->replace && first->detail_digest != pending->detail_digest &&
                         !is_from_same_command(load, first);
    pending->outcome =
        other_details || asks_for_new_pieces(load, pending, equal) ? MERGE_NEW : MERGE_UNCHANGED;
    return true;
}

/* Under --replace, the rows whose events stay as they are pass to this import. */
static void reassign_equal_rows(FileLoad *load, const PendingSession *pending)
{
    g_autoptr(GArray) rows = equal_rows(load, pending);
    for (size_t i = 0; i < rows->len; i++) {
        const SessionFile *row = &g_array_index(rows, SessionFile, i);
        if (g_strcmp0(row->path, load->file.path) != 0 &&
            (g_hash_table_contains(load->sink->options->loaded, row->path) ||
             row->detail_digest != pending->detail_digest))
            continue;
        session_file_reassign(load->workspace, row, load->file.id, pending->index);
        labels_update_session(load, pending, row->session);
    }
}

/* An unchanged file can still give another screen size, which its digest does not cover. */
static void update_screens(FileLoad *load, const PendingSession *pending)
{
    if (pending->outcome != MERGE_UNCHANGED || isnan(pending->screen_width))
        return;
    g_autoptr(GArray) rows = equal_rows(load, pending);
    for (size_t i = 0; i < rows->len; i++)
        labels_update_session(load, pending, g_array_index(rows, SessionFile, i).session);
}

/* Makes a split session whole again, with the new events at its end. */
static bool join_pieces(FileLoad *load, PendingSession *pending, GError **error)
{
    Workspace *workspace = load->workspace;
    g_autoptr(GArray) rows = session_files_of_pieces(load->workspace, pending->identity);
    if (rows->len == 0)
        return true;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < rows->len; i++) {
        const SessionFile *row = &g_array_index(rows, SessionFile, i);
        pending->idle_us = MAX(pending->idle_us, row->idle_us);
        if (pieces->len > 0 && g_array_index(pieces, int64_t, pieces->len - 1) == row->session)
            continue;
        g_array_append_val(pieces, row->session);
        summary_detach(workspace, row->session, pending->identity, load->file.id);
        labels_detach(workspace, row->session, pending->identity);
    }
    changes_leave_pieces(workspace, pieces);
    labels_widen_detached(workspace, pending->identity, pieces->len);
    summaries_claim_detached(workspace, pending->identity, load->file.id);
    load->detached = true;
    /* The new events went to a session of their own, unless a piece was renamed to its name. */
    if (session_split_idle(workspace, pending->stream.session) == 0)
        g_array_append_val(pieces, pending->stream.session);
    sessions_join(workspace, pieces);
    pending->stream.session = g_array_index(pieces, int64_t, 0);
    return session_set_label(workspace, pending->stream.session, "session",
                             pending->labels[FIELD_SESSION], error) &&
           session_set_label(workspace, pending->stream.session, "participant",
                             pending->labels[FIELD_PARTICIPANT], error);
}

/* Removes the events that `file` gave to a session, and detaches the session's summary first. */
static void remove_events(FileLoad *load, int64_t session, int64_t file, const char *identity)
{
    summary_detach(load->workspace, session, identity, load->file.id);
    invalidate_session(load->workspace, session);
    session_file_delete(load->workspace, session, file);
    load->changed = load->detached = true;
}

/* The session of this file that replaces a row: the one with the row's identity, or else the one
 * with the row's events and position, which other options have named differently. NULL if none
 * does. */
static PendingSession *find_successor(const FileLoad *load, GHashTable *by_identity,
                                      const SessionFile *row)
{
    const GPtrArray *pending_sessions = load->sink->sessions;
    PendingSession *pending = g_hash_table_lookup(by_identity, row->identity);
    if (pending || row->ordinal >= pending_sessions->len)
        return pending;
    pending = pending_sessions->pdata[row->ordinal];
    return pending->outcome == MERGE_NEW && pending->totals.digest == row->digest ? pending : NULL;
}

/* Removes the events of earlier imports of the path, except for the rows that have passed to
 * this import. */
static void remove_obsolete(FileLoad *load)
{
    Workspace *workspace = load->workspace;
    g_autoptr(GHashTable) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < load->sink->sessions->len; i++) {
        PendingSession *pending = event_sink_session_at(load->sink, i);
        if (pending->outcome != MERGE_UNCHANGED && pending->outcome != MERGE_EMPTY)
            g_hash_table_insert(by_identity, (char *)pending->identity, pending);
    }
    g_autoptr(StringTable) missing = string_table_new();
    g_autoptr(GArray) rows = session_files_of_path(workspace, &load->file);
    for (size_t i = 0; i < rows->len; i++) {
        const SessionFile *row = &g_array_index(rows, SessionFile, i);
        PendingSession *successor = find_successor(load, by_identity, row);
        if (successor && successor->outcome == MERGE_DROPPED) { /* nothing replaces the row */
            session_file_reassign(workspace, row, load->file.id, successor->index);
            continue;
        }
        const char *identity = successor ? successor->identity : row->identity;
        bool stays = successor && successor->stream.session == row->session;
        bool emptied = !stays && !session_has_several_files(workspace, row->session);
        if (successor)
            successor->idle_us = MAX(successor->idle_us, row->idle_us);
        g_autofree char *name = successor ? NULL : session_full_name(workspace, row->session);
        if (name)
            string_table_add(missing, name);
        if (emptied) {
            labels_detach(workspace, row->session, identity);
            summaries_claim_detached(workspace, row->identity, load->file.id);
        }
        remove_events(load, row->session, row->file, identity);
        if (stays)
            continue;
        events_sort(workspace, row->session);
        session_update_totals(workspace, row->session);
        session_delete_if_empty(workspace, row->session);
        if (!emptied)
            summary_attach(workspace, row->session, identity);
    }
    reimport_note_names(load, "the file no longer holds", missing,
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
        PendingSession *pending = event_sink_session_at(load->sink, i);
        event_sink_show_progress(load->sink, i, "comparing");
        if (pending->outcome != MERGE_NEW)
            continue;
        if (!job_check(load->sink->job, error) || !classify(load, pending, any_dropped, error))
            return false;
        any_new |= pending->outcome == MERGE_NEW;
        if (pending->outcome != MERGE_NEW) {
            events_delete(workspace, pending->stream.session, pending_steps_before(pending));
            session_delete_if_empty(workspace, pending->stream.session);
        }
    }
    bool replace = load->sink->options->replace;
    bool replaces = replace && (any_new || !load->same_file);
    load->detached = workspace_has_detached_work(workspace, NULL);
    load->changed |= any_new || replaces;
    for (size_t i = 0; i < pending_sessions->len; i++) {
        PendingSession *pending = event_sink_session_at(load->sink, i);
        if (pending->outcome == MERGE_NEW && !join_pieces(load, pending, error))
            return false;
        if (pending->outcome == MERGE_UNCHANGED && replaces)
            reassign_equal_rows(load, pending);
        else if (replace)
            update_screens(load, pending);
    }
    if (replaces)
        remove_obsolete(load);
    return true;
}

/* The time between two runs of events: positive if they do not overlap, and NaN if either has no
 * times. */
static double gap_ms(const EventTotals *a, const EventTotals *b)
{
    if (a->start_us == NO_TIME || b->start_us == NO_TIME)
        return NAN;
    return fmax((double)b->start_us - (double)a->end_us, (double)a->start_us - (double)b->end_us) /
           1000;
}

/* Two files make one session if they hold different channels, or different times of one task. */
static bool can_join(const PendingSession *pending, const EventTotals *stored)
{
    bool same_channel = false;
    for (int channel = 0; channel < CHANNELS; channel++)
        same_channel |= pending->totals.counts[channel] > 0 && stored->counts[channel] > 0;
    return !same_channel || (gap_ms(&pending->totals, stored) > 0 && has_same_task(pending));
}

static void note_far_apart(EventSink *sink, double gap)
{
    if (gap > DAY_MS)
        event_sink_note(sink, "its times lie over a day from those of the session that it joins, "
                              "so the two may be on different clocks and their order wrong");
}

/* Whether --replace is given for a new file that covers all the time of an earlier one's events, as
 * a corrected copy does. */
static bool supersedes(const FileLoad *load, const PendingSession *pending,
                       const EventTotals *stored, const char *path)
{
    return load->sink->options->replace && !load->known_path && !load_includes_file(load, path) &&
           pending->totals.start_us <= stored->start_us && pending->totals.end_us >= stored->end_us;
}

static bool remove_conflicts(FileLoad *load, PendingSession *pending, GError **error)
{
    EventSink *sink = load->sink;
    g_autoptr(GArray) replaced_files = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) rows = session_files_totals(load->workspace, pending->stream.session);
    double nearest_ms = NAN;
    for (size_t i = 0; i < rows->len; i++) {
        const SessionFileTotals *row = &g_array_index(rows, SessionFileTotals, i);
        bool equal = row->totals.digest == pending->totals.digest;
        if (!equal && can_join(pending, &row->totals)) {
            nearest_ms = fmin(nearest_ms, gap_ms(&pending->totals, &row->totals));
            continue;
        }
        g_autofree char *path = imported_file_path(load->workspace, row->file);
        if (!equal && has_same_task(pending) && !supersedes(load, pending, &row->totals, path) &&
            overlap_join(load, pending, row))
            continue;
        if (!equal && (!sink->options->replace || load_includes_file(load, path)))
            return fail_conflict(load, pending, path, error);
        if (!equal)
            event_sink_note(sink, "took the place of the events that %s gave to the same sessions",
                            path);
        g_array_append_val(replaced_files, row->file);
    }
    note_far_apart(sink, nearest_ms);
    for (size_t i = 0; i < replaced_files->len; i++)
        remove_events(load, pending->stream.session, g_array_index(replaced_files, int64_t, i),
                      pending->identity);
    return true;
}

bool reimport_resolve_conflicts(FileLoad *load, PendingSession *pending, GError **error)
{
    if (!pending->before && !pending->idle_us)
        return true;
    if (pending->outcome == MERGE_APPENDED && pending->before)
        note_far_apart(load->sink,
                       ((double)pending->totals.start_us - (double)pending->before->end_us) / 1000);
    else if (!remove_conflicts(load, pending, error))
        return false;
    load->detached |=
        summary_detach(load->workspace, pending->stream.session, pending->identity, load->file.id);
    return true;
}

bool reimport_restore(FileLoad *load, const PendingSession *pending, GError **error)
{
    if (!load->detached && !pending->lacks_pieces)
        return true;
    const ImportOptions *options = load->sink->options;
    g_autoptr(GArray) sessions = NULL;
    if (pending->idle_us) {
        bool new_idle = options->replace && options->split_us;
        sessions = session_split(load->workspace, pending->stream.session,
                                 new_idle ? options->split_us : pending->idle_us, error);
        if (!sessions)
            return false;
        changes_return_to_pieces(load->workspace, sessions);
    } else {
        sessions = g_array_new(false, false, sizeof(int64_t));
        g_array_append_val(sessions, pending->stream.session);
    }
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

#include "import/file_load.h"

#include "import/event_load.h"
#include "import/reimport.h"
#include "import/session_labels.h"
#include "import/stored_session.h"
#include "store/detached.h"
#include "store/events.h"
#include "store/invalidation.h"
#include "util/json_scalars.h"
#include "util/random.h"
#include "util/text.h"

static NewSessionFile row_of(const FileLoad *load, const PendingSession *pending)
{
    return (NewSessionFile){.session = pending->stream.session,
                            .file = load->file.id,
                            .ordinal = pending->index,
                            .identity = pending->identity,
                            .totals = &pending->totals,
                            .detail_digest = pending->detail_digest};
}

static void count_session(FileLoad *load, const PendingSession *pending)
{
    EventSink *sink = load->sink;
    const char *task = pending->labels[FIELD_TASK];
    bool joins = pending->before && !sink->options->replace && !sink->options->restore;
    if (joins)
        event_sink_note(sink, "joined to sessions that were there already");
    if (joins && pending->before->task && task && !g_str_equal(pending->before->task, task))
        event_sink_note(
            sink, "a joined session keeps the task it had, not the file's (`label` changes it)");
    if (pending->totals.counts[CHANNEL_MOUSE] > 0 && isnan(pending->screen_width))
        event_sink_note(
            sink, "no screen size: each participant's own extent stands for it (--screen WxH)");
    load->report.sessions++;
    load->report.events += event_totals_count(&pending->totals);
    load->changed = true;
}

static void add_fresh_sessions(FileLoad *load, PendingSession *const *sessions, size_t count)
{
    SessionFields fields[SESSIONS_AT_ONCE];
    NewSessionFile rows[SESSIONS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        fields[i] = labels_of_new_session(load, sessions[i]);
        rows[i] = row_of(load, sessions[i]);
    }
    if (count == 0)
        return;
    sessions_add(load->workspace, fields, rows, count);
    session_files_add(load->workspace, rows, count);
    for (size_t i = 0; i < count; i++) {
        labels_add_pages(load, sessions[i]);
        stored_session_identify(load, sessions[i]);
        if (sessions[i]->totals.counts[CHANNEL_MOUSE] > 0 && isnan(sessions[i]->screen_width))
            invalidate_mouse_data(load->workspace, rows[i].session);
        count_session(load, sessions[i]);
    }
}

/* A session that may turn out to be one that the workspace has under other names starts empty. */
static void add_empty_session(FileLoad *load, const PendingSession *pending)
{
    SessionFields fields = {pending->labels[FIELD_SESSION], pending->labels[FIELD_PARTICIPANT],
                            .screen_width = NAN, .screen_height = NAN};
    NewSessionFile row = {.session = pending->stream.session, .totals = &NO_EVENTS};
    sessions_add(load->workspace, &fields, &row, 1);
}

/* Completes a session that is not MERGE_FRESH, and whose events from this file are to stay. */
static void finish_session(ImportContext *context, FileLoad *load, const PendingSession *pending)
{
    Workspace *workspace = load->workspace;
    int64_t session = pending->stream.session;
    session_file_add(workspace, row_of(load, pending));
    stored_session_identify(load, pending);
    labels_update_session(load, pending, session);
    labels_add_pages(load, pending);
    if (pending->outcome == MERGE_APPENDED) {
        session_extend_totals(workspace, session, load->file.id);
    } else {
        session_update_totals(workspace, session);
        if (pending->idle_us || load->detached || pending->lacks_pieces)
            events_sort(workspace, session);
        else if (pending->before)
            g_hash_table_add(context->unsorted, g_memdup2(&session, sizeof session));
    }
    invalidate_session(workspace, session);
    count_session(load, pending);
}

/* A task that the workspace knows in another letter case keeps that spelling. */
static void use_known_spelling(ImportContext *context, EventSink *sink, PendingSession *pending)
{
    const char *task = pending->labels[FIELD_TASK];
    const char *spelling = known_names_add_task(context->names, task);
    if (g_str_equal(spelling, task) || sink->options->replace)
        return;
    event_sink_note(sink, "the task \"%s\" was taken as \"%s\", which the workspace has", task,
                    spelling);
    pending->labels[FIELD_TASK] = spelling;
}

/* Stores the sessions that the workspace lacks, and sets `namesake` to a participant who seems to
 * differ from another only in letter case. Returns whether all the sessions were MERGE_FRESH. */
static bool add_new_sessions(ImportContext *context, FileLoad *load, const char **namesake)
{
    EventSink *sink = load->sink;
    ImportTraces traces = reimport_find_traces(load);
    PendingSession *fresh[SESSIONS_AT_ONCE] = {0};
    size_t count = 0;
    bool all_fresh = true;
    for (size_t i = 0; i < sink->sessions->len && !job_cancelled(sink->job); i++) {
        PendingSession *pending = event_sink_session_at(sink, i);
        event_sink_show_progress(sink, i, "storing");
        if (pending->labels[FIELD_TASK])
            use_known_spelling(context, sink, pending);
        if (known_names_add_participant(context->names, pending->labels[FIELD_PARTICIPANT]))
            *namesake = pending->labels[FIELD_PARTICIPANT];
        pending->outcome = reimport_quick_outcome(load, traces, pending);
        all_fresh &= pending->outcome == MERGE_FRESH;
        if (pending->outcome == MERGE_FRESH)
            fresh[count++] = pending;
        else if (pending->outcome == MERGE_NEW && !pending->before)
            add_empty_session(load, pending);
        if (count == SESSIONS_AT_ONCE) {
            add_fresh_sessions(load, fresh, count);
            count = 0;
        }
    }
    add_fresh_sessions(load, fresh, count);
    return all_fresh;
}

static void note_namesake(ImportContext *context, FileLoad *load, const char *participant)
{
    g_autofree char *other = participant && !context->noted_namesakes
                                 ? known_names_find_namesake(load->workspace, participant)
                                 : NULL;
    if (!other)
        return;
    context->noted_namesakes = true;
    event_sink_note(load->sink,
                    "the participants %s and %s differ only in letter case and were kept apart "
                    "(`label --set participant=P` joins them)",
                    participant, other);
}

/* The keys of the file's properties as JSON, or NULL. The caller frees the text. */
static char *list_property_keys(const EventSink *sink)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < sink->property_keys->len; i++)
        json_append_text(g_string_append_c(list, i ? ',' : '['), sink->property_keys->pdata[i]);
    return g_string_free(g_string_append_c(list, ']'), sink->property_keys->len == 0);
}

/* Stores the file's digests, and compares the file with the earlier imports of its path. */
static bool compare_with_history(FileLoad *load, GError **error)
{
    const EventSink *sink = load->sink;
    g_autofree char *keys = list_property_keys(sink);
    uint64_t key_digest = keys ? digest_text(0, keys) : 0;
    load->file.option_digest = sink->option_digest;
    load->file.digest = sink->label_digest;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        PendingSession *pending = event_sink_session_at(sink, i);
        if (pending->detail_digest)
            pending->detail_digest += key_digest;
        load->file.digest = random_mix(load->file.digest + pending->totals.digest);
        load->file.detail_digest = random_mix(load->file.detail_digest + pending->detail_digest);
    }
    imported_file_finish(load->workspace, &load->file, sink->format, keys);
    ImportHistory history = imported_file_history(load->workspace, &load->file);
    if ((history.differs || history.other_details) && !sink->options->replace) {
        fail(error, "%s: this file was imported before, and now reads or is labelled differently",
             sink->source->name);
        return error_hint(
            error, "--replace puts it in the place of the earlier one; to keep both, rename it");
    }
    load->known_path = history.imported;
    load->same_file = history.imported && !history.differs && !history.other_options;
    load->new_details = history.other_details;
    return true;
}

/* The path of an imported file of which this file is a mere copy, or NULL. The caller frees it. A
 * file that names its sessions needs no such check, because reimport.h recognises each of them. */
static char *find_original(const FileLoad *load)
{
    const EventSink *sink = load->sink;
    if (!sink->named_by_path)
        return NULL;
    g_autofree char *path = imported_file_find_duplicate(load->workspace, &load->file);
    if (!path)
        return NULL;
    /* A few equal events are no proof, unless the other file is gone, as it is after a rename. */
    bool renamed =
        imported_file_was_on_disk(load->workspace, path) && !g_file_test(path, G_FILE_TEST_EXISTS);
    return sink->events >= MIN_EVENTS_FOR_DUPLICATE || renamed ? g_steal_pointer(&path) : NULL;
}

static void note_unchanged(FileLoad *load, uint64_t sessions)
{
    if (sessions > 0)
        g_ptr_array_add(load->report.notes,
                        g_strdup_printf("already imported, and unchanged: %s",
                                        text_quantity(sessions, "session").text));
}

static void note_outcomes(FileLoad *load)
{
    EventSink *sink = load->sink;
    uint64_t unchanged = 0;
    g_autoptr(StringTable) dropped = string_table_new();
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const PendingSession *pending = event_sink_session_at(sink, i);
        unchanged += pending->outcome == MERGE_UNCHANGED;
        if (pending->outcome != MERGE_DROPPED && !pending->lacks_pieces)
            continue;
        g_autofree char *name =
            g_strconcat(pending->labels[FIELD_PARTICIPANT], "/", pending->labels[FIELD_SESSION],
                        pending->lacks_pieces ? " in part" : "", NULL);
        string_table_add(dropped, name);
    }
    note_unchanged(load, unchanged);
    reimport_note_names(load, "left out", dropped,
                        "which `drop` removed; --restore imports them again");
    uint64_t stale =
        load->detached ? summaries_discard_detached(load->workspace, load->file.id) : 0;
    if (stale > 0)
        g_ptr_array_add(load->report.notes,
                        g_strdup_printf("%s changed or went, and so lost a model's summary; "
                                        "`summarise` writes those that are missing",
                                        text_quantity(stale, "session").text));
}

static bool merge_other_sessions(ImportContext *context, FileLoad *load, GError **error)
{
    if (!reimport_prepare(load, error))
        return false;
    for (size_t i = 0; i < load->sink->sessions->len; i++) {
        PendingSession *pending = event_sink_session_at(load->sink, i);
        event_sink_show_progress(load->sink, i, "merging");
        if (pending->outcome != MERGE_NEW && pending->outcome != MERGE_APPENDED)
            continue;
        if (!job_check(context->job, error) || !reimport_resolve_conflicts(load, pending, error))
            return false;
        finish_session(context, load, pending);
        if (!reimport_restore(load, pending, error))
            return false;
    }
    note_outcomes(load);
    return true;
}

/* Once the whole file has been read: decides what becomes of each of its sessions. */
static bool merge_into_workspace(ImportContext *context, FileLoad *load, GError **error)
{
    const EventSink *sink = load->sink;
    if (!compare_with_history(load, error))
        return false;
    g_autofree char *original = find_original(load);
    if (original) {
        g_ptr_array_add(load->report.notes,
                        g_strdup_printf("already imported, as %s; if it is another session, say "
                                        "whose with --participant or --names",
                                        original));
        return true;
    }
    if (reimport_is_needless(load)) {
        note_unchanged(load, sink->sessions->len);
        return true;
    }
    const char *namesake = NULL;
    bool all_fresh = add_new_sessions(context, load, &namesake);
    if (!job_check(context->job, error) ||
        (!all_fresh && !merge_other_sessions(context, load, error)))
        return false;
    if (load->report.sessions == 0)
        return true; /* what was guessed in reading the file has had no effect */
    note_namesake(context, load, namesake);
    for (unsigned i = 0; i < sink->notes->len; i++)
        g_ptr_array_insert(load->report.notes, (int)i, g_strdup(sink->notes->pdata[i]));
    return true;
}

static void stored_session_free(void *stored)
{
    g_free(((StoredSession *)stored)->task);
    g_free(stored);
}

bool load_file(ImportContext *context, Input *input, ImportReport *report, bool *changed,
               GError **error)
{
    Workspace *workspace = context->workspace;
    const SourcePath *source = input_source_path(input);
    g_autoptr(EventSink) sink = event_sink_new(context->options, source, context->job);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) stored_sessions = g_ptr_array_new_with_free_func(stored_session_free);
    const char *stored_path = source->path ? source->path : source->name;
    FileLoad load = {.workspace = workspace,
                     .sink = sink,
                     .file.id = imported_file_add(workspace, stored_path, source->disk_file),
                     .file.path = source->path,
                     .stored_sessions = stored_sessions,
                     .report.notes = notes};
    bool ok = load_events(&load, input, error) && merge_into_workspace(context, &load, error);
    if (ok && load.changed && (load.known_path || load.report.sessions == 0))
        imported_files_prune(workspace, stored_path);
    if (!workspace_check(workspace, ok ? error : NULL) || !ok)
        return false;
    *changed = load.changed;
    context->has_devices |= load.has_devices;
    *report = (ImportReport){sink->format, load.report.sessions, load.report.events, sink->skipped,
                             g_steal_pointer(&notes)};
    return true;
}

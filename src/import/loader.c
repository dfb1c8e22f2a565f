/* Imports one log in one write transaction. Events are written as they are read, after any that
 * their session already has. Only at the end of the file is it known whether each session is
 * new, unchanged or in conflict; reimport.h decides that, and takes back the events that must
 * not stay. */
#include "import/loader.h"

#include "data/secrets.h"
#include "import/reader_thread.h"
#include "import/reimport.h"
#include "store/detached.h"
#include "store/event_writer.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/session_writer.h"
#include "store/sessions.h"
#include "util/random.h"
#include "util/text.h"

/* What write_batch() needs. */
typedef struct {
    FileLoad *load;
    EventWriter *events;
    /* Under --replace, imported_file_earlier_sessions(); otherwise NULL. `label` may have renamed a
     * session since this file gave the session its identity. */
    GHashTable *earlier_ids;
} BatchWriter;

static void open_session(const BatchWriter *writer, PendingSession *pending)
{
    Workspace *workspace = writer->load->workspace;
    const int64_t *earlier_id =
        writer->earlier_ids ? g_hash_table_lookup(writer->earlier_ids, pending->identity) : NULL;
    OpenedSession session;
    if (earlier_id)
        session = session_open_by_id(workspace, *earlier_id);
    else
        session = session_open(workspace, pending->labels[FIELD_PARTICIPANT],
                               pending->labels[FIELD_SESSION]);
    pending->id = session.id;
    pending->steps = pending->steps_before = session.events;
    pending->existed = session.events > 0;
    pending->task_before = session.task;
    /* A task that the user set says nothing about whether two files belong together. */
    if (pending->task_before && label_is_manual(workspace, pending->id, "task"))
        g_clear_pointer(&pending->task_before, g_free);
}

static void write_batch(const EventBatch *batch, void *data)
{
    const BatchWriter *writer = data;
    int64_t ids[BATCH_EVENTS];
    for (size_t i = 0; i < batch->count; i++) {
        PendingSession *pending = batch->sessions[i];
        if (pending->id == 0)
            open_session(writer, pending);
        ids[i] = event_id(pending->id, ++pending->steps);
    }
    event_writer_add(writer->events, writer->load->file.id, ids, batch->events, batch->count);
}

static void note_session(EventSink *sink, const PendingSession *pending)
{
    const char *task = pending->labels[FIELD_TASK];
    bool joins = pending->existed && !sink->options->replace && !sink->options->restore;
    if (pending->out_of_order)
        event_sink_note(sink, "rows were out of order: sorted by time");
    if (joins)
        event_sink_note(sink, "joined to sessions that were there already");
    if (joins && pending->task_before && task && !g_str_equal(pending->task_before, task))
        event_sink_note(
            sink, "a joined session keeps the task it had, not the file's (`label` changes it)");
    if (pending->totals.counts[CHANNEL_MOUSE] > 0 && isnan(pending->screen_width))
        event_sink_note(
            sink, "no screen size: each participant's own extent stands for it (--screen WxH)");
}

/* Completes a session whose events from this file are to stay. */
static void finish_session(FileLoad *load, const PendingSession *pending)
{
    Workspace *workspace = load->workspace;
    session_file_add(workspace, pending->id, load->file.id, pending->index, pending->identity,
                     &pending->totals);
    if (pending->existed)
        load_relabel(load, pending, pending->id);
    else
        load_label_new_session(load, pending);
    for (size_t i = 0; i < pending->pages->len; i++) {
        const CandidatePage *page = &g_array_index(pending->pages, CandidatePage, i);
        session_add_page(workspace, pending->id, load->file.id, page->action, page->elements,
                         page->chosen);
    }
    /* A secret may have been written before the reader learnt that it was one: in a field that
     * showed it, in a label that repeated it, or as the first digits of a card number. */
    if (pending->secrets) {
        g_autoptr(SecretSet) secrets = secret_set_new(pending->secrets);
        session_scrub_events(workspace, pending->id, load->file.id, secrets);
    }
    if (pending->out_of_order || pending->existed)
        session_sort_events(workspace, pending->id);
    session_update_totals(workspace, pending->id);
    if (pending->existed || pending->totals.counts[CHANNEL_MOUSE] > 0)
        invalidate_session(workspace, pending->id);
    note_session(load->sink, pending);
    load->report.sessions++;
    load->report.events += pending->steps - pending->steps_before;
}

/* A task that the workspace knows in another letter case keeps that spelling. */
static void use_known_task_spellings(FileLoad *load)
{
    g_autoptr(GPtrArray) tasks = task_names(load->workspace, "");
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < tasks->len; i++)
        g_hash_table_insert(known, g_utf8_casefold(tasks->pdata[i], -1), tasks->pdata[i]);
    for (size_t i = 0; i < load->sink->sessions->len; i++) {
        char **task = &((PendingSession *)load->sink->sessions->pdata[i])->labels[FIELD_TASK];
        g_autofree char *folded = *task ? g_utf8_casefold(*task, -1) : NULL;
        const char *spelling = folded ? g_hash_table_lookup(known, folded) : NULL;
        if (!spelling || g_str_equal(spelling, *task))
            continue;
        event_sink_note(load->sink, "the task \"%s\" was taken as \"%s\", which the workspace has",
                        *task, spelling);
        g_free(*task);
        *task = g_strdup(spelling);
    }
}

static void note_case_clash(FileLoad *load)
{
    g_autofree char *names = imported_file_case_clash(load->workspace, &load->file);
    if (names)
        event_sink_note(
            load->sink,
            "the participants %s differ only in letter case and were kept apart (`label "
            "--set participant=P` joins them)",
            names);
}

/* Stores the file's digests, and compares the file with the earlier imports of its path. */
static bool compare_with_history(FileLoad *load, GError **error)
{
    const EventSink *sink = load->sink;
    load->file.option_digest = sink->option_digest;
    load->file.digest = sink->label_digest;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const PendingSession *pending = sink->sessions->pdata[i];
        load->file.digest = random_mix(load->file.digest + pending->totals.digest);
    }
    imported_file_finish(load->workspace, &load->file, sink->format);
    ImportHistory history = imported_file_history(load->workspace, &load->file);
    if (history.differs && !sink->options->replace) {
        fail(error, "%s: this file was imported before, and now reads or is labelled differently",
             sink->source->name);
        return error_hint(
            error, "--replace puts it in the place of the earlier one; to keep both, rename it");
    }
    load->known_path = history.imported;
    load->same_file = history.imported && !history.differs && !history.other_options;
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
    uint64_t events = 0;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const PendingSession *pending = sink->sessions->pdata[i];
        events += pending->steps - pending->steps_before;
    }
    /* A few equal events are no proof, unless the other file is gone, as it is after a rename. */
    bool renamed =
        imported_file_was_on_disk(load->workspace, path) && !g_file_test(path, G_FILE_TEST_EXISTS);
    return events >= MIN_EVENTS_FOR_DUPLICATE || renamed ? g_steal_pointer(&path) : NULL;
}

static void note_outcomes(FileLoad *load)
{
    EventSink *sink = load->sink;
    uint64_t unchanged = 0;
    g_autoptr(StringTable) dropped = string_table_new();
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const PendingSession *pending = sink->sessions->pdata[i];
        unchanged += pending->outcome == MERGE_UNCHANGED;
        if (pending->outcome != MERGE_DROPPED && !pending->lacks_pieces)
            continue;
        g_autofree char *name =
            g_strconcat(pending->labels[FIELD_PARTICIPANT], "/", pending->labels[FIELD_SESSION],
                        pending->lacks_pieces ? " in part" : "", NULL);
        string_table_add(dropped, name);
    }
    GPtrArray *notes = load->report.notes;
    if (unchanged > 0)
        g_ptr_array_add(notes, g_strdup_printf("already imported, and unchanged: %s",
                                               text_quantity(unchanged, "session").text));
    load_note_names(load, "left out", dropped,
                    "which `drop` removed; --restore imports them again");
    uint64_t stale =
        load->detached ? summaries_discard_detached(load->workspace, load->file.id) : 0;
    if (stale > 0)
        g_ptr_array_add(notes, g_strdup_printf("%s changed or went, and so lost a model's summary; "
                                               "`summarise` writes those that are missing",
                                               text_quantity(stale, "session").text));
    if (load->report.sessions == 0)
        return; /* what was guessed in reading the file has had no effect */
    note_case_clash(load);
    for (unsigned i = 0; i < sink->notes->len; i++)
        g_ptr_array_insert(notes, (int)i, g_strdup(sink->notes->pdata[i]));
}

/* Once the whole file has been read: decides what becomes of each of its sessions. */
static bool merge_into_workspace(FileLoad *load, GError **error)
{
    EventSink *sink = load->sink;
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
    if (!sink->options->replace)
        use_known_task_spellings(load);
    if (!reimport_prepare(load, error))
        return false;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        PendingSession *pending = sink->sessions->pdata[i];
        if (pending->outcome != MERGE_NEW)
            continue;
        if (!reimport_resolve_conflicts(load, pending, error))
            return false;
        finish_session(load, pending);
        if (!reimport_restore(load, pending, error))
            return false;
    }
    note_outcomes(load);
    return true;
}

bool load_log(Workspace *workspace, Input *input, const ImportOptions *options, Job *job,
              ImportReport *report, GError **error)
{
    if (!workspace_begin(workspace, WRITE_SESSIONS, error))
        return false;
    const SourcePath *source = input_source_path(input);
    g_autoptr(EventSink) sink = event_sink_new(options, source, job);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const char *stored_path = source->path ? source->path : source->name;
    FileLoad load = {.workspace = workspace,
                     .sink = sink,
                     .file.id = imported_file_add(workspace, stored_path, source->disk_file),
                     .file.path = source->path,
                     .report.notes = notes};
    g_autoptr(GHashTable) earlier_ids =
        options->replace ? imported_file_earlier_sessions(workspace, &load.file) : NULL;
    g_autoptr(EventWriter) events = event_writer_new(workspace);
    BatchWriter writer = {&load, events, earlier_ids};
    bool ok = read_batches(input, sink, write_batch, &writer, error) &&
              merge_into_workspace(&load, error);
    if (ok && load.changed) {
        imported_files_prune(workspace, stored_path);
        ok = workspace_commit(workspace, error);
    } else {
        ok = workspace_check(workspace, ok ? error : NULL) && ok;
        workspace_rollback(workspace);
    }
    if (!ok)
        return false;
    if (source->path)
        g_hash_table_add(options->loaded, g_strdup(source->path));
    *report = (ImportReport){sink->format, load.report.sessions, load.report.events, sink->skipped,
                             g_steal_pointer(&notes)};
    return true;
}

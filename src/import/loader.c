/* Events are written as they are read, after those that their session already has. Only at the
 * file's end is it known whether each session is new, unchanged or in conflict; see reimport.h. */
#include "import/loader.h"

#include "data/secrets.h"
#include "import/reader_thread.h"
#include "import/reimport.h"
#include "store/detached.h"
#include "store/event_writer.h"
#include "store/labels.h"
#include "store/sessions.h"
#include "util/random.h"
#include "util/text.h"

enum { MAX_NAMES_IN_A_NOTE = 50 };

typedef struct {
    FileLoad *load;
    EventWriter *writer;
    GHashTable *earlier; /* under --replace: identity -> the id (int64_t) that its session has */
} Writing;

static Value time_value(int64_t time_us)
{
    return time_us == NO_TIME ? value_null() : value_int(time_us);
}

/* `label` may have renamed a session since the file gave it its identity. */
static GHashTable *earlier_sessions(const FileLoad *load)
{
    GHashTable *earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!load->sink->options->replace)
        return earlier;
    g_auto(Query) query = query_start(load->workspace, "file.earlier_parts",
                                      VALUES(value_int(load->file), value_text(load->path)));
    while (query_next(&query))
        g_hash_table_insert(earlier, g_strdup(query_text(&query, 0)),
                            g_memdup2(&(int64_t){query_int(&query, 1)}, sizeof(int64_t)));
    return earlier;
}

static void open_session(const Writing *writing, PendingSession *pending)
{
    Workspace *workspace = writing->load->workspace;
    const int64_t *earlier = g_hash_table_lookup(writing->earlier, pending->identity);
    Values names = VALUES(value_text(pending->labels[FIELD_PARTICIPANT]),
                          value_text(pending->labels[FIELD_SESSION]));
    g_auto(Query) query =
        earlier ? query_start(workspace, "session.reopen", VALUES(value_int(*earlier)))
                : query_start(workspace, "session.open", names);
    if (query_next(&query)) {
        pending->id = query_int(&query, 0);
        pending->steps = pending->steps_before = (uint64_t)query_int(&query, 1);
        pending->existed = pending->steps_before > 0;
        pending->task_before = g_strdup(query_text(&query, 2));
    }
    if (pending->task_before && label_is_manual(workspace, pending->id, "task"))
        g_clear_pointer(&pending->task_before, g_free); /* it says nothing about the files */
}

static void write_batch(const EventBatch *batch, void *data)
{
    const Writing *writing = data;
    int64_t ids[BATCH_EVENTS];
    for (size_t i = 0; i < batch->count; i++) {
        PendingSession *pending = batch->sessions[i];
        if (pending->id == 0)
            open_session(writing, pending);
        ids[i] = event_id(pending->id, ++pending->steps);
    }
    event_writer_add(writing->writer, writing->load->file, ids, batch->events, batch->count);
}

bool load_includes_file(const FileLoad *load, const char *path)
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

void load_note_names(FileLoad *load, const char *opening, const StringTable *names,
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

/* A file's column may have the name of a field, which an attribute cannot. The caller frees it. */
static char *attribute_key(const char *heading)
{
    bool reserved = session_field_exists(heading) || g_str_equal(heading, "screen");
    return g_strconcat(reserved ? "file_" : "", heading, NULL);
}

static void relabel(FileLoad *load, int64_t session, const char *key, const char *value)
{
    if (!value || label_is_manual(load->workspace, session, key))
        return;
    g_autofree char *old = session_label(load->workspace, session, key);
    if (old && (!load->sink->options->replace || g_str_equal(old, value)))
        return;
    session_set_label(load->workspace, session, key, value, NULL);
    load->changed = true;
}

static void add_participant_attributes(FileLoad *load, const PendingSession *pending)
{
    for (size_t i = 0; i < pending->participant_attributes->len; i += 2)
        query_run(load->workspace, "participant.add_attribute",
                  VALUES(value_text(pending->labels[FIELD_PARTICIPANT]),
                         value_text(pending->participant_attributes->pdata[i]),
                         value_text(pending->participant_attributes->pdata[i + 1]),
                         value_int(load->sink->options->replace)));
}

void load_relabel(FileLoad *load, const PendingSession *pending, int64_t session)
{
    if (!isnan(pending->screen_width))
        relabel(load, session, "screen",
                small_printf("%.15gx%.15g", pending->screen_width, pending->screen_height).text);
    /* Workspaces before format 4 did not mark their manual labels. */
    if (load->same_file && pending->outcome == MERGE_UNCHANGED)
        return;
    static const LogField fields[] = {FIELD_TASK, FIELD_INTERFACE, FIELD_DOMAIN, FIELD_SUBDOMAIN,
                                      FIELD_INTENTION};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        relabel(load, session, field_name(fields[i]), pending->labels[fields[i]]);
    for (size_t i = 0; i < pending->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(pending->attributes->pdata[i]);
        relabel(load, session, key, pending->attributes->pdata[i + 1]);
    }
    add_participant_attributes(load, pending);
}

static void label_new_session(FileLoad *load, const PendingSession *pending)
{
    char *const *labels = pending->labels;
    Value id = value_int(pending->id);
    query_run(load->workspace, "session.describe",
              VALUES(id, value_text(labels[FIELD_TASK]), value_text(labels[FIELD_INTERFACE]),
                     value_text(labels[FIELD_DOMAIN]), value_text(labels[FIELD_SUBDOMAIN]),
                     value_text(labels[FIELD_INTENTION]), value_real(pending->screen_width),
                     value_real(pending->screen_height)));
    for (size_t i = 0; i < pending->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(pending->attributes->pdata[i]);
        query_run(load->workspace, "session.add_attribute",
                  VALUES(id, value_text(key), value_text(pending->attributes->pdata[i + 1])));
    }
    add_participant_attributes(load, pending);
}

/* A secret may have been written before the reader learnt that it was one: in a field that showed
 * it, in a label that repeated it, or as the first digits of a card number. */
static void scrub_events(FileLoad *load, const PendingSession *pending)
{
    g_autoptr(SecretSet) secrets = secret_set_new(pending->secrets);
    g_auto(Query) row = query_start(load->workspace, "events.texts",
                                    VALUES(value_int(pending->id), value_int(load->file)));
    while (query_next(&row)) {
        const char *label = query_text(&row, 1);
        const char *value = query_text(&row, 2);
        g_autofree char *clean_label = secret_set_scrub(secrets, label);
        g_autofree char *clean_value = secret_set_scrub_value(secrets, value);
        if (g_strcmp0(label, clean_label) != 0 || g_strcmp0(value, clean_value) != 0)
            query_run(
                load->workspace, "events.scrub",
                VALUES(query_value(&row, 0), value_text(clean_label), value_text(clean_value)));
    }
}

static void note_part(EventSink *sink, const PendingSession *pending)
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
    if (pending->counts[CHANNEL_MOUSE] > 0 && isnan(pending->screen_width))
        event_sink_note(
            sink, "no screen size: each participant's own extent stands for it (--screen WxH)");
}

static void add_part(FileLoad *load, const PendingSession *pending)
{
    Workspace *workspace = load->workspace;
    Value id = value_int(pending->id);
    const uint64_t *counts = pending->counts;
    query_run(workspace, "part.add",
              VALUES(id, value_int(load->file), value_count(pending->index),
                     value_text(pending->identity), value_count(pending->digest),
                     value_count(counts[CHANNEL_KEYS]), value_count(counts[CHANNEL_MOUSE]),
                     value_count(counts[CHANNEL_SCROLL]), value_count(counts[CHANNEL_ACTIONS]),
                     value_count(counts[CHANNEL_GAZE]), time_value(pending->start_us),
                     time_value(pending->end_us), value_real(pending->x_min),
                     value_real(pending->x_max), value_real(pending->y_min),
                     value_real(pending->y_max)));
    if (pending->existed)
        load_relabel(load, pending, pending->id);
    else
        label_new_session(load, pending);
    for (size_t i = 0; i < pending->pages->len; i++) {
        const CandidatePage *page = &g_array_index(pending->pages, CandidatePage, i);
        query_run(workspace, "page.add",
                  VALUES(id, value_int(load->file), value_count(page->action),
                         value_text(page->elements), value_count_or_null(page->chosen)));
    }
    if (pending->secrets)
        scrub_events(load, pending);
    if (pending->out_of_order || pending->existed)
        query_run(workspace, "events.reorder", VALUES(id));
    query_run(workspace, "session.total", VALUES(id));
    if (pending->existed || counts[CHANNEL_MOUSE] > 0)
        session_invalidate(workspace, pending->id);
    note_part(load->sink, pending);
    load->report.sessions++;
    load->report.events += pending->steps - pending->steps_before;
}

/* A task that the workspace knows in another letter case keeps that spelling. */
static void respell_tasks(FileLoad *load)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Query) query = query_start(load->workspace, "sessions.tasks", VALUES(value_text("")));
    while (query_next(&query))
        g_hash_table_insert(known, g_utf8_casefold(query_text(&query, 0), -1),
                            g_strdup(query_text(&query, 0)));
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

static void note_namesakes(FileLoad *load)
{
    g_autofree char *names =
        query_string(load->workspace, "file.namesakes", VALUES(value_int(load->file)));
    if (names)
        event_sink_note(
            load->sink,
            "the participants %s differ only in letter case and were kept apart (`label "
            "--set participant=P` joins them)",
            names);
}

/* Compares the file with earlier imports of its path. Sets `twin`, which the caller frees, to the
 * path of an imported file that this one is a mere copy of. */
static bool identify_file(FileLoad *load, char **twin, GError **error)
{
    enum { EARLIER, DIFFERENT, OTHER_OPTIONS };
    EventSink *sink = load->sink;
    uint64_t digest = sink->label_digest;
    uint64_t events = 0;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const PendingSession *pending = sink->sessions->pdata[i];
        digest = random_mix(digest + pending->digest);
        events += pending->steps - pending->steps_before;
    }
    Value file = value_int(load->file);
    Value given = sink->option_digest ? value_count(sink->option_digest) : value_null();
    query_run(load->workspace, "file.finish",
              VALUES(file, value_text(sink->format), value_count(digest), given));
    g_auto(Query) row =
        query_start(load->workspace, "file.changed",
                    VALUES(file, value_text(load->path), value_count(digest), given));
    if (!query_next(&row))
        return true;
    if (!sink->options->replace && query_int(&row, DIFFERENT) > 0) {
        fail(error, "%s: this file was imported before, and now reads or is labelled differently",
             sink->source->name);
        return error_hint(
            error, "--replace puts it in the place of the earlier one; to keep both, rename it");
    }
    load->same_file = query_int(&row, EARLIER) > 0 && query_int(&row, DIFFERENT) == 0 &&
                      query_int(&row, OTHER_OPTIONS) == 0;
    if (sink->named_by_path)
        *twin = query_string(load->workspace, "file.twin",
                             VALUES(file, value_count(digest), value_text(load->path)));
    /* A few equal events are no proof, unless the other file is gone, as it is after a rename. */
    bool renamed = *twin &&
                   query_number(load->workspace, "file.is_on_disk", VALUES(value_text(*twin))) &&
                   !g_file_test(*twin, G_FILE_TEST_EXISTS);
    if (events < MIN_EVENTS_FOR_DUPLICATE && !renamed)
        g_clear_pointer(twin, g_free);
    return true;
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
    uint64_t stale = load->detached ? summaries_discard_detached(load->workspace, load->file) : 0;
    if (stale > 0)
        g_ptr_array_add(notes, g_strdup_printf("%s changed or went, and so lost a model's summary; "
                                               "`summarise` writes those that are missing",
                                               text_quantity(stale, "session").text));
    if (load->report.sessions == 0)
        return; /* what was guessed in reading the file has had no effect */
    note_namesakes(load);
    for (unsigned i = 0; i < sink->notes->len; i++)
        g_ptr_array_insert(notes, (int)i, g_strdup(sink->notes->pdata[i]));
}

static bool settle_file(FileLoad *load, GError **error)
{
    EventSink *sink = load->sink;
    g_autofree char *twin = NULL;
    if (!identify_file(load, &twin, error))
        return false;
    if (twin) {
        g_ptr_array_add(load->report.notes,
                        g_strdup_printf("already imported, as %s; if it is another session, say "
                                        "whose with --participant or --names",
                                        twin));
        return true;
    }
    if (!sink->options->replace)
        respell_tasks(load);
    if (!reimport_prepare(load, error))
        return false;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        PendingSession *pending = sink->sessions->pdata[i];
        if (pending->outcome != MERGE_NEW)
            continue;
        if (!reimport_resolve_conflicts(load, pending, error))
            return false;
        add_part(load, pending);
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
    const SourcePath *place = input_source_path(input);
    g_autoptr(EventSink) sink = event_sink_new(options, place, job);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Value path = value_text(place->path ? place->path : place->name);
    FileLoad load = {
        .workspace = workspace,
        .sink = sink,
        .file = query_number(workspace, "file.add", VALUES(path, value_text(place->disk_file))),
        .path = place->path,
        .report.notes = notes};
    g_autoptr(GHashTable) earlier = earlier_sessions(&load);
    g_autoptr(EventWriter) writer = event_writer_new(workspace);
    bool read = read_batches(input, sink, write_batch, &(Writing){&load, writer, earlier}, error) &&
                settle_file(&load, error);
    if (read && load.changed) {
        query_run(workspace, "files.drop_empty", VALUES(path));
        read = workspace_commit(workspace, error);
    } else {
        read = workspace_check(workspace, read ? error : NULL) && read;
        workspace_rollback(workspace);
    }
    if (!read)
        return false;
    if (place->path)
        g_hash_table_add(options->loaded, g_strdup(place->path));
    *report = (ImportReport){sink->format, load.report.sessions, load.report.events, sink->skipped,
                             g_steal_pointer(&notes)};
    return true;
}

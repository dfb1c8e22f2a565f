/* Events are written as they are read, after those that their session already has. Only at the
 * file's end is it known whether each session is new, unchanged or in conflict; see reimport.h. */
#include "import/loader.h"

#include "base/random.h"
#include "base/secrets.h"
#include "base/text.h"
#include "import/reading.h"
#include "import/reimport.h"
#include "store/detached.h"
#include "store/event_writer.h"
#include "store/labels.h"
#include "store/sessions.h"

enum { MAX_NAMES_IN_A_NOTE = 50 };

typedef struct {
    Load *load;
    EventWriter *writer;
    GHashTable *earlier; /* under --replace: identity -> the id (int64_t) that its session has */
} Writing;

static Value time_value(int64_t time_us)
{
    return time_us == NO_TIME ? value_null() : value_int(time_us);
}

/* `label` may have renamed a session since the file gave it its identity. */
static GHashTable *earlier_sessions(const Load *load)
{
    GHashTable *earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!load->collector->options->replace)
        return earlier;
    g_auto(Query) query = query_start(load->workspace, "file.earlier_parts",
                                      VALUES(value_int(load->file), value_text(load->path)));
    while (query_next(&query))
        g_hash_table_insert(earlier, g_strdup(query_text(&query, 0)),
                            g_memdup2(&(int64_t){query_int(&query, 1)}, sizeof(int64_t)));
    return earlier;
}

static void open_session(const Writing *writing, Draft *draft)
{
    Workspace *workspace = writing->load->workspace;
    const int64_t *earlier = g_hash_table_lookup(writing->earlier, draft->identity);
    Values names = VALUES(value_text(draft->labels[FIELD_PARTICIPANT]),
                          value_text(draft->labels[FIELD_SESSION]));
    g_auto(Query) query =
        earlier ? query_start(workspace, "session.reopen", VALUES(value_int(*earlier)))
                : query_start(workspace, "session.open", names);
    if (query_next(&query)) {
        draft->id = query_int(&query, 0);
        draft->steps = draft->steps_before = (uint64_t)query_int(&query, 1);
        draft->existed = draft->steps_before > 0;
        draft->task_before = g_strdup(query_text(&query, 2));
    }
    if (draft->task_before && label_is_manual(workspace, draft->id, "task"))
        g_clear_pointer(&draft->task_before, g_free); /* it says nothing about the files */
}

static void write_batch(const Batch *batch, void *data)
{
    const Writing *writing = data;
    int64_t ids[BATCH_EVENTS];
    for (size_t i = 0; i < batch->count; i++) {
        Draft *draft = batch->drafts[i];
        if (draft->id == 0)
            open_session(writing, draft);
        ids[i] = event_id(draft->id, ++draft->steps);
    }
    event_writer_add(writing->writer, writing->load->file, ids, batch->events, batch->count);
}

bool load_includes_file(const Load *load, const char *path)
{
    const ImportOptions *options = load->collector->options;
    if (g_hash_table_contains(options->loaded, path))
        return true;
    for (size_t i = 0; i < options->roots->len; i++) {
        const char *root = options->roots->pdata[i];
        if (g_str_has_prefix(path, root) && strchr("/", path[strlen(root)]))
            return g_file_test(path, G_FILE_TEST_IS_REGULAR);
    }
    return false;
}

void load_note_names(Load *load, const char *opening, const Names *names, const char *closing)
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

static void relabel(Load *load, int64_t session, const char *key, const char *value)
{
    if (!value || label_is_manual(load->workspace, session, key))
        return;
    g_autofree char *old = session_label(load->workspace, session, key);
    if (old && (!load->collector->options->replace || g_str_equal(old, value)))
        return;
    session_set_label(load->workspace, session, key, value, NULL);
    load->changed = true;
}

static void add_participant_attributes(Load *load, const Draft *draft)
{
    for (size_t i = 0; i < draft->of_participant->len; i += 2)
        query_run(load->workspace, "participant.add_attribute",
                  VALUES(value_text(draft->labels[FIELD_PARTICIPANT]),
                         value_text(draft->of_participant->pdata[i]),
                         value_text(draft->of_participant->pdata[i + 1]),
                         value_int(load->collector->options->replace)));
}

void load_relabel(Load *load, const Draft *draft, int64_t session)
{
    if (!isnan(draft->screen_width))
        relabel(load, session, "screen",
                text_short("%.15gx%.15g", draft->screen_width, draft->screen_height).text);
    /* Workspaces before format 4 did not mark their manual labels. */
    if (load->same_file && draft->outcome == DRAFT_UNCHANGED)
        return;
    static const Field fields[] = {FIELD_TASK, FIELD_INTERFACE, FIELD_DOMAIN, FIELD_SUBDOMAIN,
                                   FIELD_INTENTION};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        relabel(load, session, field_name(fields[i]), draft->labels[fields[i]]);
    for (size_t i = 0; i < draft->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(draft->attributes->pdata[i]);
        relabel(load, session, key, draft->attributes->pdata[i + 1]);
    }
    add_participant_attributes(load, draft);
}

static void label_new_session(Load *load, const Draft *draft)
{
    char *const *labels = draft->labels;
    Value id = value_int(draft->id);
    query_run(load->workspace, "session.describe",
              VALUES(id, value_text(labels[FIELD_TASK]), value_text(labels[FIELD_INTERFACE]),
                     value_text(labels[FIELD_DOMAIN]), value_text(labels[FIELD_SUBDOMAIN]),
                     value_text(labels[FIELD_INTENTION]), value_real(draft->screen_width),
                     value_real(draft->screen_height)));
    for (size_t i = 0; i < draft->attributes->len; i += 2) {
        g_autofree char *key = attribute_key(draft->attributes->pdata[i]);
        query_run(load->workspace, "session.add_attribute",
                  VALUES(id, value_text(key), value_text(draft->attributes->pdata[i + 1])));
    }
    add_participant_attributes(load, draft);
}

/* A secret may have been written before the reader learnt that it was one: in a field that showed
 * it, in a label that repeated it, or as the first digits of a card number. */
static void scrub_events(Load *load, const Draft *draft)
{
    g_autoptr(SecretSet) secrets = secret_set_new(draft->secrets);
    g_auto(Query) row = query_start(load->workspace, "events.texts",
                                    VALUES(value_int(draft->id), value_int(load->file)));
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

static void note_part(Collector *collector, const Draft *draft)
{
    const char *task = draft->labels[FIELD_TASK];
    bool joins = draft->existed && !collector->options->replace && !collector->options->restore;
    if (draft->disordered)
        collector_note(collector, "rows were out of order: sorted by time");
    if (joins)
        collector_note(collector, "joined to sessions that were there already");
    if (joins && draft->task_before && task && !g_str_equal(draft->task_before, task))
        collector_note(
            collector,
            "a joined session keeps the task it had, not the file's (`label` changes it)");
    if (draft->counts[CHANNEL_MOUSE] > 0 && isnan(draft->screen_width))
        collector_note(
            collector,
            "no screen size: each participant's own extent stands for it (--screen WxH)");
}

static void add_part(Load *load, const Draft *draft)
{
    Workspace *workspace = load->workspace;
    Value id = value_int(draft->id);
    const uint64_t *counts = draft->counts;
    query_run(workspace, "part.add",
              VALUES(id, value_int(load->file), value_count(draft->ordinal),
                     value_text(draft->identity), value_count(draft->digest),
                     value_count(counts[CHANNEL_KEYS]), value_count(counts[CHANNEL_MOUSE]),
                     value_count(counts[CHANNEL_SCROLL]), value_count(counts[CHANNEL_ACTIONS]),
                     value_count(counts[CHANNEL_GAZE]), time_value(draft->start_us),
                     time_value(draft->end_us), value_real(draft->x_min), value_real(draft->x_max),
                     value_real(draft->y_min), value_real(draft->y_max)));
    if (draft->existed)
        load_relabel(load, draft, draft->id);
    else
        label_new_session(load, draft);
    for (size_t i = 0; i < draft->pages->len; i++) {
        const Page *page = &g_array_index(draft->pages, Page, i);
        query_run(workspace, "page.add",
                  VALUES(id, value_int(load->file), value_count(page->action),
                         value_text(page->elements), value_tally(page->chosen)));
    }
    if (draft->secrets)
        scrub_events(load, draft);
    if (draft->disordered || draft->existed)
        query_run(workspace, "events.reorder", VALUES(id));
    query_run(workspace, "session.total", VALUES(id));
    if (draft->existed || counts[CHANNEL_MOUSE] > 0)
        session_invalidate(workspace, draft->id);
    note_part(load->collector, draft);
    load->report.sessions++;
    load->report.events += draft->steps - draft->steps_before;
}

/* A task that the workspace knows in another letter case keeps that spelling. */
static void respell_tasks(Load *load)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Query) query = query_start(load->workspace, "sessions.tasks", VALUES(value_text("")));
    while (query_next(&query))
        g_hash_table_insert(known, g_utf8_casefold(query_text(&query, 0), -1),
                            g_strdup(query_text(&query, 0)));
    for (size_t i = 0; i < load->collector->drafts->len; i++) {
        char **task = &((Draft *)load->collector->drafts->pdata[i])->labels[FIELD_TASK];
        g_autofree char *folded = *task ? g_utf8_casefold(*task, -1) : NULL;
        const char *spelling = folded ? g_hash_table_lookup(known, folded) : NULL;
        if (!spelling || g_str_equal(spelling, *task))
            continue;
        collector_note(load->collector,
                       "the task \"%s\" was taken as \"%s\", which the workspace has", *task,
                       spelling);
        g_free(*task);
        *task = g_strdup(spelling);
    }
}

static void note_namesakes(Load *load)
{
    g_autofree char *names =
        query_string(load->workspace, "file.namesakes", VALUES(value_int(load->file)));
    if (names)
        collector_note(load->collector,
                       "the participants %s differ only in letter case and were kept apart (`label "
                       "--set participant=P` joins them)",
                       names);
}

/* Compares the file with earlier imports of its path. Sets `twin`, which the caller frees, to the
 * path of an imported file that this one is a mere copy of. */
static bool identify_file(Load *load, char **twin, GError **error)
{
    enum { EARLIER, DIFFERENT, OTHER_OPTIONS };
    Collector *collector = load->collector;
    uint64_t digest = collector->label_digest;
    uint64_t events = 0;
    for (size_t i = 0; i < collector->drafts->len; i++) {
        const Draft *draft = collector->drafts->pdata[i];
        digest = random_mix(digest + draft->digest);
        events += draft->steps - draft->steps_before;
    }
    Value file = value_int(load->file);
    Value given = collector->given_digest ? value_count(collector->given_digest) : value_null();
    query_run(load->workspace, "file.finish",
              VALUES(file, value_text(collector->format), value_count(digest), given));
    g_auto(Query) row =
        query_start(load->workspace, "file.changed",
                    VALUES(file, value_text(load->path), value_count(digest), given));
    if (!query_next(&row))
        return true;
    if (!collector->options->replace && query_int(&row, DIFFERENT) > 0) {
        fail(error, "%s: this file was imported before, and now reads or is labelled differently",
             collector->place->name);
        return error_hint(
            error, "--replace puts it in the place of the earlier one; to keep both, rename it");
    }
    load->same_file = query_int(&row, EARLIER) > 0 && query_int(&row, DIFFERENT) == 0 &&
                      query_int(&row, OTHER_OPTIONS) == 0;
    if (collector->named_by_path)
        *twin = query_string(load->workspace, "file.twin",
                             VALUES(file, value_count(digest), value_text(load->path)));
    /* A few equal events are no proof, unless the other file is gone, as it is after a rename. */
    bool renamed = *twin &&
                   query_number(load->workspace, "file.is_on_disk", VALUES(value_text(*twin))) &&
                   !g_file_test(*twin, G_FILE_TEST_EXISTS);
    if (events < EVENTS_THAT_PROVE_A_COPY && !renamed)
        g_clear_pointer(twin, g_free);
    return true;
}

static void note_outcomes(Load *load)
{
    Collector *collector = load->collector;
    uint64_t unchanged = 0;
    g_autoptr(Names) dropped = names_new();
    for (size_t i = 0; i < collector->drafts->len; i++) {
        const Draft *draft = collector->drafts->pdata[i];
        unchanged += draft->outcome == DRAFT_UNCHANGED;
        if (draft->outcome != DRAFT_DROPPED && !draft->lacks_pieces)
            continue;
        g_autofree char *name =
            g_strconcat(draft->labels[FIELD_PARTICIPANT], "/", draft->labels[FIELD_SESSION],
                        draft->lacks_pieces ? " in part" : "", NULL);
        names_add(dropped, name);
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
    for (unsigned i = 0; i < collector->notes->len; i++)
        g_ptr_array_insert(notes, (int)i, g_strdup(collector->notes->pdata[i]));
}

static bool settle_file(Load *load, GError **error)
{
    Collector *collector = load->collector;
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
    if (!collector->options->replace)
        respell_tasks(load);
    if (!reimport_prepare(load, error))
        return false;
    for (size_t i = 0; i < collector->drafts->len; i++) {
        Draft *draft = collector->drafts->pdata[i];
        if (draft->outcome != DRAFT_NEW)
            continue;
        if (!reimport_make_room(load, draft, error))
            return false;
        add_part(load, draft);
        if (!reimport_restore(load, draft, error))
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
    const Place *place = input_place(input);
    g_autoptr(Collector) collector = collector_new(options, place, job);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Value path = value_text(place->path ? place->path : place->name);
    Load load = {.workspace = workspace,
                 .collector = collector,
                 .file =
                     query_number(workspace, "file.add", VALUES(path, value_text(place->origin))),
                 .path = place->path,
                 .report.notes = notes};
    g_autoptr(GHashTable) earlier = earlier_sessions(&load);
    g_autoptr(EventWriter) writer = event_writer_new(workspace);
    bool read =
        read_batches(input, collector, write_batch, &(Writing){&load, writer, earlier}, error) &&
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
    *report = (ImportReport){collector->format, load.report.sessions, load.report.events,
                             collector->skipped, g_steal_pointer(&notes)};
    return true;
}

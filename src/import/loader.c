/* Events are written as they are read, after those that their session already has. Only at the
 * file's end is it known whether each session's share is new, a repeat or a conflict. */
#include "import/loader.h"

#include "base/random.h"
#include "base/text.h"
#include "import/reading.h"
#include "store/event_writer.h"
#include "store/sessions.h"

/* Two people do not produce this many equal events. */
enum { EVENTS_THAT_PROVE_A_COPY = 20 };
enum { DAY_MS = 86400000 };

typedef struct {
    Workspace *workspace;
    Collector *collector;
    EventWriter *writer;
    int64_t file;
    const char *path;    /* NULL for standard input, which has no earlier self */
    GArray *emptied;     /* of int64_t: sessions that --replace took something from */
    GHashTable *earlier; /* identity -> int64_t: which of those it was */
    uint64_t repeats;    /* sessions whose share was there already */
    ImportReport report;
} Load;

static Value time_value(int64_t time_us)
{
    return time_us == NO_TIME ? value_null() : value_int(time_us);
}

static void open_session(Load *load, Draft *draft)
{
    const int64_t *earlier = g_hash_table_lookup(load->earlier, draft->identity);
    Values names = VALUES(value_text(draft->labels[FIELD_PARTICIPANT]),
                          value_text(draft->labels[FIELD_SESSION]));
    g_auto(Query) query =
        earlier ? query_start(load->workspace, "session.reopen", VALUES(value_int(*earlier)))
                : query_start(load->workspace, "session.open", names);
    if (query_next(&query)) {
        draft->id = query_int(&query, 0);
        draft->steps = draft->steps_before = (uint64_t)query_int(&query, 1);
        draft->task_before = g_strdup(query_text(&query, 2));
    }
}

static void write_batch(const Batch *batch, void *data)
{
    Load *load = data;
    int64_t ids[BATCH_EVENTS];
    for (size_t i = 0; i < batch->count; i++) {
        Draft *draft = batch->drafts[i];
        if (draft->id == 0)
            open_session(load, draft);
        ids[i] = event_id(draft->id, ++draft->steps);
    }
    event_writer_add(load->writer, load->file, ids, batch->events, batch->count);
}

/* Takes out what earlier imports of this path gave, keeping the sessions and their labels. */
static void remove_earlier(Load *load)
{
    Workspace *workspace = load->workspace;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) query = query_start(workspace, "file.earlier_parts",
                                      VALUES(value_int(load->file), value_text(load->path)));
    while (query_next(&query)) {
        g_array_append_vals(load->emptied, &(int64_t){query_int(&query, 0)}, 1);
        if (query_int(&query, 4) == 1) /* a session that was split is made afresh */
            g_hash_table_insert(load->earlier, g_strdup(query_text(&query, 3)),
                                g_memdup2(&(int64_t){query_int(&query, 0)}, sizeof(int64_t)));
        g_array_append_vals(files, &(int64_t){query_int(&query, 1)}, 1);
        query_run(workspace, "participant.forget_mouse", VALUES(query_value(&query, 2)));
    }
    for (size_t i = 0; i < files->len; i++) {
        Values part = VALUES(value_int(g_array_index(load->emptied, int64_t, i)),
                             value_int(g_array_index(files, int64_t, i)));
        query_run(workspace, "session.forget", part);
        query_run(workspace, "part.drop", part);
        query_run(workspace, "events.reorder", part);
        query_run(workspace, "session.total", part);
    }
}

typedef enum { SHARE_NEW, SHARE_REPEAT, SHARE_CONFLICT } Share;

/* The time between a draft and the part that the query is at: positive if they lie apart, and NaN
 * if either has no times. */
static double gap_ms(const Draft *draft, const Query *part)
{
    if (draft->start_us == NO_TIME)
        return NAN;
    return fmax(query_real(part, 2 + CHANNELS) - (double)draft->end_us,
                (double)draft->start_us - query_real(part, 3 + CHANNELS)) /
           1000;
}

/* How a draft stands to the part that the query is at. Two files join where they hold different
 * channels, or different times of one task. */
static Share compare_part(const Draft *draft, const Query *part)
{
    if ((uint64_t)query_int(part, 1) == draft->digest)
        return SHARE_REPEAT;
    bool same_channel = false;
    for (int channel = 0; channel < CHANNELS; channel++)
        same_channel |= draft->counts[channel] > 0 && query_int(part, 2 + channel) > 0;
    bool apart = gap_ms(draft, part) > 0;
    bool same_task = !draft->task_before || !draft->labels[FIELD_TASK] ||
                     g_str_equal(draft->task_before, draft->labels[FIELD_TASK]);
    return same_channel && !(apart && same_task) ? SHARE_CONFLICT : SHARE_NEW;
}

/* Decides whether the draft is a repeat, and under --replace removes what stands in its way. */
static bool clear_way(Load *load, const Draft *draft, bool *repeat, GError **error)
{
    bool replace = load->collector->options->replace;
    *repeat = !replace && query_number(load->workspace, "file.earlier_has_part",
                                       VALUES(value_int(load->file), value_text(load->path),
                                              value_count(draft->ordinal))) > 0;
    *repeat |= !replace &&
               query_number(load->workspace, "part.exists",
                            VALUES(value_count(draft->digest), value_text(draft->identity))) > 0;
    if (!*repeat && !replace &&
        query_number(load->workspace, "session.was_split",
                     VALUES(value_text(draft->labels[FIELD_PARTICIPANT]),
                            value_text(draft->labels[FIELD_SESSION]),
                            value_text(draft->identity))) > 0)
        return fail(error,
                    "%s: session \"%s\" has been split, so nothing can join it\n  import all its "
                    "files together, with --replace and --split",
                    load->collector->place->name, draft->labels[FIELD_SESSION]);
    if (*repeat || draft->steps_before == 0)
        return true;
    g_autoptr(GArray) obstacles = g_array_new(false, false, sizeof(int64_t));
    g_autofree char *rival = NULL;
    g_auto(Query) part =
        query_start(load->workspace, "session.parts", VALUES(value_int(draft->id)));
    while (query_next(&part)) {
        Share share = compare_part(draft, &part);
        *repeat |= share == SHARE_REPEAT && !replace;
        if (share != SHARE_NEW)
            g_array_append_vals(obstacles, &(int64_t){query_int(&part, 0)}, 1);
        if (share == SHARE_NEW && gap_ms(draft, &part) > DAY_MS)
            collector_note(load->collector,
                           "its times lie over a day from those of the session that it joins, so "
                           "the two may be on different clocks and their order wrong");
        if (share == SHARE_CONFLICT && !rival)
            rival = g_strdup(query_text(&part, 4 + CHANNELS));
    }
    if (rival && !replace && !*repeat) {
        fail(error, "%s: session \"%s\" of %s already has other events like these, from %s",
             load->collector->place->name, draft->labels[FIELD_SESSION],
             draft->labels[FIELD_PARTICIPANT], rival);
        return error_hint(error, "--replace puts these in their place; to keep both, name this "
                                 "file's with --trial, --session or --participant");
    }
    for (size_t i = 0; replace && i < obstacles->len; i++)
        query_run(load->workspace, "part.drop",
                  VALUES(value_int(draft->id), value_int(g_array_index(obstacles, int64_t, i))));
    return true;
}

static void add_part(Load *load, const Draft *draft)
{
    Workspace *workspace = load->workspace;
    Collector *collector = load->collector;
    Value id = value_int(draft->id);
    Value wins = value_int(collector->options->replace);
    const uint64_t *counts = draft->counts;
    char *const *labels = draft->labels;
    query_run(workspace, "part.add",
              VALUES(id, value_int(load->file), value_count(draft->ordinal),
                     value_text(draft->identity), value_count(draft->digest),
                     value_count(counts[CHANNEL_KEYS]), value_count(counts[CHANNEL_MOUSE]),
                     value_count(counts[CHANNEL_SCROLL]), value_count(counts[CHANNEL_ACTIONS]),
                     value_count(counts[CHANNEL_GAZE]), time_value(draft->start_us),
                     time_value(draft->end_us), value_real(draft->x_min), value_real(draft->x_max),
                     value_real(draft->y_min), value_real(draft->y_max)));
    query_run(workspace, "session.describe",
              VALUES(id, value_text(labels[FIELD_TASK]), value_text(labels[FIELD_INTERFACE]),
                     value_text(labels[FIELD_DOMAIN]), value_text(labels[FIELD_SUBDOMAIN]),
                     value_text(labels[FIELD_INTENTION]), value_real(draft->screen_width),
                     value_real(draft->screen_height), wins));
    for (size_t i = 0; i < draft->attributes->len; i += 2) {
        const char *key = draft->attributes->pdata[i];
        g_autofree char *free_key =
            g_strconcat(session_field_exists(key) ? "file_" : "", key, NULL);
        query_run(
            workspace, "session.add_attribute",
            VALUES(id, value_text(free_key), value_text(draft->attributes->pdata[i + 1]), wins));
    }
    for (size_t i = 0; i < draft->of_participant->len; i += 2)
        query_run(workspace, "participant.add_attribute",
                  VALUES(value_text(labels[FIELD_PARTICIPANT]),
                         value_text(draft->of_participant->pdata[i]),
                         value_text(draft->of_participant->pdata[i + 1]), wins));
    for (size_t i = 0; i < draft->pages->len; i++) {
        const Page *page = &g_array_index(draft->pages, Page, i);
        query_run(workspace, "page.add",
                  VALUES(id, value_int(load->file), value_count(page->action),
                         value_text(page->elements), value_tally(page->chosen)));
    }
    for (size_t i = 0; draft->passwords && i < draft->passwords->count; i++)
        query_run(workspace, "events.scrub", VALUES(id, value_text(draft->passwords->items[i])));
    if (draft->disordered || draft->steps_before > 0)
        query_run(workspace, "events.reorder", VALUES(id));
    query_run(workspace, "session.total", VALUES(id));
    query_run(workspace, "session.forget", VALUES(id));
    if (counts[CHANNEL_MOUSE] > 0)
        query_run(workspace, "participant.forget_mouse",
                  VALUES(value_text(labels[FIELD_PARTICIPANT])));

    if (draft->disordered)
        collector_note(collector, "rows were out of order: sorted by time");
    if (draft->steps_before > 0 && !collector->options->replace)
        collector_note(collector, "joined to sessions that were there already");
    if (draft->task_before && labels[FIELD_TASK] &&
        !g_str_equal(draft->task_before, labels[FIELD_TASK]) && !collector->options->replace)
        collector_note(
            collector,
            "a joined session keeps the task it had, not the file's (`label` changes it)");
    if (counts[CHANNEL_MOUSE] > 0 && isnan(draft->screen_width))
        collector_note(
            collector,
            "no screen size: each participant's own extent stands for it (--screen WxH)");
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

static bool settle_file(Load *load, GError **error)
{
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
    if (!collector->options->replace &&
        query_number(load->workspace, "file.changed",
                     VALUES(file, value_text(load->path), value_count(digest), given)) > 0) {
        fail(error, "%s: this file was imported before, and now reads or is labelled differently",
             collector->place->name);
        return error_hint(
            error, "--replace puts it in the place of the earlier one; to keep both, rename it");
    }
    g_autofree char *twin =
        collector->named_by_path && events >= EVENTS_THAT_PROVE_A_COPY
            ? query_string(load->workspace, "file.twin",
                           VALUES(file, value_count(digest), value_text(load->path)))
            : NULL;
    if (twin) {
        g_ptr_array_set_size(collector->notes, 0);
        collector_note(collector,
                       "already imported, as %s; if it is another session, say whose with "
                       "--participant or --names",
                       twin);
        return true;
    }
    if (!collector->options->replace)
        respell_tasks(load);
    for (size_t i = 0; i < collector->drafts->len; i++) {
        const Draft *draft = collector->drafts->pdata[i];
        bool repeat = false;
        if (!clear_way(load, draft, &repeat, error))
            return false;
        if (repeat) {
            query_run(load->workspace, "part.drop", VALUES(value_int(draft->id), file));
            g_array_append_val(load->emptied, draft->id);
            load->repeats++;
        } else {
            add_part(load, draft);
        }
    }
    for (size_t i = 0; i < load->emptied->len; i++)
        query_run(load->workspace, "session.drop_if_empty",
                  VALUES(value_int(g_array_index(load->emptied, int64_t, i))));
    if (load->report.sessions == 0)
        g_ptr_array_set_size(collector->notes, 0);
    else
        note_namesakes(load);
    if (load->repeats > 0)
        collector_note(collector, "already imported: %s (--replace imports again)",
                       text_quantity(load->repeats, "session").text);
    return true;
}

bool load_log(Workspace *workspace, Input *input, const ImportOptions *options, Job *job,
              ImportReport *report, GError **error)
{
    if (!workspace_begin(workspace, WRITE_SESSIONS, error))
        return false;
    const Place *place = input_place(input);
    g_autoptr(Collector) collector = collector_new(options, place, job);
    g_autoptr(GArray) emptied = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(EventWriter) writer = event_writer_new(workspace);
    Load load = {.earlier = earlier,
                 .workspace = workspace,
                 .writer = writer,
                 .collector = collector,
                 .path = place->path,
                 .emptied = emptied};
    load.file = query_number(
        workspace, "file.add",
        VALUES(value_text(place->path ? place->path : place->name), value_text(place->origin)));
    if (options->replace)
        remove_earlier(&load);
    bool read =
        read_batches(input, collector, write_batch, &load, error) && settle_file(&load, error);
    if (read && load.report.sessions > 0) {
        read = workspace_commit(workspace, error);
    } else {
        read = workspace_check(workspace, read ? error : NULL) && read;
        workspace_rollback(workspace);
    }
    if (read)
        *report = (ImportReport){collector->format, load.report.sessions, load.report.events,
                                 collector->skipped, g_ptr_array_ref(collector->notes)};
    return read;
}

#include "import/session_namer.h"

#include "import/io/file_walker.h"
#include "import/session_index.h"
#include "import/task_aliases.h"
#include "util/random.h"
#include "util/text.h"

struct SessionNamer {
    EventSink *sink;
    SecretFilter *secrets;
    SessionIndex *index;
    TaskAliases *tasks;
    const char *given[LABEL_FIELDS];         /* the labels from the options or from --names */
    const char *overridden[FIELD_TRIAL + 1]; /* the names in the file that those labels replaced */
    const char *recent[LABEL_FIELDS];        /* the labels that were last copied into the arena */
    AttributeList *path_attributes;          /* from the other groups of --names */
    bool path_matches;                       /* --names matches the path, or was not given */
    char *folder_name, *file_name;           /* without extensions; NULL until needed */
    GString *name;                           /* of the current session */
    char *cleaned[FIELD_TRIAL + 1];          /* its names, where they had to be changed */
};

static void read_path(SessionNamer *namer, Pattern *names)
{
    const SourcePath *source = namer->sink->source;
    /* The path as typed comes first, so that ^ means its start. */
    namer->path_matches = pattern_matches(names, source->name) ||
                          (source->path && pattern_matches(names, source->path));
    for (const char *const *group = pattern_group_names(names); namer->path_matches && *group;
         group++) {
        g_autofree char *text = pattern_group(names, *group);
        if (!text || !*text)
            continue;
        LogField field = field_from_name(*group);
        if (field < LABEL_FIELDS)
            namer->given[field] = spill_arena_copy(namer->sink->arena, text);
        else
            namer->path_attributes =
                event_sink_prepend_attribute(namer->sink, namer->path_attributes, *group, text);
    }
}

static uint64_t digest_attributes(uint64_t digest, const AttributeList *list)
{
    return list ? digest_text(digest_text(digest_attributes(digest, list->earlier), list->key),
                              list->value)
                : digest;
}

static uint64_t digest_given(const SessionNamer *namer)
{
    const ImportOptions *options = namer->sink->options;
    uint64_t digest = (uint64_t)(options->screen_width * 1e6 + options->screen_height);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        if (namer->given[field])
            digest = digest_text(digest + field, namer->given[field]);
    return digest_attributes(digest, namer->path_attributes);
}

SessionNamer *session_namer_new(EventSink *sink, SecretFilter *secrets)
{
    SessionNamer *namer = g_new(SessionNamer, 1);
    *namer = (SessionNamer){.sink = sink,
                            .secrets = secrets,
                            .index = session_index_new(sink->arena, sink->sessions),
                            .tasks = task_aliases_new(),
                            .path_matches = true,
                            .name = g_string_new(NULL)};
    if (sink->options->path_pattern)
        read_path(namer, sink->options->path_pattern);
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        if (sink->options->labels[field])
            namer->given[field] = sink->options->labels[field];
    sink->option_digest = digest_given(namer);
    return namer;
}

void session_namer_free(SessionNamer *namer)
{
    session_index_free(namer->index);
    task_aliases_free(namer->tasks);
    g_free(namer->folder_name);
    g_free(namer->file_name);
    g_string_free(namer->name, true);
    for (LogField field = 0; field <= FIELD_TRIAL; field++)
        g_free(namer->cleaned[field]);
    g_free(namer);
}

const char *session_namer_given(const SessionNamer *namer, LogField field)
{
    return namer->given[field];
}

/* One name given for the whole file must not run several people or sessions together. */
static bool may_override(SessionNamer *namer, LogField field, const char *in_file, GError **error)
{
    if (!namer->given[field] || !in_file)
        return true;
    if (!namer->overridden[field])
        namer->overridden[field] = spill_arena_copy(namer->sink->arena, in_file);
    if (g_str_equal(namer->overridden[field], in_file))
        return true;
    fail(error, "the file has more than one %s, which the name \"%s\" would merge",
         field_name(field), namer->given[field]);
    return error_hint(
        error, "leave that name out; or, if they really are one, ignore the column with --map %s=",
        field_name(field));
}

/* The caller frees the name. */
static char *name_from_path(const char *path)
{
    g_autofree char *stem = path_stem(path);
    return g_utf8_make_valid(stem, -1);
}

static const char *guess_participant(SessionNamer *namer, bool anonymous)
{
    if (anonymous || !namer->sink->source->path)
        return UNKNOWN_PARTICIPANT;
    if (!namer->folder_name) {
        g_autofree char *folder = g_path_get_dirname(namer->sink->source->path);
        namer->folder_name = name_from_path(folder);
        event_sink_note(
            namer->sink,
            "no participant column: took the folder's name, \"%s\" (--participant, --names)",
            namer->folder_name);
    }
    return namer->folder_name;
}

static const char *make_session_name(SessionNamer *namer, const char *const labels[LABEL_FIELDS])
{
    if (labels[FIELD_SESSION] && *labels[FIELD_SESSION] && !labels[FIELD_TRIAL])
        return labels[FIELD_SESSION];
    GString *name =
        g_string_assign(namer->name, labels[FIELD_SESSION] ? labels[FIELD_SESSION] : "");
    if (name->len == 0 && labels[FIELD_PARTICIPANT] &&
        (labels[FIELD_TASK] || labels[FIELD_TRIAL])) {
        g_string_append(name, labels[FIELD_PARTICIPANT]);
        if (labels[FIELD_TASK])
            text_append_item(name, "-", labels[FIELD_TASK]);
        event_sink_note(namer->sink,
                        "no session column: sessions are named by participant, task and trial");
    } else if (name->len == 0) {
        if (!namer->file_name)
            namer->file_name = name_from_path(namer->sink->source->name);
        g_string_append(name, namer->file_name);
        event_sink_note(namer->sink,
                        "no session column: took the file's name (--session, --names)");
    }
    if (labels[FIELD_TRIAL])
        text_append_item(name, "-", labels[FIELD_TRIAL]);
    return name->str;
}

static PendingSession *session_named(SessionNamer *namer, const char *participant, const char *name)
{
    const ImportOptions *options = namer->sink->options;
    bool added = false;
    PendingSession *pending =
        session_index_get(namer->index, participant, name, namer->sink->unique_session_ids, &added);
    if (added)
        pending->attributes = namer->path_attributes;
    if (added && options->screen_width > 0) {
        pending->screen_width = options->screen_width;
        pending->screen_height = options->screen_height;
    }
    return pending;
}

/* Whether the name has only what no address has, and no normalisation changes. */
static bool is_plain_name(const char *name)
{
    for (; *name; name++)
        if (*name < '&' ? *name != ' ' : *name == ';' || *name == '?' || *name == '@')
            return false;
    return true;
}

/* Names that differ only in a secret, such as an address's query, must stay apart. Those that
 * differ only in how an accent is encoded are one. */
static const char *clean_name(SessionNamer *namer, LogField field, const char *name)
{
    if (!name || (is_plain_name(name) && g_str_is_ascii(name)))
        return name;
    const char *clean = secret_filter_addresses(namer->secrets, name);
    g_free(namer->cleaned[field]);
    namer->cleaned[field] =
        clean == name
            ? g_utf8_normalize(name, -1, G_NORMALIZE_NFC)
            : g_strdup_printf("%s (%08x)", clean, (unsigned)random_mix(digest_text(0, name)));
    return namer->cleaned[field] ? namer->cleaned[field] : name;
}

static void fill_labels(SessionNamer *namer, PendingSession *pending,
                        const char *const labels[LABEL_FIELDS])
{
    for (LogField field = FIELD_TRIAL; field < LABEL_FIELDS; field++) {
        if (pending->labels[field] || !labels[field])
            continue;
        if (g_strcmp0(namer->recent[field], labels[field]) != 0)
            namer->recent[field] = spill_arena_copy(namer->sink->arena, labels[field]);
        pending->labels[field] = namer->recent[field];
    }
}

static PendingSession *find_session(SessionNamer *namer, const char *const in_file[LABEL_FIELDS],
                                    bool anonymous)
{
    EventSink *sink = namer->sink;
    const char *const *given = namer->given;
    const char *labels[LABEL_FIELDS];
    for (LogField field = 0; field < LABEL_FIELDS; field++)
        labels[field] = given[field] ? given[field] : in_file[field];
    const char *participant =
        labels[FIELD_PARTICIPANT] ? labels[FIELD_PARTICIPANT] : guess_participant(namer, anonymous);
    sink->named_by_path |= !given[FIELD_PARTICIPANT] && !given[FIELD_SESSION] &&
                           (!in_file[FIELD_SESSION] || (!in_file[FIELD_PARTICIPANT] && !anonymous));
    /* A task given from outside labels a session and does not name it, unless the path gives both
     * task and trial: trials are then numbered within each task. */
    bool task_in_name = !sink->options->labels[FIELD_TASK] && given[FIELD_TASK] &&
                        !sink->options->labels[FIELD_TRIAL] && given[FIELD_TRIAL];
    const char *task_in_file =
        in_file[FIELD_TASK] ? task_aliases_add(namer->tasks, in_file[FIELD_TASK]) : NULL;
    const char *task = given[FIELD_TASK] ? given[FIELD_TASK] : task_in_file;
    labels[FIELD_TASK] = task_in_name && !task_in_file ? task : task_in_file;
    const char *name = make_session_name(namer, labels);
    labels[FIELD_TASK] = task;
    PendingSession *pending = session_named(namer, participant, name);
    if (task && pending->labels[FIELD_TASK] && !g_str_equal(task, pending->labels[FIELD_TASK])) {
        g_autofree char *longer = g_strconcat(name, "-", task, NULL);
        pending = session_named(namer, participant, longer);
        event_sink_note(sink, "where the task changes within a session, the later task became "
                              "a session of its own, SESSION-TASK");
    }
    fill_labels(namer, pending, labels);
    return pending;
}

PendingSession *session_namer_find(SessionNamer *namer, const char *const in_file[LABEL_FIELDS],
                                   bool anonymous, GError **error)
{
    if (!namer->path_matches) {
        fail(error, "--names does not match the file's path");
        return NULL;
    }
    const char *labels[LABEL_FIELDS];
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        labels[field] = in_file[field];
        if (field <= FIELD_TRIAL)
            labels[field] = clean_name(namer, field, in_file[field]);
        else if (in_file[field])
            labels[field] = secret_filter_text(namer->secrets, in_file[field]);
        if (field <= FIELD_TRIAL && !may_override(namer, field, labels[field], error))
            return NULL;
        namer->sink->label_digest = digest_text(namer->sink->label_digest, labels[field]);
    }
    return find_session(namer, labels, anonymous);
}

void session_namer_unify_tasks(SessionNamer *namer)
{
    EventSink *sink = namer->sink;
    if (namer->given[FIELD_TASK] || !task_aliases_differ(namer->tasks))
        return;
    for (size_t i = 0; i < sink->sessions->len; i++) {
        const char **task = &event_sink_session_at(sink, i)->labels[FIELD_TASK];
        bool several = false;
        const char *canonical =
            *task ? task_aliases_canonical(namer->tasks, *task, &several) : NULL;
        if (!several)
            continue;
        *task = canonical;
        event_sink_note(sink, "the task \"%s\" is spelt in several ways, which were taken as one",
                        canonical);
    }
}

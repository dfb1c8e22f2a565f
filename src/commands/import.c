/* import and demo: logs into the workspace. */
#include "commands/handler.h"

#include "commands/arguments.h"
#include "commands/import_preview.h"
#include "commands/output_file.h"
#include "commands/split.h"
#include "import/formats/log_formats.h"
#include "import/io/file_walker.h"
#include "import/participants.h"
#include "import/table/dialect.h"
#include "util/embedded.h"

#include <errno.h>

enum { MAX_REMARKS = 30 };

typedef struct {
    CommandContext *call;
    ImportOptions options;
    bool of_participants; /* the file being read is that table */
    bool splits;
    Table *table;
    StringTable *remarks;   /* the notes of all files, each once */
    GPtrArray *remarked;    /* for each, a GPtrArray of the files that it is true of */
    GPtrArray *passed;      /* names of what was found and is no log */
    GPtrArray *paths;       /* of the logs that the workspace now holds */
    GPtrArray *roots;       /* see ImportOptions */
    PreviewTables previews; /* its tables are NULL but in a dry run */
    GError *fatal;          /* ends the whole import */
} Import;

static void complain(const GError *error, void *data)
{
    Import *import = data;
    if (import->fatal)
        return;
    if (error_is(error, ERROR_USAGE))
        import->fatal = g_error_copy(error);
    else if (!job_cancelled(import->call->study.job))
        g_ptr_array_add(import->call->result->problems, g_strdup(error->message));
}

static void pass_over(const char *name, void *data)
{
    g_ptr_array_add(((Import *)data)->passed, g_strdup(name));
}

static void add_row(Import *import, const char *name, const ImportReport *report)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < report->notes->len; i++) {
        uint32_t number = string_table_add(import->remarks, report->notes->pdata[i]);
        if (number == import->remarked->len)
            g_ptr_array_add(import->remarked, g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(import->remarked->pdata[number], g_strdup(name));
        text_append_item(notes, "; ", report->notes->pdata[i]);
    }
    table_add(import->table, VALUES(value_text(name), value_text(report->format),
                                    value_count(report->sessions), value_count(report->events),
                                    value_count(report->skipped), value_text(notes->str)));
}

static bool read_one(Import *import, Input *input, GError **error)
{
    Study *study = &import->call->study;
    const SourcePath *place = input_source_path(input);
    ImportReport report;
    if (import->previews.sessions ? !preview_tables_add(&import->previews, input, &import->options,
                                                        study->job, &report, error)
        : import->of_participants
            ? !load_participants(study->workspace, input, &import->options, &report, error)
            : !load_log(study->workspace, input, &import->options, study->job, &report, error))
        return false;
    add_row(import, place->name, &report);
    g_ptr_array_unref(report.notes);
    g_ptr_array_add(import->paths, g_strdup(place->path ? place->path : place->name));
    return true;
}

static void visit(Input *input, void *data)
{
    Import *import = data;
    CommandContext *context = import->call;
    if (import->fatal || (!import->previews.sessions &&
                          (!command_open_workspace(context, WORKSPACE_CREATE, &import->fatal) ||
                           !workspace_check_writable(context->study.workspace, &import->fatal))))
        return;
    g_autoptr(GError) error = NULL;
    const SourcePath *place = input_source_path(input);
    if (place->discovered && place->path && output_file_is_ours(context, place->path)) {
        result_note(context->result, "passed over %s, which is an export", place->name);
        return;
    }
    if (read_one(import, input, &error))
        return;
    if (place->discovered && error_is(error, ERROR_NO_DATA)) {
        result_note(context->result, "passed over %.*s", (int)strcspn(error->message, "\n"),
                    error->message);
    } else {
        complain(error, import);
    }
}

static FileWalker import_start(Import *import, CommandContext *context, const char *title)
{
    import->call = context;
    import->table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("file", .long_text = true), COLUMN("format"),
                COLUMN("sessions", FORMAT_COUNT), COLUMN("events", FORMAT_COUNT),
                COLUMN("skipped", FORMAT_COUNT), COLUMN("notes", .use = USE_DATA)));
    import->remarks = string_table_new();
    import->remarked = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    import->paths = g_ptr_array_new_with_free_func(g_free);
    import->options.roots = import->roots = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; command_argument(context, i); i++)
        g_ptr_array_add(import->roots, g_canonicalize_filename(command_argument(context, i), NULL));
    import->options.loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    import->passed = g_ptr_array_new_with_free_func(g_free);
    return (FileWalker){.job = context->study.job,
                        .data = import,
                        .visit = visit,
                        .on_skip = pass_over,
                        .on_error = complain};
}

static char *name_files(const GPtrArray *files)
{
    const char *first = files->pdata[0];
    return files->len == 1
               ? g_strdup(first)
               : g_strdup_printf("%s and %s", first, text_quantity(files->len - 1, "other").text);
}

/* Only once all the files are in, since several may make one session. */
static bool split_imported(CommandContext *context, const GPtrArray *paths, GError **error)
{
    Workspace *workspace = context->study.workspace;
    g_autoptr(Selection) all = selection_load(workspace, NULL, error);
    if (!all)
        return false;
    g_autofree bool *imported = g_new0(bool, all->count + 1);
    for (size_t i = 0; i < paths->len; i++) {
        g_auto(Query) query =
            query_start(workspace, "file.sessions", VALUES(value_text(paths->pdata[i])));
        while (query_next(&query))
            imported[selection_find(all, query_int(&query, 0)) - all->sessions] = true;
    }
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    for (size_t i = 0; i < all->count; i++)
        if (imported[i])
            g_ptr_array_add(sessions, &all->sessions[i]);
    return split_sessions(context, sessions, option_real_or(context, "split", 0), error);
}

static bool import_finish(Import *import, GError **error)
{
    Result *result = import->call->result;
    g_autoptr(StringTable) remarks = import->remarks;
    g_autoptr(GPtrArray) remarked = import->remarked;
    g_autoptr(GPtrArray) passed = import->passed;
    g_autoptr(GPtrArray) paths = import->paths;
    g_ptr_array_unref(import->roots);
    g_hash_table_unref(import->options.loaded);
    for (size_t i = 0; i < MIN(remarks->count, MAX_REMARKS); i++) {
        g_autofree char *files = name_files(remarked->pdata[i]);
        result_note(result, "%s: %s", files, remarks->items[i]);
    }
    if (remarks->count > MAX_REMARKS)
        result_note(result, "and %s; --csv or --json gives each file's",
                    text_quantity(remarks->count - MAX_REMARKS, "more note").text);
    if (passed->len > 0) {
        g_autofree char *files = name_files(passed);
        result_note(result, "passed over, as no log by its name: %s", files);
    }
    if (import->fatal) {
        g_propagate_error(error, import->fatal);
        return false;
    }
    if (job_cancelled(import->call->study.job)) {
        fail_as(error, ERROR_CANCELLED,
                "cancelled; %s had been imported whole, and nothing of the rest",
                text_quantity(import->table->row_count, "file").text);
        return false;
    }
    if (import->table->row_count == 0 && result->problems->len == 0)
        g_ptr_array_add(result->problems, g_strdup("no log was found"));
    if (import->previews.sessions)
        result_note(result, "this was a dry run: nothing was imported%s",
                    import->splits ? " or split" : "");
    return !import->splits || import->previews.sessions || paths->len == 0 ||
           split_imported(import->call, paths, error);
}

static bool read_map(const CommandContext *context, ImportOptions *options, GError **error)
{
    g_autoptr(GPtrArray) pairs = option_list(context, "map");
    for (size_t i = 0; i < pairs->len; i++) {
        const char *pair = pairs->pdata[i];
        g_autofree char *name = g_strndup(pair, strcspn(pair, "="));
        LogField field = field_from_name(g_ascii_strcasecmp(name, "time_ms") == 0 ? "time" : name);
        if (field < FIELDS && strchr(pair, '=')) {
            options->column_map[field] = strchr(pair, '=') + 1;
            if (field == FIELD_TIME && strchr(name, '_') && !options->time_unit_ns)
                options->time_unit_ns = time_unit_from_name("ms");
            continue;
        }
        g_autoptr(GString) fields = g_string_new(NULL);
        for (field = 0; field < FIELDS; field++)
            text_append_item(fields, ", ", field_name(field));
        return fail_as(error, ERROR_USAGE,
                       "--map takes FIELD=COLUMN, not \"%s\"\n  the fields are %s", pair,
                       fields->str);
    }
    return true;
}

static bool read_options(const CommandContext *context, ImportOptions *options, GError **error)
{
    const char *decimal = option_text(context, "decimal");
    const char *dates = option_text(context, "dates");
    *options = (ImportOptions){
        .format = option_text(context, "format"),
        .time_unit_ns = option_given(context, "time-unit")
                            ? time_unit_from_name(option_text(context, "time-unit"))
                            : 0,
        .decimal = (char)(!decimal                        ? '\0'
                          : g_str_equal(decimal, "comma") ? ','
                                                          : '.'),
        .dates = !dates                            ? DATES_UNKNOWN
                 : g_str_equal(dates, "day-first") ? DATES_DAY_FIRST
                                                   : DATES_MONTH_FIRST,
        .skip_bad_rows = option_given(context, "skip-bad-rows"),
        .replace = option_given(context, "replace"),
        .restore = option_given(context, "restore"),
        .origin = origin_from_name(option_text(context, "origin")),
        .split_us = llround(option_real_or(context, "split", 0) * 1e6),
    };
    static const LogField given[] = {FIELD_PARTICIPANT, FIELD_SESSION, FIELD_TRIAL, FIELD_TASK,
                                     FIELD_INTERFACE};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *label = options->labels[given[i]] = option_text(context, field_name(given[i]));
        if (label && (!*label || !g_utf8_validate(label, -1, NULL)))
            return fail_as(error, ERROR_USAGE, "--%s needs a name, in UTF-8", field_name(given[i]));
    }
    if (option_given(context, "screen") &&
        !screen_size_parse(option_text(context, "screen"), &options->screen_width,
                           &options->screen_height, error))
        return false;
    return read_map(context, options, error);
}

/* --format names a reader, a dialect, or a dialect's file. The caller frees the dialects. */
static GPtrArray *read_dialects(ImportOptions *options, GError **error)
{
    bool is_file = options->format && has_extension(options->format, DIALECT_EXTENSION);
    g_autoptr(GPtrArray) dialects = dialects_load(is_file ? options->format : NULL, error);
    options->dialects = dialects;
    if (dialects && is_file)
        options->format = ((const Dialect *)dialects->pdata[0])->name;
    if (!dialects || !options->format || dialect_find(dialects, options->format) ||
        log_format_find(options->format))
        return g_steal_pointer(&dialects);
    fail_as(error, ERROR_USAGE, "--format: \"%s\" is not a format\n  `formats` lists them",
            text_excerpt(options->format).text);
    return NULL;
}

static bool run_import(CommandContext *context, GError **error)
{
    Import import = {.splits = option_given(context, "split")};
    const char *participants = option_text(context, "participants");
    if (!command_argument(context, 0) && !participants)
        return fail_as(error, ERROR_USAGE, "import needs a file or a folder: import PATH...");
    if (context->interpreter->frontend.stdin_in_use &&
        (g_ptr_array_find_with_equal_func(context->invocation->arguments, "-", g_str_equal, NULL) ||
         g_strcmp0(participants, "-") == 0))
        return fail_as(error, ERROR_USAGE, "standard input is in use here; name a file");
    g_autoptr(GPtrArray) dialects = read_options(context, &import.options, error)
                                        ? read_dialects(&import.options, error)
                                        : NULL;
    if (!dialects)
        return false;
    g_autoptr(Pattern) names = option_given(context, "names")
                                   ? pattern_new(option_text(context, "names"), CASE_EXACT, error)
                                   : NULL;
    if (*error)
        return false;
    if (names && !*pattern_group_names(names))
        return fail_as(
            error, ERROR_USAGE,
            "--names has no named group\n  write one as in '(?<participant>p\\d+)_(?<task>\\w+)'");
    import.options.path_pattern = names;
    bool dry = option_given(context, "dry-run");
    FileWalker walk =
        import_start(&import, context, dry ? "a dry run: nothing was imported" : "import");
    if (dry)
        import.previews = preview_tables_new(context->result);
    walk.encoding = option_text(context, "encoding");
    walk.exclude = participants;
    for (size_t i = 0; command_argument(context, i) && !job_cancelled(walk.job); i++)
        walk_path(&walk, command_argument(context, i));
    import.of_participants = true;
    if (participants && !dry && !job_cancelled(walk.job))
        walk_path(&walk, participants);
    return import_finish(&import, error);
}

const Command import_command = {
    .name = "import",
    .arguments = "PATH...",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .summary = "load logs from files, folders, archives or standard input (-)",
    .details =
        "Each file goes in whole or not at all, and importing it again adds nothing. Columns are "
        "recognised by their usual names; the notes say what was guessed and skipped.",
    .options = OPTIONS(
        OPTION("dry-run", OPTION_FLAG, NULL, "show how the files would be read, and import nothing",
               .dry_run = true),
        OPTION("format", OPTION_TEXT, "NAME",
               "the format, if it is not recognised: one that `formats` lists, or a dialect's file",
               .completion = COMPLETE_FORMAT),
        OPTION("map", OPTION_LIST, "FIELD=COLUMN",
               "read a field from this column, or with FIELD= from none; may be repeated"),
        OPTION("names", OPTION_TEXT, "REGEX",
               "take fields from each path by named groups, such as (?<participant>p\\d+)"),
        OPTION("participant", OPTION_TEXT, "NAME", "whose sessions these are"),
        OPTION("session", OPTION_TEXT, "NAME", "the session's name"),
        OPTION("trial", OPTION_TEXT, "NAME", "add this to the name of each session"),
        OPTION("task", OPTION_TEXT, "NAME", "their task", .completion = COMPLETE_TASK),
        OPTION("interface", OPTION_TEXT, "NAME", "their website or application"),
        OPTION("screen", OPTION_TEXT, "WxH", "the screen's size in pixels"),
        OPTION("origin", OPTION_CHOICE, ORIGIN_NAMES,
               "where 0,0 lies; with centre-up and bottom-left, y runs up"),
        OPTION("split", OPTION_REAL, "SECONDS",
               "start a new session after each gap longer than this", IDLE_LIMITS),
        OPTION("participants", OPTION_TEXT, "FILE",
               "a table with a row of attributes for each participant",
               .completion = COMPLETE_PATH),
        OPTION("time-unit", OPTION_CHOICE, "min s ms us ns ticks",
               "the unit of times that are numbers, or of the last part of 13:58"),
        OPTION("decimal", OPTION_CHOICE, "point comma", "the decimal mark"),
        OPTION("dates", OPTION_CHOICE, "day-first month-first", "how to read 03/04/2025"),
        OPTION("encoding", OPTION_TEXT, "NAME", "the text's encoding, if it is not UTF-8"),
        OPTION("skip-bad-rows", OPTION_FLAG, NULL,
               "import the good rows of a file that has bad ones"),
        OPTION("replace", OPTION_FLAG, NULL,
               "put a changed file in the place of its earlier import"),
        OPTION("restore", OPTION_FLAG, NULL, "import sessions that `drop` removed")),
    .mutates = true,
    .run = run_import,
};

static bool load_samples(CommandContext *context, GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Import import = {.options = {.dialects = none, .replace = true}};
    FileWalker walk = import_start(&import, context, "import");
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, "sample-data/"))
            walk_memory(&walk, file->path, file->data, file->size);
    string_table_free(import.remarks);
    import.remarks = string_table_new();
    return import_finish(&import, error);
}

static bool run_demo(CommandContext *context, GError **error)
{
    const OptionValue *named = invocation_option(context->invocation, "workspace");
    bool own = !named || (named->inherited && context->interpreter->frontend.stdin_in_use);
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "actlex", NULL);
    g_autofree char *path =
        own ? g_build_filename(folder, "demo.db", NULL) : g_strdup(named->value);
    if (own && g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s\n  -w FILE puts the demo somewhere else", folder,
                    g_strerror(errno));
    Workspace *workspace = context->study.workspace = interpreter_open_workspace(
        context->interpreter, path, WORKSPACE_CREATE, context->study.job, error);
    if (!workspace)
        return false;
    workspace_enter(workspace, context->study.job);
    if (query_number(workspace, "workspace.totals", NO_VALUES) >
        query_number(workspace, "workspace.simulated", NO_VALUES)) {
        fail(error, "%s holds real sessions, which the demo's simulated ones must not join", path);
        return error_hint(error, "name a new file with -w%s", own ? "" : ", or leave -w out");
    }
    if (!load_samples(context, error))
        return false;
    g_autofree char *quoted = text_shell_word(path);
    result_note(context->result, "the sample data is simulated; `actlex -w %s` opens it", quoted);
    invocation_set(context->interpreter->defaults, "workspace", path);
    return true;
}

const Command demo_command = {
    .name = "demo",
    .summary = "load a small simulated study and, on a terminal, open it",
    .details = "The sample goes into a workspace of its own, or into -w FILE if that holds no real "
               "sessions. Later commands of a script or prompt use that workspace.",
    .mutates = true,
    .runs_commands = true,
    .opens_workbench = true,
    .run = run_demo,
};

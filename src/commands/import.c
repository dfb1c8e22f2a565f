/* import: loads logs into the workspace. */
#include "commands/import_run.h"

#include "commands/arguments.h"
#include "commands/split.h"
#include "import/formats/log_formats.h"
#include "import/table/dialect.h"
#include "store/files.h"

/* --split runs only once all the files are in, since several files may make one session. */
static bool split_imported(CommandContext *context, const GPtrArray *paths, GError **error)
{
    Workspace *workspace = context->study.workspace;
    g_autoptr(Selection) all =
        workspace_add_indexes(workspace, error) ? selection_load_all(workspace, error) : NULL;
    if (!all)
        return false;
    g_autofree bool *imported = g_new0(bool, all->count + 1);
    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(GArray) ids = imported_file_sessions(workspace, paths->pdata[i]);
        for (size_t k = 0; k < ids->len; k++)
            imported[selection_find(all, g_array_index(ids, int64_t, k)) - all->sessions] = true;
    }
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    for (size_t i = 0; i < all->count; i++)
        if (imported[i])
            g_ptr_array_add(sessions, &all->sessions[i]);
    return split_sessions(context, sessions, option_real(context, "split"), error);
}

/* Reads each --map FIELD=COLUMN. The field "time_ms" is "time" in milliseconds. */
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

static DateOrder date_order_from_name(const char *name)
{
    if (g_str_equal(name, "year-first"))
        return DATES_YEAR_FIRST;
    return g_str_equal(name, "day-first") ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
}

static bool read_zone(const char *text, TimeZone *zone, GError **error)
{
    if (time_zone_read(text, zone) &&
        (zone->kind == ZONE_OFFSET ||
         (zone->kind == ZONE_NAMED &&
          time_zone_to_utc(zone->name, &(ZoneCache){0}, 0, &(int64_t){0}))))
        return true;
    return fail_as(error, ERROR_USAGE,
                   "--zone: \"%s\" is not one time zone\n  give a name such as Europe/Oslo, or an "
                   "offset such as +05:30",
                   text_excerpt(text).text);
}

static bool read_options(const CommandContext *context, ImportOptions *options, GError **error)
{
    *options = (ImportOptions){
        .format = option_text(context, "format"),
        .skip_bad_rows = option_given(context, "skip-bad-rows"),
        .replace = option_given(context, "replace"),
        .restore = option_given(context, "restore"),
        .gaze = option_given(context, "gaze"),
        .missing = option_text(context, "missing"),
        .origin = origin_from_name(option_text(context, "origin")),
    };
    if (option_given(context, "time-unit"))
        options->time_unit_ns = time_unit_from_name(option_text(context, "time-unit"));
    if (option_given(context, "decimal"))
        options->decimal = g_str_equal(option_text(context, "decimal"), "comma") ? ',' : '.';
    if (option_given(context, "dates"))
        options->dates = date_order_from_name(option_text(context, "dates"));
    if (option_given(context, "zone") &&
        !read_zone(option_text(context, "zone"), &options->zone, error))
        return false;
    if (option_given(context, "split"))
        options->split_us = llround(option_real(context, "split") * 1e6);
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

/* The caller frees the pattern. */
static Pattern *read_path_pattern(const char *expression, GError **error)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, CASE_EXACT, error);
    if (!pattern || *pattern_group_names(pattern))
        return g_steal_pointer(&pattern);
    fail_as(error, ERROR_USAGE,
            "--names has no named group\n  write one as in '(?<participant>p\\d+)_(?<task>\\w+)'");
    return NULL;
}

static bool import_paths(CommandContext *context, ImportOptions options, GError **error)
{
    const char *participants = option_text(context, "participants");
    bool dry_run = option_given(context, "dry-run");
    bool splits = option_given(context, "split");
    Job *job = context->study.job;
    g_autoptr(ImportRun) run = import_run_new(context, options, dry_run);
    run->walker.encoding = option_text(context, "encoding");
    run->walker.exclude = participants;
    for (size_t i = 0; command_argument(context, i) && !job_cancelled(job); i++)
        walk_path(&run->walker, command_argument(context, i));
    run->reads_participants = true;
    if (participants && !dry_run && !job_cancelled(job))
        walk_path(&run->walker, participants);
    if (!import_run_finish(run, error))
        return false;
    if (dry_run)
        result_note(context->result, "this was a dry run: nothing was imported%s",
                    splits ? " or split" : "");
    else if (splits && run->paths->len > 0)
        return split_imported(context, run->paths, error);
    return true;
}

static bool run_import(CommandContext *context, GError **error)
{
    const char *participants = option_text(context, "participants");
    if (!command_argument(context, 0) && !participants)
        return fail_as(error, ERROR_USAGE, "import needs a file or a folder: import PATH...");
    if (context->interpreter->frontend.stdin_in_use &&
        (g_ptr_array_find_with_equal_func(context->invocation->arguments, "-", g_str_equal, NULL) ||
         g_strcmp0(participants, "-") == 0))
        return fail_as(error, ERROR_USAGE, "standard input is in use here; name a file");
    ImportOptions options;
    if (!read_options(context, &options, error))
        return false;
    g_autoptr(GPtrArray) dialects = read_dialects(&options, error);
    if (!dialects)
        return false;
    const char *names = option_text(context, "names");
    g_autoptr(Pattern) path_pattern = names ? read_path_pattern(names, error) : NULL;
    options.path_pattern = path_pattern;
    return !*error && import_paths(context, options, error);
}

const Command import_command = {
    .name = "import",
    .arguments = "PATH...",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_PATH,
    .group = GROUP_DATA,
    .summary = "load logs from files, folders, archives or standard input (-)",
    .details =
        "Each file goes in whole or not at all, and importing it again adds nothing. Columns are "
        "recognised by their usual names; the notes say what was guessed and skipped.",
    .example = "import logs/ --dry-run",
    .compare = "Use import for your own logs, and `demo` for a sample. `formats` lists what import "
               "reads, and `label` corrects sessions afterwards.",
    .options = OPTIONS(
        OPTION("dry-run", OPTION_FLAG, NULL, "show how the files would be read, and import nothing",
               .dry_run = true),
        OPTION("format", OPTION_TEXT, "NAME",
               "the format, if it is not recognised: one that `formats` lists, or a dialect's file",
               .completion = COMPLETE_FORMAT),
        OPTION("map", OPTION_LIST, "FIELD=COLUMN",
               "read a field from this column, or with FIELD= from none; may be repeated"),
        OPTION("names", OPTION_TEXT, "REGEX",
               "take labels from each file's path by named groups, such as (?<participant>p\\d+)"),
        OPTION("participant", OPTION_TEXT, "NAME", "the participant of all the imported sessions"),
        OPTION("session", OPTION_TEXT, "NAME", "the name of the imported session"),
        OPTION("trial", OPTION_TEXT, "NAME",
               "a trial's name or number, to append to each session's name"),
        OPTION("task", OPTION_TEXT, "NAME", "the task of all the imported sessions",
               .completion = COMPLETE_TASK),
        OPTION("interface", OPTION_TEXT, "NAME",
               "the website or application of all the imported sessions"),
        OPTION("screen", OPTION_TEXT, "WxH", "the screen's size in pixels"),
        OPTION("origin", OPTION_CHOICE, ORIGIN_NAMES,
               "where the log's 0,0 lies on the screen; with centre-up and bottom-left, y runs up"),
        OPTION("gaze", OPTION_FLAG, NULL, "a table's positions are of gaze, and not of the mouse"),
        OPTION("split", OPTION_REAL, "SECONDS",
               "start a new session after each idle gap longer than this", IDLE_LIMITS),
        OPTION("participants", OPTION_TEXT, "FILE",
               "a table with a row of attributes for each participant, session or trial",
               .completion = COMPLETE_PATH),
        OPTION("time-unit", OPTION_CHOICE, "min s ms us ns ticks",
               "the unit of times that are numbers, or of the last part of 13:58"),
        OPTION("decimal", OPTION_CHOICE, "point comma", "the decimal mark of numbers"),
        OPTION("dates", OPTION_CHOICE, "day-first month-first year-first",
               "how to read a date such as 03/04/2025 or 25-03-14"),
        OPTION("zone", OPTION_TEXT, "NAME",
               "the time zone of dates without a clear one, such as Europe/Oslo or +05:30"),
        OPTION("missing", OPTION_TEXT, "WORDS",
               "what marks a missing value in a table, such as 'NA -99', or '' for nothing"),
        OPTION("encoding", OPTION_TEXT, "NAME", "the logs' character encoding, if it is not UTF-8"),
        OPTION("skip-bad-rows", OPTION_FLAG, NULL,
               "import the good rows of a file that has bad ones"),
        OPTION("replace", OPTION_FLAG, NULL,
               "replace the earlier import of a file that has changed"),
        OPTION("restore", OPTION_FLAG, NULL, "import sessions that `drop` removed")),
    .mutates = true,
    .run = run_import,
};

#include "commands/import_run.h"

#include "commands/output_file.h"
#include "import/participants.h"

enum { MAX_NOTES = 30, MAX_REASONS = 5 };

typedef struct {
    char *name, *path; /* as in SourcePath, but the path is never NULL */
    ImportReport report;
} LoadedFile;

static void loaded_file_clear(void *data)
{
    LoadedFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_ptr_array_unref(file->report.notes);
}

/* Counts a failure under its reason: the message's first line, less the file's name, the line's
 * number, and the quoted texts and numbers that differ from file to file. */
static void count_failure(ImportRun *run, const char *message)
{
    g_autoptr(Pattern) place = pattern_new("^.*?: |\\n(?s:.*)|, from .*", CASE_EXACT, NULL);
    g_autoptr(Pattern) particular = pattern_new(
        "(?<!column )\"(?! )[^\"]*\"(?: of \\S+)?|(?<![\\w-])\\d[\\d,]*", CASE_EXACT, NULL);
    g_autofree char *first_line = pattern_replace(place, message, "");
    g_autofree char *reason = pattern_replace(particular, first_line, "…");
    uint32_t number = string_table_add(run->failures, reason);
    g_array_set_size(run->failure_counts, run->failures->count);
    g_array_index(run->failure_counts, size_t, number)++;
}

static void on_error(const GError *error, void *data)
{
    ImportRun *run = data;
    if (run->fatal)
        return;
    if (error_is(error, ERROR_USAGE)) {
        run->fatal = g_error_copy(error);
    } else if (!job_cancelled(run->context->study.job)) {
        g_ptr_array_add(run->context->result->problems, g_strdup(error->message));
        count_failure(run, error->message);
    }
}

static void on_skip(const char *name, void *data)
{
    g_ptr_array_add(((ImportRun *)data)->skipped, g_strdup(name));
}

static void add_row(ImportRun *run, const char *name, const ImportReport *report)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    for (size_t i = 0; i < report->notes->len; i++) {
        uint32_t number = string_table_add(run->notes, report->notes->pdata[i]);
        if (number == run->note_files->len)
            g_ptr_array_add(run->note_files, g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(run->note_files->pdata[number], g_strdup(name));
        text_append_item(notes, "; ", report->notes->pdata[i]);
    }
    table_add(run->table, VALUES(value_text(name), value_text(report->format),
                                 value_count(report->sessions), value_count(report->events),
                                 value_count(report->skipped), value_text(notes->str)));
}

/* Reports the files that have been read since the last call, once they are safely stored. */
static void commit_files(ImportRun *run)
{
    g_autoptr(GError) error = NULL;
    bool stored = !run->loader || loader_commit(run->loader, &error);
    for (size_t i = 0; i < run->uncommitted->len; i++) {
        const LoadedFile *file = &g_array_index(run->uncommitted, LoadedFile, i);
        g_autoptr(GError) loss = NULL;
        if (stored) {
            add_row(run, file->name, &file->report);
            g_ptr_array_add(run->paths, g_strdup(file->path));
        } else {
            fail(&loss, "%s: it was not imported: %s", file->name, error->message);
            on_error(loss, run);
        }
    }
    g_array_set_size(run->uncommitted, 0);
}

static bool read_file(ImportRun *run, Input *input, ImportReport *report, GError **error)
{
    const Study *study = &run->context->study;
    if (run->dry_run)
        return preview_tables_add(&run->previews, input, &run->options, study->job, report, error);
    if (!run->loader)
        run->loader = loader_new(study->workspace, &run->options, study->job);
    if (run->reads_participants || loader_is_due(run->loader, input_source_path(input)))
        commit_files(run);
    if (run->reads_participants)
        return workspace_add_indexes(study->workspace, error) &&
               load_participants(study->workspace, input, &run->options, report, error);
    return loader_load(run->loader, input, report, error);
}

/* The workspace is created only once there is a file to import. */
static bool open_workspace(CommandContext *context, GError **error)
{
    return command_open_workspace(context, WORKSPACE_CREATE, error) &&
           workspace_check_writable(context->study.workspace, error);
}

static void on_file(Input *input, void *data)
{
    ImportRun *run = data;
    CommandContext *context = run->context;
    if (run->fatal || (!run->dry_run && !open_workspace(context, &run->fatal)))
        return;
    const SourcePath *source = input_source_path(input);
    if (source->discovered && source->path && output_file_is_ours(context, source->path)) {
        result_note(context->result, "skipped %s, which is an export", source->name);
        return;
    }
    ImportReport report;
    g_autoptr(GError) error = NULL;
    if (read_file(run, input, &report, &error)) {
        LoadedFile file = {g_strdup(source->name),
                           g_strdup(source->path ? source->path : source->name), report};
        g_array_append_val(run->uncommitted, file);
    } else if (source->discovered && error_is(error, ERROR_NO_DATA)) {
        result_note(context->result, "skipped %.*s", (int)strcspn(error->message, "\n"),
                    error->message);
    } else {
        on_error(error, run);
    }
    if (!run->loader || loader_is_due(run->loader, NULL))
        commit_files(run);
}

ImportRun *import_run_new(CommandContext *context, ImportOptions options, bool dry_run)
{
    ImportRun *run = g_new(ImportRun, 1);
    *run = (ImportRun){
        .walker = {.job = context->study.job,
                   .data = run,
                   .visit = on_file,
                   .on_skip = on_skip,
                   .on_error = on_error},
        .paths = g_ptr_array_new_with_free_func(g_free),
        .context = context,
        .options = options,
        .dry_run = dry_run,
        .notes = string_table_new(),
        .note_files = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .skipped = g_ptr_array_new_with_free_func(g_free),
        .roots = g_ptr_array_new_with_free_func(g_free),
        .uncommitted = g_array_new(false, false, sizeof(LoadedFile)),
        .failures = string_table_new(),
        .failure_counts = g_array_new(false, true, sizeof(size_t)),
    };
    g_array_set_clear_func(run->uncommitted, loaded_file_clear);
    for (size_t i = 0; command_argument(context, i); i++)
        g_ptr_array_add(run->roots, g_canonicalize_filename(command_argument(context, i), NULL));
    run->options.roots = run->roots;
    run->options.loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->options.cut_tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->table = result_add_table(
        context->result, dry_run ? "a dry run: nothing was imported" : "import",
        COLUMNS(COLUMN("file", .long_text = true), COLUMN("format"),
                COLUMN("sessions", FORMAT_COUNT), COLUMN("events", FORMAT_COUNT),
                COLUMN("skipped", FORMAT_COUNT), COLUMN("notes", .use = USE_DATA)));
    if (dry_run)
        run->previews = preview_tables_new(context->result);
    return run;
}

void import_run_free(ImportRun *run)
{
    g_clear_pointer(&run->loader, loader_free);
    g_array_unref(run->uncommitted);
    string_table_free(run->failures);
    g_array_unref(run->failure_counts);
    g_ptr_array_unref(run->paths);
    g_hash_table_unref(run->options.loaded);
    g_hash_table_unref(run->options.cut_tables);
    string_table_free(run->notes);
    g_ptr_array_unref(run->note_files);
    g_ptr_array_unref(run->skipped);
    g_ptr_array_unref(run->roots);
    g_clear_error(&run->fatal);
    g_free(run);
}

/* "a.csv", or "a.csv and 3 others". The caller frees it. */
static char *name_files(const GPtrArray *files)
{
    const char *first = files->pdata[0];
    if (files->len == 1)
        return g_strdup(first);
    return g_strdup_printf("%s and %s", first, text_quantity(files->len - 1, "other").text);
}

static void add_file_notes(const ImportRun *run, Result *result)
{
    for (size_t i = 0; i < MIN(run->notes->count, MAX_NOTES); i++) {
        g_autofree char *files = name_files(run->note_files->pdata[i]);
        result_note(result, "%s: %s", files, run->notes->items[i]);
    }
    if (run->notes->count > MAX_NOTES)
        result_note(result, "and %s; --csv or --json gives each file's",
                    text_quantity(run->notes->count - MAX_NOTES, "more note").text);
}

/* After the errors of several files, says how many failed and why. */
static void sum_up_failures(const ImportRun *run, GPtrArray *problems)
{
    size_t failed = problems->len;
    size_t files = failed + run->table->row_count;
    if (failed == 0 || files < 2)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of %s failed", text_count((int64_t)failed).text,
                    text_quantity(files, "file").text);
    size_t *counts = &g_array_index(run->failure_counts, size_t, 0);
    for (size_t listed = 0; listed < MIN(run->failures->count, MAX_REASONS); listed++) {
        size_t commonest = 0;
        for (size_t i = 1; i < run->failures->count; i++)
            commonest = counts[i] > counts[commonest] ? i : commonest;
        g_string_append_printf(text, "\n  %s: %s", text_quantity(counts[commonest], "file").text,
                               run->failures->items[commonest]);
        failed -= counts[commonest];
        counts[commonest] = 0;
    }
    if (failed > 0)
        g_string_append_printf(text, "\n  %s: other reasons", text_quantity(failed, "file").text);
    g_ptr_array_add(problems, g_string_free(text, false));
}

bool import_run_finish(ImportRun *run, GError **error)
{
    Result *result = run->context->result;
    commit_files(run);
    if (!run->quiet)
        add_file_notes(run, result);
    if (run->skipped->len > 0) {
        g_autofree char *files = name_files(run->skipped);
        result_note(result, "skipped, as no log by its name: %s", files);
    }
    if (run->fatal) {
        g_propagate_error(error, g_steal_pointer(&run->fatal));
        return false;
    }
    if (job_cancelled(run->context->study.job))
        return fail_as(error, ERROR_CANCELLED,
                       "cancelled; %s had been imported whole, and nothing of the rest",
                       text_quantity(run->table->row_count, "file").text);
    sum_up_failures(run, result->problems);
    if (run->table->row_count == 0 && result->problems->len == 0)
        g_ptr_array_add(result->problems, g_strdup("no log was found"));
    return true;
}

#include "commands/import_run.h"

#include "commands/output_file.h"
#include "import/participants.h"

enum { MAX_NOTES = 30 };

static void on_error(const GError *error, void *data)
{
    ImportRun *run = data;
    if (run->fatal)
        return;
    if (error_is(error, ERROR_USAGE))
        run->fatal = g_error_copy(error);
    else if (!job_cancelled(run->context->study.job))
        g_ptr_array_add(run->context->result->problems, g_strdup(error->message));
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

static bool load_file(ImportRun *run, Input *input, ImportReport *report, GError **error)
{
    const Study *study = &run->context->study;
    if (run->dry_run)
        return preview_tables_add(&run->previews, input, &run->options, study->job, report, error);
    if (run->reads_participants)
        return load_participants(study->workspace, input, &run->options, report, error);
    return load_log(study->workspace, input, &run->options, study->job, report, error);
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
    if (load_file(run, input, &report, &error)) {
        add_row(run, source->name, &report);
        g_ptr_array_unref(report.notes);
        g_ptr_array_add(run->paths, g_strdup(source->path ? source->path : source->name));
    } else if (source->discovered && error_is(error, ERROR_NO_DATA)) {
        result_note(context->result, "skipped %.*s", (int)strcspn(error->message, "\n"),
                    error->message);
    } else {
        on_error(error, run);
    }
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
    };
    for (size_t i = 0; command_argument(context, i); i++)
        g_ptr_array_add(run->roots, g_canonicalize_filename(command_argument(context, i), NULL));
    run->options.roots = run->roots;
    run->options.loaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
    g_ptr_array_unref(run->paths);
    g_hash_table_unref(run->options.loaded);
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

bool import_run_finish(ImportRun *run, GError **error)
{
    Result *result = run->context->result;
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
    if (run->table->row_count == 0 && result->problems->len == 0)
        g_ptr_array_add(result->problems, g_strdup("no log was found"));
    return true;
}

/* report: the study in one file. Each section is the result of commands that it states. */
#include "commands/completed_runs.h"

#include "analysis/masking.h"
#include "commands/gaze_options.h"
#include "commands/output_file.h"
#include "commands/search_options.h"
#include "data/row_sorter.h"
#include "render/document.h"

enum { MAX_ROWS = 120, MAX_MATRIX_CELLS = 900, ROUTES_ALIGNED = 2 };

#define SYNONYMS_LISTED "15"

typedef struct {
    CommandContext *context;
    GArray *document;
    Masker *masker;
    GPtrArray *runs; /* of CompletedRun */
    GError *error;   /* once set, nothing more is added */
} Report;

static void add_text(Report *report, DocumentBlockKind kind, const char *text)
{
    g_autofree char *masked = mask_text(report->masker, text);
    document_add(report->document, kind, "%s", masked);
}

static void add_table(Report *report, const Table *table)
{
    size_t limit = MAX_ROWS;
    if (table->chart.kind == CHART_MATRIX)
        limit = MAX_MATRIX_CELLS;
    else if (table->chart.kind >= CHART_VIOLINS)
        limit = SIZE_MAX; /* these charts need all their rows */
    if (table->row_count == 0 || (table->chart.kind == CHART_MATRIX && table->row_count > limit))
        return;
    g_autoptr(GArray) rows = table_sort_filter(table, (SortFilter){.sort = NO_COLUMN}, NULL);
    g_array_set_size(rows, (unsigned)MIN(rows->len, limit));
    g_autoptr(Table) start = table_copy(table, rows);
    document_add_table(report->document, mask_table(report->masker, start));
    if (rows->len < table->row_count)
        document_add(report->document, BLOCK_PARAGRAPH, "The first %u of %s.", rows->len,
                     text_quantity(table->row_count, "row").text);
}

/* One command's failure costs only its own part of the report. Takes `error`. */
static void add_failure(Report *report, const char *line, GError *error)
{
    if (error_is(error, ERROR_CANCELLED) || error_is(error, ERROR_CHANGED) ||
        error_is(error, ERROR_GPU) || error_is(error, ERROR_DISK_FULL)) {
        report->error = error;
        return;
    }
    g_autofree char *cause = g_strndup(error->message, strcspn(error->message, "\n"));
    bool lacks_data = error_is(error, ERROR_NO_DATA);
    g_autofree char *paragraph =
        g_strdup_printf("%s: %s.", lacks_data ? "Nothing to show" : "Left out", cause);
    add_text(report, BLOCK_PARAGRAPH, paragraph);
    Result *result = report->context->result;
    if (error_is(error, ERROR_USAGE) ||
        error_is(error, ERROR_NO_MODEL)) /* the user can correct an option */
        g_ptr_array_add(result->problems, g_strdup_printf("`%s`: %s", line, error->message));
    else if (!lacks_data)
        result_note(result, "the report leaves out `%s`: %s", line, cause);
    g_error_free(error);
}

/* Passes the report's own search and gaze options on to a command that has them. */
static void pass_on_options(const Report *report, Invocation *invocation)
{
    if (invocation->command == &predict_command) /* other options would make it run again */
        return;
    for (const Option *const *option = OPTIONS(&by_option, &encoder_option, DETECTION_OPTIONS);
         *option; option++) {
        const char *name = (*option)->name;
        if (command_find_option(invocation->command, name) == *option &&
            option_given(report->context, name) && !invocation_value(invocation, name))
            invocation_set(invocation, name, option_text(report->context, name));
    }
}

/* Runs a command, and adds its tables, its notes and its command line. If it fails, says so instead
 * and returns NULL. The caller unrefs the result. */
static Result *add_invocation(Report *report, Invocation *invocation)
{
    if (report->error)
        return NULL;
    g_autofree char *line = invocation_to_line(invocation);
    pass_on_options(report, invocation);
    GError *error = NULL;
    Result *result = command_run_nested(report->context, invocation, &error);
    if (!result) {
        add_failure(report, line, error);
        return NULL;
    }
    if (invocation->command == &find_command && result_table(result, 0)->row_count == 0)
        add_text(report, BLOCK_PARAGRAPH, result_table(result, 0)->title);
    for (size_t i = 0; i < result->tables->len; i++)
        add_table(report, result_table(result, i));
    /* The notes on --where come first, and the report's opening has given them. */
    for (size_t i = report->context->study.selection->notes->len; i < result->notes->len; i++) {
        g_autofree char *note = g_strconcat("Note: ", result->notes->pdata[i], ".", NULL);
        add_text(report, BLOCK_PARAGRAPH, note);
    }
    invocation_set(invocation, "workspace", NULL);
    invocation_set(invocation, "threads", NULL);
    g_autofree char *stated = invocation_to_line(invocation);
    g_autofree char *whole = g_strconcat("actlex ", stated, NULL);
    add_text(report, BLOCK_COMMANDS, whole);
    return result;
}

/* The same for a command line. */
static Result *add_command(Report *report, const char *line)
{
    if (report->error)
        return NULL;
    GError *error = NULL;
    g_autoptr(Invocation) invocation = command_parse_line(line, &error);
    if (!invocation) {
        add_failure(report, line, error);
        return NULL;
    }
    return add_invocation(report, invocation);
}

static void add_commandf(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_commandf(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Result *result = add_command(report, line);
    g_clear_pointer(&result, result_unref);
}

static void add_section(Report *report, const char *heading, const char *introduction)
{
    document_add(report->document, BLOCK_HEADING, "%s", heading);
    document_add(report->document, BLOCK_PARAGRAPH, "%s", introduction);
}

static void add_opening(Report *report)
{
    const CommandContext *context = report->context;
    const Study *study = &context->study;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    g_autofree char *file = g_path_get_basename(workspace_path(study->workspace));
    g_autofree char *name = mask_text(report->masker, file);
    const char *condition = study->selection->condition;
    g_autofree char *where = condition ? mask_text(report->masker, condition) : NULL;
    document_add(report->document, BLOCK_PARAGRAPH,
                 "Made on %s by actlex " PACKAGE_VERSION " from the workspace %s%s%s, with seed "
                 "%" G_GUINT64_FORMAT ". The command below each result makes it again.",
                 date, name, where ? ", sessions where " : "", where ? where : "",
                 option_seed(context));
    for (size_t i = 0; i < study->selection->notes->len; i++)
        add_text(report, BLOCK_PARAGRAPH, study->selection->notes->pdata[i]);
    if (report->masker->reveal)
        document_add(report->document, BLOCK_WARNING, "This report may hold what people typed.");
    else
        document_add(report->document, BLOCK_PARAGRAPH,
                     "What fewer than three participants typed is masked as " MASK
                     ", and so are e-mail addresses and long numbers.");
    if (!report->masker->reveal &&
        typed_values_participants(report->masker->typed) < MIN_PARTICIPANTS_TO_SHARE)
        document_add(report->document, BLOCK_PARAGRAPH,
                     "The workspace has fewer than three participants, so all typing is masked.");
    g_autofree const char **marks =
        selection_values(study->selection, study->workspace, "simulated");
    size_t simulated = 0;
    for (size_t i = 0; marks && i < study->selection->count; i++)
        simulated += g_strcmp0(marks[i], "yes") == 0;
    if (simulated > 0)
        document_add(report->document, BLOCK_WARNING,
                     "%s of the %s are simulated. Nothing here is evidence about people.",
                     simulated == study->selection->count ? "All"
                                                          : text_count((int64_t)simulated).text,
                     text_quantity(study->selection->count, "session").text);
}

static void add_for_each_modality(Report *report, const char *command)
{
    for (Modality modality = 0; modality < MODALITIES; modality++)
        if (study_has_modality(&report->context->study, modality))
            add_commandf(report, "%s --modality %s", command, modality_name(modality));
}

#define RUN_BIT(kind) (1U << (kind))

/* The commands that repeat the completed runs of some kinds, oldest first: an array of Invocation *
 * that the caller frees. */
static GPtrArray *runs_of(const Report *report, unsigned kinds)
{
    GPtrArray *invocations = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);
    for (size_t i = 0; i < report->runs->len; i++) {
        const CompletedRun *run = report->runs->pdata[i];
        Invocation *invocation = kinds & RUN_BIT(run->kind) ? completed_run_invocation(run) : NULL;
        if (invocation)
            g_ptr_array_add(invocations, invocation);
    }
    return invocations;
}

static void add_invocations(Report *report, const GPtrArray *invocations)
{
    for (size_t i = 0; i < invocations->len; i++) {
        Result *result = add_invocation(report, invocations->pdata[i]);
        g_clear_pointer(&result, result_unref);
    }
}

static void add_recognition(Report *report)
{
    add_section(report, "Task recognition",
                "Each window of behaviour is labelled by a model that never saw its participant. "
                "Macro F1 is the mean over folds; guessing scores about chance.");
    g_autoptr(GPtrArray) runs =
        runs_of(report, RUN_BIT(RUN_RECOGNITION) | RUN_BIT(RUN_ENCODING_COMPARISON) |
                            RUN_BIT(RUN_LEARNING_CURVE));
    add_invocations(report, runs);
    if (runs->len == 0)
        add_commandf(report, "recognise");
}

static void add_prediction(Report *report)
{
    g_autoptr(GPtrArray) runs = runs_of(report, RUN_BIT(RUN_PREDICTION));
    if (runs->len > 0)
        add_section(
            report, "Prediction",
            "Each action with seven before it is predicted from actions, gaze or both, by models "
            "that never saw its participant. Top 1 is how often the first prediction is right.");
    add_invocations(report, runs);
}

static void add_measures(Report *report)
{
    add_section(
        report, "Typing and pointing",
        "A pause is two seconds or more without an event. Fitts's a and b are in milliseconds.");
    add_commandf(report, "measures --by participant");
    if (study_has_modality(&report->context->study, MODALITY_MOUSE))
        add_commandf(report, "distances");
    g_autoptr(GPtrArray) runs = runs_of(report, RUN_BIT(RUN_GROUP_COMPARISON));
    add_invocations(report, runs);
}

/* One session's path over an on-screen keyboard shows what was typed. */
static bool spells_typing(const Report *report, const Session *session)
{
    return string_table_find(report->masker->touch_keyboard_sessions, session->name) != NO_STRING;
}

/* The heat map of all the sessions, and then the path of the first. */
static void add_scanpaths(Report *report, const Session *first, const char *command)
{
    g_autofree char *quoted = text_shell_word(first->reference);
    if (report->context->study.selection->count == 1 && spells_typing(report, first))
        return;
    g_autoptr(Result) all = add_command(report, command);
    const Table *chart = result_table(all, 1);
    if (chart && chart->chart.kind != CHART_PATH && !spells_typing(report, first))
        add_commandf(report, "%s -- %s", command, quoted);
}

static void add_gaze(Report *report)
{
    const Session *with_gaze = study_first_with_channel(&report->context->study, CHANNEL_GAZE);
    const Session *with_mouse = study_first_with_channel(&report->context->study, CHANNEL_MOUSE);
    if (!with_gaze && !with_mouse)
        return;
    const char *heading = with_gaze ? "Gaze" : "Mouse paths";
    if (with_gaze && with_mouse)
        heading = "Gaze and mouse paths";
    add_section(report, heading,
                "A heat map shows where the time was spent. A path joins one session's fixations "
                "or dwells in their order: the larger the mark, the longer it lasted.");
    if (with_gaze)
        add_scanpaths(report, with_gaze, "gaze --brief");
    if (with_mouse)
        add_scanpaths(report, with_mouse, "gaze --brief --of mouse");
}

/* Adds the alignments of the best pairs that a `synonyms` found. Takes the result, which may be
 * NULL. */
static void add_alignments(Report *report, Result *synonyms)
{
    g_autoptr(Result) result = synonyms;
    const Table *pairs = result_table(result, 0);
    for (size_t i = 0; pairs && i < MIN(pairs->row_count, ROUTES_ALIGNED); i++)
        add_commandf(report, "%s", table_link(pairs, i, USE_OPEN));
}

static void add_synonyms(Report *report)
{
    add_section(
        report, "Synonyms",
        "Different routes whose summaries say much the same: on one interface (strategy), on two "
        "with different operations (usability), or on two with the same operations (pattern). An "
        "intention gathers the routes that are like one summary.");
    add_alignments(report, add_command(report, "synonyms --top " SYNONYMS_LISTED));
    g_autoptr(GPtrArray) runs = runs_of(report, RUN_BIT(RUN_SYNONYMS));
    for (size_t i = 0; i < runs->len; i++) {
        if (!invocation_value(runs->pdata[i], "top"))
            invocation_set(runs->pdata[i], "top", SYNONYMS_LISTED);
        add_alignments(report, add_invocation(report, runs->pdata[i]));
    }
}

static void add_searches(Report *report)
{
    g_autoptr(GPtrArray) searches = option_list(report->context, "find");
    if (searches->len > 0)
        add_section(report, "Searches",
                    "The sessions that match best, with the passages that matched.");
    for (size_t i = 0; i < searches->len; i++) {
        g_autofree char *quoted = g_shell_quote(searches->pdata[i]);
        add_commandf(report, "find -- %s", quoted);
    }
}

static void add_sections(Report *report)
{
    add_opening(report);
    SmallString totals = selection_totals(report->context->study.selection);
    g_autofree char *introduction =
        g_strconcat(totals.text, ". A session is one participant's one trial.", NULL);
    add_section(report, "Sessions", introduction);
    add_commandf(report, "query tasks");
    add_section(report, "Vocabulary",
                "Byte pair encoding merges the most frequent neighbours again and again. What it "
                "builds are activities: things that people do over and over.");
    add_for_each_modality(report, "vocab --top 15");
    add_commandf(report, "lengths");
    add_section(report, "Frequent activities",
                "The most frequent activities of each task, per 1,000 of its atoms.");
    add_for_each_modality(report, "frequent --top 6");
    add_recognition(report);
    add_prediction(report);
    add_measures(report);
    add_gaze(report);
    add_section(report, "Summaries",
                "What each session did, worded by rules or, where `summarise` has run, by a "
                "language model, which can be wrong.");
    add_commandf(report, "summarise --list --top 40");
    add_synonyms(report);
    add_searches(report);
}

static bool write_markdown(FILE *stream, void *document, GError **error G_GNUC_UNUSED)
{
    document_write_markdown(document, stream);
    return true;
}

static bool write_html(FILE *stream, void *document, GError **error G_GNUC_UNUSED)
{
    document_write_html(document, stream);
    return true;
}

static bool run_report(CommandContext *context, GError **error)
{
    const char *path = command_argument(context, 0);
    bool markdown = has_extension(path, "md");
    if (!markdown && !has_extension(path, "html htm"))
        return fail_as(error, ERROR_USAGE, "%s: the name must end in .html or .md", path);
    g_autoptr(Masker) masker =
        output_file_check(context, path, error)
            ? masker_load(&context->study, option_given(context, "reveal"), error)
            : NULL;
    if (!masker)
        return false;
    g_autoptr(GArray) document = document_new(option_text(context, "title"));
    g_autoptr(GPtrArray) runs =
        completed_runs_load(context->study.workspace, context->study.selection);
    Report report = {context, document, masker, runs, NULL};
    add_sections(&report);
    if (report.error) {
        g_propagate_error(error, report.error);
        return false;
    }
    result_note(context->result, "wrote %s", path);
    return output_file_write(
        context, path, (FileContent){markdown ? write_markdown : write_html, document}, error);
}

const Command report_command = {
    .name = "report",
    .arguments = "FILE",
    .min_arguments = 1,
    .max_arguments = 1,
    .completion = COMPLETE_PATH,
    .group = GROUP_OUTPUT,
    .summary = "write the study as one .html file with charts, or as .md",
    .details =
        "It has the sessions, vocabularies, frequent activities, every `recognise`, `sweep`, "
        "`curve`, `differ` and `predict` run on these sessions (or else the default `recognise`), "
        "measures, "
        "heat maps and paths, summaries, and synonyms (by --windows too, if that has been run), "
        "each with the command that makes it.",
    .example = "report study.html",
    .compare = "It is for people to read. `export` writes the table of one command, or the "
               "sessions, for other programs.",
    .options = OPTIONS(
        OPTION("title", OPTION_TEXT, "TEXT", "the report's title",
               .default_value = "Interaction logs, read as language"),
        OPTION("find", OPTION_LIST, "TEXT", "add the results of this search; may be repeated"),
        &by_option, &encoder_option, DETECTION_OPTIONS, &reveal_option, &replace_option),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .only_writes_file = true,
    .run = run_report,
};

/* report: the study in one file. It opens with findings, and each later section is the result of
 * commands that it states. */
#include "commands/completed_runs.h"

#include "analysis/findings/input_findings.h"
#include "analysis/masking.h"
#include "commands/gaze_options.h"
#include "commands/output_file.h"
#include "commands/report_comparisons.h"
#include "commands/report_findings.h"
#include "commands/search_options.h"
#include "store/goals.h"

enum { ROUTES_ALIGNED = 2 };

#define GOALS_LISTED "15"
#define SYNONYMS_LISTED "15"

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
                 "%s. Made on %s by actlex " PACKAGE_VERSION
                 " from the workspace %s%s%s, with seed "
                 "%" G_GUINT64_FORMAT ". The command below each result makes it again.",
                 selection_totals(study->selection).text, date, name,
                 where ? ", sessions where " : "", where ? where : "", option_seed(context));
    for (size_t i = 0; i < study->selection->notes->len; i++)
        report_add_text(report, BLOCK_PARAGRAPH, study->selection->notes->pdata[i]);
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
        if (modality != MODALITY_GESTURES && study_has_modality(&report->context->study, modality))
            report_add_commandf(report, "%s --modality %s", command, modality_name(modality));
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
        Result *result = report_add_invocation(report, invocations->pdata[i]);
        g_clear_pointer(&result, result_unref);
    }
}

static void add_recognition(Report *report, Findings *findings)
{
    report_add_section(
        report, "Task recognition",
        "Each window of behaviour is labelled by a model that never saw its participant. "
        "Macro F1 is the mean over folds; guessing scores about chance.");
    g_autoptr(GPtrArray) runs =
        runs_of(report, RUN_BIT(RUN_RECOGNITION) | RUN_BIT(RUN_ENCODING_COMPARISON) |
                            RUN_BIT(RUN_LEARNING_CURVE));
    if (runs->len == 0)
        g_ptr_array_add(runs, command_parse_line("recognise", NULL));
    g_autoptr(Result) latest = NULL; /* of `recognise` */
    for (size_t i = 0; i < runs->len; i++) {
        Invocation *invocation = runs->pdata[i];
        g_autoptr(Result) result = report_add_invocation(report, invocation);
        if (result && invocation->command == &recognise_command) {
            g_clear_pointer(&latest, result_unref);
            latest = g_steal_pointer(&result);
        }
    }
    findings_add_recognition(findings, latest);
}

static void add_prediction(Report *report)
{
    g_autoptr(GPtrArray) runs = runs_of(report, RUN_BIT(RUN_PREDICTION));
    if (runs->len > 0)
        report_add_section(
            report, "Prediction",
            "Each action with seven before it is predicted from actions, gaze or both, by models "
            "that never saw its participant. Top 1 is how often the first prediction is right.");
    add_invocations(report, runs);
}

static void add_measures(Report *report)
{
    report_add_section(
        report, "Typing and pointing",
        "A pause is two seconds or more without an event. Fitts's a and b are in milliseconds.");
    const Study *study = &report->context->study;
    if (study_has_modality(study, MODALITY_KEYBOARD) || study_has_modality(study, MODALITY_MOUSE))
        report_add_commandf(report, "measures --by participant");
    if (study_has_modality(study, MODALITY_MOUSE))
        report_add_commandf(report, "distances");
}

/* One session's path over an on-screen keyboard shows what was typed. */
static bool spells_typing(const Report *report, const Session *session)
{
    return string_table_find(report->masker->touch_keyboard_sessions, session->name) != NO_STRING;
}

/* The heat map of all the sessions, and then the path of the first. */
static void add_scanpaths(Report *report, Findings *findings, const Session *first,
                          const char *command)
{
    g_autofree char *quoted = text_shell_word(first->reference);
    if (report->context->study.selection->count == 1 && spells_typing(report, first))
        return;
    g_autoptr(Result) all = report_add_command(report, command);
    findings_add_gaze(findings, all);
    const Table *chart = result_table(all, 1);
    if (chart && chart->chart.kind != CHART_PATH && !spells_typing(report, first))
        report_add_commandf(report, "%s -- %s", command, quoted);
}

static void add_gaze(Report *report, Findings *findings)
{
    const Session *with_gaze = study_first_with_channel(&report->context->study, CHANNEL_GAZE);
    const Session *with_mouse = study_first_with_channel(&report->context->study, CHANNEL_MOUSE);
    if (!with_gaze && !with_mouse)
        return;
    const char *heading = with_gaze ? "Gaze" : "Mouse paths";
    if (with_gaze && with_mouse)
        heading = "Gaze and mouse paths";
    report_add_section(
        report, heading,
        "A heat map shows where the time was spent. A path joins one session's fixations "
        "or dwells in their order: the larger the mark, the longer it lasted.");
    if (with_gaze)
        add_scanpaths(report, findings, with_gaze, "gaze --brief");
    if (with_gaze)
        report_add_commandf(report, "areas");
    if (with_mouse)
        add_scanpaths(report, findings, with_mouse, "gaze --brief --of mouse");
}

/* Adds the alignments of the best pairs that a `synonyms` found in which one route is shorter.
 * Takes the result, which may be NULL. */
static void add_alignments(Report *report, Result *synonyms)
{
    g_autoptr(Result) result = synonyms;
    const Table *pairs = result_table(result, 0);
    for (size_t i = 0, aligned = 0; pairs && i < pairs->row_count && aligned < ROUTES_ALIGNED;
         i++) {
        if (table_cell(pairs, i, table_column(pairs, "shorter")).type == VALUE_NULL)
            continue;
        report_add_commandf(report, "%s", table_link(pairs, i, USE_OPEN));
        aligned++;
    }
}

/* A line for `goals` or `synonyms` that groups the sessions as the user last saw them, unless the
 * report's own options ask for other groups. The caller frees it. */
static char *grouping_line(const Report *report, const char *command, const char *top)
{
    g_auto(GoalRun) last = goal_run_load(report->context->study.workspace);
    bool repeats = last.command && !option_given(report->context, "by") &&
                   !option_given(report->context, "model");
    const char *options = repeats ? last.command + strcspn(last.command, " ") : "";
    return g_strconcat(command, options, " --top ", top, NULL);
}

static void add_goals(Report *report, Findings *findings)
{
    report_add_section(
        report, "Goals",
        "What people try to do. Sessions are grouped by how similar their routes are, and named "
        "from their own words, so a group or a name can be wrong. Named events are grouped by the "
        "event that they lead to. Where endings are known, steps are of the routes that ended "
        "well.");
    g_autofree char *line = grouping_line(report, "goals", GOALS_LISTED);
    g_autoptr(Result) result = report_add_command(report, line);
    findings_add_goals(findings, result);
}

/* The routes of named events have a section of their own. */
static void add_synonyms(Report *report, const JourneyScope *scope)
{
    report_add_section(
        report, "Synonyms",
        "Different routes to one goal: on one interface (strategy), on two with different "
        "operations (usability), or on two with the same operations (pattern). An intention "
        "gathers all the routes to its goal.");
    g_autofree char *line = grouping_line(report, "synonyms", SYNONYMS_LISTED);
    if (scope->has_traces)
        add_alignments(report, report_add_command(report, line));
    g_autoptr(GPtrArray) runs = runs_of(report, RUN_BIT(RUN_SYNONYMS));
    for (size_t i = 0; i < runs->len; i++) {
        if (!invocation_value(runs->pdata[i], "top"))
            invocation_set(runs->pdata[i], "top", SYNONYMS_LISTED);
        add_alignments(report, report_add_invocation(report, runs->pdata[i]));
    }
}

static void add_searches(Report *report)
{
    g_autoptr(GPtrArray) searches = option_list(report->context, "find");
    if (searches->len > 0)
        report_add_section(report, "Searches",
                           "The sessions that match best, with the passages that matched.");
    for (size_t i = 0; i < searches->len; i++) {
        g_autofree char *quoted = g_shell_quote(searches->pdata[i]);
        report_add_commandf(report, "find -- %s", quoted);
    }
}

static bool has_tasks(const Selection *selection)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->sessions[i].task)
            return true;
    return false;
}

static void add_activities(Report *report)
{
    const Study *study = &report->context->study;
    report_add_section(report, "Tasks", "A session is one participant's one trial of a task.");
    if (has_tasks(study->selection))
        report_add_commandf(report, "query tasks");
    report_add_section(
        report, "Vocabulary",
        "Byte pair encoding merges the most frequent neighbours again and again. What it "
        "builds are activities: things that people do over and over.");
    add_for_each_modality(report, "vocab --top 15");
    if (has_tasks(study->selection) || study_has_modality(study, MODALITY_KEYBOARD) ||
        study_has_modality(study, MODALITY_MOUSE))
        report_add_commandf(report, "lengths");
    report_add_section(report, "Frequent activities",
                       "The most frequent activities of each task, per 1,000 of its atoms.");
    if (has_tasks(study->selection))
        add_for_each_modality(report, "frequent --top 6");
}

static void add_summaries(Report *report, const JourneyScope *scope)
{
    report_add_section(report, "Summaries",
                       "What each session did, worded by rules or, where `summarise` has run, by a "
                       "language model, which can be wrong.");
    report_add_commandf(report, "summarise --list --top %d",
                        scope->sessions > 0 && !scope->has_traces ? 15 : 40);
}

#define SECTION_NAMES                                                                              \
    "findings comparisons goals journeys vocabulary recognition prediction measures gaze "         \
    "summaries synonyms"

/* In the order of their names. */
typedef enum {
    SECTION_FINDINGS,
    SECTION_COMPARISONS,
    SECTION_GOALS,
    SECTION_JOURNEYS,
    SECTION_VOCABULARY,
    SECTION_RECOGNITION,
    SECTION_PREDICTION,
    SECTION_MEASURES,
    SECTION_GAZE,
    SECTION_SUMMARIES,
    SECTION_SYNONYMS,
    SECTIONS
} Section;

static bool read_sections(const CommandContext *context, bool chosen[SECTIONS], GError **error)
{
    const char *given = option_text(context, "sections");
    g_auto(GStrv) known = g_strsplit(SECTION_NAMES, " ", -1);
    g_auto(GStrv) names = g_strsplit_set(given ? given : SECTION_NAMES, ", ", -1);
    bool any = false;
    for (char **name = names; *name; name++) {
        Section section = 0;
        while (section < SECTIONS && g_ascii_strcasecmp(known[section], *name) != 0)
            section++;
        if (section < SECTIONS) {
            any = chosen[section] = true;
        } else if (**name) {
            fail_as(error, ERROR_USAGE, "--sections: there is no section \"%s\"", *name);
            return error_hint(error, "the sections are " SECTION_NAMES);
        }
    }
    return any || fail_as(error, ERROR_USAGE, "--sections takes some of " SECTION_NAMES);
}

static void add_section(Report *report, Section section, Findings *findings,
                        const JourneyScope *scope)
{
    switch (section) {
    case SECTION_COMPARISONS:
        report_add_comparisons(report);
        break;
    case SECTION_GOALS:
        add_goals(report, findings);
        break;
    case SECTION_JOURNEYS:
        report_add_journeys(report, findings, scope);
        if (!report->error)
            findings_add_input(findings, &report->context->study, scope->sessions == 0,
                               &report->error);
        break;
    case SECTION_VOCABULARY:
        add_activities(report);
        break;
    case SECTION_RECOGNITION:
        add_recognition(report, findings);
        break;
    case SECTION_PREDICTION:
        add_prediction(report);
        break;
    case SECTION_MEASURES:
        add_measures(report);
        break;
    case SECTION_GAZE:
        add_gaze(report, findings);
        break;
    case SECTION_SUMMARIES:
        add_summaries(report, scope);
        break;
    default:
        add_synonyms(report, scope);
    }
}

static bool gives_findings(Section section)
{
    return section == SECTION_GOALS || section == SECTION_JOURNEYS ||
           section == SECTION_RECOGNITION || section == SECTION_GAZE;
}

/* A section that was not chosen is still worked out for its findings, if those were. */
static void add_sections(Report *report, const bool chosen[SECTIONS])
{
    add_opening(report);
    size_t opening_end = report->document->len;
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    Findings findings = {report->masker, sentences, false};
    g_auto(JourneyScope) scope = journey_scope(&report->context->study);
    for (Section section = SECTION_COMPARISONS; !report->error && section < SECTIONS; section++) {
        unsigned start = report->document->len;
        if (chosen[section] || (chosen[SECTION_FINDINGS] && gives_findings(section)))
            add_section(report, section, &findings, &scope);
        if (!chosen[section])
            g_array_set_size(report->document, start);
    }
    add_searches(report);
    if (chosen[SECTION_FINDINGS])
        report_insert_findings(report, &findings, opening_end);
    if (report->document->len == opening_end && !report->error)
        result_note(report->context->result, "the sections that were chosen have nothing to show");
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
    bool chosen[SECTIONS] = {0};
    g_autoptr(Masker) masker =
        read_sections(context, chosen, error) && output_file_check(context, path, error)
            ? masker_load(&context->study, option_given(context, "reveal"), error)
            : NULL;
    if (!masker)
        return false;
    g_autoptr(GArray) document = document_new(option_text(context, "title"));
    g_autoptr(GPtrArray) runs =
        completed_runs_load(context->study.workspace, context->study.selection);
    Report report = {context, document, masker, .runs = runs};
    add_sections(&report, chosen);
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
        "Its sections are findings; comparisons, with every `differ`, `compare` and `trajectories` "
        "run on these sessions or some of them; goals; journeys, with the main funnel, routes, "
        "flow and drivers; vocabulary; recognition, with every `recognise`, `sweep` and `curve` "
        "run on these sessions (or else the default `recognise`); prediction, with every "
        "`predict`; measures; gaze, with heat maps and paths of the mouse too; summaries; and "
        "synonyms (by --windows too, if that has been run). Each result has the command that makes "
        "it. A section with nothing to show is left out, and a long table is folded away.",
    .example = "report study.html",
    .compare = "It is for people to read. `export` writes the table of one command, or the "
               "sessions, for other programs.",
    .options = OPTIONS(
        OPTION("title", OPTION_TEXT, "TEXT", "the report's title",
               .default_value = "Interaction logs, read as language"),
        OPTION("sections", OPTION_KEYS, "NAMES",
               "only these sections, such as comparisons,measures"),
        OPTION("find", OPTION_LIST, "TEXT", "add the results of this search; may be repeated"),
        OPTION("goal", OPTION_TEXT, "ACTION", "what the main funnel leads to (default: a guess)",
               .completion = COMPLETE_ACTION),
        &by_option, &encoder_option, DETECTION_OPTIONS, &reveal_option, &replace_option),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .only_writes_file = true,
    .run = run_report,
};

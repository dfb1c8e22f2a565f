/* differ: tests whether conditions or groups differ, with the participant as the unit. */
#include "analysis/measures/measure_names.h"
#include "commands/completed_runs.h"
#include "commands/differ_tables.h"
#include "commands/measure_options.h"
#include "commands/recognition_options.h"
#include "commands/recognition_tables.h"
#include "util/number_parser.h"

enum { MAX_DETAILED = 3 }; /* without --measure, how many tests get a sentence and a chart */

/* The groups that the arguments name. */
typedef struct {
    GPtrArray *written; /* of char *: each as an argument would name it */
    GPtrArray *members; /* of bool *: a flag for each session */
} Groups;

static void groups_clear(Groups *groups)
{
    g_ptr_array_unref(groups->written);
    g_ptr_array_unref(groups->members);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

/* In order of their numbers, if both are numbers. */
static int compare_values(const void *a, const void *b)
{
    const char *first = *(const char *const *)a;
    const char *second = *(const char *const *)b;
    bool is_number = number_is_plain_decimal(first, '.');
    if (is_number != number_is_plain_decimal(second, '.'))
        return is_number ? -1 : 1;
    return is_number ? ORDER(g_ascii_strtod(first, NULL), g_ascii_strtod(second, NULL))
                     : strcmp(first, second);
}

/* Adds KEY=VALUE for each value that the sessions have. */
static bool add_values_of_key(const CommandContext *context, const char *key, GPtrArray *written,
                              GError **error)
{
    Selection *selection = context->study.selection;
    g_autofree const char **values = selection_values(selection, context->study.workspace, key);
    if (!values)
        return fail_as(error, ERROR_USAGE,
                       "differ takes two or more groups, or one key whose values are the groups; "
                       "no session has a field or attribute \"%s\"",
                       key);
    g_autoptr(StringTable) distinct = string_table_new();
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < selection->count; i++)
        if (values[i] && string_table_add(distinct, values[i]) == sorted->len)
            g_ptr_array_add(sorted, (char *)values[i]);
    if (sorted->len < 2 || sorted->len > MAX_COMPARED_GROUPS)
        return fail_as(error, ERROR_NO_DATA, "%s has %s here, and a test needs 2 to %d", key,
                       text_quantity(sorted->len, "value").text, MAX_COMPARED_GROUPS);
    g_ptr_array_sort(sorted, compare_values);
    for (size_t i = 0; i < sorted->len; i++)
        g_ptr_array_add(written, g_strconcat(key, "=", sorted->pdata[i], NULL));
    return true;
}

/* The value without what a typist varies: letter case, Unicode's forms and a full stop. The caller
 * frees it. */
static char *loose_spelling(const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(normal,
                           (gssize)strlen(normal) - (g_str_has_suffix(normal, ".") ? 1 : 0));
}

/* Fails if some selected session spells the group's value in another way, unless the user has named
 * that spelling too. Such a session would be left out or, with one KEY, form a group of its own. */
static bool check_spellings(const CommandContext *context, const char *group, GError **error)
{
    const Study *study = &context->study;
    const char *value = NULL;
    g_autofree char *key = group_key(study->workspace, group, &value, NULL);
    g_autofree const char **values =
        key ? selection_values(study->selection, study->workspace, key) : NULL;
    g_autofree char *wanted = values ? loose_spelling(value) : NULL;
    g_autoptr(StringTable) checked = string_table_new();
    for (size_t i = 0; values && command_argument(context, i); i++) {
        const char *named = command_argument(context, i);
        string_table_add(checked, strchr(named, '=') ? strchr(named, '=') + 1 : named);
    }
    for (size_t i = 0; values && i < study->selection->count; i++) {
        size_t known = checked->count;
        if (!values[i] || g_str_equal(values[i], value) ||
            string_table_add(checked, values[i]) < known)
            continue;
        g_autofree char *found = loose_spelling(values[i]);
        if (!g_str_equal(found, wanted))
            continue;
        fail(error, "%s has both \"%s\" and \"%s\"", key, text_excerpt(value).text,
             text_excerpt(values[i]).text);
        return error_hint(
            error,
            "if they mean the same, correct one with `label --where CONDITION "
            "--set KEY=VALUE`; if not, name both as groups, or write a group as \"KEY = 'VALUE'\"");
    }
    return true;
}

static bool read_groups(CommandContext *context, Groups *groups, GError **error)
{
    bool has_key = !command_argument(context, 1);
    if (has_key &&
        (!command_prepare_condition(context, command_argument(context, 0), error) ||
         !add_values_of_key(context, command_argument(context, 0), groups->written, error)))
        return false;
    for (size_t i = 0; !has_key && command_argument(context, i); i++)
        g_ptr_array_add(groups->written, g_strdup(command_argument(context, i)));
    for (size_t i = 0; i < groups->written->len; i++) {
        const char *group = groups->written->pdata[i];
        bool *members = command_prepare_condition(context, group, error) &&
                                check_spellings(context, group, error)
                            ? group_members(context, group, error)
                            : NULL;
        if (!members)
            return false;
        g_ptr_array_add(groups->members, members);
    }
    return true;
}

/* The groups' names without a "KEY=" that all of them have, if their values say enough alone. The
 * caller frees the array, which borrows the names. */
static const char **short_names(const GPtrArray *written)
{
    const char *first = written->pdata[0];
    size_t prefix = strcspn(first, "=<>!") + 1;
    bool is_shared = first[prefix - 1] == '=';
    for (size_t i = 0; is_shared && i < written->len; i++) {
        const char *name = written->pdata[i];
        is_shared = strncmp(name, first, prefix) == 0 && g_utf8_strlen(name + prefix, -1) > 1 &&
                    g_unichar_isalpha(g_utf8_get_char(name + prefix)) &&
                    !strpbrk(name + prefix, "=<>") && number_of_truth(name + prefix) < 0;
    }
    const char **names = g_new0(const char *, written->len + 1);
    for (size_t i = 0; i < written->len; i++)
        names[i] = (const char *)written->pdata[i] + (is_shared ? prefix : 0);
    return names;
}

static bool check_design(const Comparison *comparison, GError **error)
{
    const GroupDesign *design = comparison->design;
    Result *result = comparison->context->result;
    if (design->empty_group != SIZE_MAX) {
        fail_as(error, ERROR_NO_DATA, "\"%s\" has %s of its own",
                comparison->groups[design->empty_group],
                design->shared_sessions ? "no session" : "no participant");
        return error_hint(error, "%s",
                          design->shared_sessions
                              ? "a session that is in two groups counts in neither"
                              : "people must be in all the groups or in only one; compare the "
                                "groups two at a time");
    }
    if (design->same_people && design->participants->count - design->excluded_participants < 2) {
        fail_as(error, ERROR_NO_DATA,
                "the unit of a test is the participant, and only one is in %s groups",
                design->groups > 2 ? "all the" : "both");
        return error_hint(error, "`measures --by KEY` and `compare` set groups side by side");
    }
    if (design->shared_sessions > 0)
        result_note(result, "left out %s that more than one group has",
                    text_quantity(design->shared_sessions, "session").text);
    if (design->excluded_participants > 0)
        result_note(result, "left out %s that %s",
                    text_quantity(design->excluded_participants, "participant").text,
                    design->same_people ? "some group lacks" : "more than one group has");
    return true;
}

/* A total grows with a participant's number of sessions, so the name of one stands for its mean
 * per session. */
static GStrv tested_names(const CommandContext *context)
{
    GStrv names = option_measure_names(context);
    for (char **name = names; name && *name; name++) {
        Measure measure = measure_find(*name);
        if (measure == MEASURES || !measure_names[measure].per_session)
            continue;
        g_free(*name);
        *name = g_strdup(measure_names[measure_names[measure].per_session].column.key);
    }
    return names;
}

/* Those of the standard variables that are tested unasked, with each total after its mean. One
 * person's totals in two conditions would mostly compare the numbers of trials. The caller frees
 * the array, which borrows the variables. */
static GPtrArray *usual_variables(const GPtrArray *standard, bool same_people)
{
    GPtrArray *usual = g_ptr_array_new();
    for (size_t i = 0; i < standard->len; i++) {
        Variable *variable = standard->pdata[i];
        bool is_mean_of_total = i >= MEASURE_KEYS_PER_SESSION && i < FIRST_AVERAGED_MEASURE;
        if (variable->is_unsuited || is_mean_of_total || i == MEASURE_FITTS_R2)
            continue;
        if (variable->is_total)
            g_ptr_array_add(usual, standard->pdata[measure_names[i].per_session]);
        if (!variable->is_total || (!same_people && i <= MEASURE_PATH_PX))
            g_ptr_array_add(usual, variable);
    }
    return usual;
}

/* Puts the variables without a parametric test last. */
static int compare_testability(const void *a, const void *b)
{
    return ORDER((bool)isnan(((const VariableTest *)a)->test.p),
                 (bool)isnan(((const VariableTest *)b)->test.p));
}

static int compare_evidence(const void *a, const void *b)
{
    double first = (*(const VariableTest *const *)a)->test.p;
    double second = (*(const VariableTest *const *)b)->test.p;
    return ORDER(first, second);
}

/* The tests that --measure names, or else the few with the least p, if that is significant. */
static GPtrArray *detailed_tests(const GArray *tests, bool are_named)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < tests->len; i++) {
        VariableTest *test = &g_array_index(tests, VariableTest, i);
        if (are_named || (!isnan(test->test.p) && !test->variable->is_total))
            g_ptr_array_add(chosen, test);
    }
    if (are_named)
        return chosen;
    g_ptr_array_sort(chosen, compare_evidence);
    size_t kept = MIN(chosen->len, MAX_DETAILED);
    while (kept > 1 && ((const VariableTest *)chosen->pdata[kept - 1])->p_adjusted >= 0.05)
        kept--;
    g_ptr_array_set_size(chosen, (int)kept);
    return chosen;
}

static bool wants_recognition(const CommandContext *context)
{
    bool wanted = option_given(context, "f1");
    for (const Option *const *option = OPTIONS(RECOGNITION_OPTIONS); *option; option++)
        wanted |= option_given(context, (*option)->name);
    return wanted;
}

static bool test_recognition(const Comparison *comparison, const GPtrArray *members, Table *table,
                             GError **error)
{
    const CommandContext *context = comparison->context;
    RecognitionConfig config;
    if (comparison->design->same_people || members->len > 2)
        return fail_as(error, ERROR_USAGE,
                       "recognition is compared only between two groups of different people");
    if (!recognition_config_read(context, &config, error))
        return false;
    const Study *study = &context->study;
    g_auto(ParticipantGroups) groups =
        participant_groups_new(study->selection, members->pdata[0], members->pdata[1]);
    size_t size_a = group_labelled_participants(study->selection, &groups, 0, config.modality);
    size_t size_b = group_labelled_participants(study->selection, &groups, 1, config.modality);
    if (MIN(size_a, size_b) < 2)
        return fail_as(
            error, ERROR_NO_DATA,
            "recognition within \"%s\" needs two of its participants to have labelled sessions",
            comparison->groups[size_a <= size_b ? 0 : 1]);
    g_autoptr(GArray) draws = groups_test_recognition(study, &groups, &config, show_losses, error);
    if (!draws)
        return false;
    for (size_t i = 0; i < draws->len; i++)
        add_f1_row(comparison, table,
                   draws->len > 1 ? small_printf("F1, draw %zu", i + 1).text : "F1",
                   g_array_index(draws, GroupTest, i));
    result_note(context->result, "F1 is the median of the folds, among %s of each group",
                text_quantity(MIN(size_a, size_b), "participant").text);
    return true;
}

static void note_missing_values(const Comparison *comparison, const GArray *tests)
{
    const GroupDesign *design = comparison->design;
    for (size_t i = 0; i < tests->len; i++) {
        const VariableTest *test = &g_array_index(tests, VariableTest, i);
        size_t missing = design->participants->count - design->excluded_participants;
        for (size_t group = 0; group < (design->same_people ? 1 : design->groups); group++)
            missing -= test->values[group]->len;
        if (missing > 0)
            result_note(comparison->context->result, "left out %s without a value of %s%s",
                        text_quantity(missing, "participant").text, test->variable->column.key,
                        design->same_people ? " in some group" : "");
    }
}

static bool check_all_tested(const GPtrArray *named, const GArray *tests, GError **error)
{
    for (size_t i = 0; i < named->len; i++)
        if (i == tests->len || g_array_index(tests, VariableTest, i).variable != named->pdata[i])
            return fail_as(error, ERROR_NO_DATA, "some group has no participant with a value of %s",
                           ((const Variable *)named->pdata[i])->column.key);
    return true;
}

static bool run_differ(CommandContext *context, GError **error)
{
    g_auto(Groups) groups = {g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free)};
    if (!read_groups(context, &groups, error))
        return false;
    g_auto(GroupDesign) design = group_design_new(context->study.selection, groups.members);
    g_autofree const char **names = short_names(groups.written);
    Comparison comparison = {context, &design, (const char *const *)groups.written->pdata, names};
    if (!check_design(&comparison, error))
        return false;
    g_auto(GStrv) named = tested_names(context);
    g_autoptr(GPtrArray) variables = variables_from_options(context, design.cells, named, error);
    if (!variables)
        return false;
    g_autoptr(GPtrArray) tested =
        named ? g_ptr_array_ref(variables) : usual_variables(variables, design.same_people);
    g_autoptr(GArray) tests = group_design_test(&design, tested, context->study.job);
    if (!job_check(context->study.job, error))
        return false;
    if (named && !check_all_tested(tested, tests, error))
        return false;
    if (named)
        note_missing_values(&comparison, tests);
    else
        g_array_sort(tests, compare_testability); /* it is stable */
    Table *table = add_test_table(&comparison, tests);
    if (wants_recognition(context) && !test_recognition(&comparison, groups.members, table, error))
        return false;
    if (table->row_count == 0)
        return fail_as(error, ERROR_NO_DATA, "the groups have no measure in common");
    g_autoptr(GPtrArray) detailed = detailed_tests(tests, named != NULL);
    add_detail_tables(&comparison, detailed, tests->len > 1);
    return completed_run_record(context, NULL, error);
}

const Command differ_command = {
    .name = "differ",
    .arguments = "A B [C...] | KEY",
    .min_arguments = 1,
    .max_arguments = MAX_COMPARED_GROUPS,
    .completion = COMPLETE_GROUP,
    .group = GROUP_MEASURES,
    .summary = "test whether conditions or groups differ, with effect sizes and intervals",
    .details =
        "A group is a task's name, an attribute's value, KEY=VALUE, or a condition such as "
        "'age>30'; one KEY alone "
        "compares all its values. The unit is the participant, whose sessions in a group are "
        "combined first. Groups of the same people get the paired t-test and Wilcoxon's, or "
        "repeated-measures ANOVA and Friedman's. Groups of different people get Welch's t and "
        "Mann-Whitney U, or ANOVA and Kruskal-Wallis. Without --measure, all the `measures` that "
        "suit the sessions are tested. Holm's method corrects the parametric p for the number of "
        "rows. With --f1, or any option of `recognise`, tasks are also recognised within each of "
        "two groups and the folds' scores tested, after the larger group is subsampled at random "
        "to the size of the smaller, five times over.",
    .example = "differ write survey --measure wpm",
    .compare = "`compare` finds the actions and activities that tell two groups apart, and "
               "`measures --by KEY` lists the measures without a test.",
    .options =
        OPTIONS(MEASURE_OPTIONS,
                OPTION("f1", OPTION_FLAG, NULL, "also test the macro F1 of task recognition"),
                RECOGNITION_OPTIONS),
    .needs = NEEDS_SESSIONS,
    .run = run_differ,
};

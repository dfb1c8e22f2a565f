/* funnel: how many get how far through some steps. */
#include "journeys/funnel.h"
#include "commands/group_conditions.h"
#include "commands/journey_options.h"
#include "store/session_groups.h"

typedef struct {
    const CommandContext *context;
    const Journeys *journeys;
    size_t step_count;
    const char *gap; /* between the steps of a pattern */
    Table *table;
    const GPtrArray *attributes; /* their keys, if the table is for a screen */
} FunnelRows;

static const char *step_text(const FunnelRows *rows, size_t step)
{
    return ((const SequencePattern *)rows->journeys->patterns->pdata[step])->text;
}

/* The pattern of the first `count` steps. The caller frees it. */
static char *first_steps(const FunnelRows *rows, size_t count)
{
    GString *pattern = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        text_append_item(pattern, rows->gap, step_text(rows, i));
    return g_string_free(pattern, false);
}

/* A cell that runs `drivers` on reaching a step, among the sessions that reached the one before. */
static Value link_drivers(const FunnelRows *rows, const GPtrArray *group, const char *before,
                          const char *reached)
{
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add_all(terms, group);
    if (*before && !pattern_has_activity(reached))
        condition_add_pattern(terms, before, option_text(rows->context, "within"));
    if (terms->len > 0 && pattern_has_activity(reached))
        return value_null();
    g_autofree char *where = where_option(rows->context, terms);
    return pattern_link(rows->context, rows->table, "drivers", reached, where);
}

/* A cell that runs `flow` on a step, or `paths` from the step before to it, within the group. */
static Value link_step(const FunnelRows *rows, const GPtrArray *group, const Command *command,
                       size_t step)
{
    const char *name = command_argument(rows->context, step);
    const char *from = command_argument(rows->context, step ? step - 1 : 0);
    if (!wants_links(rows->context) ||
        (group->len > 0 && (pattern_has_activity(name) || pattern_has_activity(from))))
        return value_null();
    g_autofree char *where = where_option(rows->context, group);
    if (command == &flow_command)
        return command_link(rows->table, name, "flow%s", where);
    g_autofree char *start = text_shell_word(from);
    g_autofree char *end = text_shell_word(name);
    return table_printf(rows->table, "paths%s --from=%s%s%s", where, start, step ? " --to=" : "",
                        step ? end : "");
}

static void add_rows(const FunnelRows *rows, const char *group, const FunnelStep *steps)
{
    const CommandContext *context = rows->context;
    g_autofree char *in_group = in_option(option_text(context, "by"), group);
    g_autoptr(GPtrArray) terms = condition_terms_new();
    if (group && rows->attributes)
        condition_add_group(terms, rows->attributes, option_text(context, "by"), group);
    for (size_t i = 0; i < rows->step_count; i++) {
        g_autofree char *reached = first_steps(rows, i + 1);
        g_autofree char *before = first_steps(rows, i);
        g_autofree char *left = g_strdup_printf("%s & !(%s)", before, reached);
        double count = (double)steps[i].count;
        table_add(rows->table,
                  VALUES(value_text(group), value_text(command_argument(context, i)),
                         value_count(steps[i].count), value_real(count / (double)steps->count),
                         value_real(i ? count / (double)steps[i - 1].count : NAN),
                         i ? value_count(steps[i - 1].count - steps[i].count) : value_null(),
                         value_real(steps[i].median_ms), value_text(reached),
                         value_real(i ? (double)steps[i - 1].count / (double)steps->count : NAN),
                         match_link(context, rows->table, reached, in_group),
                         link_drivers(rows, terms, before, reached),
                         link_step(rows, terms, &paths_command, i),
                         link_step(rows, terms, &flow_command, i),
                         match_link(context, rows->table, i ? left : reached, in_group)));
    }
}

/* Lets a screen step through no --by, and the attributes that are no ids. */
static void offer_groupings(const CommandContext *context, const GPtrArray *attributes)
{
    g_autoptr(GString) keys = g_string_new(NULL); /* its first key is the empty one */
    for (size_t i = 0; i < attributes->len; i++) {
        const char *key = attributes->pdata[i];
        if (!strchr(key, ' ') && !g_str_has_suffix(key, "_id") && !g_str_has_suffix(key, "Id"))
            g_string_append_printf(keys, " %s", key);
    }
    const char *by = option_text(context, "by");
    result_add_cycle_option(context->result, "by", keys->str, by ? by : "");
}

static Table *add_table(const CommandContext *context, bool per_participant)
{
    const char *within = option_text(context, "within");
    const char *by = option_text(context, "by");
    g_autofree char *title = g_strconcat(
        option_given(context, "strict") ? "strict funnel" : "funnel", within ? " · within " : "",
        within ? within : "", per_participant ? " · by each person's best session" : "", NULL);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(
            COLUMN("group", .heading = by), COLUMN("step"),
            COLUMN("sessions", FORMAT_COUNT, .heading = per_participant ? "people" : NULL),
            COLUMN("share", FORMAT_PERCENT),
            COLUMN("share_of_previous", FORMAT_PERCENT, .heading = "of previous", .optional = true),
            COLUMN("left", FORMAT_COUNT),
            COLUMN("median_ms", FORMAT_DURATION, .heading = "median time"),
            COLUMN("pattern", .use = USE_DATA), COLUMN("previous_share", .use = USE_HIDDEN),
            LINK_COLUMN("reached"), LINK_COLUMN("drivers"), LINK_COLUMN("paths"),
            LINK_COLUMN("flow"), OPEN_COLUMN));
    table->chart =
        (Chart){.kind = CHART_FUNNEL,
                .group = by ? "group" : NULL,
                .label = "step",
                .value = "share",
                .baseline = "previous_share",
                .value_title = per_participant ? "share of people" : "share of sessions"};
    return table;
}

static bool run_funnel(CommandContext *context, GError **error)
{
    const GPtrArray *arguments = context->invocation->arguments;
    Funnel funnel = {0};
    if (!option_within(context, &funnel.within_us, error))
        return false;
    JourneyRequest request = {.by = option_text(context, "by"),
                              .patterns = (const char *const *)arguments->pdata,
                              .pattern_count = arguments->len,
                              .are_steps = true};
    g_autoptr(Journeys) journeys = command_open_journeys(context, request, error);
    const char *gap = option_given(context, "strict") ? " " : " .. ";
    g_autoptr(PatternMatcher) matcher =
        journeys ? journeys_matcher(journeys, journeys_join_steps(journeys, gap), funnel.within_us,
                                    error)
                 : NULL;
    if (!matcher)
        return false;
    bool per_participant = g_str_equal(option_text(context, "per"), "participant");
    g_autofree uint8_t *depths =
        per_participant ? g_new0(uint8_t, journeys->log->participant_count + 1) : NULL;
    funnel.matcher = matcher;
    funnel.depths = depths;
    g_autoptr(GPtrArray) attributes =
        wants_links(context) ? attribute_keys(context->study.workspace) : NULL;
    if (attributes)
        offer_groupings(context, attributes);
    FunnelRows rows = {
        context, journeys, arguments->len, gap, add_table(context, per_participant), attributes};
    for (size_t i = 0; i < journeys->segments->count && !job_cancelled(context->study.job); i++) {
        if (journeys->segments->items[i].sessions == 0)
            continue;
        g_autofree FunnelStep *steps =
            funnel_count(&funnel, &journeys->segments->items[i], context->study.job);
        add_rows(&rows, journeys->groups ? journeys->groups->items[i] : NULL, steps);
    }
    result_add_cycle_option(context->result, "per", "session participant",
                            option_text(context, "per"));
    return job_check(context->study.job, error);
}

const Command funnel_command = {
    .name = "funnel",
    .arguments = "STEP...",
    .min_arguments = 1,
    .max_arguments = MAX_FUNNEL_STEPS,
    .completion = COMPLETE_ACTION,
    .group = GROUP_JOURNEYS,
    .summary = "count how many get how far through some steps",
    .details = "A step is an action's name, or any other one step of a pattern. The steps must "
               "come in order, with anything between them. "
               "Each occurrence of the first opens an attempt, and a session's deepest attempt "
               "counts. The share is of the first step, and the time is from the step before.",
    .example = "funnel view_product add_to_cart purchase --by device",
    .compare =
        "`paths` shows the routes that people really take, and `drivers` what goes with finishing.",
    .options = OPTIONS(
        &within_option,
        OPTION("strict", OPTION_FLAG, NULL, "allow no other action between two steps"),
        OPTION("by", OPTION_KEYS, "KEY",
               "a funnel for each value of a field or attribute, or for each day, week or month"),
        OPTION("per", OPTION_CHOICE, "session participant",
               "count sessions, or people by their best session", .default_value = "session")),
    .needs = NEEDS_WORKSPACE,
    .run = run_funnel,
};

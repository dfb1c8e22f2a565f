/* drivers: the earlier actions and the attributes that go with reaching a goal. */
#include "analysis/journeys/attribute_drivers.h"
#include "commands/group_conditions.h"
#include "commands/journey_options.h"

enum { PRINTED = 20, ON_SCREEN = 1000 };
#define SIGNIFICANCE 0.05
#define MAX_PREREQUISITE_RATE                                                                      \
    0.9 /* a step after which nearly all reach the goal leaves nothing to compare */

static Value link_driver(const CommandContext *context, Table *table, const Journeys *journeys,
                         const Driver *driver)
{
    const SequencePattern *goal = journeys->patterns->pdata[0];
    if (driver->action != NO_ACTION) {
        g_autoptr(GString) pattern = g_string_new(NULL);
        if (sequence_pattern_is_step(goal))
            g_string_printf(pattern, "!(%s) .. ", goal->text);
        pattern_append_actions(pattern, journeys->log, &driver->action, 1, "");
        return match_link(context, table, pattern->str, "");
    }
    if (!strchr("<>", *driver->value)) {
        g_autofree char *option = in_option(driver->key, driver->value);
        return match_link(context, table, "^", option);
    }
    g_autoptr(GPtrArray) terms = condition_terms_new();
    g_autofree char *name = sql_name(driver->key);
    g_ptr_array_add(terms, g_strconcat(name, " ", driver->value, NULL));
    g_autofree char *option = where_option(context, terms);
    return table_printf(table, "sessions%s", option);
}

static void add_driver(const CommandContext *context, Table *table, const Journeys *journeys,
                       const Driver *driver)
{
    bool is_action = driver->action != NO_ACTION;
    Value name = is_action ? actions_cell(table, journeys->log, &driver->action, 1, "")
                           : table_printf(table, "%s%s%s", driver->key,
                                          strchr("<>", *driver->value) ? "" : "=", driver->value);
    table_add(table,
              VALUES(value_text(driver->odds_ratio > 1 ? "reaching it" : "missing it"), name,
                     value_text(is_action ? "action" : "attribute"), value_count(driver->sessions),
                     value_real(driver->rate_with), value_real(driver->rate_without),
                     value_real(fabs(driver->rate_with - driver->rate_without)),
                     value_real(driver->odds_ratio), value_real(driver->p_holm),
                     value_real(driver->p),
                     flow_link(context, table, journeys->log, driver->action),
                     link_driver(context, table, journeys, driver)));
}

/* People see only what is unlikely to be chance, with those that go with the goal first. */
static void add_drivers(const CommandContext *context, const Journeys *journeys,
                        const Drivers *drivers)
{
    g_autofree char *title =
        g_strdup_printf("what goes with %s · reached in %s of %s",
                        ((const SequencePattern *)journeys->patterns->pdata[0])->text,
                        text_count((int64_t)drivers->reached).text,
                        text_quantity(drivers->sessions, "session").text);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("goes_with", .heading = "goes with"), COLUMN("driver", .long_text = true),
                COLUMN("kind", .use = USE_DATA), COLUMN("sessions", FORMAT_COUNT, .optional = true),
                COLUMN("rate_with", FORMAT_PERCENT, .heading = "with"),
                COLUMN("rate_without", FORMAT_PERCENT, .heading = "without"),
                COLUMN("difference", FORMAT_PERCENT, .use = USE_DATA),
                COLUMN("odds_ratio", FORMAT_SCORE, .heading = "odds ratio", .optional = true),
                COLUMN("p", FORMAT_P_VALUE), COLUMN("p_unadjusted", .use = USE_DATA),
                LINK_COLUMN("flow"), OPEN_COLUMN));
    table->prints_title = true;
    table->chart = (Chart){.kind = CHART_BARS,
                           .group = "goes_with",
                           .label = "driver",
                           .value = "rate_with",
                           .baseline = "rate_without",
                           .value_title = "sessions that reach the goal"};
    const Driver *items = (const Driver *)(void *)drivers->items->data;
    bool wants_all = invocation_wants_data(context->invocation);
    size_t count = 0;
    while (count < drivers->items->len && (wants_all || items[count].p_holm < SIGNIFICANCE))
        count++;
    size_t shown = MIN(count, rows_wanted(context, PRINTED, ON_SCREEN));
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < shown; i++)
            if (wants_all ? pass == 0 : (items[i].odds_ratio > 1) == (pass == 0))
                add_driver(context, table, journeys, &items[i]);
    note_more_rows(context, shown, count, "driver");
    if (count == 0)
        result_note(context->result, "nothing goes with it beyond chance, in %s",
                    text_quantity(drivers->items->len, "test").text);
    else
        result_note(context->result,
                    "these go with the goal, and need not cause it; p is corrected for %s",
                    text_quantity(drivers->items->len, "test").text);
}

/* Whatever is done late goes with a goal that comes later still, so the fair comparison is among
 * the sessions that took the last step which the goal needs. */
static void note_prerequisite(const CommandContext *context, const ActionLog *log,
                              const Drivers *drivers)
{
    const Driver *rarest = NULL;
    for (size_t i = 0; i < drivers->items->len; i++) {
        const Driver *driver = &g_array_index(drivers->items, Driver, i);
        if (driver->action != NO_ACTION && driver->rate_without == 0 &&
            driver->p_holm < SIGNIFICANCE && driver->rate_with < MAX_PREREQUISITE_RATE &&
            (!rarest || driver->sessions < rarest->sessions))
            rarest = driver;
    }
    if (!rarest || context->nested)
        return;
    g_autofree char *step = pattern_quote(log->actions[rarest->action].title);
    g_autofree char *literal = sql_string(step);
    result_note(context->result,
                "the goal always follows %s; the condition matches(%s) compares only those who got "
                "that far",
                step, literal);
}

static bool run_drivers(CommandContext *context, GError **error)
{
    int64_t within_us = NO_LIMIT;
    if (!option_within(context, &within_us, error))
        return false;
    g_autoptr(Journeys) journeys = command_open_pattern(context, (JourneyRequest){0}, error);
    g_autoptr(PatternMatcher) goal =
        journeys ? journeys_matcher(journeys, 0, within_us, error) : NULL;
    if (!goal)
        return false;
    g_autoptr(Drivers) drivers = drivers_new(goal, journeys->segments->items, context->study.job);
    if (!job_check(context->study.job, error))
        return false;
    if (drivers->reached == 0 || drivers->reached == drivers->sessions)
        return fail_as(error, ERROR_NO_DATA, "%s session fits %s, so there is nothing to compare",
                       drivers->reached ? "every" : "no", pattern_matcher_pattern(goal)->text);
    g_autoptr(GPtrArray) restating = drivers_add_attributes(drivers, &context->study);
    drivers_test(drivers);
    add_drivers(context, journeys, drivers);
    note_prerequisite(context, journeys->log, drivers);
    g_autofree char *keys = text_list(restating, " and ");
    if (restating->len > 0)
        result_note(context->result, "left out %s, which %s away how a session ends", keys,
                    restating->len > 1 ? "give" : "gives");
    return job_check(context->study.job, error);
}

const Command drivers_command = {
    .name = "drivers",
    .arguments = "PATTERN",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_ACTION,
    .group = GROUP_JOURNEYS,
    .summary = "list the earlier actions and the attributes that go with reaching a goal",
    .details = "For each, it compares how often sessions with and without it fit the pattern. Only "
               "actions before the goal count, and never the goal's own. "
               "p is from Fisher's exact test, with Holm's correction; a table for people has only "
               "those under 0.05. None of this shows a cause.",
    .example = "drivers purchase --where \"interface = 'shop'\" --top 5",
    .compare = "`compare` starts from two groups that you name.",
    .options = OPTIONS(&within_option, &top_option),
    .needs = NEEDS_WORKSPACE,
    .free_text = true,
    .run = run_drivers,
};

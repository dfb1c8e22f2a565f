/* match: the sessions that fit a pattern. */
#include "commands/match.h"

#include "commands/journey_options.h"

enum { PRINTED = 20, ON_SCREEN = 5000 };

SmallString matches_totals(const Matches *matches, const Segment *segment)
{
    return small_printf("%s of %s · %s %s", text_count((int64_t)matches->sessions).text,
                        text_quantity(segment->sessions, "session").text,
                        text_count((int64_t)matches->participants).text,
                        matches->participants == 1 ? "person" : "people");
}

Value matched_session_link(Table *table, const Session *session, MatchedSession matched)
{
    if (!matched.last_step)
        return command_link(table, session->reference, "show");
    return command_link(table, session->reference, "show --at %u-%u", matched.first_step,
                        matched.last_step);
}

static void add_sessions(const CommandContext *context, Table *table, const GArray *listed)
{
    bool has_links = !invocation_wants_data(context->invocation);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    for (size_t i = 0; i < listed->len && !job_cancelled(context->study.job); i++) {
        MatchedSession matched = g_array_index(listed, MatchedSession, i);
        Session session;
        g_string_chunk_clear(strings);
        if (!session_load(context->study.workspace, matched.session, strings, &session))
            return;
        table_add(table,
                  VALUES(value_text(session.name), value_text(session.participant),
                         value_count_or_null(matched.first_step),
                         value_count_or_null(matched.last_step), value_count(session.events),
                         value_real(session.duration_ms),
                         has_links ? matched_session_link(table, &session, matched) : value_null(),
                         has_links ? command_link(table, session.reference, "show --brief")
                                   : value_null()));
    }
}

static bool run_match(CommandContext *context, GError **error)
{
    int64_t within_us = NO_LIMIT;
    if (!option_within(context, &within_us, error))
        return false;
    const char *group = option_text(context, "in");
    g_auto(GStrv) pair = g_strsplit(group ? group : "", "=", 2);
    if (group && g_strv_length(pair) < 2)
        return fail_as(error, ERROR_USAGE, "--in takes KEY=VALUE, such as week=2024-05-06");
    g_autoptr(Journeys) journeys = command_open_pattern(
        context, (JourneyRequest){.by = pair[0], .group = group ? pair[1] : NULL}, error);
    g_autoptr(PatternMatcher) matcher =
        journeys ? journeys_matcher(journeys, 0, within_us, error) : NULL;
    if (!matcher)
        return false;
    const Segment *segment = journeys->segments->items;
    g_auto(Matches) matches = matches_find(
        matcher, segment, rows_wanted(context, PRINTED, ON_SCREEN), context->study.job);
    const char *within = option_text(context, "within");
    g_autofree char *title = g_strdup_printf("%s · %s%s%s", matches_totals(&matches, segment).text,
                                             pattern_matcher_pattern(matcher)->text,
                                             within ? " · within " : "", within ? within : "");
    Table *table =
        result_add_table(context->result, title,
                         COLUMNS(COLUMN("session"), COLUMN("participant"),
                                 COLUMN("first_step", FORMAT_COUNT, .heading = "from step"),
                                 COLUMN("last_step", FORMAT_COUNT, .heading = "to step"),
                                 COLUMN("events", FORMAT_COUNT, .dim = true, .optional = true),
                                 COLUMN("duration_ms", FORMAT_DURATION, .heading = "duration",
                                        .dim = true, .optional = true),
                                 OPEN_COLUMN, PREVIEW_COLUMN));
    table->prints_title = true;
    add_sessions(context, table, matches.listed);
    if (matches.sessions == 0)
        result_note(context->result, "none of %s fits %s",
                    text_quantity(segment->sessions, "session").text,
                    pattern_matcher_pattern(matcher)->text);
    note_more_rows(context, matches.listed->len, matches.sessions, "session");
    return job_check(context->study.job, error);
}

const Command match_command = {
    .name = "match",
    .arguments = "PATTERN",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_ACTION,
    .group = GROUP_JOURNEYS,
    .summary = "list the sessions that fit a pattern, each at its first match",
    .details = "`A B` is B directly after A, `A .. B` B anywhere after A, and `A ..[<=30s] B` the "
               "same within a time. `!X` is no X, "
               "`^` and `$` are the start and the end, and `P & Q` is both. A step is an action's "
               "name or label, /regex/, (this|that), *, "
               "an activity such as @k35, or @rage, @dead or @back. In --where, matches('PATTERN') "
               "chooses the same sessions.",
    .example = "match 'add_to_cart .. !purchase' --top 3",
    .compare = "`find` reads a question in plain words, and `funnel` counts how many get how far.",
    .options = OPTIONS(&within_option,
                       OPTION("in", OPTION_TEXT, "KEY=VALUE",
                              "only the sessions of this group, as `funnel --by KEY` names it"),
                       &top_option),
    .needs = NEEDS_WORKSPACE,
    .free_text = true,
    .run = run_match,
};

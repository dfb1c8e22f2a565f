#include "commands/subsequences.h"

#include "commands/journey_options.h"
#include "journeys/subsequences.h"

/* The number of rows: for a terminal, a screen, a program that gives no --support, and any other.
 */
enum { PRINTED = 20, ON_SCREEN = 500, WITHOUT_SUPPORT = 1000, MOST = 2000000 };

/* --support is a share, a percentage or a number of sessions. */
static bool read_support(const CommandContext *context, size_t sessions, size_t *min_sessions,
                         GError **error)
{
    const char *text = option_text(context, "support");
    *min_sessions = MIN(2, MAX(sessions, 1));
    if (!text)
        return true;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    bool is_percentage = g_str_equal(end, "%");
    double share = is_percentage ? number / 100 : number;
    bool is_count = !is_percentage && strspn(text, "0123456789") == strlen(text);
    if ((*end && !is_percentage) || !(number > 0) || (is_count ? number > UINT32_MAX : share > 1))
        return fail_as(error, ERROR_USAGE,
                       "--support takes a share such as 0.05 or 5%%, or a number of sessions");
    *min_sessions = (size_t)MAX(is_count ? number : ceil(share * (double)sessions - 1e-9), 1);
    return true;
}

static void add_segment(const CommandContext *context, Table *table, const Segment *segment,
                        const char *group, const GPtrArray *found)
{
    g_autofree char *in_group = in_option(option_text(context, "by"), group);
    double sessions = (double)segment_active_sessions(segment);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (size_t i = 0; i < found->len; i++) {
        const Subsequence *subsequence = found->pdata[i];
        pattern_append_actions(g_string_truncate(pattern, 0), segment->log, subsequence->actions,
                               subsequence->length, " .. ");
        bool is_typing = false;
        for (size_t k = 0; k < subsequence->length; k++)
            is_typing |= action_is_typing(&segment->log->actions[subsequence->actions[k]]);
        table_add(table,
                  VALUES(value_text(group), value_secret_if(is_typing, value_text(pattern->str)),
                         value_count(subsequence->length), value_count(subsequence->sessions),
                         value_real((double)subsequence->sessions / sessions),
                         funnel_link(context, table, segment->log, subsequence->actions,
                                     subsequence->length),
                         match_link(context, table, pattern->str, in_group)));
    }
}

bool run_subsequences(CommandContext *context, GError **error)
{
    const char *by = option_given(context, "by") ? option_text(context, "by") : NULL;
    bool has_support = option_given(context, "support");
    SubsequenceQuery query = {.min_length = option_count(context, "length"),
                              .limit = MIN(rows_wanted(context, PRINTED, ON_SCREEN), MOST)};
    if (!has_support && !option_given(context, "top"))
        query.limit = MIN(query.limit, WITHOUT_SUPPORT);
    if (query.min_length > MAX_SUBSEQUENCE_LENGTH)
        return fail_as(error, ERROR_USAGE, "with --gaps, --length is at most %d",
                       MAX_SUBSEQUENCE_LENGTH);
    g_autoptr(Journeys) journeys =
        command_open_journeys(context, (JourneyRequest){.by = by}, error);
    if (!journeys)
        return false;
    Table *table = result_add_table(
        context->result, "frequent subsequences, with anything between their actions",
        COLUMNS(COLUMN("group", .heading = by), COLUMN("pattern", .long_text = true),
                COLUMN("steps", .use = USE_DATA), COLUMN("sessions", FORMAT_COUNT),
                COLUMN("share", FORMAT_PERCENT), LINK_COLUMN("funnel"), OPEN_COLUMN));
    table->chart = (Chart){
        .kind = CHART_BARS, .group = by ? "group" : NULL, .label = "pattern", .value = "share"};
    job_begin_stage(context->study.job, 0, "mining subsequences");
    bool has_more = false;
    for (size_t i = 0; i < journeys->segments->count; i++) {
        const Segment *segment = &journeys->segments->items[i];
        if (!read_support(context, segment_active_sessions(segment), &query.min_sessions, error))
            return false;
        g_autoptr(GPtrArray) found = subsequences_mine(segment, query, context->study.job);
        has_more |= found->len == query.limit;
        add_segment(context, table, segment, journeys->groups ? journeys->groups->items[i] : NULL,
                    found);
    }
    if (table->row_count == 0)
        result_note(context->result, "no subsequence is that long and that common");
    if (has_more && !option_given(context, "top"))
        result_note(context->result, "these are the %s commonest; --top N lists more",
                    text_count((int64_t)query.limit).text);
    result_add_cycle_option(context->result, "length", "2 3 4 6",
                            small_printf("%zu", query.min_length).text);
    return job_check(context->study.job, error);
}

#include "commands/score_goals.h"

#include "analysis/goals/goal_scores.h"
#include "analysis/goals/goals.h"
#include "analysis/search/synonyms.h"
#include "commands/grouping_options.h"
#include "commands/reference_texts.h"
#include "import/session_texts.h"

#define SCORE_COLUMNS                                                                              \
    COLUMN("precision", FORMAT_SCORE), COLUMN("recall", FORMAT_SCORE),                             \
        COLUMN("f1", FORMAT_SCORE, .heading = "F1")
#define SCORE_CELLS(score)                                                                         \
    value_real((score).precision), value_real((score).recall), value_real((score).f1)

/* `data` maps sessions' names to their goals. */
static bool collect_label(const char *session, const char *goal, void *data, GError **error)
{
    const char *earlier = g_hash_table_lookup(data, session);
    if (earlier && !g_str_equal(earlier, goal))
        return fail(error, "\"%s\" has two goals", text_excerpt(session).text);
    g_hash_table_insert(data, g_strdup(session), g_strdup(goal));
    return true;
}

/* The true goal of each of the study's sessions as a number, or NO_STRING. The file of --goals may
 * have other sessions too. The caller frees the array. */
static uint32_t *read_truths(const CommandContext *context, GError **error)
{
    const char *path = option_text(context, "goals");
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (path && !session_texts_read(path, "goal", collect_label, labels, context->study.job, error))
        return NULL;
    const Selection *selection = context->study.selection;
    g_autoptr(StringTable) goals = string_table_new();
    g_autofree uint32_t *truths = g_new0(uint32_t, selection->count + 1);
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        const char *goal = path ? g_hash_table_lookup(labels, session->reference) : session->task;
        truths[i] = goal ? string_table_add(goals, goal) : NO_STRING;
    }
    if (goals->count > 0)
        return g_steal_pointer(&truths);
    fail_as(error, ERROR_NO_DATA,
            path ? "the file has no goal for any of these sessions"
                 : "none of these sessions has a task\n  give their true goals with --goals FILE");
    return NULL;
}

/* The study's sessions that have a true goal, and how they were grouped. */
typedef struct {
    GArray *by_goal, *by_synonyms; /* of GradedSession */
    const char *by;
    double threshold;
} Graded;

static void graded_clear(Graded *graded)
{
    g_clear_pointer(&graded->by_goal, g_array_unref);
    g_clear_pointer(&graded->by_synonyms, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graded, graded_clear)

static bool grade(CommandContext *context, Graded *graded, GError **error)
{
    g_autofree uint32_t *truths = read_truths(context, error);
    g_auto(CacheLease) encoder = {0};
    GroupingConfig config;
    g_autoptr(FoundGoals) found = truths && grouping_from_options(context, &config, &encoder, error)
                                      ? goals_find(&context->study, config, error)
                                      : NULL;
    if (!found)
        return false;
    const SpanGroups *groups = found->groups;
    const Spans *spans = groups->spans;
    *graded = (Graded){g_array_new(false, false, sizeof(GradedSession)),
                       g_array_new(false, false, sizeof(GradedSession)),
                       search_mode_name(config.mode), groups->threshold};
    const Selection *selection = context->study.selection;
    size_t trained = 0;
    for (uint32_t i = 0, next = 0; i < selection->count; i++) {
        int64_t id = selection->sessions[i].id;
        while (next < spans->all->len && span_at(spans, next)->session->id < id)
            next++;
        if (truths[i] == NO_STRING)
            continue;
        if (encoder_trained_on(&context->study, config.mode.encoder, &selection->sessions[i])) {
            trained++;
            continue;
        }
        /* A session without a route is in a group of its own. */
        GradedSession by_goal = {truths[i], UINT32_MAX - i, UINT32_MAX - i};
        GradedSession by_synonyms = by_goal;
        if (next < spans->all->len && span_at(spans, next)->session->id == id) {
            by_goal.group = groups->group_of[next];
            by_goal.route = by_synonyms.route = span_at(spans, next)->route_id;
            by_synonyms.group = synonym_group(span_at(spans, next), by_goal.group, groups->count);
        }
        g_array_append_val(graded->by_goal, by_goal);
        g_array_append_val(graded->by_synonyms, by_synonyms);
    }
    return note_trained_sessions(context, trained, graded->by_goal->len, error);
}

bool score_goals(CommandContext *context, GError **error)
{
    g_auto(Graded) graded = {0};
    if (!grade(context, &graded, error))
        return false;
    Table *table = result_add_table(
        context->result, "goals against the true ones, by B-cubed",
        COLUMNS(COLUMN("by"), COLUMN("threshold", FORMAT_NUMBER), COLUMN("sessions", FORMAT_COUNT),
                COLUMN("true_goals", FORMAT_COUNT, .heading = "true goals"),
                COLUMN("goals", FORMAT_COUNT, .heading = "found"), SCORE_COLUMNS));
    GroupingScore score = b_cubed(graded.by_goal);
    table_add(table,
              VALUES(value_text(graded.by), value_real(graded.threshold),
                     value_count(graded.by_goal->len), value_count(count_truths(graded.by_goal)),
                     value_count(count_groups(graded.by_goal)), SCORE_CELLS(score)));
    return true;
}

bool score_synonyms(CommandContext *context, GError **error)
{
    g_auto(Graded) graded = {0};
    if (!grade(context, &graded, error))
        return false;
    Table *table = result_add_table(
        context->result, "pairs of different routes against those with one true goal",
        COLUMNS(COLUMN("by"), COLUMN("threshold", FORMAT_NUMBER), COLUMN("sessions", FORMAT_COUNT),
                COLUMN("true_pairs", FORMAT_COUNT, .heading = "true pairs"),
                COLUMN("pairs", FORMAT_COUNT, .heading = "found"), SCORE_COLUMNS));
    PairCounts pairs = count_pairs(graded.by_synonyms);
    table_add(table, VALUES(value_text(graded.by), value_real(graded.threshold),
                            value_count(graded.by_synonyms->len), value_count(pairs.wanted),
                            value_count(pairs.found), SCORE_CELLS(pair_score(pairs))));
    return true;
}

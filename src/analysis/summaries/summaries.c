#include "analysis/summaries/summaries.h"

#include "analysis/journeys/session_marks.h"
#include "store/search.h"
#include "util/text.h"

char *session_site(const Session *session)
{
    GString *site = g_string_new(session->interface);
    if (session->domain)
        text_append_item(site, ", ", session->domain);
    if (session->subdomain)
        text_append_item(site, ", ", session->subdomain);
    return g_string_free(site, false);
}

/* The sub-goal's actions or, in a session that has none, its input events. */
static uint32_t count_steps(const Session *session, const Timeline *timeline,
                            const Subgoal *subgoal)
{
    uint32_t steps = 0;
    for (size_t i = subgoal->first; i <= subgoal->last; i++)
        steps += session->counts[CHANNEL_ACTIONS] ? timeline->events[i].kind == EVENT_ACTION
                                                  : timeline->events[i].kind != EVENT_GAZE;
    return steps;
}

void summary_store(const Study *study, const Session *session, const Timeline *timeline,
                   Summary *summary, SummaryProvenance provenance)
{
    size_t count = summary->subgoals->len;
    g_autofree StoredSubgoal *subgoals = g_new(StoredSubgoal, count);
    for (size_t i = 0; i < count; i++) {
        Subgoal *subgoal = &g_array_index(summary->subgoals, Subgoal, i);
        subgoals[i] = (StoredSubgoal){
            .first_step = (uint32_t)subgoal->first + 1,
            .last_step = (uint32_t)subgoal->last + 1,
            .steps = count_steps(session, timeline, subgoal),
            .text = g_strdelimit(subgoal->text, "\n" HIGHLIGHT_START HIGHLIGHT_END, ' ')};
    }
    g_autofree char *site = session_site(session);
    summary_save(study->workspace, session->id,
                 &(StoredSummary){summary->sentence, subgoals, count, summary->actions->str, site,
                                  provenance});
}

SummaryProvenance summary_provenance(const Study *study, const Session *session)
{
    SummaryProvenance stored = summary_load_provenance(study->workspace, session->id);
    return stored.sentence ? stored : (SummaryProvenance){g_strdup(BY_RULES), g_strdup(BY_RULES)};
}

/* The lease's value is the StepCounts of all the sessions, or NULL on a failure. */
static CacheLease lease_step_counts(const Study *study)
{
    CacheLease lease = object_cache_acquire(
        study->cache, CACHE_STEP_COUNTS,
        g_strdup_printf("%" G_GINT64_FORMAT, workspace_cache_token(study->workspace)),
        (GDestroyNotify)step_counts_free);
    g_autoptr(Selection) all = lease.value ? NULL : selection_load_all(study->workspace, NULL);
    if (!all)
        return lease;
    lease.value = step_counts_new();
    for (size_t i = 0; i < all->count && !job_cancelled(study->job); i++) {
        if (all->sessions[i].counts[CHANNEL_ACTIONS] == 0)
            continue;
        g_autoptr(Timeline) timeline = session_timeline(study->workspace, &all->sessions[i]);
        timeline_name_pages(study->workspace, timeline);
        step_counts_add_session(lease.value, timeline);
    }
    if (job_cancelled(study->job))
        g_clear_pointer(&lease.value, step_counts_free);
    return lease;
}

/* Makes the rules' summaries of one session after another. */
typedef struct {
    bool keep_sentences; /* that are stored */
    CacheLease counts;   /* from the first long story on */
    bool used_counts;    /* the last summary did */
} RuleWriter;

static void rule_writer_clear(RuleWriter *writer)
{
    cache_lease_release(&writer->counts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RuleWriter, rule_writer_clear)

static Summary *write_by_rules(RuleWriter *writer, const Study *study, const Session *session,
                               const Timeline *logged)
{
    ScreenBounds screen = study_screen(study, session);
    writer->used_counts = false;
    if (!timeline_is_story(logged))
        return summary_by_rules(logged, session->interface, screen);
    g_autoptr(Timeline) timeline = g_new(Timeline, 1);
    *timeline = (Timeline){g_memdup2(logged->events, logged->count * sizeof(Event)), logged->count,
                           g_string_chunk_new(64)};
    timeline_name_pages(study->workspace, timeline);
    writer->used_counts = story_is_long(timeline);
    if (writer->used_counts && !writer->counts.cache)
        writer->counts = lease_step_counts(study);
    return summary_abridged(timeline, session->interface, screen,
                            writer->used_counts ? writer->counts.value : NULL);
}

/* Stores the rules' summary. `data` is a RuleWriter. */
static void summarise(const Study *study, const Session *session, void *data)
{
    RuleWriter *writer = data;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(Summary) summary = write_by_rules(writer, study, session, timeline);
    if (job_cancelled(study->job)) /* the counts may be missing */
        return;
    g_auto(SummaryProvenance) kept = {0};
    char *sentence = writer->keep_sentences ? summary_of(study, session) : NULL;
    if (sentence) {
        kept = summary_provenance(study, session);
        g_free(summary->sentence);
        summary->sentence = sentence;
    }
    summary_store(study, session, timeline, summary,
                  (SummaryProvenance){sentence ? kept.sentence : BY_RULES, BY_RULES});
    if (writer->used_counts)
        summary_depends_on_workspace(study->workspace, session->id);
}

bool summaries_revert(const Study *study, bool keep_sentences, GError **error)
{
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    for (size_t i = 0; i < study->selection->count; i++) {
        g_auto(SummaryProvenance) provenance =
            summary_provenance(study, &study->selection->sessions[i]);
        if (!g_str_equal(provenance.subgoals, BY_RULES) ||
            (!keep_sentences && !g_str_equal(provenance.sentence, BY_RULES)))
            g_ptr_array_add(sessions, &study->selection->sessions[i]);
    }
    g_auto(RuleWriter) writer = {.keep_sentences = keep_sentences};
    return study_derive(study, sessions, "summarising", summarise, &writer, error);
}

bool summaries_ensure(const Study *study, GError **error)
{
    if (study->selection->count == 0)
        return true;
    g_autoptr(GPtrArray) missing = sessions_without_summary(study->workspace, study->selection);
    g_auto(RuleWriter) writer = {0};
    return study_derive(study, missing, "summarising", summarise, &writer, error);
}

bool summaries_ensure_all(const Study *study, GError **error)
{
    if (!study->selection->condition)
        return summaries_ensure(study, error);
    g_autoptr(Selection) all = selection_load_all(study->workspace, error);
    Study whole = study_with_selection(study, all);
    return all && summaries_ensure(&whole, error);
}

char *summary_of(const Study *study, const Session *session)
{
    return summary_load_sentence(study->workspace, session->id);
}

Summary *summary_get(const Study *study, const Session *session, const Timeline *timeline)
{
    char *sentence = summary_of(study, session);
    g_auto(RuleWriter) writer = {0};
    if (!sentence)
        return write_by_rules(&writer, study, session, timeline);
    Summary *summary = summary_new();
    summary->sentence = sentence;
    summary_list_actions(summary, timeline);
    g_autoptr(GArray) subgoals = subgoals_load(study->workspace, session->id);
    for (size_t i = 0; i < subgoals->len; i++) {
        StoredSubgoal *stored = &g_array_index(subgoals, StoredSubgoal, i);
        subgoals_add(summary->subgoals, stored->first_step - 1, stored->last_step - 1,
                     g_steal_pointer(&stored->text));
    }
    return summary;
}

const char *summary_without_site(const char *summary, const Session *session)
{
    g_autofree char *opening =
        g_strconcat("On ", session->interface ? session->interface : "", ", ", NULL);
    return summary + (g_str_has_prefix(summary, opening) ? strlen(opening) : 0);
}

#include "analysis/summaries/llm_summaries.h"

enum { PROMPTS_AT_ONCE = 4096 };

GPtrArray *sessions_with_traces(const Study *study)
{
    GPtrArray *sessions = g_ptr_array_new();
    for (size_t i = 0; i < study->selection->count; i++) {
        const Session *session = &study->selection->sessions[i];
        g_autoptr(Timeline) timeline =
            session->counts[CHANNEL_ACTIONS] ? session_timeline(study->workspace, session) : NULL;
        if (timeline && timeline_is_trace(timeline))
            g_ptr_array_add(sessions, (void *)session);
    }
    return sessions;
}

PromptTrace *prompt_trace_stored(const Study *study, const Session *session,
                                 const Timeline *timeline, PromptFormat format)
{
    g_autoptr(Summary) summary = summary_get(study, session, timeline);
    g_autofree char *place = session_site(session);
    return prompt_trace_new(place, timeline, summary->subgoals, format);
}

PromptTrace *prompt_trace_by_rules(const Session *session, const Timeline *timeline,
                                   PromptFormat format)
{
    g_autofree char *place = session_site(session);
    g_autoptr(Summary) summary =
        format.has_subgoals ? summary_by_rules(timeline, NULL, (ScreenBounds){0}) : summary_new();
    return prompt_trace_new(place, timeline, summary->subgoals, format);
}

/* One session's prompts. */
typedef struct {
    const Session *session;
    PromptTrace *account;
    GArray *parts; /* of LineRange */
    char **answers;
    size_t first;        /* among the prompts */
    size_t waiting;      /* for answers */
    FinishReason finish; /* FINISH_STOP if every answer so far was whole */
    char *maker, *grounds;
} Assignment;

static void assignment_free(void *data)
{
    Assignment *assignment = data;
    for (size_t i = 0; assignment->answers && i < assignment->parts->len; i++)
        g_free(assignment->answers[i]);
    g_free(assignment->answers);
    g_clear_pointer(&assignment->parts, g_array_unref);
    g_clear_pointer(&assignment->account, prompt_trace_free);
    g_free(assignment->maker);
    g_free(assignment->grounds);
    g_free(assignment);
}

typedef struct {
    const Study *study;
    TextGenerator *author;
    PromptKind asking;
    SummaryCounts *authored;
    GPtrArray *owners;                      /* of Assignment, for each prompt */
    GPtrArray *prompts, *traces, *outlines; /* see GenerationRequest */
} Work;

static bool take_subgoals(const Assignment *assignment, Summary *summary)
{
    g_array_set_size(summary->subgoals, 0);
    for (size_t i = 0; i < assignment->parts->len; i++)
        if (!subgoals_parse(assignment->account, g_array_index(assignment->parts, LineRange, i),
                            assignment->answers[i], summary->subgoals))
            return false;
    return true;
}

/* The parts' sentences, one after another. */
static bool take_intention(const Assignment *assignment, Summary *summary)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < assignment->parts->len; i++) {
        g_autofree char *sentence = intention_parse(assignment->answers[i]);
        if (!*sentence)
            return false;
        if (i > 0) {
            g_string_truncate(all, all->len - (all->str[all->len - 1] == '.'));
            *sentence = g_ascii_tolower(*sentence);
        }
        text_append_item(all, "; then ", sentence);
    }
    g_free(summary->sentence);
    summary->sentence = g_strdup(all->str);
    return true;
}

void summary_counts_add_unused(SummaryCounts *counts, FinishReason finish)
{
    counts->blank += finish == FINISH_STOP;
    counts->truncated += finish == FINISH_LENGTH;
    counts->unfinished += finish == FINISH_OTHER;
}

static bool answered(size_t index, const char *text, FinishReason finish, void *data,
                     GError **error)
{
    const Work *work = data;
    const Study *study = work->study;
    Assignment *assignment = work->owners->pdata[index];
    assignment->answers[index - assignment->first] = g_strdup(text);
    if (finish != FINISH_STOP)
        assignment->finish = finish;
    if (--assignment->waiting > 0)
        return true;
    job_advance(study->job, 1);
    const Session *session = assignment->session;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(Summary) summary = summary_get(study, session, timeline);
    if (!(work->asking == PROMPT_FOR_SUBGOALS ? take_subgoals : take_intention)(assignment,
                                                                                summary)) {
        summary_counts_add_unused(work->authored, assignment->finish);
        return true;
    }
    g_auto(SummaryProvenance) provenance = summary_provenance(study, session);
    char **own = work->asking == PROMPT_FOR_SUBGOALS ? &provenance.subgoals : &provenance.sentence;
    g_free(*own);
    *own = g_strdup(assignment->maker);
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    summary_store(study, session, timeline, summary, provenance);
    work->authored->written++;
    work->authored->split += assignment->parts->len > 1;
    return workspace_commit(study->workspace, error);
}

static char *outline_of(const Timeline *timeline, const PromptTrace *trace, LineRange part)
{
    size_t first = g_array_index(trace->lines, PromptLine, part.first).event;
    size_t end = g_array_index(trace->lines, PromptLine, part.end - 1).event + 1;
    g_autoptr(Summary) summary = summary_by_rules(
        &(Timeline){timeline->events + first, end - first, NULL}, NULL, (ScreenBounds){0});
    return g_steal_pointer(&summary->sentence);
}

static bool assign(Work *work, Assignment *assignment, GError **error)
{
    g_autoptr(Timeline) timeline = session_timeline(work->study->workspace, assignment->session);
    PromptFormat format = work->asking == PROMPT_FOR_SUBGOALS ? (PromptFormat){WORDING_PAPER, false}
                                                              : work->author->format;
    assignment->account = prompt_trace_stored(work->study, assignment->session, timeline, format);
    if (work->author->model &&
        !language_model_covers(work->author->model, assignment->account->details->str)) {
        work->authored->unsupported_script++;
        job_advance(work->study->job, 1);
        return true;
    }
    assignment->parts =
        generator_split_trace(work->author, assignment->account, work->asking, error);
    if (!assignment->parts)
        return false;
    assignment->first = work->prompts->len;
    assignment->waiting = assignment->parts->len;
    assignment->answers = g_new0(char *, assignment->waiting + 1);
    assignment->grounds = prompt_trace_source_text(assignment->account);
    for (size_t i = 0; i < assignment->parts->len; i++) {
        g_ptr_array_add(work->prompts,
                        generator_prompt(work->author, assignment->account,
                                         g_array_index(assignment->parts, LineRange, i),
                                         work->asking, assignment->session->name));
        g_ptr_array_add(work->traces, assignment->grounds);
        g_ptr_array_add(work->outlines, outline_of(timeline, assignment->account,
                                                   g_array_index(assignment->parts, LineRange, i)));
        g_ptr_array_add(work->owners, assignment);
    }
    return true;
}

static bool carry_out(Work work, const GPtrArray *assignments, GError **error)
{
    Job *job = work.study->job;
    if (assignments->len > 0 && !generator_load(work.author, job, error))
        return false;
    job_begin_stage(job, assignments->len,
                    work.asking == PROMPT_FOR_SUBGOALS ? "writing sub-goals" : "writing summaries");
    for (size_t next = 0; next < assignments->len;) {
        g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GPtrArray) traces = g_ptr_array_new();
        g_autoptr(GPtrArray) owners = g_ptr_array_new();
        g_autoptr(GPtrArray) outlines = g_ptr_array_new_with_free_func(g_free);
        work.owners = owners;
        work.prompts = prompts;
        work.traces = traces;
        work.outlines = outlines;
        for (; next < assignments->len && prompts->len < PROMPTS_AT_ONCE; next++)
            if (!assign(&work, assignments->pdata[next], error))
                return false;
        GenerationRequest request = {work.asking, prompts, traces, outlines, answered, &work};
        if (!generator_run(work.author, &request, job, error))
            return false;
    }
    return true;
}

/* Takes `maker`. */
static void add_assignment(GPtrArray *assignments, const Session *session, char *maker)
{
    Assignment *assignment = g_new0(Assignment, 1);
    assignment->session = session;
    assignment->maker = maker;
    g_ptr_array_add(assignments, assignment);
}

bool llm_write_subgoals(const Study *study, TextGenerator *generator, SummaryCounts *counts,
                        GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_traces(study);
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(assignment_free);
    for (size_t i = 0; i < sessions->len; i++) {
        g_auto(SummaryProvenance) provenance = summary_provenance(study, sessions->pdata[i]);
        if (!g_str_equal(provenance.subgoals, generator->name))
            add_assignment(assignments, sessions->pdata[i], g_strdup(generator->name));
    }
    return carry_out(
        (Work){
            .study = study, .author = generator, .asking = PROMPT_FOR_SUBGOALS, .authored = counts},
        assignments, error);
}

static char *maker_of(const Study *study, const Session *session, const TextGenerator *generator,
                      const char *subgoals)
{
    GString *maker = g_string_new(generator->name);
    if (generator->format.has_subgoals)
        g_string_append_printf(maker, ", from sub-goals by %s", subgoals);
    if (!generator->adapter && generator->format.wording == WORDING_SHORT)
        g_string_append(maker, ", short wording");
    if (generator->context_tokens != DEFAULT_CONTEXT_TOKENS)
        g_string_append_printf(maker, ", context %zu", generator->context_tokens);
    if (!generator->server.url)
        g_string_append_printf(maker, ", %s", decoding_name(generator->decoding).text);
    g_autoptr(Timeline) timeline =
        generator->adapter ? session_timeline(study->workspace, session) : NULL;
    if (timeline && adapter_trained_on(generator->adapter, session->name, timeline))
        g_string_append(maker, TRAINED_ON_SESSION);
    return g_string_free(maker, false);
}

bool llm_write_intentions(const Study *study, TextGenerator *generator, bool rules_alone,
                          SummaryCounts *counts, GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_traces(study);
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(assignment_free);
    for (size_t i = 0; i < sessions->len; i++) {
        g_auto(SummaryProvenance) provenance = summary_provenance(study, sessions->pdata[i]);
        g_autofree char *maker =
            maker_of(study, sessions->pdata[i], generator, provenance.subgoals);
        bool replaces = !rules_alone || g_str_equal(provenance.sentence, BY_RULES) ||
                        g_str_has_prefix(provenance.sentence, generator->name);
        if (replaces && !g_str_equal(provenance.sentence, maker))
            add_assignment(assignments, sessions->pdata[i], g_steal_pointer(&maker));
    }
    return carry_out((Work){.study = study,
                            .author = generator,
                            .asking = PROMPT_FOR_INTENTION,
                            .authored = counts},
                     assignments, error);
}

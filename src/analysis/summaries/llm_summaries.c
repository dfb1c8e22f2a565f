#include "analysis/summaries/llm_summaries.h"

enum { MAX_BATCH_PROMPTS = 4096 };
/* Between commits. A local model finishes a session in less time than one commit takes. */
#define STORE_INTERVAL_S 1.0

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
    g_autofree char *site = session_site(session);
    return prompt_trace_new(site, timeline, summary->subgoals, format);
}

PromptTrace *prompt_trace_by_rules(const Session *session, const Timeline *timeline,
                                   PromptFormat format)
{
    g_autofree char *site = session_site(session);
    g_autoptr(Summary) summary =
        format.has_subgoals ? summary_by_rules(timeline, NULL, (ScreenBounds){0}) : summary_new();
    return prompt_trace_new(site, timeline, summary->subgoals, format);
}

void summary_counts_add_unused(SummaryCounts *counts, FinishReason finish)
{
    counts->blank += finish == FINISH_STOP;
    counts->truncated += finish == FINISH_LENGTH;
    counts->unfinished += finish == FINISH_OTHER;
}

/* A session that the model is to work on. A long trace takes one prompt for each of its parts. */
typedef struct {
    const Session *session;
    char *provenance; /* to store with the result */
    PromptTrace *trace;
    GArray *parts;       /* of LineRange */
    GPtrArray *answers;  /* of char *, for each part */
    size_t first_prompt; /* the index of the first part's prompt in its batch */
    size_t unanswered;   /* parts */
    FinishReason finish; /* FINISH_STOP if every answer so far was complete */
} SessionPrompts;

static void session_prompts_clear(void *data)
{
    SessionPrompts *item = data;
    g_clear_pointer(&item->answers, g_ptr_array_unref);
    g_clear_pointer(&item->parts, g_array_unref);
    g_clear_pointer(&item->trace, prompt_trace_free);
    g_free(item->provenance);
}

/* One of the two steps, over a whole study. */
typedef struct {
    const Study *study;
    TextGenerator *generator;
    PromptKind kind;
    bool keep_other_models; /* see llm_write_intentions() */
    SummaryCounts *counts;
} SummaryStep;

typedef struct {
    const SummaryStep *step;
    GPtrArray *finished; /* of SessionPrompts: all answered, but not yet stored */
    double next_store;   /* by clock_seconds() */
    /* These have an entry for each prompt. */
    GPtrArray *owners;                 /* of SessionPrompts */
    GPtrArray *prompts, *source_texts; /* see GenerationRequest */
} PromptBatch;

static bool apply_subgoals(const SessionPrompts *item, Summary *summary)
{
    g_array_set_size(summary->subgoals, 0);
    for (size_t i = 0; i < item->parts->len; i++)
        if (!subgoals_parse(item->trace, g_array_index(item->parts, LineRange, i),
                            item->answers->pdata[i], summary->subgoals))
            return false;
    return true;
}

/* The sentences of several parts are joined by "; then ". */
static bool apply_intention(const SessionPrompts *item, Summary *summary)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < item->parts->len; i++) {
        g_autofree char *sentence = intention_parse(item->answers->pdata[i]);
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

/* Stores a session whose prompts are all answered. Returns false if an answer is unusable. */
static bool store_answers(const SummaryStep *step, const SessionPrompts *item)
{
    const Study *study = step->study;
    bool of_subgoals = step->kind == PROMPT_FOR_SUBGOALS;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, item->session);
    g_autoptr(Summary) summary = summary_get(study, item->session, timeline);
    bool usable = of_subgoals ? apply_subgoals(item, summary) : apply_intention(item, summary);
    if (!usable) {
        summary_counts_add_unused(step->counts, item->finish);
        return false;
    }
    g_auto(SummaryProvenance) old = summary_provenance(study, item->session);
    SummaryProvenance provenance = of_subgoals
                                       ? (SummaryProvenance){old.sentence, item->provenance}
                                       : (SummaryProvenance){item->provenance, old.subgoals};
    summary_store(study, item->session, timeline, summary, provenance);
    return true;
}

/* In one transaction. */
static bool store_finished(PromptBatch *batch, GError **error)
{
    const SummaryStep *step = batch->step;
    if (batch->finished->len == 0)
        return true;
    if (!workspace_begin(step->study->workspace, WRITE_DERIVED, error))
        return false;
    size_t written = 0;
    size_t split = 0;
    for (size_t i = 0; i < batch->finished->len; i++) {
        const SessionPrompts *item = batch->finished->pdata[i];
        if (store_answers(step, item)) {
            written++;
            split += item->parts->len > 1;
        }
    }
    g_ptr_array_set_size(batch->finished, 0);
    if (!workspace_commit(step->study->workspace, error))
        return false;
    step->counts->written += written;
    step->counts->split += split;
    batch->next_store = clock_seconds() + STORE_INTERVAL_S;
    return true;
}

static bool on_completion(size_t index, const char *text, FinishReason finish, void *data,
                          GError **error)
{
    PromptBatch *batch = data;
    SessionPrompts *item = batch->owners->pdata[index];
    item->answers->pdata[index - item->first_prompt] = g_strdup(text);
    if (finish != FINISH_STOP)
        item->finish = finish;
    if (--item->unanswered > 0)
        return true;
    job_advance(batch->step->study->job, 1);
    g_ptr_array_add(batch->finished, item);
    bool can_wait = !batch->step->generator->server.url && clock_seconds() < batch->next_store;
    return can_wait || store_finished(batch, error);
}

/* The source text of one part: that of its events, up to the next part's. The caller frees it. */
static char *source_text_of(const Timeline *timeline, const PromptTrace *trace, LineRange part)
{
    const PromptLine *lines = &g_array_index(trace->lines, PromptLine, 0);
    size_t first = part.first > 0 ? lines[part.first].event : 0;
    size_t end = part.end < trace->lines->len ? lines[part.end].event + 1 : timeline->count;
    g_autoptr(PromptTrace) own =
        prompt_trace_new(trace->site, &(Timeline){timeline->events + first, end - first, NULL},
                         NULL, (PromptFormat){WORDING_SHORT, false});
    return prompt_trace_source_text(own);
}

/* Adds a session's prompts to the batch, unless the model lacks the script of its labels. */
static bool add_prompts(PromptBatch *batch, SessionPrompts *item, GError **error)
{
    const SummaryStep *step = batch->step;
    TextGenerator *generator = step->generator;
    g_autoptr(Timeline) timeline = session_timeline(step->study->workspace, item->session);
    PromptFormat format = step->kind == PROMPT_FOR_SUBGOALS ? (PromptFormat){WORDING_PAPER, false}
                                                            : generator->format;
    item->trace = prompt_trace_stored(step->study, item->session, timeline, format);
    if (!generator_can_read(generator, item->trace)) {
        step->counts->unsupported_script++;
        job_advance(step->study->job, 1);
        return true;
    }
    item->parts = generator_split_trace(generator, item->trace, step->kind, error);
    if (!item->parts)
        return false;
    item->first_prompt = batch->prompts->len;
    item->unanswered = item->parts->len;
    item->answers = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < item->parts->len; i++) {
        LineRange part = g_array_index(item->parts, LineRange, i);
        g_ptr_array_add(item->answers, NULL);
        g_ptr_array_add(batch->owners, item);
        g_ptr_array_add(batch->prompts, generator_prompt(generator, item->trace, part, step->kind,
                                                         item->session->name));
        g_ptr_array_add(batch->source_texts, source_text_of(timeline, item->trace, part));
    }
    return true;
}

/* Runs as many of the sessions from `*next` on as fit in one batch, and moves `*next` past them. */
static bool run_batch(const SummaryStep *step, GArray *items, size_t *next, GError **error)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) source_texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    PromptBatch batch = {step, finished, 0, owners, prompts, source_texts};
    bool is_first = *next == 0;
    for (; *next < items->len && prompts->len < MAX_BATCH_PROMPTS; ++*next)
        if (!add_prompts(&batch, &g_array_index(items, SessionPrompts, *next), error))
            return false;
    GenerationRequest request = {
        step->kind,
        prompts,
        source_texts,
        on_completion,
        &batch,
        .announced_prompts = is_first ? (size_t)prompts->len * items->len / MAX(*next, 1) : 0};
    bool ran = generator_run(step->generator, &request, step->study->job, error);
    return store_finished(&batch, ran ? error : NULL) && ran;
}

/* Names the model and every setting that affects its sentence. A session is skipped if this equals
 * its stored provenance, so the wording must stay as it is. The caller frees it. */
static char *intention_provenance(const SummaryStep *step, const Session *session,
                                  const char *subgoals_by)
{
    const TextGenerator *generator = step->generator;
    GString *text = g_string_new(generator->name);
    if (generator->format.has_subgoals)
        g_string_append_printf(text, ", from sub-goals by %s", subgoals_by);
    if (!generator->adapter && generator->format.wording != WORDING_PAPER)
        g_string_append_printf(text, ", %s wording", wording_name(generator->format.wording));
    if (generator->context_tokens != DEFAULT_CONTEXT_TOKENS)
        g_string_append_printf(text, ", context %zu", generator->context_tokens);
    if (!generator->server.url)
        g_string_append_printf(text, ", %s", decoding_name(generator->decoding).text);
    g_autoptr(Timeline) timeline =
        generator->adapter ? session_timeline(step->study->workspace, session) : NULL;
    if (timeline && adapter_trained_on(generator->adapter, session->name, timeline))
        g_string_append(text, TRAINED_ON_SESSION);
    return g_string_free(text, false);
}

/* The provenance that the step would store, which the caller frees; NULL to skip the session. */
static char *provenance_if_needed(const SummaryStep *step, const Session *session)
{
    const char *model = step->generator->name;
    g_auto(SummaryProvenance) stored = summary_provenance(step->study, session);
    if (step->kind == PROMPT_FOR_SUBGOALS)
        return g_str_equal(stored.subgoals, model) ? NULL : g_strdup(model);
    if (step->keep_other_models && !g_str_equal(stored.sentence, BY_RULES) &&
        !g_str_has_prefix(stored.sentence, model))
        return NULL;
    g_autofree char *provenance = intention_provenance(step, session, stored.subgoals);
    return g_str_equal(stored.sentence, provenance) ? NULL : g_steal_pointer(&provenance);
}

static bool run_step(const SummaryStep *step, const char *stage, GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_traces(step->study);
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(SessionPrompts));
    g_array_set_clear_func(items, session_prompts_clear);
    for (size_t i = 0; i < sessions->len; i++) {
        SessionPrompts item = {.session = sessions->pdata[i],
                               .provenance = provenance_if_needed(step, sessions->pdata[i])};
        if (item.provenance)
            g_array_append_val(items, item);
    }
    if (items->len > 0 && !generator_load(step->generator, step->study->job, error))
        return false;
    job_begin_stage(step->study->job, items->len, "%s", stage);
    for (size_t next = 0; next < items->len;)
        if (!run_batch(step, items, &next, error))
            return false;
    return true;
}

bool llm_write_subgoals(const Study *study, TextGenerator *generator, SummaryCounts *counts,
                        GError **error)
{
    SummaryStep step = {study, generator, PROMPT_FOR_SUBGOALS, false, counts};
    return run_step(&step, "writing sub-goals", error);
}

bool llm_write_intentions(const Study *study, TextGenerator *generator, bool keep_other_models,
                          SummaryCounts *counts, GError **error)
{
    SummaryStep step = {study, generator, PROMPT_FOR_INTENTION, keep_other_models, counts};
    return run_step(&step, "writing summaries", error);
}

#include "analysis/authoring.h"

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

Account *account_of(const Study *study, const Session *session, const Timeline *timeline,
                    Manner manner)
{
    g_autoptr(Summary) summary = summary_get(study, session, timeline);
    g_autofree char *place = session_place(session);
    return account_new(place, timeline, summary->subgoals, manner);
}

Account *account_by_rules(const Session *session, const Timeline *timeline, Manner manner)
{
    g_autofree char *place = session_place(session);
    g_autoptr(Summary) summary =
        manner.has_subgoals ? summary_by_rules(timeline, NULL, (Frame){0}) : summary_new();
    return account_new(place, timeline, summary->subgoals, manner);
}

/* One session's prompts. */
typedef struct {
    const Session *session;
    Account *account;
    GArray *parts; /* of Portion */
    char **answers;
    size_t first;   /* among the prompts */
    size_t waiting; /* for answers */
    Finish finish;  /* FINISH_STOP if every answer so far was whole */
    char *maker, *grounds;
} Assignment;

static void assignment_free(void *data)
{
    Assignment *assignment = data;
    for (size_t i = 0; assignment->answers && i < assignment->parts->len; i++)
        g_free(assignment->answers[i]);
    g_free(assignment->answers);
    g_clear_pointer(&assignment->parts, g_array_unref);
    g_clear_pointer(&assignment->account, account_free);
    g_free(assignment->maker);
    g_free(assignment->grounds);
    g_free(assignment);
}

typedef struct {
    const Study *study;
    Author *author;
    Asking asking;
    Authored *authored;
    GPtrArray *owners;                      /* of Assignment, for each prompt */
    GPtrArray *prompts, *traces, *outlines; /* see Commission */
} Work;

static bool take_subgoals(const Assignment *assignment, Summary *summary)
{
    g_array_set_size(summary->subgoals, 0);
    for (size_t i = 0; i < assignment->parts->len; i++)
        if (!subgoals_read(assignment->account, g_array_index(assignment->parts, Portion, i),
                           assignment->answers[i], summary->subgoals))
            return false;
    return true;
}

/* The parts' sentences, one after another. */
static bool take_intention(const Assignment *assignment, Summary *summary)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < assignment->parts->len; i++) {
        g_autofree char *sentence = intention_read(assignment->answers[i]);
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

void authored_count_unused(Authored *authored, Finish finish)
{
    authored->blank += finish == FINISH_STOP;
    authored->cut += finish == FINISH_LENGTH;
    authored->unfinished += finish == FINISH_OTHER;
}

static bool answered(size_t index, const char *text, Finish finish, void *data, GError **error)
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
    if (!(work->asking == ASK_SUBGOALS ? take_subgoals : take_intention)(assignment, summary)) {
        authored_count_unused(work->authored, assignment->finish);
        return true;
    }
    g_auto(Makers) makers = summary_makers(study, session);
    char **own = work->asking == ASK_SUBGOALS ? &makers.subgoals : &makers.sentence;
    g_free(*own);
    *own = g_strdup(assignment->maker);
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    summary_store(study, session, timeline, summary, makers);
    work->authored->written++;
    work->authored->divided += assignment->parts->len > 1;
    return workspace_commit(study->workspace, error);
}

static char *outline_of(const Timeline *timeline, const Account *account, Portion part)
{
    size_t first = g_array_index(account->lines, AccountLine, part.first).event;
    size_t end = g_array_index(account->lines, AccountLine, part.end - 1).event + 1;
    g_autoptr(Summary) summary = summary_by_rules(
        &(Timeline){timeline->events + first, end - first, NULL}, NULL, (Frame){0});
    return g_steal_pointer(&summary->sentence);
}

static bool assign(Work *work, Assignment *assignment, GError **error)
{
    g_autoptr(Timeline) timeline = session_timeline(work->study->workspace, assignment->session);
    Manner manner =
        work->asking == ASK_SUBGOALS ? (Manner){WORDING_PAPER, false} : work->author->manner;
    assignment->account = account_of(work->study, assignment->session, timeline, manner);
    if (work->author->model &&
        !language_model_spells(work->author->model, assignment->account->details->str)) {
        work->authored->foreign++;
        job_advance(work->study->job, 1);
        return true;
    }
    assignment->parts = author_divide(work->author, assignment->account, work->asking, error);
    if (!assignment->parts)
        return false;
    assignment->first = work->prompts->len;
    assignment->waiting = assignment->parts->len;
    assignment->answers = g_new0(char *, assignment->waiting + 1);
    assignment->grounds = account_grounds(assignment->account);
    for (size_t i = 0; i < assignment->parts->len; i++) {
        g_ptr_array_add(work->prompts, author_prompt(work->author, assignment->account,
                                                     g_array_index(assignment->parts, Portion, i),
                                                     work->asking, assignment->session->name));
        g_ptr_array_add(work->traces, assignment->grounds);
        g_ptr_array_add(work->outlines, outline_of(timeline, assignment->account,
                                                   g_array_index(assignment->parts, Portion, i)));
        g_ptr_array_add(work->owners, assignment);
    }
    return true;
}

static bool carry_out(Work work, const GPtrArray *assignments, GError **error)
{
    Job *job = work.study->job;
    if (assignments->len > 0 && !author_load(work.author, job, error))
        return false;
    job_stage(job, assignments->len,
              work.asking == ASK_SUBGOALS ? "writing sub-goals" : "writing summaries");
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
        Commission commission = {work.asking, prompts, traces, outlines, answered, &work};
        if (!author_write(work.author, &commission, job, error))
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

bool authoring_subgoals(const Study *study, Author *author, Authored *authored, GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_traces(study);
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(assignment_free);
    for (size_t i = 0; i < sessions->len; i++) {
        g_auto(Makers) makers = summary_makers(study, sessions->pdata[i]);
        if (!g_str_equal(makers.subgoals, author->name))
            add_assignment(assignments, sessions->pdata[i], g_strdup(author->name));
    }
    return carry_out(
        (Work){.study = study, .author = author, .asking = ASK_SUBGOALS, .authored = authored},
        assignments, error);
}

static char *maker_of(const Study *study, const Session *session, const Author *author,
                      const char *subgoals)
{
    GString *maker = g_string_new(author->name);
    if (author->manner.has_subgoals)
        g_string_append_printf(maker, ", from sub-goals by %s", subgoals);
    if (!author->adapter && author->manner.wording == WORDING_SHORT)
        g_string_append(maker, ", short wording");
    if (author->context != USUAL_CONTEXT)
        g_string_append_printf(maker, ", context %zu", author->context);
    if (!author->server.url)
        g_string_append_printf(maker, ", %s", decoding_name(author->decoding).text);
    g_autoptr(Timeline) timeline =
        author->adapter ? session_timeline(study->workspace, session) : NULL;
    if (timeline && adapter_has_learnt(author->adapter, session->name, timeline))
        g_string_append(maker, LEARNT_FROM_IT);
    return g_string_free(maker, false);
}

bool authoring_intentions(const Study *study, Author *author, bool rules_alone, Authored *authored,
                          GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_with_traces(study);
    g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(assignment_free);
    for (size_t i = 0; i < sessions->len; i++) {
        g_auto(Makers) makers = summary_makers(study, sessions->pdata[i]);
        g_autofree char *maker = maker_of(study, sessions->pdata[i], author, makers.subgoals);
        bool replaces = !rules_alone || g_str_equal(makers.sentence, BY_RULES) ||
                        g_str_has_prefix(makers.sentence, author->name);
        if (replaces && !g_str_equal(makers.sentence, maker))
            add_assignment(assignments, sessions->pdata[i], g_steal_pointer(&maker));
    }
    return carry_out(
        (Work){.study = study, .author = author, .asking = ASK_INTENTION, .authored = authored},
        assignments, error);
}

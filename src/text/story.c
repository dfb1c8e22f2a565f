#include "text/story.h"

#include "data/value.h"
#include "text/event_phrases.h"
#include "text/summary.h"
#include "util/text.h"

enum {
    MAX_LOOP_STEPS = 5,
    MAX_SUBGOAL_ITEMS = 6,
    STORY_STEPS = 12,     /* that a sentence has room for */
    MAX_STORY_STEPS = 40, /* however unusual the others are */
    LAST_STEPS_KEPT = 3,
    RARE_PERCENT = 5,
};

#define UI_OPERATIONS                                                                              \
    "click doubleclick rightclick tap type select hover enter press open scroll swipe drag back "  \
    "navigate"
#define SHELL_COMMANDS                                                                             \
    "awk bg cat cc cd chmod cp du emacs fg gcc git grep ls lpq lpr mkdir mv ps pwd rlogin rm "     \
    "rmdir sed ssh sudo vi vim wc whoami"
#define EDITOR_COMMANDS                                                                            \
    "align bold copy cut font indent italic paste redo replace size underline undo"

/* What the names of a timeline's actions look like. */
typedef struct {
    size_t actions, operations, edits, familiar;
    bool has_shell_command, has_long_name, has_time;
} NameCensus;

static void census_add(NameCensus *census, const Event *action)
{
    SmallString name = small_printf("%s", action->name);
    for (char *at = name.text; *at; at++)
        *at = g_ascii_tolower(*at);
    census->actions++;
    census->operations += word_in_list(name.text, UI_OPERATIONS);
    census->edits += word_in_list(name.text, EDITOR_COMMANDS);
    census->has_shell_command |= word_in_list(action->name, SHELL_COMMANDS);
    census->has_long_name |= strpbrk(action->name, " _") != NULL;
    census->has_time |= action->time_us != NO_TIME;
    census->familiar += !census->has_time && (!g_str_equal(name.text, action->name) ||
                                              event_name_is_familiar(name.text));
}

bool timeline_is_story(const Timeline *timeline)
{
    NameCensus census = {0};
    for (const Event *event = timeline->events; event < timeline->events + timeline->count;
         event++) {
        if (event->kind != EVENT_ACTION)
            continue;
        if (event->role || (event->label && word_in_list(event->name, "type select")))
            return false;
        census_add(&census, event);
    }
    /* A shell's history is unknown words in lower case, without times. */
    bool is_history = !census.has_time && 4 * census.familiar < census.actions;
    bool is_shell = !census.has_long_name && (census.has_shell_command || is_history);
    return census.operations < census.actions && 2 * census.edits < census.actions && !is_shell &&
           !timeline_is_typing(timeline);
}

/* Equal for two actions that are the same step. */
static void set_step_key(GString *key, const Event *action)
{
    g_string_assign(key, action->name);
    g_string_append(g_string_append_c(key, '\x1f'), action->label ? action->label : "");
    g_string_append(g_string_append_c(key, '\x1f'), action->value ? action->value : "");
}

/* The distinct steps of a timeline. The caller frees them. */
static StringTable *step_keys(const Timeline *timeline)
{
    StringTable *keys = string_table_new();
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t i = 0; i < timeline->count; i++) {
        if (timeline->events[i].kind == EVENT_ACTION) {
            set_step_key(key, &timeline->events[i]);
            string_table_add(keys, key->str);
        }
    }
    return keys;
}

struct StepCounts {
    StringTable *keys;
    GArray *sessions; /* of size_t, by key */
    size_t total;     /* sessions with actions */
};

StepCounts *step_counts_new(void)
{
    StepCounts *counts = g_new(StepCounts, 1);
    *counts = (StepCounts){string_table_new(), g_array_new(false, true, sizeof(size_t)), 0};
    return counts;
}

void step_counts_free(StepCounts *counts)
{
    string_table_free(counts->keys);
    g_array_unref(counts->sessions);
    g_free(counts);
}

void step_counts_add_session(StepCounts *counts, const Timeline *timeline)
{
    g_autoptr(StringTable) keys = step_keys(timeline);
    for (size_t i = 0; i < keys->count; i++) {
        uint32_t number = string_table_add(counts->keys, keys->items[i]);
        g_array_index(g_array_set_size(counts->sessions, counts->keys->count), size_t, number)++;
    }
    counts->total += keys->count > 0;
}

bool story_is_long(const Timeline *timeline)
{
    g_autoptr(StringTable) keys = step_keys(timeline);
    return keys->count > STORY_STEPS;
}

/* A distinct step. */
typedef struct {
    const char *name;
    EventPhrase phrase;
} Step;

/* A step that is taken some times, between the events `first` and `last`. */
typedef struct {
    uint32_t step;
    size_t times, first, last;
    bool scattered; /* other steps come between those times */
} Run;

typedef struct {
    StringTable *keys;
    GArray *steps; /* of Step, by key */
    GArray *runs;  /* of Run: the whole session, with each step's direct repeats joined */
} Story;

static void step_clear(void *step)
{
    event_phrase_clear(&((Step *)step)->phrase);
}

static void story_clear(Story *story)
{
    string_table_free(story->keys);
    g_array_unref(story->steps);
    g_array_unref(story->runs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)

static Run *last_run(const GArray *runs)
{
    return &g_array_index(runs, Run, runs->len - 1);
}

static Story story_read(const Timeline *timeline)
{
    Story story = {string_table_new(), g_array_new(false, false, sizeof(Step)),
                   g_array_new(false, false, sizeof(Run))};
    g_array_set_clear_func(story.steps, step_clear);
    g_autoptr(GString) key = g_string_new(NULL);
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event->kind != EVENT_ACTION)
            continue;
        set_step_key(key, event);
        uint32_t step = string_table_add(story.keys, key->str);
        if (step == story.steps->len)
            g_array_append_vals(story.steps, &(Step){event->name, event_phrase(event)}, 1);
        if (story.runs->len == 0 || last_run(story.runs)->step != step)
            g_array_append_vals(story.runs, &(Run){step, 0, i, i, false}, 1);
        last_run(story.runs)->times++;
        last_run(story.runs)->last = i;
    }
    return story;
}

static const Step *step_of(const Story *story, const Run *run)
{
    return &g_array_index(story->steps, Step, run->step);
}

static SmallString times_text(size_t times)
{
    return times == 2 ? small_printf("twice")
                      : small_printf("%s times", text_count((int64_t)times).text);
}

/* How many of the first runs, and at most `limit`, make one clause, since they share their verb. */
static size_t clause_length(const Story *story, const Run *runs, size_t limit)
{
    const EventPhrase *first = &step_of(story, runs)->phrase;
    size_t length = 1;
    for (; first->object && length < limit; length++) {
        const EventPhrase *next = &step_of(story, &runs[length])->phrase;
        if (!next->object || g_strcmp0(first->verb, next->verb) != 0)
            break;
    }
    return length;
}

/* The caller frees it. */
static char *clause_text(const Story *story, const Run *runs, size_t count)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (const Run *run = runs; run < runs + count; run++) {
        const EventPhrase *phrase = &step_of(story, run)->phrase;
        const char *words = phrase->object ? phrase->object : phrase->verb;
        if (run->times == 1)
            g_ptr_array_add(items, g_strdup(words));
        else if (run->scattered)
            g_ptr_array_add(items,
                            g_strdup_printf("%s (%s in all)", words, times_text(run->times).text));
        else if (count == 1)
            g_ptr_array_add(items, g_strdup_printf("%s %s", words, times_text(run->times).text));
        else
            g_ptr_array_add(items, g_strdup_printf("%s (%s)", words, times_text(run->times).text));
    }
    g_autofree char *list = text_list(items, " and ");
    const EventPhrase *phrase = &step_of(story, runs)->phrase;
    if (!phrase->object)
        return g_steal_pointer(&list);
    const char *neutral_verb = count > 1 ? "went through" : "reached";
    return g_strconcat(phrase->verb ? phrase->verb : neutral_verb, " ", list, NULL);
}

/* Adds the runs' clauses (char *) to an array. */
static void add_clauses(const Story *story, const Run *runs, size_t count, GPtrArray *clauses)
{
    for (size_t i = 0, length = 0; i < count; i += length) {
        length = clause_length(story, runs + i, count - i);
        g_ptr_array_add(clauses, clause_text(story, runs + i, length));
    }
}

/* Some runs in a row, which are a loop if they are done more than once. */
typedef struct {
    const Run *runs;
    size_t length, rounds;
} Stretch;

static bool same_runs(const Run *a, const Run *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i].step != b[i].step || a[i].times != b[i].times)
            return false;
    return true;
}

/* The loop that covers most of the runs from the first on; it has one round if there is none. */
static Stretch find_loop(const Run *runs, size_t count)
{
    Stretch best = {runs, 1, 1};
    for (size_t length = 2; length <= MAX_LOOP_STEPS; length++) {
        size_t rounds = 1;
        while ((rounds + 1) * length <= count && same_runs(runs, runs + rounds * length, length))
            rounds++;
        if (rounds > 1 && rounds * length > best.rounds * best.length)
            best = (Stretch){runs, length, rounds};
    }
    return best;
}

/* The story as an array of Stretch that the caller frees: loops, and what lies between them. */
static GArray *fold_loops(const Story *story)
{
    GArray *stretches = g_array_new(false, false, sizeof(Stretch));
    const Run *runs = &g_array_index(story->runs, Run, 0);
    for (size_t i = 0; i < story->runs->len;) {
        Stretch next = find_loop(runs + i, story->runs->len - i);
        Stretch *last = i > 0 ? &g_array_index(stretches, Stretch, stretches->len - 1) : NULL;
        if (last && last->rounds == 1 && next.rounds == 1)
            last->length++;
        else
            g_array_append_val(stretches, next);
        i += next.length * next.rounds;
    }
    return stretches;
}

static char *loop_text(const Story *story, Stretch loop)
{
    g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
    add_clauses(story, loop.runs, loop.length, clauses);
    g_autofree char *list = text_list(clauses, " and ");
    return g_strdup_printf("%s (%s over)", list, times_text(loop.rounds).text);
}

static void add_subgoals(const Story *story, Stretch stretch, GArray *subgoals)
{
    const Run *end = stretch.runs + stretch.length * stretch.rounds;
    if (stretch.rounds > 1) {
        subgoals_add(subgoals, stretch.runs->first, end[-1].last, loop_text(story, stretch));
        return;
    }
    for (const Run *run = stretch.runs; run < end;) {
        size_t length = clause_length(story, run, MIN((size_t)(end - run), MAX_SUBGOAL_ITEMS));
        subgoals_add(subgoals, run->first, run[length - 1].last, clause_text(story, run, length));
        run += length;
    }
}

/* One run for each distinct step among the first `count` runs, with all its times. The caller frees
 * the array. */
static GArray *tally_runs(const Story *story, size_t count)
{
    GArray *tally = g_array_new(false, false, sizeof(Run));
    for (size_t i = 0; i < count; i++) {
        const Run *run = &g_array_index(story->runs, Run, i);
        if (run->step == tally->len) { /* steps are numbered as they first occur */
            g_array_append_vals(tally, run, 1);
        } else {
            g_array_index(tally, Run, run->step).times += run->times;
            g_array_index(tally, Run, run->step).last = run->last;
            g_array_index(tally, Run, run->step).scattered = true;
        }
    }
    return tally;
}

/* Why a step is worth telling: the lower, the more so. */
typedef struct {
    Run *run;
    bool is_plain;   /* it is no part of the start or the ending, no outcome and no trouble */
    size_t sessions; /* that have it */
} Interest;

static int compare_interest(const void *a, const void *b)
{
    const Interest *one = a;
    const Interest *other = b;
    if (one->is_plain != other->is_plain)
        return ORDER(one->is_plain, other->is_plain);
    return one->sessions != other->sessions ? ORDER(one->sessions, other->sessions)
                                            : ORDER(other->run->last, one->run->last);
}

static Interest interest_of(const Story *story, const StepCounts *counts, Run *run)
{
    size_t ending = story->runs->len - MIN(story->runs->len, LAST_STEPS_KEPT);
    uint32_t key = counts ? string_table_find(counts->keys, story->keys->items[run->step]) : 0;
    return (Interest){run,
                      run->step > 0 && run->last < g_array_index(story->runs, Run, ending).first &&
                          event_name_sense(step_of(story, run)->name) <= SENSE_PLAIN,
                      counts && key != NO_STRING ? g_array_index(counts->sessions, size_t, key)
                                                 : 1};
}

/* Takes the commonest steps out of a tally that is too long, and returns how many. */
static size_t omit_common_steps(const Story *story, const StepCounts *counts, GArray *tally)
{
    size_t count = tally->len;
    g_autofree Interest *interests = g_new(Interest, count + 1);
    for (size_t i = 0; i < count; i++)
        interests[i] = interest_of(story, counts, &g_array_index(tally, Run, i));
    qsort(interests, count, sizeof(Interest), compare_interest);
    size_t rare = MAX(counts ? counts->total * RARE_PERCENT / 100 : 0, 1);
    size_t kept = MIN(count, STORY_STEPS);
    while (kept < MIN(count, MAX_STORY_STEPS) &&
           (!interests[kept].is_plain || interests[kept].sessions <= rare))
        kept++;
    if (kept + 1 >= count) /* one step is shorter than saying that it is omitted */
        return 0;
    for (size_t i = kept; i < count; i++)
        interests[i].run->times = 0;
    for (size_t from = 0, to = 0; from < count; from++)
        if (g_array_index(tally, Run, from).times > 0)
            g_array_index(tally, Run, to++) = g_array_index(tally, Run, from);
    g_array_set_size(tally, (unsigned)kept);
    return count - kept;
}

/* Adds the clauses of a story that cannot be told step by step. */
static void add_overview(const Story *story, const StepCounts *counts, GPtrArray *clauses)
{
    g_autoptr(GArray) tally = tally_runs(story, story->runs->len - 1);
    const Run *ending = last_run(story->runs);
    bool is_repeat = ending->step < tally->len;
    if (is_repeat) /* its count leaves out the ending, so is not of all its times */
        g_array_index(tally, Run, ending->step).scattered = false;
    size_t omitted = omit_common_steps(story, counts, tally);
    add_clauses(story, &g_array_index(tally, Run, 0), tally->len, clauses);
    if (omitted > 0)
        g_ptr_array_add(clauses, g_strdup_printf("took %s along the way",
                                                 text_quantity(omitted, "other step").text));
    g_autofree char *last = clause_text(story, ending, 1);
    g_ptr_array_add(clauses, g_strconcat(is_repeat ? "again " : "", last, NULL));
}

static char *join_clauses(const GPtrArray *clauses)
{
    bool has_commas = false;
    for (size_t i = 0; i < clauses->len; i++)
        has_commas |= strchr(clauses->pdata[i], ',') != NULL;
    GString *sentence = g_string_new(NULL);
    for (size_t i = 0; i < clauses->len; i++) {
        if (i > 0)
            g_string_append_printf(sentence, "%s %s", has_commas ? ";" : ",",
                                   i + 1 == clauses->len ? "then " : "");
        g_string_append(sentence, clauses->pdata[i]);
    }
    return g_string_free(sentence, false);
}

char *story_tell(const Timeline *timeline, const StepCounts *counts, GArray *subgoals)
{
    g_auto(Story) story = story_read(timeline);
    g_autoptr(GArray) stretches = fold_loops(&story);
    size_t length = 0;
    for (size_t i = 0; i < stretches->len; i++) {
        add_subgoals(&story, g_array_index(stretches, Stretch, i), subgoals);
        length += g_array_index(stretches, Stretch, i).length;
    }
    g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
    if (length > STORY_STEPS)
        add_overview(&story, counts, clauses);
    for (size_t i = 0; length <= STORY_STEPS && i < stretches->len; i++) {
        Stretch stretch = g_array_index(stretches, Stretch, i);
        if (stretch.rounds > 1)
            g_ptr_array_add(clauses, loop_text(&story, stretch));
        else
            add_clauses(&story, stretch.runs, stretch.length, clauses);
    }
    return join_clauses(clauses);
}

char *story_outline(const Timeline *timeline)
{
    g_auto(Story) story = story_read(timeline);
    g_autoptr(GArray) tally = tally_runs(&story, story.runs->len);
    for (size_t i = 0; i < tally->len; i++)
        g_array_index(tally, Run, i).times = 1;
    g_autoptr(GPtrArray) clauses = g_ptr_array_new_with_free_func(g_free);
    add_clauses(&story, &g_array_index(tally, Run, 0), tally->len, clauses);
    return join_clauses(clauses);
}

char *story_outcome(const Timeline *timeline)
{
    g_auto(Story) story = story_read(timeline);
    Run outcome = *last_run(story.runs);
    EventSense best = SENSE_BOOKKEEPING;
    for (size_t i = 0; i < story.runs->len; i++) {
        const Run *run = &g_array_index(story.runs, Run, i);
        const char *name = step_of(&story, run)->name;
        EventSense sense = event_name_is_leaving(name) ? SENSE_BOOKKEEPING : event_name_sense(name);
        if (sense == SENSE_CONVERSION || (best != SENSE_CONVERSION && sense != SENSE_BOOKKEEPING)) {
            outcome = *run;
            best = sense;
        }
    }
    outcome.times = 1;
    return clause_text(&story, &outcome, 1);
}

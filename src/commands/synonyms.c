/* synonyms and align: different routes to one end. */
#include "commands/values.h"

#include "analysis/summaries.h"
#include "analysis/synonyms.h"
#include "lexicon/describe.h"

#define DEFAULT_THRESHOLD 0.6

enum { DEFAULT_PAIRS = 2000 };

static void add_pair(Table *table, const Synonym *pair)
{
    g_autofree char *a = span_name(pair->a);
    g_autofree char *b = span_name(pair->b);
    g_autofree char *quoted_a = text_shell_word(a);
    g_autofree char *quoted_b = text_shell_word(b);
    size_t steps_a = pair->a->route.count;
    size_t steps_b = pair->b->route.count;
    Value link = table_printf(table, "align -- %s %s", quoted_a, quoted_b);
    const char *place_a = pair->a->session->interface;
    const char *place_b = pair->b->session->interface;
    bool elsewhere = g_strcmp0(place_a, place_b) != 0;
    Value places = place_a && place_b
                       ? table_printf(table, "%s%s%s", place_a, elsewhere ? ", " : "",
                                      elsewhere ? place_b : "")
                       : value_null();
    table_add(table,
              VALUES(value_text(pair->a->first_step ? "subgoal" : "session"), value_text(a),
                     value_text(b), value_real(pair->similarity),
                     value_text(synonym_kind_name(pair->kind)),
                     table_printf(table, "%zu:%zu", steps_a, steps_b), places, value_count(steps_a),
                     value_count(steps_b),
                     value_text(steps_a == steps_b  ? NULL
                                : steps_a < steps_b ? a
                                                    : b),
                     value_text(pair->a->summary), value_text(pair->b->summary), link, link));
}

static bool run_synonyms(Call *call, GError **error)
{
    double threshold = call_real(call, "threshold", DEFAULT_THRESHOLD);
    const char *spans = call_flag(call, "spans") ? call_text(call, "spans") : "both";
    Table *table = result_add_table(
        call->result, text_short("synonyms · similarity %g or more", threshold).text,
        COLUMNS(COLUMN("span", .quiet = true), COLUMN("a"), COLUMN("b"),
                COLUMN("similarity", FORMAT_SCORE, .heading = "cosine"), COLUMN("kind"),
                COLUMN("steps", .use = USE_DISPLAY), COLUMN("interfaces", .spare = true),
                COLUMN("steps_a", .use = USE_DATA), COLUMN("steps_b", .use = USE_DATA),
                COLUMN("shorter", .use = USE_DATA),
                COLUMN("summary_a", .heading = "summary of a", .prose = true, .spare = true),
                COLUMN("summary_b", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    size_t compared = 0;
    for (int of_subgoals = 0; of_subgoals <= 1; of_subgoals++) {
        if (g_str_equal(spans, of_subgoals ? "sessions" : "subgoals"))
            continue;
        g_autoptr(Synonyms) found = synonyms_find(&call->study, of_subgoals, threshold,
                                                  call_count(call, "top", DEFAULT_PAIRS), error);
        if (!found)
            return false;
        for (size_t i = 0; i < found->pairs->len; i++)
            add_pair(table, &g_array_index(found->pairs, Synonym, i));
        if (found->total > found->pairs->len)
            result_note(call->result, "listed the most similar %s of %s pairs of %s (--top)",
                        text_count(found->pairs->len).text, text_count((int64_t)found->total).text,
                        of_subgoals ? "sub-goals" : "sessions");
        compared += found->spans->len;
    }
    if (table->row_count == 0)
        result_note(
            call->result,
            compared
                ? "no two routes are that similar; a lower --threshold finds more"
                : "synonyms need actions on labelled UI elements, and these sessions have none");
    result_offer(call->result, "spans", "both sessions subgoals", spans);
    result_offer(call->result, "threshold", "0.4 0.5 0.6 0.7 0.8 0.9",
                 text_short("%g", threshold).text);
    return true;
}

const Command synonyms_command = {
    .name = "synonyms",
    .summary = "list different routes whose summaries say the same",
    .details = "Similarity is the cosine of the summaries' weighted words. Kinds: strategy (one "
               "interface, different actions), usability (different interfaces and operations) and "
               "pattern (different interfaces, the same operations). Pairs of sessions come first, "
               "then pairs of sub-goals.",
    .options = OPTIONS(OPTION("threshold", OPTION_REAL, "T",
                              "the least similarity (default " G_STRINGIFY(DEFAULT_THRESHOLD) ")",
                              .most = 1),
                       OPTION("spans", OPTION_CHOICE, "both sessions subgoals", "what to compare"),
                       OPTION("top", OPTION_COUNT, "N", "how many pairs of each (default 2000)",
                              .least = 1, .most = 1e9)),
    .needs = NEEDS_SESSIONS,
    .run = run_synonyms,
};

/* One of the two routes. */
typedef struct {
    Selection *one;
    Timeline *timeline;
    GArray *actions;
    Route route;
    Range steps;
} Side;

static void side_clear(Side *side)
{
    g_clear_pointer(&side->one, selection_free);
    g_clear_pointer(&side->timeline, timeline_free);
    g_clear_pointer(&side->actions, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_load(const Call *call, const char *name, Side *side, GError **error)
{
    side->one = span_load(call, name, &side->steps, error);
    if (!side->one)
        return false;
    side->timeline = session_timeline(call->study.workspace, side->one->sessions);
    side->actions = timeline_actions(side->timeline, side->steps.first,
                                     side->steps.first ? side->steps.last : side->timeline->count);
    side->route = (Route){side->one->sessions->interface, &g_array_index(side->actions, Event, 0),
                          side->actions->len};
    return side->actions->len > 0 ||
           fail_as(error, ERROR_NO_DATA, "%s has no actions to align", name);
}

static Short side_heading(const Side *side, char letter)
{
    const char *place = side->route.interface;
    return text_short("%c: %s%s%s", letter, text_quantity(side->route.count, "step").text,
                      place ? " on " : "", place ? place : "");
}

static Value step_words(Table *table, const Route *route, const Event *step)
{
    g_autofree char *words = step ? abbreviate_action(step) : NULL;
    return step ? value_secret_if(key_is_printable(step->name) ||
                                      action_is_draft(route->steps, route->count,
                                                      (size_t)(step - route->steps)),
                                  table_printf(table, "%s", words))
                : value_null();
}

/* The step in its session of an action of the route. */
static size_t step_of(const Side *side, const Event *action)
{
    size_t step = MAX(side->steps.first, 1) - 1;
    for (ptrdiff_t left = action - side->route.steps;
         side->timeline->events[step].kind != EVENT_ACTION || left-- > 0;)
        step++;
    return step + 1;
}

static void add_facts(const Call *call, const Side *a, const Side *b)
{
    Table *facts = facts_new(call->result, "the two routes");
    const Side *sides[2] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        const Session *session = sides[i]->one->sessions;
        g_autoptr(Summary) summary = summary_get(&call->study, session, sides[i]->timeline);
        g_autofree char *both =
            g_strconcat(call_argument(call, i), sides[i]->steps.first ? ", part of: " : ": ",
                        summary->sentence, NULL);
        facts_add(facts, i == 0 ? "a" : "b", both);
    }
}

static bool run_align(Call *call, GError **error)
{
    g_auto(Side) a = {0};
    g_auto(Side) b = {0};
    if (!side_load(call, call_argument(call, 0), &a, error) ||
        !side_load(call, call_argument(call, 1), &b, error))
        return false;
    g_autoptr(GArray) aligned = routes_align(&a.route, &b.route, error);
    if (!aligned)
        return false;
    size_t difference = MAX(a.route.count, b.route.count) - MIN(a.route.count, b.route.count);
    Short verdict = difference
                        ? text_short("%c is %s shorter", a.route.count < b.route.count ? 'a' : 'b',
                                     text_quantity(difference, "step").text)
                        : text_short("equally long");
    Table *table = result_add_table(
        call->result,
        text_short("%s · %s", synonym_kind_name(routes_kind(&a.route, &b.route)), verdict.text)
            .text,
        COLUMNS(COLUMN("a", .heading = side_heading(&a, 'a').text, .prose = true),
                COLUMN("match", .heading = " ", .quiet = true),
                COLUMN("b", .heading = side_heading(&b, 'b').text, .prose = true), OPEN_COLUMN));
    static const char *const signs[] = {[LIKENESS_NONE] = NULL,
                                        [LIKENESS_OPERATION] = "·",
                                        [LIKENESS_WORDS] = "≈",
                                        [LIKENESS_SAME] = "="};
    for (size_t i = 0; i < aligned->len; i++) {
        AlignedStep step = g_array_index(aligned, AlignedStep, i);
        const Side *side = step.a ? &a : &b;
        table_add(table,
                  VALUES(step_words(table, &a.route, step.a), value_text(signs[step.likeness]),
                         step_words(table, &b.route, step.b),
                         command_link(table, side->one->sessions->reference, "show --at %zu",
                                      step_of(side, step.a ? step.a : step.b))));
    }
    add_facts(call, &a, &b);
    return true;
}

const Command align_command = {
    .name = "align",
    .arguments = "A B",
    .least = 2,
    .most = 2,
    .completion = COMPLETE_SESSION,
    .summary = "set two routes side by side, step by step",
    .details =
        "A and B are sessions, or parts of them as SESSION:FIRST-LAST. Between two steps, = marks "
        "the same step, a wavy sign one with a word in common, and a dot the same operation.",
    .needs = NEEDS_WORKSPACE,
    .run = run_align,
};

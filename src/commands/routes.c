/* routes and align: some routes in a list, and two of them step by step. */
#include "commands/routes.h"

#include "analysis/search/spans.h"
#include "analysis/summaries/summaries.h"
#include "commands/arguments.h"
#include "lexicon/describe.h"

enum { MAX_PAIRED = 20 }; /* routes */

Value routes_link(Table *table, const GPtrArray *names, bool brief)
{
    g_autoptr(GString) line = g_string_new(brief ? "routes --brief --" : "routes --");
    for (size_t i = 0; i < MIN(names->len, MAX_ROUTES); i++) {
        g_autofree char *quoted = text_shell_word(names->pdata[i]);
        text_append_item(line, " ", quoted);
    }
    return table_printf(table, "%s", line->str);
}

Value align_link(Table *table, const char *a, const char *b)
{
    g_autofree char *quoted_a = text_shell_word(a);
    g_autofree char *quoted_b = text_shell_word(b);
    return table_printf(table, "align -- %s %s", quoted_a, quoted_b);
}

/* A route that the user has named. */
typedef struct {
    Selection *one;
    Timeline *timeline;
    GArray *actions;
    Route route;
    StepRange steps;
    const char *name;
} Side;

static void side_clear(void *data)
{
    Side *side = data;
    g_clear_pointer(&side->one, selection_free);
    g_clear_pointer(&side->timeline, timeline_free);
    g_clear_pointer(&side->actions, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_load(const CommandContext *context, const char *name, Side *side, GError **error)
{
    side->name = name;
    side->one = session_range_load(context, name, &side->steps, error);
    if (!side->one)
        return false;
    side->timeline = session_timeline(context->study.workspace, side->one->sessions);
    side->actions = timeline_actions(side->timeline, side->steps.first,
                                     side->steps.first ? side->steps.last : side->timeline->count);
    side->route = (Route){side->one->sessions->interface, &g_array_index(side->actions, Event, 0),
                          side->actions->len};
    return side->actions->len > 0 ||
           fail_as(error, ERROR_NO_DATA, "%s has no actions, so it is no route", name);
}

static SmallString side_heading(const Side *side, char letter)
{
    const char *place = side->route.interface;
    return small_printf("%c: %s%s%s", letter, text_quantity(side->route.count, "step").text,
                        place ? " on " : "", place ? place : "");
}

static Value step_words(Table *table, const Route *route, const Event *step)
{
    g_autofree char *words = step ? abbreviate_action(step) : NULL;
    return step ? value_secret_if(key_is_printable(step->name) ||
                                      action_is_partial_input(route->steps, route->count,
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

static void add_facts(const CommandContext *context, const Side *a, const Side *b)
{
    Table *facts = fact_table_new(context->result, "the two routes");
    const Side *sides[2] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        const Session *session = sides[i]->one->sessions;
        g_autoptr(Summary) summary = summary_get(&context->study, session, sides[i]->timeline);
        g_autofree char *both =
            g_strconcat(command_argument(context, i), sides[i]->steps.first ? ", part of: " : ": ",
                        summary->sentence, NULL);
        fact_table_add(facts, i == 0 ? "a" : "b", both);
    }
}

static bool run_align(CommandContext *context, GError **error)
{
    g_auto(Side) a = {0};
    g_auto(Side) b = {0};
    if (!side_load(context, command_argument(context, 0), &a, error) ||
        !side_load(context, command_argument(context, 1), &b, error))
        return false;
    g_autoptr(GArray) aligned = routes_align(&a.route, &b.route, error);
    if (!aligned)
        return false;
    size_t difference = MAX(a.route.count, b.route.count) - MIN(a.route.count, b.route.count);
    SmallString verdict =
        difference ? small_printf("%c is %s shorter", a.route.count < b.route.count ? 'a' : 'b',
                                  text_quantity(difference, "step").text)
                   : small_printf("equally long");
    Table *table = result_add_table(
        context->result,
        small_printf("%s · %s", synonym_kind_name(routes_kind(&a.route, &b.route)), verdict.text)
            .text,
        COLUMNS(COLUMN("a", .heading = side_heading(&a, 'a').text, .long_text = true),
                COLUMN("match", .heading = " ", .dim = true),
                COLUMN("b", .heading = side_heading(&b, 'b').text, .long_text = true),
                OPEN_COLUMN));
    static const char *const signs[] = {[STEP_MATCH_NONE] = NULL,
                                        [STEP_MATCH_OPERATION] = "·",
                                        [STEP_MATCH_WORDS] = "≈",
                                        [STEP_MATCH_SAME] = "="};
    for (size_t i = 0; i < aligned->len; i++) {
        AlignedStep step = g_array_index(aligned, AlignedStep, i);
        const Side *side = step.a ? &a : &b;
        table_add(table, VALUES(step_words(table, &a.route, step.a), value_text(signs[step.match]),
                                step_words(table, &b.route, step.b),
                                command_link(table, side->one->sessions->reference, "show --at %zu",
                                             step_of(side, step.a ? step.a : step.b))));
    }
    add_facts(context, &a, &b);
    return true;
}

const Command align_command = {
    .name = "align",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .completion = COMPLETE_SESSION,
    .summary = "set two routes side by side, step by step",
    .details =
        "A and B are sessions, or parts of them as SESSION:FIRST-LAST. Between two steps, = marks "
        "the same step, a wavy sign one with a word in common, and a dot the same operation.",
    .needs = NEEDS_WORKSPACE,
    .run = run_align,
};

static int compare_sides(const void *a, const void *b)
{
    return ORDER(((const Side *)a)->route.count, ((const Side *)b)->route.count);
}

static void add_pairs(Result *result, const Side *sides, size_t count)
{
    Table *table =
        result_add_table(result, count > MAX_PAIRED ? "any two of the shortest" : "any two",
                         COLUMNS(COLUMN("a"), COLUMN("b"), COLUMN("kind"), COLUMN("steps"),
                                 COLUMN("interfaces"), OPEN_COLUMN, PREVIEW_COLUMN));
    table->row_limit = 10;
    for (const Side *a = sides; a < sides + MIN(count, MAX_PAIRED); a++) {
        for (const Side *b = a + 1; b < sides + MIN(count, MAX_PAIRED); b++) {
            Value link = align_link(table, a->name, b->name);
            table_add(
                table,
                VALUES(value_text(a->name), value_text(b->name),
                       value_text(synonym_kind_name(routes_kind(&a->route, &b->route))),
                       table_printf(table, "%zu:%zu", a->route.count, b->route.count),
                       a->route.interface && b->route.interface ? table_printf(table, "%s, %s",
                                                                               a->route.interface,
                                                                               b->route.interface)
                                                                : value_null(),
                       link, link));
        }
    }
}

static bool run_routes(CommandContext *context, GError **error)
{
    size_t count = context->invocation->arguments->len;
    g_autoptr(GArray) all =
        g_array_set_size(g_array_new(false, true, sizeof(Side)), (unsigned)count);
    g_array_set_clear_func(all, side_clear);
    Side *sides = &g_array_index(all, Side, 0);
    for (size_t i = 0; i < count; i++)
        if (!side_load(context, command_argument(context, i), &sides[i], error))
            return false;
    g_array_sort(all, compare_sides);
    Table *table = result_add_table(
        context->result, "routes, the shortest first",
        COLUMNS(COLUMN("route"), COLUMN("participant", .optional = true), COLUMN("interface"),
                COLUMN("steps", FORMAT_COUNT), COLUMN("summary", .long_text = true), OPEN_COLUMN,
                PREVIEW_COLUMN));
    for (size_t i = 0; i < count; i++) {
        const Session *session = sides[i].one->sessions;
        g_autofree char *stored =
            sides[i].steps.first ? NULL : summary_of(&context->study, session);
        g_autofree char *made = stored ? NULL : route_summary(&sides[i].route);
        Value link = count > 1 ? align_link(table, sides[i].name, sides[i == 0].name)
                               : command_link(table, sides[i].name, "show");
        table_add(table, VALUES(value_text(sides[i].name), value_text(session->participant),
                                value_text(session->interface), value_count(sides[i].route.count),
                                value_text(stored ? summary_without_site(stored, session) : made),
                                link, link));
    }
    if (!option_given(context, "brief"))
        add_pairs(context->result, sides, count);
    return true;
}

const Command routes_command = {
    .name = "routes",
    .arguments = "ROUTE...",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_SESSION,
    .summary = "list some routes by length, to align any two",
    .details = "Each is a session, or SESSION:FIRST-LAST. An intention of `synonyms` and the "
               "answer of `find` open this.",
    .options =
        OPTIONS(OPTION("brief", OPTION_FLAG, NULL, "leave the pairs out", .plain_view = true)),
    .needs = NEEDS_WORKSPACE,
    .unlisted = true,
    .run = run_routes,
};

/* routes and align: some routes in a list, and two of them step by step. */
#include "commands/routes.h"

#include "analysis/search/session_route.h"
#include "commands/arguments.h"

enum { MAX_PAIRED = 20 }; /* the routes of which every pair is listed */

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
    const char *name; /* as it was typed */
    Selection *one;   /* owns the session */
    SessionRoute loaded;
} RouteArgument;

static void argument_clear(void *data)
{
    RouteArgument *argument = data;
    session_route_clear(&argument->loaded);
    g_clear_pointer(&argument->one, selection_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouteArgument, argument_clear)

static bool argument_load(const CommandContext *context, const char *name, RouteArgument *argument,
                          GError **error)
{
    StepRange steps = {0};
    argument->name = name;
    argument->one = session_range_load(context, name, &steps, error);
    if (!argument->one)
        return false;
    argument->loaded =
        session_route_load(&context->study, argument->one->sessions, steps.first, steps.last);
    return argument->loaded.route.count > 0 ||
           fail_as(error, ERROR_NO_DATA, "%s has no actions, so it is no route", name);
}

static SmallString route_heading(const Route *route, char letter)
{
    const char *interface = route->interface;
    return small_printf("%c: %s%s%s", letter, text_quantity(route->count, "step").text,
                        interface ? " on " : "", interface ? interface : "");
}

/* `step` is NULL for a gap in the alignment. */
static Value step_cell(Table *table, const SessionRoute *route, const Event *step)
{
    if (!step)
        return value_null();
    bool is_typing = false;
    g_autofree char *words = session_route_describe(route, step, &is_typing);
    return value_secret_if(is_typing, table_printf(table, "%s", words));
}

static void add_summary(const Study *study, Table *facts, const char *letter,
                        const RouteArgument *argument)
{
    const SessionRoute *route = &argument->loaded;
    g_autoptr(Summary) summary = summary_get(study, route->session, route->timeline);
    g_autofree char *text = g_strconcat(argument->name, route->first_step ? ", part of: " : ": ",
                                        summary->sentence, NULL);
    fact_table_add(facts, letter, text);
}

static bool run_align(CommandContext *context, GError **error)
{
    g_auto(RouteArgument) a = {0};
    g_auto(RouteArgument) b = {0};
    if (!argument_load(context, command_argument(context, 0), &a, error) ||
        !argument_load(context, command_argument(context, 1), &b, error))
        return false;
    g_autoptr(GArray) aligned = routes_align(&a.loaded.route, &b.loaded.route, error);
    if (!aligned)
        return false;
    size_t difference = MAX(a.loaded.route.count, b.loaded.route.count) -
                        MIN(a.loaded.route.count, b.loaded.route.count);
    SmallString verdict =
        difference ? small_printf("%c is %s shorter",
                                  a.loaded.route.count < b.loaded.route.count ? 'a' : 'b',
                                  text_quantity(difference, "step").text)
                   : small_printf("equally long");
    Table *table = result_add_table(
        context->result,
        small_printf("%s · %s", synonym_kind_name(routes_kind(&a.loaded.route, &b.loaded.route)),
                     verdict.text)
            .text,
        COLUMNS(COLUMN("a", .heading = route_heading(&a.loaded.route, 'a').text, .long_text = true),
                COLUMN("match", .heading = " ", .dim = true),
                COLUMN("b", .heading = route_heading(&b.loaded.route, 'b').text, .long_text = true),
                OPEN_COLUMN));
    static const char *const signs[] = {[STEP_MATCH_NONE] = NULL,
                                        [STEP_MATCH_OPERATION] = "·",
                                        [STEP_MATCH_WORDS] = "≈",
                                        [STEP_MATCH_SAME] = "="};
    for (size_t i = 0; i < aligned->len; i++) {
        AlignedStep step = g_array_index(aligned, AlignedStep, i);
        const SessionRoute *route = step.a ? &a.loaded : &b.loaded;
        table_add(table, VALUES(step_cell(table, &a.loaded, step.a), value_text(signs[step.match]),
                                step_cell(table, &b.loaded, step.b),
                                command_link(table, route->session->reference, "show --at %zu",
                                             session_route_step(route, step.a ? step.a : step.b))));
    }
    Table *facts = fact_table_new(context->result, "the two routes");
    add_summary(&context->study, facts, "a", &a);
    add_summary(&context->study, facts, "b", &b);
    return true;
}

const Command align_command = {
    .name = "align",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .completion = COMPLETE_SESSION,
    .group = GROUP_SEARCH,
    .summary = "set two routes side by side, step by step",
    .details =
        "A and B are sessions, or parts of them as SESSION:FIRST-LAST. Between two steps, = marks "
        "the same step, a wavy sign one with a word in common, and a dot the same operation.",
    .example = "align railhop-7 tablefor-1",
    .compare = "`align` compares the steps of exactly two routes. `routes` lists several by "
               "length, and `synonyms` finds the pairs that are worth aligning.",
    .needs = NEEDS_WORKSPACE,
    .run = run_align,
};

static int compare_lengths(const void *a, const void *b)
{
    return ORDER(((const RouteArgument *)a)->loaded.route.count,
                 ((const RouteArgument *)b)->loaded.route.count);
}

static void add_pair(Table *table, const RouteArgument *a, const RouteArgument *b)
{
    const Route *first = &a->loaded.route;
    const Route *second = &b->loaded.route;
    Value interfaces =
        first->interface && second->interface ? table_printf(table, "%s, %s", first->interface,
                                                             second->interface)
                                              : value_null();
    Value link = align_link(table, a->name, b->name);
    table_add(table, VALUES(value_text(a->name), value_text(b->name),
                            value_text(synonym_kind_name(routes_kind(first, second))),
                            table_printf(table, "%zu:%zu", first->count, second->count), interfaces,
                            link, link));
}

static void add_pairs(Result *result, const RouteArgument *arguments, size_t count)
{
    Table *table =
        result_add_table(result, count > MAX_PAIRED ? "any two of the shortest" : "any two",
                         COLUMNS(COLUMN("a"), COLUMN("b"), COLUMN("kind"), COLUMN("steps"),
                                 COLUMN("interfaces"), OPEN_COLUMN, PREVIEW_COLUMN));
    table->row_limit = 10;
    for (size_t a = 0; a < MIN(count, MAX_PAIRED); a++)
        for (size_t b = a + 1; b < MIN(count, MAX_PAIRED); b++)
            add_pair(table, &arguments[a], &arguments[b]);
}

static bool run_routes(CommandContext *context, GError **error)
{
    size_t count = context->invocation->arguments->len;
    g_autoptr(GArray) all =
        g_array_set_size(g_array_new(false, true, sizeof(RouteArgument)), (unsigned)count);
    g_array_set_clear_func(all, argument_clear);
    RouteArgument *arguments = &g_array_index(all, RouteArgument, 0);
    for (size_t i = 0; i < count; i++)
        if (!argument_load(context, command_argument(context, i), &arguments[i], error))
            return false;
    g_array_sort(all, compare_lengths);
    Table *table = result_add_table(
        context->result, "routes, the shortest first",
        COLUMNS(COLUMN("route"), COLUMN("participant", .optional = true), COLUMN("interface"),
                COLUMN("steps", FORMAT_COUNT), COLUMN("summary", .long_text = true), OPEN_COLUMN,
                PREVIEW_COLUMN));
    for (size_t i = 0; i < count; i++) {
        const Session *session = arguments[i].one->sessions;
        g_autofree char *summary = session_route_summary(&context->study, &arguments[i].loaded);
        /* A row aligns its route with the shortest, and the shortest with the next. */
        Value link = count > 1
                         ? align_link(table, arguments[i].name, arguments[i == 0 ? 1 : 0].name)
                         : command_link(table, arguments[i].name, "show");
        table_add(table, VALUES(value_text(arguments[i].name), value_text(session->participant),
                                value_text(session->interface),
                                value_count(arguments[i].loaded.route.count), value_text(summary),
                                link, link));
    }
    if (!option_given(context, "brief"))
        add_pairs(context->result, arguments, count);
    return true;
}

const Command routes_command = {
    .name = "routes",
    .arguments = "ROUTE...",
    .min_arguments = 1,
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_SESSION,
    .group = GROUP_SEARCH,
    .summary = "list some routes by length, to align any two",
    .details = "Each ROUTE is a session, or SESSION:FIRST-LAST. In the workbench, an intention of "
               "`synonyms` and the answer of `find` open this list.",
    .example = "routes railhop-7 tablefor-1",
    .compare = "`routes` lists routes that you name. `find` and `synonyms` discover them, and "
               "`align` compares two step by step.",
    .options = OPTIONS(
        OPTION("brief", OPTION_FLAG, NULL, "leave out the table of pairs", .plain_view = true)),
    .needs = NEEDS_WORKSPACE,
    .unlisted = true,
    .run = run_routes,
};

/* A recursive descent parser. It reads a chain as a flat list of items, and then attaches each
 * absent term to the steps around it. */
#include "journeys/sequence_pattern.h"

#include "journeys/frustration.h"
#include "journeys/pattern_lexer.h"
#include "util/duration.h"
#include "util/text.h"

enum { MAX_NESTING = 50, COLUMNS_SHOWN = 60 };

typedef struct {
    SequencePattern *pattern;
    const PatternToken *next;
    size_t steps; /* so far, in all chains */
    GError **error;
} Parser;

typedef struct {
    int term;
    bool absent;
    Gap gap; /* from the item before */
    const PatternToken *token;
} Item;

bool pattern_point_at(const char *text, size_t offset, GError **error)
{
    const char *start = text;
    while (g_utf8_strlen(start, text + offset - start) > COLUMNS_SHOWN)
        start = g_utf8_find_next_char(start, NULL);
    g_autofree char *before = g_strndup(start, (size_t)(text + offset - start));
    g_autofree char *line = text_printable(start, false);
    g_autofree char *underline = g_strnfill((size_t)text_width(before), '-');
    error_hint(error, "%s", line);
    return error_hint(error, "%s^", underline);
}

static bool fail_at(const Parser *parser, const PatternToken *token, const char *message)
{
    fail_as(parser->error, ERROR_USAGE, "%s", message);
    return pattern_point_at(parser->pattern->text, token->offset, parser->error);
}

static bool accept(Parser *parser, char kind)
{
    bool found = parser->next->kind == kind;
    parser->next += found;
    return found;
}

static void test_clear(void *data)
{
    ActionTest *test = data;
    g_free(test->text);
    g_strfreev(test->atoms);
}

static int add_term(SequencePattern *pattern)
{
    GArray *tests = g_array_new(false, false, sizeof(ActionTest));
    g_array_set_clear_func(tests, test_clear);
    g_ptr_array_add(pattern->terms, tests);
    return (int)pattern->terms->len - 1;
}

static bool read_word(const Parser *parser, ActionTest *test)
{
    static const struct {
        const char *word;
        Mark mark;
    } marks[] = {{"rage", MARK_RAGE}, {"dead", MARK_DEAD}, {"back", MARK_BACK}};
    const char *word = parser->next->text;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        test->mark |= g_str_equal(word, marks[i].word) ? marks[i].mark : 0;
    test->kind = test->mark ? TEST_MARK : TEST_ACTIVITY;
    return test->mark ||
           (g_ascii_isalpha(*word) &&
            g_ascii_string_to_unsigned(word + 1, 10, 1, UINT32_MAX, NULL, NULL)) ||
           fail_at(parser, parser->next,
                   "after @ comes rage, dead, back, or an activity such as k35");
}

static bool read_test(Parser *parser, GArray *tests)
{
    const PatternToken *token = parser->next;
    ActionTest test = {TEST_NAME, .offset = token->offset};
    if (token->kind == TOKEN_REGEX)
        test.kind = TEST_REGEX;
    else if (token->kind == '*')
        test.kind = TEST_ANY;
    else if (token->kind != TOKEN_NAME && token->kind != TOKEN_WORD)
        return fail_at(parser, token,
                       token->kind == TOKEN_END ? "an action is missing at the end of the pattern"
                                                : "an action's name should come here");
    if (token->kind == TOKEN_WORD && !read_word(parser, &test))
        return false;
    test.text = g_strdup(token->text);
    g_array_append_val(tests, test);
    parser->next++;
    return true;
}

static bool read_alternatives(Parser *parser, GArray *tests, int depth)
{
    do {
        if (depth == MAX_NESTING)
            return fail_at(parser, parser->next, "there are too many brackets");
        if (!accept(parser, '(')) {
            if (!read_test(parser, tests))
                return false;
        } else if (!read_alternatives(parser, tests, depth + 1)) {
            return false;
        } else if (!accept(parser, ')')) {
            fail_at(parser, parser->next, "\"|\" or \")\" should come here");
            return error_hint(parser->error,
                              "brackets hold single actions, as in (card|\"gift card\")");
        }
    } while (accept(parser, '|'));
    return true;
}

static bool read_bound(const Parser *parser, Gap *gap)
{
    const char *text = parser->next->text + strspn(parser->next->text, " ");
    if (*text != '<' && *text != '>')
        return fail_at(parser, parser->next, "a bound starts with <, <=, > or >=, as in [<=30s]");
    bool inclusive = text[1] == '=';
    int64_t bound_us = 0;
    if (!duration_parse(text + 1 + inclusive, &bound_us, parser->error))
        return pattern_point_at(parser->pattern->text, parser->next->offset, parser->error);
    if (*text == '<')
        gap->max_us = MIN(gap->max_us, bound_us - !inclusive);
    else
        gap->min_us = MAX(gap->min_us, bound_us + !inclusive);
    parser->pattern->is_timed = true;
    return true;
}

static bool read_gap(Parser *parser, Gap *gap)
{
    *gap = ANY_GAP;
    gap->direct = !accept(parser, TOKEN_DOTS);
    for (; parser->next->kind == TOKEN_BOUND; parser->next++)
        if (!read_bound(parser, gap))
            return false;
    gap->direct &= !accept(parser, TOKEN_DOTS);
    return true;
}

static bool ends_chain(const Parser *parser)
{
    return parser->next->kind == TOKEN_END || parser->next->kind == '&' ||
           parser->next->kind == ')';
}

/* Appends the item, as many times as its count says. */
static bool read_item(Parser *parser, Gap gap, GArray *items)
{
    Item item = {.gap = gap, .token = parser->next};
    guint64 count = 1;
    if (accept(parser, '^')) {
        item.term = TERM_START;
        if (items->len > 0)
            return fail_at(parser, item.token,
                           "^ is the session's start, so nothing comes before it");
    } else if (accept(parser, '$')) {
        item.term = TERM_END;
        if (!ends_chain(parser))
            return fail_at(parser, item.token, "$ is the session's end, so nothing comes after it");
    } else {
        item.absent = accept(parser, '!');
        item.term = add_term(parser->pattern);
        if (!read_alternatives(parser, parser->pattern->terms->pdata[item.term], 0))
            return false;
        const PatternToken *times = parser->next;
        if (accept(parser, TOKEN_COUNT) && item.absent)
            return fail_at(parser, times,
                           "an absent action has no count; !(A{3}) is never three in a row");
        if (times->kind == TOKEN_COUNT &&
            !g_ascii_string_to_unsigned(times->text, 10, 1, UINT32_MAX, &count, NULL))
            return fail_at(parser, times, "a count is one whole number from 1, as in A{3}");
    }
    parser->steps += count;
    if (parser->steps > MAX_PATTERN_STEPS)
        return fail_at(parser, item.token, "a pattern has at most 10,000 steps");
    for (; count > 0; count--, item.gap = (Gap){true, -1, NO_LIMIT})
        g_array_append_val(items, item);
    return true;
}

static void add_absence(Chain *chain, int term, Gap gap, bool before_next)
{
    Absence absence = {term, gap, before_next, chain->steps->len - !before_next};
    g_array_append_val(chain->absences, absence);
}

/* Moves a term's tests to the step's forbidden term. */
static void forbid(SequencePattern *pattern, ChainStep *step, int term)
{
    if (step->forbidden == NO_TERM) {
        step->forbidden = term;
        return;
    }
    size_t count = 0;
    g_autofree ActionTest *tests = g_array_steal(pattern->terms->pdata[term], &count);
    g_array_append_vals(pattern->terms->pdata[step->forbidden], tests, (unsigned)count);
}

/* Adds `count` absent items, and then the step that follows them, if `has_step`. */
static bool add_items(Parser *parser, Chain *chain, const Item *items, size_t count, bool has_step)
{
    bool has_earlier = chain->steps->len > 0;
    ChainStep step = {has_step ? items[count].term : NO_TERM,
                      count || !has_earlier ? ANY_GAP : items->gap, NO_TERM};
    for (size_t i = 0; i < count; i++) {
        bool is_last = i + 1 == count;
        Gap before = i > 0 || has_earlier ? items[i].gap : ANY_GAP;
        Gap after = !is_last || has_step ? items[i + 1].gap : ANY_GAP;
        if (after.direct && (before.direct || !is_last)) {
            fail_at(parser, items[i].token, "it is unclear where this action is absent");
            return error_hint(parser->error,
                              "write A .. !X .. B for none between, or !(X|Y) for neither");
        }
        if (before.direct || !has_step)
            add_absence(chain, items[i].term, before, false);
        else if (after.direct || !has_earlier)
            add_absence(chain, items[i].term, after, true);
        else
            forbid(parser->pattern, &step, items[i].term);
        for (int side = 0; side < 2 && has_earlier; side++) {
            Gap gap = side ? after : before;
            if (!gap.direct)
                step.gap = (Gap){false, MAX(step.gap.min_us, gap.min_us),
                                 MIN(step.gap.max_us, gap.max_us)};
        }
    }
    if (has_step)
        g_array_append_val(chain->steps, step);
    return true;
}

static bool read_chain(Parser *parser, Chain *chain)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(Item));
    do {
        Gap gap = ANY_GAP;
        if ((list->len > 0 && !read_gap(parser, &gap)) || !read_item(parser, gap, list))
            return false;
    } while (!ends_chain(parser));
    const Item *items = (const Item *)(void *)list->data;
    bool has_step = false;
    for (size_t i = 0; i < list->len; i++)
        has_step |= !items[i].absent;
    if (!has_step) /* so "!X" is "^ .. !X" */
        g_array_append_vals(chain->steps, &(ChainStep){TERM_START, ANY_GAP, NO_TERM}, 1);
    for (size_t first = 0, end = 0; first < list->len; first = ++end) {
        while (end < list->len && items[end].absent)
            end++;
        if (!add_items(parser, chain, items + first, end - first, end < list->len))
            return false;
    }
    return true;
}

/* Whether "!(" starts a whole chain that must not fit, and not an absent choice of actions. */
static bool negates_chain(const PatternToken *token)
{
    if (token[0].kind != '!' || token[1].kind != '(')
        return false;
    int depth = 0;
    for (token++; token->kind != TOKEN_END; token++) {
        depth += (token->kind == '(') - (token->kind == ')');
        if (depth == 0)
            return token[1].kind == TOKEN_END || token[1].kind == '&';
    }
    return false;
}

static void chain_clear(void *data)
{
    g_array_unref(((Chain *)data)->steps);
    g_array_unref(((Chain *)data)->absences);
}

static bool read_branch(Parser *parser)
{
    Chain chain = {g_array_new(false, false, sizeof(ChainStep)),
                   g_array_new(false, false, sizeof(Absence)), negates_chain(parser->next)};
    g_array_append_val(parser->pattern->chains, chain);
    parser->next += chain.negated ? 2 : 0;
    return read_chain(parser, &chain) && (!chain.negated || accept(parser, ')') ||
                                          fail_at(parser, parser->next, "\")\" should come here"));
}

SequencePattern *sequence_pattern_parse(const char *text, GError **error)
{
    g_autoptr(SequencePattern) pattern = g_new(SequencePattern, 1);
    *pattern = (SequencePattern){g_utf8_make_valid(text, -1),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                                 g_array_new(false, false, sizeof(Chain)), false};
    g_array_set_clear_func(pattern->chains, chain_clear);
    g_autoptr(GArray) tokens = pattern_tokenise(pattern->text, error);
    if (!tokens)
        return NULL;
    Parser parser = {pattern, (const PatternToken *)(void *)tokens->data, 0, error};
    do {
        if (!read_branch(&parser))
            return NULL;
    } while (accept(&parser, '&'));
    if (parser.next->kind == TOKEN_END)
        return g_steal_pointer(&pattern);
    fail_at(&parser, parser.next, "this \")\" closes no \"(\"");
    return NULL;
}

void sequence_pattern_free(SequencePattern *pattern)
{
    g_free(pattern->text);
    g_ptr_array_unref(pattern->terms);
    g_array_unref(pattern->chains);
    g_free(pattern);
}

bool sequence_pattern_is_step(const SequencePattern *pattern)
{
    const Chain *chain = &g_array_index(pattern->chains, Chain, 0);
    return pattern->chains->len == 1 && !chain->negated && chain->steps->len == 1 &&
           chain->absences->len == 0 && g_array_index(chain->steps, ChainStep, 0).term >= 0;
}

char *pattern_quote(const char *name)
{
    if (pattern_is_bare_name(name))
        return g_strdup(name);
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), false);
}

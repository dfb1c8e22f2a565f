/* The condition is cut into tokens, and the tokens at AND, OR and the like into predicates. Each
 * predicate is cut at its comparison operator. Parentheses are rewritten recursively. */
#include "store/where_rewriter.h"

#include "store/goals.h"
#include "store/sessions.h"
#include "util/pattern.h"
#include "util/text.h"

#include <sqlite3.h>

enum { MAX_LIST_ITEMS = 100 }; /* a longer list after IN is left to SQLite's index */

#define TOKEN                                                                                      \
    "--[^\\n]*+|/\\*(?s:.*?)(?:\\*/|$)"                                                            \
    "|[xX]?(?:'[^']*+')++|(?:\"[^\"]*+\")++|(?:`[^`]*+`)++|\\[[^\\]]*+\\]"                         \
    "|\\d{1,4}+([-/])\\d\\d?\\1\\d{1,4}+"                                                          \
    "|(?:\\d++\\.?\\d*+|\\.\\d++)[eE][-+]\\d++|\\.?\\d[\\w.]*+|[\\w$[:^ascii:]]++"                 \
    "|<[=><]|>[=>]|[=!]=|\\|\\||->>?|\\S"
#define CONNECTIVES "and or when then else ,"
#define ORDERINGS "< <= > >="
#define EQUALITIES "= == <> != is"
#define MATCHES "like glob regexp match"
#define START_AS_DATE "datetime(start_us / 1000000, 'unixepoch')"
#define ARITHMETIC "+ - * / %"
#define NUMERIC_FUNCTIONS                                                                          \
    "abs round sign floor ceil ceiling sqrt ln log log2 log10 exp pow power mod"

typedef struct {
    char *text;
    char *word;     /* the text in lower case */
    size_t partner; /* of "(" or CASE: the index of its ")" or END; otherwise its own */
} Token;

typedef struct {
    const Token *tokens;
    const StringTable *text_columns;
    GString *sql;
} Rewriter;

/* The tokens from `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} TokenRange;

static void token_clear(void *data)
{
    g_free(((Token *)data)->text);
    g_free(((Token *)data)->word);
}

static GArray *tokenise(const char *condition, GError **error)
{
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
    g_array_set_clear_func(tokens, token_clear);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(size_t));
    g_autoptr(Pattern) pattern = pattern_new(TOKEN, CASE_EXACT, NULL);
    size_t length = strlen(condition);
    for (size_t start = 0, end = 0; pattern_find(pattern, condition, length, end, &start, &end);) {
        if (g_str_has_prefix(condition + start, "--") || g_str_has_prefix(condition + start, "/*"))
            continue;
        Token token = {g_strndup(condition + start, end - start),
                       g_ascii_strdown(condition + start, (gssize)(end - start)), tokens->len};
        g_array_append_val(tokens, token);
        if (g_ascii_isdigit(*token.word) && strpbrk(token.word, "-/") && !strchr(token.word, 'e')) {
            fail(error, "SQL takes %s for arithmetic\n  write a date in quotes, as '2024-03-01'",
                 token.text);
            return NULL;
        }
        if (word_in_list(token.word, "( case"))
            g_array_append_val(open, token.partner);
        if (open->len == 0 && g_str_equal(token.word, ")")) {
            fail(error, "a \")\" closes no \"(\"");
            return NULL;
        }
        if (open->len == 0 || !word_in_list(token.word, ") end"))
            continue;
        Token *opening = &g_array_index(tokens, Token, g_array_index(open, size_t, open->len - 1));
        if (g_str_equal(opening->word, "(") == g_str_equal(token.word, ")")) {
            opening->partner = token.partner;
            g_array_set_size(open, open->len - 1);
        }
    }
    return g_steal_pointer(&tokens);
}

static bool token_is(const Rewriter *rewriter, size_t index, const char *words)
{
    return word_in_list(rewriter->tokens[index].word, words);
}

/* The first token outside parentheses that is one of the words; the range's end if there is none.
 */
static size_t find_token(const Rewriter *rewriter, TokenRange range, const char *words)
{
    size_t index = range.first;
    while (index < range.end && !token_is(rewriter, index, words))
        index = rewriter->tokens[index].partner + 1;
    return MIN(index, range.end);
}

static bool is_group(const Rewriter *rewriter, TokenRange range)
{
    return range.first < range.end && token_is(rewriter, range.first, "(") &&
           rewriter->tokens[range.first].partner == range.end - 1;
}

static TokenRange inside(TokenRange group)
{
    return (TokenRange){group.first + 1, group.end - 1};
}

static bool is_subquery(const Rewriter *rewriter, TokenRange range)
{
    return range.first < range.end && token_is(rewriter, range.first, "select with values");
}

/* A column's name in lower case, without its quotes. The caller frees it. */
static char *column_name(const Token *token)
{
    if (!strchr("\"`[", *token->word))
        return g_strdup(token->word);
    GString *name = g_string_new_len(token->word + 1, (gssize)MAX(strlen(token->word), 2) - 2);
    g_string_replace(name, "\"\"", "\"", 0);
    return g_string_free(name, false);
}

static bool is_text_column(const Rewriter *rewriter, size_t index)
{
    g_autofree char *name = column_name(&rewriter->tokens[index]);
    return string_table_find(rewriter->text_columns, name) != NO_STRING;
}

static void emit(Rewriter *rewriter, const char *text)
{
    text_append_item(rewriter->sql, " ", text);
}

static void emit_verbatim(Rewriter *rewriter, TokenRange range)
{
    for (size_t i = range.first; i < range.end; i++)
        emit(rewriter, rewriter->tokens[i].text);
}

/* Emits the operand's source argument: its SQL as a string, or NULL for a literal (see
 * where_functions.h). */
static void emit_source(Rewriter *rewriter, TokenRange operand)
{
    g_autoptr(GString) source = g_string_new(NULL);
    bool literal = true;
    for (size_t i = operand.first; i < operand.end; i++) {
        const Token *token = &rewriter->tokens[i];
        literal &=
            strchr("'.0123456789", *token->word) || token_is(rewriter, i, ARITHMETIC " ( ) null");
        g_autofree char *name = column_name(token);
        g_string_append(source, name);
    }
    char *quoted = sqlite3_mprintf(", %Q", literal ? NULL : source->str);
    emit(rewriter, quoted);
    sqlite3_free(quoted);
}

static void emit_call(Rewriter *rewriter, const char *opening, size_t column)
{
    emit(rewriter, opening);
    emit(rewriter, rewriter->tokens[column].text);
    emit_source(rewriter, (TokenRange){column, column + 1});
    emit(rewriter, ")");
}

static void emit_expression(Rewriter *rewriter, TokenRange range, bool is_condition);

/* Whether SQL would use the token as a number, and so take a text such as "unknown" for 0. */
static bool is_used_as_number(const Rewriter *rewriter, size_t index, size_t end)
{
    bool before = index > 0 && token_is(rewriter, index - 1, ARITHMETIC);
    bool after = index + 1 < end && token_is(rewriter, index + 1, ARITHMETIC);
    bool cast = index + 2 < end && token_is(rewriter, index + 1, "as") &&
                token_is(rewriter, index + 2, "int integer real numeric float double");
    bool argument = index > 1 && token_is(rewriter, index - 1, "(") &&
                    token_is(rewriter, index - 2, NUMERIC_FUNCTIONS);
    return before || after || cast || argument;
}

/* SQLite's date functions do not read microseconds. */
static bool is_start_as_date(const Rewriter *rewriter, size_t index, TokenRange operand)
{
    bool first_argument =
        index > 1 && token_is(rewriter, index - 2, "date time datetime julianday");
    bool after_format = index > 3 && token_is(rewriter, index - 4, "strftime");
    return token_is(rewriter, index, "start_us") && operand.end - operand.first == 1 &&
           (first_argument || after_format);
}

static void emit_operand(Rewriter *rewriter, TokenRange range)
{
    for (size_t i = range.first; i < range.end; i = rewriter->tokens[i].partner + 1) {
        TokenRange whole = {i, rewriter->tokens[i].partner + 1};
        if (is_subquery(rewriter, inside(whole))) {
            emit_verbatim(rewriter, whole);
        } else if (whole.end > i + 1) {
            emit(rewriter, rewriter->tokens[i].text);
            emit_expression(rewriter, inside(whole), false);
            emit(rewriter, rewriter->tokens[whole.end - 1].text);
        } else if (is_start_as_date(rewriter, i, range)) {
            emit(rewriter, START_AS_DATE);
        } else if (is_text_column(rewriter, i) && is_used_as_number(rewriter, i, range.end)) {
            emit_call(rewriter, "where_number(", i);
        } else {
            emit(rewriter, rewriter->tokens[i].text);
        }
    }
}

static void emit_comparison(Rewriter *rewriter, TokenRange a, const char *relation, TokenRange b)
{
    if (*relation == '=' && a.end - a.first == 1 && b.end - b.first == 1 &&
        token_is(rewriter, b.first, "true false")) {
        emit_call(rewriter,
                  token_is(rewriter, b.first, "true") ? "where_truth(" : "NOT where_truth(",
                  a.first);
        return;
    }
    emit(rewriter, small_printf("where_compare('%s',", relation).text);
    emit_operand(rewriter, a);
    emit(rewriter, ",");
    emit_operand(rewriter, b);
    emit_source(rewriter, a);
    emit_source(rewriter, b);
    emit(rewriter, ")");
}

static size_t count_items(const Rewriter *rewriter, TokenRange list)
{
    size_t count = 0;
    for (; list.first < list.end; count++)
        list.first = find_token(rewriter, list, ",") + 1;
    return count;
}

static bool is_short_list(const Rewriter *rewriter, TokenRange range)
{
    if (!is_group(rewriter, range) || is_subquery(rewriter, inside(range)))
        return false;
    size_t count = count_items(rewriter, inside(range));
    return count > 0 && count <= MAX_LIST_ITEMS;
}

static void emit_membership(Rewriter *rewriter, TokenRange value, TokenRange list)
{
    for (size_t first = list.first, end = 0; first < list.end; first = end + 1) {
        end = find_token(rewriter, (TokenRange){first, list.end}, ",");
        emit(rewriter, first > list.first ? "OR" : "");
        emit_comparison(rewriter, value, "=", (TokenRange){first, end});
    }
}

/* `relation` is the index of the operator between the two sides. */
static void emit_relation(Rewriter *rewriter, TokenRange left, size_t relation, TokenRange right)
{
    bool is_row = is_group(rewriter, left) && count_items(rewriter, inside(left)) > 1;
    bool leave_to_sql = is_row || find_token(rewriter, left, "collate") < left.end ||
                        find_token(rewriter, right, "collate distinct") < right.end ||
                        find_token(rewriter, right, ORDERINGS " " EQUALITIES) < right.end;
    size_t and_index = find_token(rewriter, right, "and");
    if (!leave_to_sql && token_is(rewriter, relation, EQUALITIES)) {
        emit_comparison(rewriter, left, "=", right);
    } else if (!leave_to_sql && token_is(rewriter, relation, ORDERINGS)) {
        emit_comparison(rewriter, left, rewriter->tokens[relation].word, right);
    } else if (!leave_to_sql && token_is(rewriter, relation, "between")) {
        emit_comparison(rewriter, left, ">=", (TokenRange){right.first, and_index});
        emit(rewriter, "AND");
        emit_comparison(rewriter, left, "<=", (TokenRange){and_index + 1, right.end});
    } else if (!leave_to_sql && token_is(rewriter, relation, "in") &&
               is_short_list(rewriter, right)) {
        emit_membership(rewriter, left, inside(right));
    } else {
        emit(rewriter, "(");
        if (token_is(rewriter, relation, MATCHES) && left.end - left.first == 1 &&
            token_is(rewriter, left.first, "start_us"))
            emit(rewriter, START_AS_DATE);
        else
            emit_operand(rewriter, left);
        emit(rewriter,
             token_is(rewriter, relation, "<> !=") ? "=" : rewriter->tokens[relation].text);
        emit_verbatim(rewriter, right);
        emit(rewriter, token_is(rewriter, relation, ORDERINGS " between") ? ")" : ") IS TRUE");
    }
}

/* Emits one comparison, or one operand without a comparison. `is_condition` says that SQL uses
 * the result as a truth value. */
static void emit_predicate(Rewriter *rewriter, TokenRange range, bool is_condition)
{
    for (; range.first < range.end && token_is(rewriter, range.first, "not"); is_condition = true)
        emit(rewriter, rewriter->tokens[range.first++].text);
    size_t relation =
        find_token(rewriter, range, ORDERINGS " " EQUALITIES " " MATCHES " between in");
    if (relation == range.end || relation == range.first) {
        if (is_condition && is_group(rewriter, range) && !is_subquery(rewriter, inside(range))) {
            emit(rewriter, "(");
            emit_expression(rewriter, inside(range), true);
            emit(rewriter, ")");
        } else if (is_condition && range.end - range.first == 1) {
            emit_call(rewriter, "where_truth(", range.first);
        } else {
            emit_operand(rewriter, range);
        }
        return;
    }
    bool not_before = token_is(rewriter, relation - 1, "not");
    bool not_after = token_is(rewriter, relation, "is") && token_is(rewriter, relation + 1, "not");
    emit(rewriter,
         not_before || not_after || token_is(rewriter, relation, "<> !=") ? "(NOT (" : "((");
    emit_relation(rewriter, (TokenRange){range.first, relation - not_before}, relation,
                  (TokenRange){relation + 1 + not_after, range.end});
    emit(rewriter, "))");
}

static void emit_expression(Rewriter *rewriter, TokenRange range, bool is_condition)
{
    while (range.first < range.end) {
        size_t end = find_token(rewriter, range, CONNECTIVES);
        /* The AND of a BETWEEN does not end the predicate. */
        if (find_token(rewriter, (TokenRange){range.first, end}, "between") < end)
            end = find_token(rewriter, (TokenRange){end + 1, range.end}, CONNECTIVES);
        bool joined = (range.first > 0 && token_is(rewriter, range.first - 1, "and or")) ||
                      (end < range.end && token_is(rewriter, end, "and or"));
        emit_predicate(rewriter, (TokenRange){range.first, end}, is_condition || joined);
        emit_verbatim(rewriter, (TokenRange){end, MIN(end + 1, range.end)});
        range.first = end + 1;
    }
}

static bool starts_matches(const GArray *tokens, size_t index)
{
    return index + 1 < tokens->len &&
           g_str_equal(g_array_index(tokens, Token, index).word, "matches") &&
           g_str_equal(g_array_index(tokens, Token, index + 1).word, "(");
}

/* A string literal's value, which the caller frees; NULL for any other token. */
static char *string_of(const Token *token)
{
    if (*token->text != '\'' || strlen(token->text) < 2)
        return NULL;
    GString *value = g_string_new_len(token->text + 1, (gssize)strlen(token->text) - 2);
    g_string_replace(value, "''", "'", 0);
    return g_string_free(value, false);
}

static void matches_call_clear(void *data)
{
    MatchesCall *call = data;
    g_free(call->pattern);
    g_free(call->within);
    g_free(call->flags);
}

GArray *where_matches_calls(const char *condition, GError **error)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(MatchesCall));
    g_array_set_clear_func(calls, matches_call_clear);
    g_autoptr(GError) problem = NULL; /* where_rewrite() reports it */
    g_autoptr(GArray) tokens = tokenise(condition, &problem);
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        if (!starts_matches(tokens, i))
            continue;
        const Token *opening = &g_array_index(tokens, Token, i + 1);
        size_t length = opening->partner - i - 1; /* to its closing bracket */
        bool has_within = length == 4 && *opening[2].text == ',';
        MatchesCall call = {length == 2 || has_within ? string_of(opening + 1) : NULL,
                            .within = has_within ? string_of(opening + 3) : NULL};
        g_array_append_val(calls, call);
        if (!call.pattern || (has_within && !call.within)) {
            fail_as(error, ERROR_USAGE,
                    "matches() takes a pattern in single quotes, and perhaps a time: matches('cart "
                    ".. pay', '30m')");
            return NULL;
        }
    }
    return g_steal_pointer(&calls);
}

/* Makes each call of matches() one of where_matches(). */
static void number_matches(GArray *tokens)
{
    for (size_t i = 0, number = 0; i < tokens->len; i++) {
        if (!starts_matches(tokens, i))
            continue;
        Token *name = &g_array_index(tokens, Token, i);
        for (Token *token = name; token < name + (name[1].partner - i); token++) {
            if (token == name + 1)
                continue;
            g_free(token->text);
            token->text = token == name + 2 ? g_strdup_printf("s.id, %zu", number++)
                                            : g_strdup(token == name ? "where_matches" : "");
        }
    }
}

static bool names_goal(const Token *token)
{
    g_autofree char *name = column_name(token);
    return g_str_equal(name, GOAL_KEY);
}

bool where_uses_goals(const char *condition)
{
    g_autoptr(GError) problem = NULL; /* where_rewrite() reports it */
    g_autoptr(GArray) tokens = tokenise(condition, &problem);
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        if (names_goal(token) || g_str_equal(token->word, "goals"))
            return true;
    }
    return false;
}

/* Makes each id that the goal is compared with, as in goal IN ('g1', 'g2'), stand for its name. */
static void look_up_goal_ids(GArray *tokens)
{
    bool follows_goal = false;
    for (size_t i = 0; i < tokens->len; i++) {
        Token *token = &g_array_index(tokens, Token, i);
        if (i > 0 && g_str_equal(token->word, "select")) /* in the table, the column has the ids */
            i = MAX(i, token[-1].partner);
        g_autofree char *text = string_of(token);
        if (follows_goal && text && goal_id_parse(text) > 0) {
            g_free(token->text);
            token->text = g_strdup_printf("(SELECT name FROM goals WHERE goal = '%s')", text);
        }
        follows_goal =
            names_goal(token) ||
            (follows_goal && (text || word_in_list(token->word, EQUALITIES " not in ( ,")));
    }
}

char *where_rewrite(const char *condition, const StringTable *text_columns, GError **error)
{
    g_autoptr(GArray) tokens = tokenise(condition, error);
    if (!tokens)
        return NULL;
    number_matches(tokens);
    look_up_goal_ids(tokens);
    Rewriter rewriter = {(const Token *)(void *)tokens->data, text_columns, g_string_new(NULL)};
    emit_expression(&rewriter, (TokenRange){0, tokens->len}, true);
    return g_string_free(rewriter.sql, false);
}

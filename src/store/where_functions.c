#include "store/where_functions.h"

#include "data/event.h"
#include "data/value.h"
#include "store/sessions.h"
#include "util/number_parser.h"
#include "util/text.h"

/* What the values of one source (a column or an expression) were like, for notes and errors. */
typedef struct {
    char *source;
    const char *wanted;         /* "number" or "date": what the skipped values are not */
    uint64_t compared, skipped; /* values */
    char *example;              /* the first that was skipped */
    char *other_case;           /* a value that differed from a literal only in letter case */
    DateOrder date_order;
} SourceStats;

struct WhereFunctions {
    GArray *calls;      /* of MatchesCall */
    GPtrArray *sources; /* of Tally */
};

typedef enum { KIND_MISSING, KIND_NUMBER, KIND_DATE, KIND_TEXT } OperandKind;

typedef struct {
    OperandKind kind;
    const char *text; /* as SQLite spells the value */
    bool is_text;     /* it is stored as text, whatever its kind */
    ParsedNumber number;
    int64_t first_us, end_us; /* a date stands for the whole of its day */
    SourceStats *stats;       /* NULL for a literal */
} WhereOperand;

static void source_stats_free(void *data)
{
    SourceStats *stats = data;
    g_free(stats->source);
    g_free(stats->example);
    g_free(stats->other_case);
    g_free(stats);
}

static SourceStats *stats_of(WhereFunctions *functions, const char *source)
{
    for (size_t i = 0; i < functions->sources->len; i++)
        if (g_ascii_strcasecmp(((SourceStats *)functions->sources->pdata[i])->source, source) == 0)
            return functions->sources->pdata[i];
    SourceStats *stats = g_new0(SourceStats, 1);
    stats->source = g_strdup(source);
    g_ptr_array_add(functions->sources, stats);
    return stats;
}

static WhereOperand read_operand(sqlite3_context *context, sqlite3_value *value,
                                 sqlite3_value *source)
{
    const char *name = (const char *)sqlite3_value_text(source);
    WhereOperand operand = {.stats = name ? stats_of(sqlite3_user_data(context), name) : NULL};
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        double real = type == SQLITE_FLOAT ? sqlite3_value_double(value) : 0;
        operand.kind = KIND_NUMBER;
        operand.number = (ParsedNumber){sqlite3_value_int64(value), real - trunc(real), false};
    }
    operand.text = (const char *)sqlite3_value_text(value);
    operand.is_text = type == SQLITE_TEXT;
    if (operand.is_text && operand.text && *operand.text)
        operand.kind =
            number_parse_either_mark(operand.text, &operand.number) ? KIND_NUMBER : KIND_TEXT;
    return operand;
}

static bool is_start_time(const WhereOperand *operand)
{
    return operand->stats && g_ascii_strcasecmp(operand->stats->source, "start_us") == 0;
}

/* Makes the operand a date if its text is a date. Fails if the day and the month could be
 * swapped. */
static bool read_date(WhereOperand *operand, GError **error)
{
    if (is_start_time(operand) && operand->kind == KIND_NUMBER) {
        operand->kind = operand->number.whole >= YEAR_1980_US ? KIND_DATE : KIND_TEXT;
        operand->first_us = operand->number.whole;
        operand->end_us = operand->first_us + 1;
        return true;
    }
    TimeParser parser = {.decimal = '.',
                         .date_order = operand->stats ? operand->stats->date_order : 0};
    if (operand->kind != KIND_TEXT || !time_parser_observe_date(&parser, operand->text))
        return true;
    g_autoptr(GError) problem = NULL;
    if (!time_parser_read(&parser, operand->text, &operand->first_us, &problem)) {
        if (parser.date_order == DATES_UNKNOWN && strstr(problem->message, "month first"))
            return fail(error,
                        "\"%s\" could have the day or the month first\n  write dates as "
                        "YYYY-MM-DD",
                        operand->text);
        return operand->stats || fail(error, "\"%s\" is not a date", operand->text);
    }
    operand->kind = KIND_DATE;
    operand->end_us = operand->first_us + (strchr(operand->text, ':') ? 1 : DAY_US);
    return true;
}

/* start_us can be compared with a year or a month, as in '2024-03'. */
static void read_period(WhereOperand *literal)
{
    size_t length = strlen(literal->text);
    bool is_year = length == strlen("2024");
    if (!literal->is_text || (!is_year && length != strlen("2024-03")))
        return;
    g_autoptr(GDateTime) first = g_date_time_new_from_iso8601(
        small_printf("%s%s-01T00:00:00Z", literal->text, is_year ? "-01" : "").text, NULL);
    g_autoptr(GDateTime) end = first ? g_date_time_add_months(first, is_year ? 12 : 1) : NULL;
    if (!end)
        return;
    literal->kind = KIND_DATE;
    literal->first_us = g_date_time_to_unix(first) * G_USEC_PER_SEC;
    literal->end_us = g_date_time_to_unix(end) * G_USEC_PER_SEC;
}

static bool read_dates(WhereOperand *a, WhereOperand *b, GError **error)
{
    if (is_start_time(a) || is_start_time(b))
        read_period(is_start_time(a) ? b : a);
    return (a->kind == KIND_NUMBER && b->kind == KIND_NUMBER) ||
           (read_date(a, error) && read_date(b, error));
}

/* Negative, 0 or positive, for two operands of one kind. */
static int order_of(const WhereOperand *a, const WhereOperand *b)
{
    if (a->kind == KIND_DATE)
        return (a->first_us >= b->end_us) - (a->end_us <= b->first_us);
    if (a->kind == KIND_TEXT)
        return strcmp(a->text, b->text);
    if (a->number.whole != b->number.whole)
        return ORDER(a->number.whole, b->number.whole);
    double difference = a->number.fraction - b->number.fraction;
    if (fabs(difference) < 1e-12) /* decimals are not exact in binary */
        return 0;
    return ORDER(difference, 0);
}

static void count_skipped(const WhereOperand *operand, OperandKind wanted)
{
    SourceStats *stats = operand->stats;
    stats->wanted = wanted == KIND_DATE ? "date" : "number";
    if (stats->skipped++ == 0)
        stats->example = g_strdup(operand->text);
}

static void count_compared(const WhereOperand *operand)
{
    if (operand->stats)
        operand->stats->compared++;
}

static void record_other_case(const WhereOperand *value, const WhereOperand *literal)
{
    if (value->stats && !value->stats->other_case && !literal->stats &&
        g_ascii_strcasecmp(value->text, literal->text) == 0)
        value->stats->other_case = g_strdup(value->text);
}

/* A missing value equals only the empty text, so that `<>` chooses the sessions that lack a label.
 */
static bool are_equal(WhereOperand *a, WhereOperand *b, GError **error)
{
    if (a->kind == KIND_MISSING || b->kind == KIND_MISSING)
        return a->kind == b->kind && !(a->stats && b->stats);
    if (g_str_equal(a->text, b->text))
        return true;
    record_other_case(a, b);
    record_other_case(b, a);
    if (a->is_text && b->is_text) { /* '007' is not '7', but a date has many spellings */
        bool dated = read_dates(a, b, NULL) && a->kind == KIND_DATE && b->kind == KIND_DATE;
        return dated && order_of(a, b) == 0;
    }
    return read_dates(a, b, error) && a->kind == b->kind && order_of(a, b) == 0;
}

/* Returns false if the two cannot be put in order, with `error` set if the condition is at fault.
 */
static bool put_in_order(WhereOperand *a, WhereOperand *b, int *order, GError **error)
{
    if (a->kind == KIND_MISSING || b->kind == KIND_MISSING)
        return false;
    bool stored_numbers = !a->is_text || !b->is_text;
    if (!read_dates(a, b, error))
        return false;
    WhereOperand *literal = b->stats ? a : b;
    WhereOperand *value = b->stats ? b : a;
    if (!literal->stats && value->stats && literal->kind == KIND_TEXT) {
        if (stored_numbers)
            return fail(error, "%s is a %s, and \"%s\" is not", value->stats->source,
                        is_start_time(value) ? "date" : "number", literal->text);
        value->kind = KIND_TEXT;
    }
    if (a->kind != b->kind) {
        WhereOperand *mismatched = literal->stats && literal->kind == KIND_TEXT ? literal : value;
        if (mismatched->stats)
            count_skipped(mismatched, mismatched == value ? literal->kind : value->kind);
        return false;
    }
    count_compared(a);
    count_compared(b);
    *order = order_of(a, b);
    return true;
}

static void compare(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *relation = (const char *)sqlite3_value_text(arguments[0]);
    WhereOperand a = read_operand(context, arguments[1], arguments[3]);
    WhereOperand b = read_operand(context, arguments[2], arguments[4]);
    g_autoptr(GError) error = NULL;
    int order = 0;
    if (!relation || *relation == '=')
        sqlite3_result_int(context, are_equal(&a, &b, &error));
    else if (put_in_order(&a, &b, &order, &error))
        sqlite3_result_int(context,
                           order == 0 ? relation[1] == '=' : (order < 0) == (*relation == '<'));
    if (error)
        sqlite3_result_error(context, error->message, -1);
}

static void to_number(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    WhereOperand operand = read_operand(context, arguments[0], arguments[1]);
    if (operand.kind == KIND_TEXT && operand.stats)
        count_skipped(&operand, KIND_NUMBER);
    if (operand.kind != KIND_NUMBER)
        return;
    count_compared(&operand);
    if (operand.number.fraction == 0)
        sqlite3_result_int64(context, operand.number.whole);
    else
        sqlite3_result_double(context, (double)operand.number.whole + operand.number.fraction);
}

static void to_truth(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    WhereOperand operand = read_operand(context, arguments[0], arguments[1]);
    if (operand.kind != KIND_TEXT) {
        sqlite3_result_int(context, operand.number.whole != 0 || operand.number.fraction != 0);
        return;
    }
    int truth = number_of_truth(operand.text);
    if (truth >= 0 || number_is_missing(operand.text)) {
        sqlite3_result_int(context, truth > 0);
        return;
    }
    g_autofree char *message = g_strdup_printf(
        "%s has the value \"%s\", which is neither yes nor no\n  compare it with a value, or write "
        "IS NOT NULL",
        operand.stats ? operand.stats->source : "the condition", text_excerpt(operand.text).text);
    sqlite3_result_error(context, message, -1);
}

static void look_up_match(sqlite3_context *context, int count G_GNUC_UNUSED,
                          sqlite3_value **arguments)
{
    const GArray *calls = ((const WhereFunctions *)sqlite3_user_data(context))->calls;
    uint64_t id = (uint64_t)sqlite3_value_int64(arguments[0]);
    uint64_t number = (uint64_t)sqlite3_value_int64(arguments[1]);
    const MatchesCall *call =
        number < calls->len ? &g_array_index(calls, MatchesCall, number) : NULL;
    sqlite3_result_int(context, call && id < call->id_limit && call->flags[id]);
}

/* matches() itself exists only so that a condition can be prepared as it was written. */
static void refuse_match(sqlite3_context *context, int count G_GNUC_UNUSED,
                         sqlite3_value **arguments G_GNUC_UNUSED)
{
    sqlite3_result_error(context, "matches() works only in --where", -1);
}

static void where_functions_free(void *data)
{
    g_ptr_array_unref(((WhereFunctions *)data)->sources);
    g_array_unref(((WhereFunctions *)data)->calls);
    g_free(data);
}

WhereFunctions *where_functions_register(sqlite3 *db, const GArray *calls)
{
    WhereFunctions *functions = g_new(WhereFunctions, 1);
    functions->sources = g_ptr_array_new_with_free_func(source_stats_free);
    functions->calls = g_array_ref((GArray *)calls);
    sqlite3_create_function(db, "matches", -1, SQLITE_UTF8, NULL, refuse_match, NULL, NULL);
    sqlite3_create_function(db, "where_matches", 2, SQLITE_UTF8, functions, look_up_match, NULL,
                            NULL);
    sqlite3_create_function(db, "where_number", 2, SQLITE_UTF8, functions, to_number, NULL, NULL);
    sqlite3_create_function(db, "where_truth", 2, SQLITE_UTF8, functions, to_truth, NULL, NULL);
    sqlite3_create_function_v2(db, "where_compare", 5, SQLITE_UTF8, functions, compare, NULL, NULL,
                               where_functions_free);
    return functions;
}

void where_functions_set_date_order(WhereFunctions *functions, const char *key, DateOrder order)
{
    stats_of(functions, key)->date_order = order;
}

void where_functions_add_notes(const WhereFunctions *functions, GPtrArray *notes)
{
    for (size_t i = 0; i < functions->sources->len; i++) {
        const SourceStats *stats = functions->sources->pdata[i];
        if (stats->skipped > 0)
            g_ptr_array_add(notes,
                            g_strdup_printf("--where: where %s is no %s, such as \"%s\", the "
                                            "comparison does not match",
                                            stats->source, stats->wanted,
                                            text_excerpt(stats->example).text));
        if (stats->other_case)
            g_ptr_array_add(notes, g_strdup_printf("--where: %s is also spelt \"%s\", which is "
                                                   "another value; LIKE ignores letter case",
                                                   stats->source, stats->other_case));
    }
}

bool where_functions_check(const WhereFunctions *functions, GError **error)
{
    for (size_t i = 0; i < functions->sources->len; i++) {
        const SourceStats *stats = functions->sources->pdata[i];
        if (stats->skipped > 0 && stats->compared == 0)
            return fail(error,
                        "%s is compared with a %s, but has only other values, such as \"%s\"\n  "
                        "text goes in single quotes, and so does a date: '2024-03-01'",
                        stats->source, stats->wanted, text_excerpt(stats->example).text);
    }
    return true;
}

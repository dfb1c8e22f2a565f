#include "render/csv_json.h"

#include "util/json_scalars.h"

#include <csv.h>
#include <math.h>
#include <yajl/yajl_gen.h>

static bool is_data(const Column *column)
{
    return column->use == USE_EVERYWHERE || column->use == USE_DATA;
}

static SmallString format_integer(int64_t integer)
{
    SmallString digits;
    *json_put_integer(digits.text, integer) = '\0';
    return digits;
}

SmallString format_exact_number(Value value)
{
    if (value.type == VALUE_INT)
        return format_integer(value.integer);
    if (fabs(value.real) >= 1 && fabs(value.real) < 1e15 && value.real == trunc(value.real))
        return format_integer((int64_t)value.real);
    SmallString brief = small_printf("%.15g", value.real);
    return g_ascii_strtod(brief.text, NULL) == value.real ? brief
                                                          : small_printf("%.17g", value.real);
}

static char *valid_text(const char *text, bool to_terminal)
{
    return to_terminal ? text_printable(text, true) : g_utf8_make_valid(text, -1);
}

/* Whether the text surely needs no quotes, guard or repair. */
static bool is_plain(const char *text)
{
    const char *at = text;
    while (g_ascii_isalnum(*at) || (at > text && (*at == '_' || *at == '-' || *at == '.')))
        at++;
    return at > text && !*at;
}

static void write_csv_text(const char *text, FILE *stream, bool to_terminal)
{
    if (is_plain(text)) {
        (void)fputs(text, stream);
        return;
    }
    const char *first = text + strspn(text, " ");
    bool guarded = *text == '\'' || (*first && strchr("=+-@\t\r\n", *first));
    g_autofree char *valid = valid_text(text, to_terminal);
    g_autofree char *cell = g_strconcat(guarded ? "'" : "", valid, NULL);
    if (!*cell || strpbrk(cell, ",;\"\t\r\n") || *cell == ' ' || g_str_has_suffix(cell, " ")) {
        size_t room = 2 * strlen(cell) + 2;
        g_autofree char *quoted = g_malloc(room);
        (void)fwrite(quoted, 1, csv_write(quoted, room, cell, strlen(cell)), stream);
    } else {
        (void)fputs(cell, stream);
    }
}

void csv_write_cell(Value value, FILE *stream, bool to_terminal)
{
    if (value.type == VALUE_TEXT)
        write_csv_text(value.text, stream, to_terminal);
    else if (value.type != VALUE_NULL)
        (void)fputs(format_exact_number(value).text, stream);
}

void csv_write_table(const Table *table, FILE *stream, bool to_terminal, Job *job)
{
    for (size_t line = 0; line <= table->row_count && !job_cancelled(job);
         line++, job_advance(job, 1)) {
        const char *separator = "";
        for (size_t i = 0; i < table->column_count; i++) {
            if (!is_data(&table->columns[i]))
                continue;
            (void)fputs(separator, stream);
            separator = ",";
            csv_write_cell(line == 0 ? value_text(table->columns[i].key)
                                     : table_cell(table, line - 1, i),
                           stream, to_terminal);
        }
        (void)fputc('\n', stream);
    }
}

static void print_json(void *stream, const char *text, size_t length)
{
    (void)fwrite(text, 1, length, stream);
}

static void write_json_value(yajl_gen json, Value value, bool to_terminal)
{
    if (value.type == VALUE_TEXT) {
        g_autofree char *text = valid_text(value.text, to_terminal);
        yajl_gen_string(json, (const unsigned char *)text, strlen(text));
    } else if (value.type == VALUE_NULL) {
        yajl_gen_null(json);
    } else {
        SmallString number = format_exact_number(value);
        yajl_gen_number(json, number.text, strlen(number.text));
    }
}

void json_write_table(const Table *table, FILE *stream, bool to_terminal, Job *job)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, print_json, stream);
    yajl_gen_array_open(json);
    for (size_t row = 0; row < table->row_count && !job_cancelled(job);
         row++, job_advance(job, 1)) {
        yajl_gen_map_open(json);
        for (size_t i = 0; i < table->column_count; i++) {
            if (is_data(&table->columns[i])) {
                write_json_value(json, value_text(table->columns[i].key), to_terminal);
                write_json_value(json, table_cell(table, row, i), to_terminal);
            }
        }
        yajl_gen_map_close(json);
    }
    if (!job_cancelled(job)) /* a part must not read as the whole */
        yajl_gen_array_close(json);
    yajl_gen_free(json);
    (void)fputc('\n', stream);
}

void json_write_line(char *const *keys, Values values, FILE *stream)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, print_json, stream);
    yajl_gen_map_open(json);
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i].type != VALUE_NULL) {
            write_json_value(json, value_text(keys[i]), false);
            write_json_value(json, values.items[i], false);
        }
    }
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    (void)fputc('\n', stream);
}

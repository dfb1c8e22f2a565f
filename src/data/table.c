#include "data/table.h"

#include "data/stimulus.h"

static const char *copy_text(Table *table, const char *text)
{
    return text ? g_string_chunk_insert(table->strings, text) : NULL;
}

Table *table_new(const char *title, Columns columns)
{
    Table *table = g_new0(Table, 1);
    table->strings = g_string_chunk_new(4096);
    table->cells = g_array_new(false, false, sizeof(Value));
    table->title = copy_text(table, title);
    table->column_count = columns.count;
    table->columns = g_memdup2(columns.items, columns.count * sizeof(Column));
    table->extents = g_new0(ColumnExtent, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        table->columns[i].key = copy_text(table, columns.items[i].key);
        table->columns[i].heading = copy_text(table, columns.items[i].heading);
    }
    return table;
}

void table_free(Table *table)
{
    g_string_chunk_free(table->strings);
    g_array_unref(table->cells);
    g_clear_pointer(&table->stimulus, stimulus_unref);
    g_free(table->columns);
    g_free(table->extents);
    g_free(table);
}

static void update_extent(ColumnExtent *extent, const Column *column, Value value)
{
    extent->has_values |= value.type != VALUE_NULL;
    if (value.type == VALUE_NULL || (column->use != USE_EVERYWHERE && column->use != USE_DISPLAY))
        return;
    if (value.type == VALUE_TEXT || (value.type == VALUE_REAL && column->format <= FORMAT_NUMBER)) {
        SmallString buffer;
        int width = text_width(value_display(value, column->format, &buffer));
        extent->text_width = MAX(extent->text_width, width);
    }
    extent->has_negative |= value_number(value) < 0;
    if (value.type != VALUE_TEXT &&
        !(fabs(value_number(value)) <= fabs(value_number(extent->largest))))
        extent->largest = value;
}

void table_add(Table *table, Values row)
{
    g_assert(row.count == table->column_count);
    g_array_append_vals(table->cells, row.items, (unsigned)row.count);
    Value *cells = &g_array_index(table->cells, Value, table->row_count++ * row.count);
    for (size_t i = 0; i < row.count; i++) {
        if (cells[i].type == VALUE_TEXT && !cells[i].borrowed)
            cells[i].text = copy_text(table, cells[i].text);
        cells[i].borrowed = false;
        update_extent(&table->extents[i], &table->columns[i], cells[i]);
    }
}

Value table_printf(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Value){.type = VALUE_TEXT, .text = copy_text(table, text), .borrowed = true};
}

Table *table_copy(const Table *table, const GArray *rows)
{
    Table *copy = table_new(table->title, (Columns){table->columns, table->column_count});
    copy->no_headings = table->no_headings;
    copy->chart = table->chart;
    copy->stimulus = stimulus_ref(table->stimulus);
    const char **titles[] = {&copy->chart.label_title, &copy->chart.value_title};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (*titles[i])
            *titles[i] = table_printf(copy, "%s", *titles[i]).text;
    for (size_t i = 0; i < (rows ? rows->len : table->row_count); i++) {
        size_t row = rows ? g_array_index(rows, size_t, i) : i;
        table_add(copy, (Values){&g_array_index(table->cells, Value, row * table->column_count),
                                 table->column_count});
    }
    return copy;
}

size_t table_column(const Table *table, const char *key)
{
    for (size_t i = 0; key && i < table->column_count; i++)
        if (g_str_equal(table->columns[i].key, key) || g_str_equal(table_heading(table, i), key))
            return i;
    return NO_COLUMN;
}

const char *table_heading(const Table *table, size_t column)
{
    return table->columns[column].heading ? table->columns[column].heading
                                          : table->columns[column].key;
}

bool table_column_is_visible(const Table *table, size_t column)
{
    ColumnUse use = table->columns[column].use;
    return (use == USE_EVERYWHERE || use == USE_DISPLAY) &&
           (table->extents[column].has_values || table->row_count == 0);
}

const char *table_link(const Table *table, size_t row, ColumnUse use)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].use == use && table_cell(table, row, i).type == VALUE_TEXT)
            return table_cell(table, row, i).text;
    return NULL;
}

SmallString date_text(int64_t time_us)
{
    time_t seconds = (time_t)(time_us / G_USEC_PER_SEC);
    struct tm date;
    SmallString text = {""};
    (void)strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M", gmtime_r(&seconds, &date));
    return text;
}

/* 1:02.345, 5:01:02.345, or 3 d 05:01:02. */
static SmallString clock_text(double milliseconds)
{
    long long ms = llround(milliseconds);
    long long minutes = ms / 60000;
    long long hours = minutes / 60;
    if (hours < 1)
        return small_printf("%lld:%02lld.%03lld", minutes, ms / 1000 % 60, ms % 1000);
    if (hours < 24)
        return small_printf("%lld:%02lld:%02lld.%03lld", hours, minutes % 60, ms / 1000 % 60,
                            ms % 1000);
    return small_printf("%lld d %02lld:%02lld:%02lld", hours / 24, hours % 24, minutes % 60,
                        ms / 1000 % 60);
}

static SmallString format_number(Value value, ColumnFormat format)
{
    double number = value_number(value);
    switch (format) {
    case FORMAT_COUNT:
        return text_count(llround(number));
    case FORMAT_RATE:
        return small_printf(fabs(number) < 0.995 ? "%.2f" : "%.1f", number);
    case FORMAT_P_VALUE:
        return number < 0.001 ? small_printf("<0.001") : small_printf("%.3f", number);
    case FORMAT_SCORE:
        return small_printf("%.3f", number);
    case FORMAT_PERCENT:
        return small_printf(number > 0 && number < 0.0995 ? "%.1f%%" : "%.0f%%", 100 * number);
    case FORMAT_DURATION:
        return text_duration(number);
    case FORMAT_CLOCK:
        return clock_text(number);
    case FORMAT_DATE:
        return date_text(value.integer);
    default:
        return value.type == VALUE_INT ? small_printf("%" G_GINT64_FORMAT, value.integer)
                                       : small_printf("%.15g", number);
    }
}

const char *value_display(Value value, ColumnFormat format, SmallString *buffer)
{
    if (value.type == VALUE_TEXT)
        return value.text;
    if (value.type == VALUE_NULL)
        return "";
    *buffer = format_number(value, format);
    return buffer->text;
}

const char *table_display(const Table *table, size_t row, size_t column, SmallString *buffer)
{
    return value_display(table_cell(table, row, column), table->columns[column].format, buffer);
}

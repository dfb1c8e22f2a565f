#include "data/result.h"

static void cycle_option_free(void *data)
{
    CycleOption *cycle = data;
    g_free(cycle->option);
    g_strfreev(cycle->values);
    g_free(cycle->current);
    g_free(cycle);
}

Result *result_new(void)
{
    Result *result = g_atomic_rc_box_new0(Result);
    result->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    result->notes = g_ptr_array_new_with_free_func(g_free);
    result->problems = g_ptr_array_new_with_free_func(g_free);
    result->cycle_options = g_ptr_array_new_with_free_func(cycle_option_free);
    return result;
}

Result *result_ref(Result *result)
{
    return g_atomic_rc_box_acquire(result);
}

static void result_clear(void *data)
{
    Result *result = data;
    g_ptr_array_unref(result->tables);
    g_ptr_array_unref(result->notes);
    g_ptr_array_unref(result->problems);
    g_ptr_array_unref(result->cycle_options);
    g_free(result->text);
    g_free(result->equivalent);
}

void result_unref(Result *result)
{
    g_atomic_rc_box_release_full(result, result_clear);
}

Table *result_add_table(Result *result, const char *title, Columns columns)
{
    Table *table = table_new(title, columns);
    g_ptr_array_add(result->tables, table);
    return table;
}

Table *result_table(const Result *result, size_t index)
{
    return result && index < result->tables->len ? result->tables->pdata[index] : NULL;
}

void result_note(Result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(result->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void result_add_cycle_option(Result *result, const char *option, const char *values,
                             const char *current)
{
    CycleOption *cycle = g_new(CycleOption, 1);
    *cycle = (CycleOption){g_strdup(option), g_strsplit(values, " ", -1), g_strdup(current)};
    g_ptr_array_add(result->cycle_options, cycle);
}

const char *result_cycle_value(const Result *result, const char *option, int step)
{
    for (size_t i = 0; i < result->cycle_options->len; i++) {
        const CycleOption *cycle = result->cycle_options->pdata[i];
        int count = (int)g_strv_length(cycle->values);
        if (!g_str_equal(cycle->option, option) || count == 0)
            continue;
        for (int at = 0; at < count; at++)
            if (g_str_equal(cycle->values[at], cycle->current))
                return count > 1 ? cycle->values[(at + step + count) % count] : NULL;
        return cycle->values[0];
    }
    return NULL;
}

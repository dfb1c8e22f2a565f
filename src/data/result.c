#include "data/result.h"

static void choice_free(void *data)
{
    CycleOption *choice = data;
    g_free(choice->option);
    g_strfreev(choice->values);
    g_free(choice->current);
    g_free(choice);
}

Result *result_new(void)
{
    Result *result = g_atomic_rc_box_new0(Result);
    result->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    result->notes = g_ptr_array_new_with_free_func(g_free);
    result->problems = g_ptr_array_new_with_free_func(g_free);
    result->cycle_options = g_ptr_array_new_with_free_func(choice_free);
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
    CycleOption *choice = g_new(CycleOption, 1);
    *choice = (CycleOption){g_strdup(option), g_strsplit(values, " ", -1), g_strdup(current)};
    g_ptr_array_add(result->cycle_options, choice);
}

const char *result_cycle_value(const Result *result, const char *option, int step)
{
    for (size_t i = 0; i < result->cycle_options->len; i++) {
        const CycleOption *choice = result->cycle_options->pdata[i];
        int count = (int)g_strv_length(choice->values);
        if (!g_str_equal(choice->option, option) || count == 0)
            continue;
        for (int at = 0; at < count; at++)
            if (g_str_equal(choice->values[at], choice->current))
                return count > 1 ? choice->values[(at + step + count) % count] : NULL;
        return choice->values[0];
    }
    return NULL;
}

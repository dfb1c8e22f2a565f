#include "analysis/journeys/attribute_drivers.h"

#include "stats/descriptive.h"
#include "store/session_groups.h"
#include "util/number_parser.h"

enum { MAX_NUMERIC_CATEGORIES = 10 };

/* Each value as a number, or NaN where it is missing; NULL if some value is other text. */
static double *numbers_of(const StringTable *values)
{
    g_autofree double *numbers = g_new(double, values->count);
    for (size_t i = 0; i < values->count; i++) {
        ParsedNumber number;
        bool is_number = number_parse(values->items[i], '.', &number);
        if (!is_number && !number_is_missing(values->items[i]))
            return NULL;
        numbers[i] = is_number ? (double)number.whole + number.fraction : NAN;
    }
    return g_steal_pointer(&numbers);
}

static void cut_at_median(SessionGroups *groups, const double *numbers)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(double));
    for (size_t id = 0; id < groups->id_limit; id++)
        if (groups->of[id] != NO_STRING && !isnan(numbers[groups->of[id]]))
            g_array_append_val(all, numbers[groups->of[id]]);
    double median = sample_median(sample_of_array(all));
    string_table_free(groups->names);
    groups->names = string_table_new();
    string_table_add(groups->names, small_printf("<=%.10g", median).text);
    string_table_add(groups->names, small_printf(">%.10g", median).text);
    for (size_t id = 0; id < groups->id_limit; id++) {
        double number = groups->of[id] == NO_STRING ? NAN : numbers[groups->of[id]];
        groups->of[id] = isnan(number) ? NO_STRING : number > median;
    }
}

GPtrArray *drivers_add_attributes(Drivers *drivers, const Study *study)
{
    static const char *const fields[] = {"task", "interface", "domain", "subdomain"};
    g_autoptr(GPtrArray) keys = attribute_keys(study->workspace);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_ptr_array_add(keys, g_strdup(fields[i]));
    GPtrArray *restating = g_ptr_array_new_with_free_func(g_free);
    job_begin_stage(study->job, keys->len, "comparing attributes");
    for (size_t i = 0; i < keys->len && !job_cancelled(study->job); i++) {
        g_autoptr(SessionGroups) groups = session_groups_load(study->workspace, keys->pdata[i]);
        job_advance(study->job, 1);
        if (!groups || groups->names->count == 0)
            continue;
        g_autofree double *numbers =
            groups->names->count > MAX_NUMERIC_CATEGORIES ? numbers_of(groups->names) : NULL;
        if (numbers)
            cut_at_median(groups, numbers);
        if (!drivers_add_attribute(drivers, keys->pdata[i], groups->of, groups->names))
            g_ptr_array_add(restating, g_strdup(keys->pdata[i]));
    }
    return restating;
}

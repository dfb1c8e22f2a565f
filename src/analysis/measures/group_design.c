#include "analysis/measures/group_design.h"

#include "stats/contingency.h"

/* The one group that has the session; NO_STRING if there is none, or there are several. */
static uint32_t only_group(const GPtrArray *members, size_t session, size_t *shared_sessions)
{
    uint32_t only = NO_STRING;
    size_t found = 0;
    for (uint32_t group = 0; group < members->len; group++) {
        if (((const bool *)members->pdata[group])[session]) {
            only = group;
            found++;
        }
    }
    *shared_sessions += found > 1;
    return found == 1 ? only : NO_STRING;
}

/* `memberships` has a bit for each group that a participant is in. */
static bool are_same_people(const uint32_t *memberships, size_t count, uint32_t all_groups)
{
    size_t in_all = 0;
    size_t in_one = 0;
    uint32_t with_own_people = 0;
    for (size_t i = 0; i < count; i++) {
        in_all += memberships[i] == all_groups;
        if (__builtin_popcount(memberships[i]) == 1) {
            in_one++;
            with_own_people |= memberships[i];
        }
    }
    return in_all > 0 && (in_all >= in_one || with_own_people != all_groups);
}

GroupDesign group_design_new(const Selection *selection, const GPtrArray *members)
{
    GroupDesign design = {.groups = members->len,
                          .participants = string_table_new(),
                          .cells.of = g_new0(uint32_t, selection->count + 1)};
    uint32_t *cells = design.cells.of;
    g_autofree uint32_t *memberships = g_new0(uint32_t, selection->count + 1);
    for (size_t i = 0; i < selection->count; i++) {
        uint32_t group = only_group(members, i, &design.shared_sessions);
        cells[i] = NO_STRING;
        if (group == NO_STRING)
            continue;
        uint32_t who = string_table_add(design.participants, selection->sessions[i].participant);
        memberships[who] |= 1U << group;
        cells[i] = (uint32_t)group_design_cell(&design, who, group);
    }
    size_t people = design.participants->count;
    design.cells.count = people * design.groups;
    uint32_t all_groups = (1U << design.groups) - 1;
    design.same_people = are_same_people(memberships, people, all_groups);
    uint32_t filled = 0;
    for (size_t who = 0; who < people; who++) {
        if (design.same_people ? memberships[who] != all_groups
                               : __builtin_popcount(memberships[who]) > 1) {
            memberships[who] = 0;
            design.excluded_participants++;
        }
        filled |= memberships[who];
    }
    for (size_t i = 0; i < selection->count; i++)
        if (cells[i] != NO_STRING && !memberships[cells[i] / design.groups])
            cells[i] = NO_STRING;
    design.empty_group = filled == all_groups ? SIZE_MAX : (size_t)__builtin_ctz(~filled);
    return design;
}

void group_design_clear(GroupDesign *design)
{
    g_clear_pointer(&design->participants, string_table_free);
    partition_clear(&design->cells);
}

static void variable_test_clear(void *data)
{
    VariableTest *test = data;
    for (size_t group = 0; group < test->groups; group++) {
        g_array_unref(test->values[group]);
        g_array_unref(test->participants[group]);
    }
}

static VariableTest read_samples(const GroupDesign *design, const Variable *variable)
{
    VariableTest test = {.variable = variable, .groups = design->groups};
    for (size_t group = 0; group < design->groups; group++) {
        test.values[group] = g_array_new(false, false, sizeof(double));
        test.participants[group] = g_array_new(false, false, sizeof(uint32_t));
    }
    for (uint32_t who = 0; variable->values && who < design->participants->count; who++) {
        const double *values = &variable->values[group_design_cell(design, who, 0)];
        bool is_complete = true;
        for (size_t group = 0; group < design->groups; group++)
            is_complete &= !isnan(values[group]);
        for (size_t group = 0; group < design->groups; group++) {
            if (isnan(values[group]) || (design->same_people && !is_complete))
                continue;
            g_array_append_val(test.values[group], values[group]);
            g_array_append_val(test.participants[group], who);
        }
    }
    return test;
}

/* Corrects the p that lies at `offset` in each of the tests, among those that have one. */
static void adjust(GArray *tests, size_t offset)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (size_t i = 0; i < tests->len; i++) {
        double *p = G_STRUCT_MEMBER_P(tests->data, i * g_array_get_element_size(tests) + offset);
        if (!isnan(*p))
            g_ptr_array_add(places, p);
    }
    holm_adjust_each(places);
}

GArray *group_design_test(const GroupDesign *design, const GPtrArray *variables, Job *job)
{
    GArray *tests = g_array_new(false, false, sizeof(VariableTest));
    g_array_set_clear_func(tests, variable_test_clear);
    job_begin_stage(job, variables->len, "testing");
    for (size_t i = 0; i < variables->len && !job_cancelled(job); i++, job_advance(job, 1)) {
        VariableTest test = read_samples(design, variables->pdata[i]);
        DataSample samples[MAX_COMPARED_GROUPS];
        bool has_all = true;
        for (size_t group = 0; group < design->groups; group++) {
            samples[group] = variable_test_sample(&test, group);
            has_all &= samples[group].count > 0;
        }
        if (!has_all) {
            variable_test_clear(&test);
            continue;
        }
        test.test = mean_test(samples, design->groups, design->same_people);
        test.p_adjusted = test.test.p;
        g_array_append_val(tests, test);
    }
    adjust(tests, offsetof(VariableTest, p_adjusted));
    return tests;
}

GArray *variable_test_pairs(const VariableTest *test, bool same_people)
{
    GArray *pairs = g_array_new(false, false, sizeof(PairTest));
    for (size_t a = 0; a < test->groups; a++) {
        for (size_t b = a + 1; b < test->groups; b++) {
            const DataSample both[] = {variable_test_sample(test, a),
                                       variable_test_sample(test, b)};
            PairTest pair = {a, b, mean_test(both, 2, same_people), NAN};
            pair.p_adjusted = pair.test.p;
            g_array_append_val(pairs, pair);
        }
    }
    adjust(pairs, offsetof(PairTest, p_adjusted));
    return pairs;
}

/* forecast's accuracy on published traces. Each bound is a little below the figure in the manual.
 */
#include "tests/support/logs.h"

#ifndef __SANITIZE_ADDRESS__ /* under which they take minutes */
static void check_accuracy(const char *name, double element, double operation_f1)
{
    if (!import_real(format("%s-train.jsonl.gz %s-test.jsonl.gz", name, name)))
        return;
    const char *grades =
        ok("actlex forecast --known \"split = 'train'\" --where \"split = 'test'\" --json");
    g_assert_cmpfloat(number(grades, "element"), >=, element);
    g_assert_cmpfloat(number(grades, "operation_f1"), >=, operation_f1);
}

TEST(an_agent_on_new_kinds_of_task)
{
    check_accuracy("webarena", 0.52, 0.6);
}

TEST(crowd_workers_on_small_pages)
{
    check_accuracy("miniwob", 0.695, 0.92);
}

TEST(new_people_in_menus)
{
    check_accuracy("menus", 0.56, 1);
}

TEST(web_traces_without_pages)
{
    if (!import_real("web-train.jsonl --participant train") ||
        !import_real("web-test.jsonl --participant test"))
        return;
    const char *grades = ok("actlex forecast --known \"participant = 'train'\" --where "
                            "\"participant = 'test'\" --json");
    g_assert_cmpfloat(number(grades, "element"), >=, 0.21);
    g_assert_cmpfloat(number(grades, "operation_f1"), >=, 0.53);
}
#endif

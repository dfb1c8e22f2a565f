/* Goals on real routes through a site's menus, and on a real funnel. */
#include "tests/support/logs.h"

#include "llm/encoder.h"
#include "tests/real/models.h"

TEST(the_words_of_menus_give_back_their_tasks)
{
    if (!import_real("menus-train.jsonl.gz"))
        return;
    g_assert_cmpfloat(number(ok("actlex score goals --by words --json"), "f1"), >, 0.75);
    g_assert_cmpfloat(number(ok("actlex score synonyms --by words --json"), "f1"), >, 0.75);
    assert_has(column(ok("actlex goals --by words --top 10 --json"), "name"), "find Boxing");
}

TEST(all_the_visits_of_a_funnel_have_its_last_step_as_their_goal)
{
    if (!import_real("funnel.csv.gz"))
        return;
    const char *goals = ok("actlex goals --json");
    assert_is(column(goals, "name"), "confirm");
    assert_is(column(goals, "sessions"), "52191");
}

#ifndef __SANITIZE_ADDRESS__ /* under which embedding takes minutes */
TEST(the_built_in_adapter_groups_unseen_web_tasks)
{
    if (!import_real("web-test.jsonl") || !fetch_model(DEFAULT_ENCODER))
        return;
    const char *labels = "--goals '" SOURCE_FOLDER "/tests/labels/goals.tsv' --json";
    g_assert_cmpfloat(number(ok("actlex score goals %s", labels), "f1"), >, 0.78);
    g_assert_cmpfloat(number(ok("actlex score synonyms %s", labels), "f1"), >, 0.56);
    assert_has(column(ok("actlex goals --top 10 --json"), "name"), "rent a car");
}
#endif

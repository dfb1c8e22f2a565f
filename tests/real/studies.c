/* Published data sets, from the folder that ACTLEX_DATA names. docs/results.md lists them. */
#include "tests/support/test.h"

#include <yajl/yajl_tree.h>

/* Returns false, skipping the test, if there is no data. */
static bool import_real(const char *names)
{
    if (!g_getenv("ACTLEX_DATA")) {
        g_test_skip("ACTLEX_DATA is not set");
        return false;
    }
    ok("here=$PWD; cd \"$ACTLEX_DATA\" && actlex -w \"$here/actlex.db\" import %s", names);
    return true;
}

static double f1(const char *options)
{
    return number(ok("actlex recognise --json %s", options), "f1");
}

TEST(typing)
{
    if (!import_real("typing.csv.gz"))
        return;
    assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"), "115,1359826");
    const char *top = ok("actlex vocab --modality keyboard --top 10 --json");
    g_assert_true(g_str_has_prefix(column(top, "activity"), "KeyDown_Space KeyUp_Space|"));
    g_assert_cmpfloat(number(top, "count"), ==, 74428);
    static const char *const keys[] = {"Backspace", "e", "t", "o", "i", "a", "s", "n", "l"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_has(top, format("\"KeyDown_%s KeyUp_%s\"", keys[i], keys[i]));
    g_assert_cmpfloat(f1("--window 100"), >=, 0.990);
    g_assert_cmpfloat(f1("--window 10"), >=, 0.88);
    g_assert_cmpfloat(f1("--window 100 --features activities"), >=, 0.990 - 0.004);
    g_assert_cmpfloat(f1("--window 10 --features activities"), >=, 0.848 - 0.010);
    g_assert_cmpfloat_with_epsilon(f1("--window 100 --shuffle"), 0.5, 0.06);
}

#ifndef __SANITIZE_ADDRESS__ /* under which it takes a quarter of an hour */
TEST(the_transformer_on_typing)
{
    if (import_real("typing.csv.gz"))
        g_assert_cmpfloat(f1("--model transformer --layers 2 --width 64 --encoding bpe-300 "
                             "--window 100 --epochs 2"),
                          >=, 0.985);
}
#endif

TEST(mousing)
{
    if (!import_real("mousing.csv.gz"))
        return;
    assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"), "4,186297");
    g_assert_cmpfloat(f1("--window 200"), >=, 0.50);
    g_assert_cmpfloat(f1("--window 200 --features activities"), >=, 0.40 - 0.07);
    double shuffled = 0;
    for (int seed = 1; seed <= 10; seed++)
        shuffled += f1(format("--window 200 --shuffle --seed %d", seed)) / 10;
    g_assert_cmpfloat(shuffled, <=, 0.25);
}

TEST(the_other_tables_load_and_make_a_report)
{
    static const char *const sets[][2] = {{"forms.csv.gz", "88,437711"},
                                          {"commands.csv.gz", "168,303423"},
                                          {"taps-and-gaze.csv.gz", "30,167669"},
                                          {"coded-gaze.csv.gz", "13,63849"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && import_real(sets[i][0]); i++) {
        assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"),
                  sets[i][1]);
        assert_has(ok("actlex report r.md && cat r.md && rm actlex.db"), "### summaries");
    }
}

static const char *member(yajl_val record, const char *key)
{
    return yajl_tree_get(record, (const char *[]){key, NULL}, yajl_t_string)->u.string;
}

TEST(each_stated_intention_finds_its_own_trace)
{
    if (!import_real("web-train.jsonl web-test.jsonl"))
        return;
    g_auto(GStrv) records = g_strsplit(ok("cat \"$ACTLEX_DATA\"/web-*.jsonl"), "\n", -1);
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    for (char **line = records; *line; line++) {
        yajl_val record = yajl_tree_parse(*line, NULL, 0);
        g_string_append_printf(script, "find --top 1 -- %s\n",
                               kept(g_shell_quote(member(record, "confirmed_task"))));
        g_ptr_array_add(wanted, g_strdup(member(record, "annotation_id")));
        yajl_tree_free(record);
    }
    put_file("queries", script->str);
    g_auto(GStrv) answers = g_strsplit(ok("actlex run queries --json"), "\n", -1);
    g_assert_cmpuint(g_strv_length(answers), ==, 1009);
    double first = 0;
    for (size_t i = 0; answers[i] && i < wanted->len; i++)
        first += g_str_equal(column(answers[i], "session"), wanted->pdata[i]);
    g_test_message("recall@1 %.3f", first / 1009);
    g_assert_cmpfloat(first / 1009, >=, 0.85);
}

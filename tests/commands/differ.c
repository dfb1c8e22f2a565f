/* differ: which design it sees, what it tests, and what it says. tests/unit/mean_tests.c checks the
 * statistics themselves. */
#include "tests/support/logs.h"

#define TRIAL_HEADER "participant,session,layout,age,score,action\n"

/* One session for each digit of `scores`, of participants numbered from `first`. */
static const char *trials(const char *layout, int first, const char *scores)
{
    const char *rows = "";
    for (int i = 0; scores[i]; i++)
        rows = format("%sp%d,%s%d,%s,%d,%c,open\n", rows, first + i, layout, first + i, layout,
                      20 + 5 * (first + i), scores[i]);
    return rows;
}

static void assert_figure(const char *json, const char *key, double expected)
{
    g_assert_cmpfloat_with_epsilon(number(json, key), expected, 1e-4);
}

/* The differences are 1, 2, 3 and 6: their mean is 3, and their variance 14/3. */
TEST(the_same_people_get_a_paired_test)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "2469"), trials("list", 0, "1233")));
    const char *tested = ok("actlex differ layout=grid layout=list --measure score --json");
    assert_is(column(tested, "test"), "paired t");
    assert_is(column(tested, "rank_test"), "Wilcoxon");
    assert_has(tested, "\"u\":null,\"p\":0.125,");
    assert_figure(tested, "statistic", 2.77746);
    assert_figure(tested, "df", 3);
    assert_figure(tested, "effect", 1.38873);
    assert_is(column(tested, "sentence"),
              "score did not differ significantly between grid (M = 5.25, SD = 2.99) and list "
              "(M = 2.25, SD = 0.96), t(3) = 2.78, p = .069, dz = 1.39, 95% CI of the difference "
              "[-0.44, 6.44].");
    assert_is(ok("actlex differ layout --measure SCORE --json"), tested);
}

TEST(a_participant_s_trials_are_averaged_first)
{
    import_text("a.csv", format(TRIAL_HEADER "%s%sp0,again,grid,20,8,open\n",
                                trials("grid", 0, "246"), trials("list", 0, "123")));
    const char *tested = ok("actlex differ layout --measure score --json");
    assert_is(column(tested, "n_a"), "3");
    assert_figure(tested, "mean_a", (5 + 4 + 6) / 3.0);
}

TEST(someone_who_lacks_a_condition_is_left_out_of_a_paired_test)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "24699"), trials("list", 0, "1233")));
    assert_figure(ok("actlex differ layout --measure score --json"), "statistic", 2.77746);
    assert_has(said(), "left out 1 participant that some group lacks");
}

TEST(a_group_can_be_a_condition)
{
    import_text("a.csv", format(TRIAL_HEADER "%s", trials("grid", 0, "123579")));
    const char *tested = ok("actlex differ 'age>30' 'age<=30' --measure score --json");
    assert_is(column(tested, "test"), "Welch t");
    assert_is(column(tested, "rank_test"), "Mann-Whitney");
    assert_has(tested, "\"u\":9,\"p\":0.1");
    assert_figure(tested, "statistic", 3.87298); /* 5 over the root of 4/3 + 1/3 */
    assert_has(column(tested, "sentence"), "was higher for age>30 (M = 7.00, SD = 2.00, n = 3)");
    ok("actlex differ 'age>25' 'age<=30' --measure score");
    assert_has(said(), "left out 1 session that more than one group has");
    assert_fails(1, "actlex differ 'age>90' 'age<90'", "no session is in the group \"age>90\"");
    assert_fails(1, "actlex differ layout=gird 'age<90'", "layout has the values grid");
}

TEST(three_groups_get_an_anova_and_post_hoc_tests)
{
    import_text("a.csv", format(TRIAL_HEADER "%s%s%s", trials("grid", 0, "123"),
                                trials("list", 3, "234"), trials("map", 6, "678")));
    const char *tested = ok("actlex differ layout --measure score --json");
    assert_is(column(tested, "test"), "ANOVA");
    assert_is(column(tested, "rank_test"), "Kruskal-Wallis");
    assert_has(tested, "\"u\":null");
    assert_figure(tested, "statistic", 21);
    assert_figure(tested, "df_error", 6);
    assert_figure(tested, "effect", 42.0 / 48);
    assert_figure(tested, "mean_c", 7);
    assert_has(ok("actlex differ layout --measure score | tr -s ' '"),
               "score grid map t(4.0) = -6.12");
}

TEST(each_of_many_groups_shows_its_own_mean)
{
    const char *log = TRIAL_HEADER;
    for (int layout = 1; layout <= 26; layout++)
        log = format("%sp1,a%d,%d,20,%d,open\np2,b%d,%d,20,%d,open\n", log, layout, layout,
                     100 + layout, layout, layout, 100 + 3 * layout);
    import_text("a.csv", log);
    assert_has(ok("actlex differ layout --measure score | tr -s ' '"), " 130.0 132.0 134.0 ");
}

TEST(three_conditions_of_the_same_people_get_a_repeated_measures_anova)
{
    import_text("a.csv", format(TRIAL_HEADER "%s%s%s", trials("grid", 0, "135"),
                                trials("list", 0, "264"), trials("map", 0, "669")));
    const char *tested = ok("actlex differ layout --measure score --json");
    assert_is(column(tested, "test"), "repeated-measures ANOVA");
    assert_is(column(tested, "rank_test"), "Friedman");
    assert_figure(tested, "statistic", 13.0 / 2);
    assert_figure(tested, "df_error", 4);
    assert_has(column(tested, "sentence"), "Greenhouse-Geisser");
}

TEST(holm_s_method_corrects_the_parametric_tests)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "2469"), trials("list", 4, "1233")));
    const char *both = ok("actlex differ layout --measure age,score --json");
    g_assert_cmpfloat(number(both, "p_adjusted"), ==, 2 * number(both, "p_parametric"));
    const char *alone = ok("actlex differ layout --measure age --json");
    g_assert_cmpfloat(number(alone, "p_adjusted"), ==, number(both, "p_parametric"));
}

TEST(an_action_s_count_and_an_activity_s_rate_can_be_tested)
{
    import_text("a.csv", format(VISIT_HEADER "%s%s%s", visits("a", 2, "search search buy"),
                                visits("b", 1, "search buy"), visits("c", 2, "buy")));
    const char *counts = ok("actlex differ \"participant < 'c'\" \"participant > 'c'\" "
                            "--measure search --json");
    assert_figure(counts, "mean_a", 5.0 / 3);
    assert_figure(counts, "mean_b", 0);
    ok("rm actlex.db");
    import_two_tasks();
    const char *rates = ok("actlex differ one two --measure k1 --json");
    g_assert_cmpfloat(number(rates, "mean_a") + number(rates, "mean_b"), ==, 250);
}

TEST(a_value_of_only_one_attribute_names_its_group)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "2469"), trials("list", 0, "1233")));
    assert_figure(ok("actlex differ grid list --measure score --json"), "statistic", 2.77746);
    ok("actlex label --where 'age = 20' --set favourite=grid");
    assert_fails(1, "actlex differ grid list", "\"grid\" is a value of favourite and layout");
}

TEST(groups_and_measures_are_completed)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "2"), trials("list", 0, "1")));
    assert_is(ok("actlex complete 'differ la'"), "layout");
    assert_is(ok("actlex complete 'differ layout='"), "layout=grid\nlayout=list");
    assert_is(ok("actlex complete 'differ layout --measure a'"), "age\nauc");
}

TEST(what_cannot_be_tested_is_named)
{
    import_text("a.csv",
                format(TRIAL_HEADER "%s%s", trials("grid", 0, "2469"), trials("list", 0, "1233")));
    assert_fails(2, "actlex differ layout --measure layout", "holds text such as \"grid\"");
    assert_fails(2, "actlex differ layout --measure scroe",
                 "the attributes are age, layout, score");
    assert_fails(1, "actlex differ layout --measure wpm", "cannot give wpm");
    assert_fails(2, "actlex differ colour", "no session has a field or attribute \"colour\"");
    assert_fails(1, "actlex differ layout --where \"layout = 'grid'\"", "has 1 value here");
}

TEST(groups_are_tested_with_one_value_for_each_participant)
{
    const char *log = "participant,session,hand,time_ms,event,key\n";
    for (int who = 0; who < 7; who++)
        for (int i = 0; i < 4; i++)
            log = format("%sp%d,%d,%s,%d,key%s,a\n", log, who, i / 2, who < 3 ? "left" : "right",
                         i % 2 * (50 + 10 * who), i % 2 ? "up" : "down");
    import_text("a.csv", log);
    /* All three lie below all four: 2 of the 35 ways to order them are as extreme. */
    assert_has(ok("actlex differ hand=left hand=right --json"),
               "{\"measure\":\"hold_ms\",\"n_a\":3,\"n_b\":4,\"median_a\":60,\"median_b\":95,\"u\":"
               "0,\"p\":0.05714285714");
    assert_fails(1, "actlex differ session=p0/0 session=p0/1", "only one is in both groups");
}

TEST(recognition_is_tested_between_groups_of_one_size)
{
    ok("actlex -w actlex.db demo && actlex label --where \"participant < 'p4'\" --set device=pad");
    const char *tested = ok("actlex differ device=pad device= --f1 --modality mouse --json");
    assert_has(column(tested, "measure"), "|f1|f1|f1|f1|f1");
    assert_has(column(tested, "n_b"), "|4|4|4|4|4");
    assert_has(ok("actlex report r.md && cat r.md"), "F1, draw 5");
}

/* Six people in two layouts, and a sheet that gives them these values of `answer`. */
static void import_answers(const char *answers)
{
    g_auto(GStrv) values = g_strsplit(answers, "|", -1);
    const char *sheet = "participant;answer\n";
    for (size_t i = 0; values[i]; i++)
        sheet = format("%sp%zu;%s\n", sheet, i, values[i]);
    put_file("people.csv", sheet);
    put_file("a.csv",
             format(TRIAL_HEADER "%s%s", trials("grid", 0, "124"), trials("list", 3, "569")));
    ok("rm -f actlex.db && actlex import a.csv --participants people.csv");
}

TEST(numbers_are_read_as_sheets_write_them)
{
    static const char *const spellings[] = {
        "60,5|61,5|100|1|2|3",     "60.5%|61.5 %|100%|1%|2%|3%", "1:00.5|1:01.5|0:01:40|1|2|3",
        "60.5|61.5|100|1,000|2|3", "60,5|61,500|100|1|2|3",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        import_answers(spellings[i]);
        assert_figure(ok("actlex differ layout --measure answer --json"), "mean_a", 74);
    }
    import_answers("1,000|2|3|4|5|6");
    assert_fails(2, "actlex differ layout --measure answer", "may mark decimals or thousands");
}

TEST(a_value_with_two_spellings_is_not_silently_split)
{
    import_answers("left|left|Left.|right|right|right");
    assert_fails(1, "actlex differ answer --measure score", "answer has both");
    assert_fails(1, "actlex differ left right --measure score", "has both \"left\" and \"Left.\"");
    assert_is(column(ok("actlex differ left Left. right --measure score --json"), "n_b"), "1");
    assert_is(column(ok("actlex differ \"answer = 'left'\" right --measure score --json"), "n_a"),
              "2");
}

TEST(missing_values_are_counted_and_exported_as_null)
{
    import_answers("20,5|n/a|3|4||6");
    ok("actlex differ layout --measure answer");
    assert_has(said(), "left out 2 participants without a value of answer");
    assert_is(column(ok("actlex measures --measure score --json"), "answer"),
              "20.5|null|3|4|null|6");
}

TEST(a_rare_answer_is_masked_where_it_names_a_group)
{
    import_answers("I'm Zebulon Kwyjibo|I'm Zebulon Kwyjibo|nothing|nothing|nothing|nothing");
    put_file("share.actlex", "export d.tex 'differ answer --measure score'\n"
                             "export d.json 'differ answer --measure score'\n"
                             "export d.html 'differ answer --measure score' --table 3\n"
                             "export m.csv 'measures --measure score'\n"
                             "compare \"answer=I'm Zebulon Kwyjibo\" answer=nothing\n"
                             "export c.md \"compare \\\"I'm Zebulon Kwyjibo\\\" nothing\"\n"
                             "report r.html --sections comparisons\n");
    ok("actlex run share.actlex");
    assert_is(ok("grep -ih 'zebulon' d.* m.csv c.md r.html || true"), "");
    assert_has(file_text("d.tex"), "nothing");
    assert_has(ok("actlex export e.md 'differ answer --measure score' --reveal && cat e.md"),
               "Zebulon");
}

TEST(a_report_repeats_no_test_of_an_activity_whose_id_has_changed)
{
    import_two_tasks();
    ok("actlex differ one two --measure k1 && actlex differ one two --measure keys");
    ok("actlex vocab --save two.json --where \"task = 'two'\" && actlex vocab --apply two.json");
    const char *report = ok("actlex report r.md --sections comparisons && cat r.md");
    assert_has(report, "--measure keys");
    assert_lacks(report, "--measure k1");
}

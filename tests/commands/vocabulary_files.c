/* vocab --save and --apply. */
#include "tests/support/logs.h"

/* Three people type "to ", and one of them a word of her own, more often than that. */
static void import_with_a_rare_word(void)
{
    import_text("a.csv", format(KEY_HEADER "%s%s%s%s", typing("p", "1", "t", "to ", 5),
                                typing("q", "1", "t", "to ", 5), typing("r", "1", "t", "to ", 5),
                                typing("r", "2", "t", "xyz", 40)));
}

static void import_other(const char *text, int times)
{
    put_file("b.csv", format(KEY_HEADER "%s", typing("n", "new", "t", text, times)));
    ok("actlex -w other.db import b.csv");
}

TEST(the_same_sessions_give_the_same_rows)
{
    ok("actlex -w actlex.db demo && actlex -w other.db demo");
    static const char *const modalities[] = {"keyboard", "mouse", "both", "actions", "gestures"};
    for (size_t i = 0; i < G_N_ELEMENTS(modalities); i++) {
        ok("actlex vocab --modality %s --save v%zu.json --reveal", modalities[i], i);
        assert_is(ok("actlex -w other.db vocab --apply v%zu.json --csv", i),
                  ok("actlex vocab --modality %s --csv", modalities[i]));
    }
}

TEST(ids_keep_their_meaning_until_learn)
{
    import_two_tasks();
    assert_is(column(ok("actlex vocab --save v.json --merges 4 --json"), "activities"), "4");
    import_other("zzzc", 3);
    const char *applied = ok("actlex -w other.db vocab --apply v.json --json");
    assert_has(said(), "1 of the 4 activities of v.json occur here, and cover 25% of the atoms");
    assert_is(column(applied, "id"), "k4|k1|k2|k3");
    assert_is(column(applied, "occurrences"), "3|0|0|0");
    assert_is(column(ok("actlex -w other.db context k4 --json"), "atom"), "7|15|23");
    assert_is(column(ok("actlex -w other.db match @k4 --json"), "first_step"), "7");
    assert_is(ok("actlex -w other.db match @k1 --json"), "[]");

    ok("rm v.json && actlex -w other.db import *.csv");
    assert_is(column(ok("actlex -w other.db vocab --json"), "occurrences"), "200|200|200|103");
    ok("actlex -w other.db learn");
    assert_has(said(), "replaces the vocabulary that was applied");
    assert_has(ok("actlex -w other.db vocab --json"), "KeyDown_z");
}

TEST(recognition_learns_its_own_vocabulary)
{
    import_two_tasks();
    const char *own = column(
        ok("actlex export a.json 'recognise --window 20' --table 4 >/dev/null && cat a.json"),
        "activity");
    ok("actlex vocab --save v.json --merges 1 && actlex vocab --apply v.json");
    const char *features =
        ok("actlex export b.json 'recognise --window 20' --table 4 >/dev/null && cat b.json");
    assert_is(column(features, "activity"), own);
    assert_lacks(column(features, "id"), "k");
}

TEST(rare_typing_is_withheld)
{
    import_with_a_rare_word();
    g_assert_cmpfloat(number(ok("actlex vocab --save v.json --json"), "withheld"), >, 0);
    assert_has(file_text("v.json"), "\\\"to \\\"");
    assert_has(file_text("v.json"), "{\"id\": \"k4\", \"withheld\": true}");
    assert_is(ok("stat -c %%a v.json"), "600");
    import_other("xyz to ", 3);
    const char *applied = ok("actlex -w other.db vocab --apply v.json --json");
    assert_has(column(applied, "description"), "type \"to \"");
    assert_lacks(applied, "xy");
    assert_lacks(applied, "yz");
    assert_fails(1, "actlex -w other.db context k4", "withholds k4");
    assert_fails(1, "actlex -w other.db match @k4", "withholds k4");
    assert_fails(1, "actlex -w other.db measures --measure k4", "withholds k4");
    ok("actlex vocab --save all.json --reveal");
    assert_has(file_text("all.json"), "xyz");
}

TEST(a_label_that_repeats_typing_is_withheld)
{
    const char *log = UI_HEADER "p,s,site,,type,textbox,Name,Zebediah Quill\n";
    for (int i = 0; i < 3; i++)
        log = format("%sp,s,site,,click,link,Hello Zebediah Quill,\np,s,site,,click,link,Back,\n"
                     "q%d,r,site,,click,link,Home,\nq%d,r,site,,click,link,Shop,\n",
                     log, i, i);
    import_text("a.csv", log);
    assert_has(ok("actlex vocab --json"), "Zebediah");
    ok("actlex vocab --save v.json");
    assert_has(file_text("v.json"), "Click:Shop");
    assert_lacks(file_text("v.json"), "Zebediah");
}

TEST(a_bad_file_changes_nothing)
{
    import_two_tasks();
    const char *before = ok("actlex vocab --save v.json >/dev/null && actlex vocab --json");
    static const char *const faults[][2] = {
        {"echo '[1]'", "is not a vocabulary"},
        {"head -c 200 v.json", "cut short"},
        {"sed s/KeyUp_a/KeyUp_q/ v.json", "checksum does not match"},
        {"sed 's/\"KeyUp_a\"/7/' v.json", "activity 1 is not made of atoms or earlier ones"},
        {"sed 's/\"version\": 1/\"version\": 2/' v.json", "a newer actlex"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        assert_fails(1, format("%s > bad.json; actlex vocab --apply bad.json", faults[i][0]),
                     faults[i][1]);
    assert_fails(1, "actlex vocab --apply none.json", "No such file");
    assert_fails(2, "actlex vocab --apply v.json --modality mouse", "of --modality keyboard");
    assert_fails(2, "actlex vocab --save w.json --top 3", "--top has no place");
    assert_fails(1, "echo mine > w.json; actlex vocab --save w.json", "--replace");
    assert_is(rows("SELECT count(*) FROM applied_vocabularies"), "0");
    assert_is(ok("(printf '\\357\\273\\277'; sed 's/$/\\r/' v.json) > saved.json; actlex vocab "
                 "--apply saved.json --json"),
              before);
}

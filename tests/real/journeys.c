/* Funnels, paths and flow on published logs, against what other tools count. */
#include "tests/support/logs.h"

#define STEPS "start step_1 step_2 step_3 confirm"

/* The figures are those of Polars, ClickHouse and a plain loop in Python, which agree. */
TEST(the_web_form_s_funnel)
{
    if (!import_real("funnel.csv.gz"))
        return;
    assert_is(column(ok("actlex funnel " STEPS " --json"), "sessions"),
              "48961|39367|33736|30396|25318");
    static const char *const cases[][2] = {
        {"--within 30m", "25214"}, {"--strict", "21498"}, {"--per participant", "25288"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(ok("actlex funnel " STEPS " %s --csv | tail -n 1 | cut -d, -f3", cases[i][0]),
                  cases[i][1]);
    assert_has(ok("actlex match 'start .. !confirm'"), "24,183 of 52,191 sessions");
    assert_has(ok("actlex match 'start & !(start .. confirm)'"), "23,519 of 52,191 sessions");
}

/* The digests are of pm4py 2.7's variants and of its edges, starts and ends, as sorted lines of
 * CSV. */
TEST(variants_and_edges_are_those_of_pm4py)
{
    static const char *const cases[][3] = {
        {"sepsis", "fb7977ebe1886972214be7559871b54e", "9a8fec70a28fa4171bbc0a4f7ffeb77a"},
        {"traffic-fines", "d9fe87e372345000f5e4d1401b8e4891", "8cebc705b3ba7b7c59a1b23cfd02ca70"},
        {"hospital-billing", "9dcbdba20d4536e7a0000eae7517cc42",
         "961f0790fcfc413b8399324c8069bb57"},
        {"funnel", "2111a81f5e2b10217d70b901f8163e29", "b8c8efb3ff735f68fcac2bff6bc0d030"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ok("rm -f actlex.db");
        if (!import_real(format("%s.csv.gz", cases[i][0])))
            return;
        assert_has(ok("actlex paths --csv | sed 1d | cut -d, -f1,5 | LC_ALL=C sort | md5sum"),
                   cases[i][1]);
        assert_has(ok("actlex flow --csv | sed 1d | cut -d, -f1-3 | LC_ALL=C sort | md5sum"),
                   cases[i][2]);
    }
}

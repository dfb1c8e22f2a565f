/* Hostile files are refused, in little memory. */
#include "tests/support/test.h"

#ifdef __SANITIZE_ADDRESS__ /* which reserves terabytes */
#define CAPPED "actlex import"
#else
#define CAPPED "prlimit --data=600000000 actlex import"
#endif

#define ENDLESS(text) "yes '" text "' | tr -d '\\n'"

TEST(endless_input_is_refused)
{
    static const char *const cases[][2] = {
        {"echo x,y; " ENDLESS("1"), "the line is longer than 16 MB"},
        {"echo x,y; echo '1,\"'; yes aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
         "a quote opens here and never closes"},
        {"seq -s , 3000; echo", "over 2000 columns"},
        {"echo '{\"a\":'; " ENDLESS("["), "nested more than 1100 deep"},
        {"echo '{\"a\":['; " ENDLESS("0,"), "over 2 million values"},
        {"printf '{\"a\":\"'; " ENDLESS("aaaaaaaaaaaaaaaa"), "larger than 128 MB"},
        {"echo '<log>'; " ENDLESS("<a>"), "nested more than 1100 deep"},
        {"printf '<log a=\"'; " ENDLESS("aaaaaaaaaaaaaaaa"), "16 MB go by without an event"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_fails(1, format("{ %s; } | " CAPPED " -", cases[i][0]), cases[i][1]);
    assert_is(rows("SELECT count(*) FROM files"), "0");
}

TEST(a_bomb_is_refused_however_it_is_compressed)
{
    ok("{ echo x,y; yes \"#$(printf %%4000s)\" | head -n 25000; } >a.csv; zip -q in.zip a.csv; zip "
       "-q a.zip in.zip; rm a.csv");
    assert_fails(1, CAPPED " a.zip", "unpacks to over 500 times its size");
    assert_fails(1, "gzip -c in.zip | " CAPPED " -", "unpacks to over 500 times its size");
}

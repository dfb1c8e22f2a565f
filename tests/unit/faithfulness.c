/* What a summary says, against its trace. */
#include "text/faithfulness.h"

#include "tests/support/test.h"

#define TRACE                                                                                      \
    "campfinder\nNEW YORK\nTennessee\nMar 09\nMay\n20\n$1,200\n700\n8GB\n16GB\nTentSale\n"         \
    "Guests\n3 Guests\n4 stars\n7:30 PM\n5:00 AM\n2023-10-05\nX123456\njo@example.com\n11-12Y\n"   \
    "Price: High to Low"

static size_t unsupported(const char *sentence, bool incomplete)
{
    g_autoptr(SourceFacts) facts = facts_new(TRACE);
    return facts_count_unsupported(facts, sentence, incomplete);
}

static const char *const faithful[] = {
    "Rent Tents in New York on March 9 for 1200. Pay.",
    "I want three guests and 4-star camps in Tennessee, on May 20 at 7:30pm or 5am",
    "Find 8 to 16GB, or 16 GB, for $700 to $1,200 on October 5",
    "Send order X123456 in size 11-12Y to jo@example.com.",
    "Find the most expensive one with Camp Finder",
};

TEST(a_faithful_summary_may_respell_its_values)
{
    for (size_t i = 0; i < G_N_ELEMENTS(faithful); i++)
        assert_is(format("%zu: %s", unsupported(faithful[i], false), faithful[i]),
                  format("0: %s", faithful[i]));
    g_assert_cmpuint(unsupported("Leave on the 9th of March", false), ==, 0);
}

TEST(each_unsupported_or_garbled_value_counts)
{
    static const char *const cases[] = {
        "Fly to Boston",
        "Fly on Monday",
        "Pay $120",
        "Book for two",
        "Find a price range of 700 to 16GB",
        "Find $700 to 16GB",
        "Find one under $16",
        "Find 16 of them",
        "Fly on May 9",
        "Find 4 guests",
        "Arrive at 7:00 PM",
        "Arrive at 5:30 PM",
        "Track X12345",
        "Write to jo@example.co",
        "Write to jo@example",
        "Find the cheapest tent",
        "Add it to the cart",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(format("%zu: %s", unsupported(cases[i], false), cases[i]),
                  format("1: %s", cases[i]));
    g_assert_cmpuint(unsupported("Fly to Boston on June 19 for $120", false), ==, 4);
}

/* Decoding would otherwise be steered away from a true sentence. */
TEST(no_prefix_of_a_faithful_summary_is_refused)
{
    for (size_t i = 0; i < G_N_ELEMENTS(faithful); i++) {
        for (int length = 0; faithful[i][length]; length++) {
            const char *prefix = format("%.*s", length, faithful[i]);
            assert_is(format("%zu: %s", unsupported(prefix, true), prefix),
                      format("0: %s", prefix));
        }
    }
    g_assert_cmpuint(unsupported("Pay 13", true), ==, 1);
    g_assert_cmpuint(unsupported("Pay 120 ", true), ==, 1);
    g_assert_cmpuint(unsupported("Fly to Bos", true), ==, 1);
}

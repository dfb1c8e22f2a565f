/* Questions in words, and the patterns that they are read as. */
#include "tests/support/test.h"

#include "journeys/log_builder.h"
#include "journeys/sequence_pattern.h"
#include "question/question.h"
#include "util/random.h"

#define SHOP "search,cart,purchase,refund,login,coupon"

/* A log with a session for each name. "operation:label" is an action on an element. */
static NameIndex *index_of(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    LogBuilder *builder = log_builder_new(false);
    for (uint32_t i = 0; list[i]; i++) {
        char *label = strchr(list[i], ':');
        if (label)
            *label++ = '\0';
        Event event = {.kind = EVENT_ACTION, .name = list[i], .label = label};
        log_builder_add(builder,
                        &(LoggedSession){i + 1, "p", &event, 1, &(uint8_t){0}, NULL, NULL});
    }
    g_autoptr(ActionLog) log = log_builder_finish(builder);
    g_autoptr(Job) job = job_new();
    return name_index_new(log, job, NULL);
}

/* Each case is a question and its exact reading, or NULL if it must have none. */
static void check(const char *names, const char *const (*cases)[2])
{
    g_autoptr(NameIndex) index = index_of(names);
    for (; (*cases)[0]; cases++) {
        g_auto(Reading) reading = question_read(index, (*cases)[0], &(QuestionAids){0});
        assert_is(format("%s: %s", (*cases)[0],
                         reading.pattern && !reading.goal ? reading.pattern : "none"),
                  format("%s: %s", (*cases)[0], (*cases)[1] ? (*cases)[1] : "none"));
    }
}

#define CHECK(names, ...) check((names), (const char *const[][2]){__VA_ARGS__, {NULL, NULL}})

TEST(order_is_read_in_either_clause_order)
{
    CHECK(SHOP, {"searched before buying", "search .. purchase"},
          {"bought after searching", "search .. purchase"},
          {"after searching, they bought", "search .. purchase"},
          {"a purchase preceded by a search", "search .. purchase"},
          {"logged in, searched and then bought", "login .. search .. purchase"},
          {"went straight from search to cart", "search cart"},
          {"searched both before and after buying", "search .. purchase .. search"},
          {"searched between logging in and buying", "login .. search .. purchase"},
          {"started with a login and ended with a refund", "^ login & refund $"},
          {"left right after the cart", "cart $"});
}

TEST(absence_is_everywhere_unless_an_order_is_given)
{
    CHECK(SHOP, {"searched but didn't buy", "search & !purchase"},
          {"bought without a coupon", "purchase & !coupon"},
          {"bought without searching first", "!search .. purchase"},
          {"no purchase after a search", "search .. !purchase"},
          {"never bought after searching", "search & !(search .. purchase)"},
          {"neither searched nor bought", "!(search|purchase)"},
          {"did not buy until they logged in", "!purchase .. login .. purchase"},
          {"bought before ever searching", "!search .. purchase"}, {"bounced", "^ * $"},
          {"unpaid", "!purchase"}, {"abandoned the cart", "cart & !purchase"},
          {"never went from search to cart", "!(search .. cart)"});
}

TEST(counts_and_times)
{
    CHECK(SHOP, {"searched twice", "search .. search"},
          {"searched only once", "search & !(search .. search)"},
          {"fewer than three searches", "!(search .. search .. search)"},
          {"three searches in a row", "search{3}"},
          {"bought within half an hour of searching", "search ..[<=0.5h] purchase"},
          {"refunded more than two weeks after buying", "purchase ..[>14d] refund"},
          {"refunded between 1 and 2 months after buying", "purchase ..[>=30d][<=60d] refund"},
          {"no purchase for more than 3 days after a login", "login ..[<=3d] !purchase"},
          {"bought in under twenty five minutes", "^ ..[<25m] purchase"},
          {"sessions longer than an hour", "^ ..[>1h] $"});
}

TEST(names_are_found_however_they_are_spelt)
{
    CHECK("policyDecline,CHG_DIAGN,Add penalty,Exit A,Exit B,PO Approved,wish_list,sign_up,Colour",
          {"declined the policy", "policyDecline"}, {"changed the diagnosis", "CHG_DIAGN"},
          {"penalised", "\"Add penalty\""}, {"exited", "(\"Exit A\"|\"Exit B\")"},
          {"exit b", "\"Exit B\""}, {"approval", "\"PO Approved\""}, {"wishlisted", "wish_list"},
          {"color", "Colour"}, {"registered", "sign_up"}, {"signed in", NULL});
}

TEST(a_cue_that_is_in_a_name_is_no_cue)
{
    CHECK("tour_skipped,first_visit,no_results,payment_failed,payment_done,step_2,step_3,search",
          {"never got past step 2", "step_2 & !step_3"}, {"skipped the tour", "tour_skipped"},
          {"skipped the search", "!search"},
          {"a first visit with no results", "first_visit & no_results"},
          {"failed to pay", "payment_failed"}, {"paid", "payment_done"},
          {"saw step 2 2 times", "step_2 .. step_2"});
}

TEST(what_is_not_understood_is_not_exact)
{
    CHECK(SHOP, {"bought shoes", NULL}, {"paid in cash", NULL}, {"teleported", NULL},
          {"mobile users who searched", NULL}, {"searched twice or bought", NULL},
          {"searched and bought within an hour of each other", NULL}, {"logged out", NULL});
    CHECK("checkout_started,project_deleted,follow", {"completed the checkout", NULL},
          {"deleted a file", NULL}, {"unfollowed", NULL});
}

TEST(an_act_is_preferred_to_what_leads_up_to_it)
{
    CHECK("add_payment_info,add_shipping_info,payment_page,purchase,view_item,Request refund,"
          "Reject refund,Approve refund",
          {"never paid", "!purchase"},
          {"entered payment details but never paid", "add_payment_info & !purchase"},
          {"reached the payment page", "payment_page"}, {"shipped", NULL},
          {"got a refund", "\"Approve refund\""}, {"the refund was denied", "\"Reject refund\""});
}

TEST(a_thing_with_a_start_and_an_end)
{
    CHECK("tour_started,tour_completed,upload_failed,file_uploaded,open_ticket,close_ticket",
          {"abandoned the tour", "tour_started & !tour_completed"},
          {"did not finish the tour", "tour_started & !tour_completed"},
          {"never finished the tour", "!tour_completed"},
          {"uploaded during the tour", "tour_started .. file_uploaded"},
          {"an upload failed but later succeeded", "upload_failed .. file_uploaded"},
          {"could not upload", "upload_failed"}, {"tickets that are still open", "!close_ticket"});
}

TEST(an_error_is_not_read_into_words_of_absence)
{
    CHECK("add_to_cart,purchase,payment_error,login,login_failed",
          {"everyone except those who purchased", "!purchase"},
          {"who failed to purchase", "!purchase"}, {"who failed to buy", "!purchase"},
          {"added to cart but failed to purchase", "add_to_cart & !purchase"},
          {"who failed to pay", "payment_error"}, {"who failed to sign in", "login_failed"});
}

TEST(a_kind_of_people_is_not_passed_over)
{
    CHECK("add_to_cart,return_item,search,purchase", {"new users who purchased", NULL},
          {"returning customers who purchased", NULL}, {"repeat visitors who searched", NULL},
          {"users who purchased", "purchase"});
    CHECK("new_user,purchase", {"new users who purchased", "new_user & purchase"});
}

TEST(success_is_an_act_that_no_failure_follows)
{
    CHECK("cart,pay,pay_error,logout,Upload,Upload failed", {"paid", "pay"},
          {"paid successfully", "pay .. !pay_error"}, {"successful payments", "pay .. !pay_error"},
          {"successfully uploaded", "Upload .. !\"Upload failed\""},
          {"never paid successfully", "!(pay .. !pay_error)"},
          {"paid successfully but did not log out", "pay .. !pay_error & !logout"},
          {"paid successfully and then logged out", "pay .. !pay_error .. logout"},
          {"paid successfully twice", NULL}, {"logged out successfully", "logout"});
    CHECK("pay,pay_error,pay_success", {"paid successfully", "pay_success"});
    CHECK("purchase,payment_failed", {"paid successfully", "purchase"});
}

TEST(a_conflict_or_an_unused_qualifier_is_not_exact)
{
    CHECK("slack_connected,view_item,purchase,resolve", {"disconnected slack", NULL},
          {"returned the item", NULL}, {"bought without paying", NULL},
          {"resolved first time", NULL}, {"did not abandon the item", NULL});
}

TEST(a_function_word_is_a_name_where_it_is_mentioned)
{
    CHECK("make,more,who,last,cat,Tab", {"ran make and then who", "make .. who"},
          {"who used more but not last", "more & !last"}, {"never used the tab key", "!Tab"},
          {"who ran cat more than once", "cat .. cat"});
}

TEST(an_intention_is_not_taken_for_a_label)
{
    CHECK("click:Book a table,click:Next,click:No stops,type:Search", {"Book a table", NULL},
          {"Search for flights with no stops", NULL},
          {"who clicked Book a table", "\"click Book a table\""},
          {"typed before clicking Next", "type .. \"click Next\""});
}

static bool near_to_cart(const char *const *texts, size_t count, size_t queries, float *cosines,
                         void *calls)
{
    ++*(int *)calls;
    for (size_t i = 0; i < queries * count; i++)
        cosines[i] = g_str_equal(texts[i % count], "cart") ? 0.8F : 0.1F;
    return true;
}

TEST(meanings_are_asked_for_only_where_words_fail)
{
    g_autoptr(NameIndex) index = index_of(SHOP);
    int calls = 0;
    QuestionAids aids = {.compare = near_to_cart, .data = &calls};
    g_auto(Reading) plain = question_read(index, "searched but never bought", &aids);
    g_assert_cmpint(calls, ==, 0);
    g_auto(Reading) unusual = question_read(index, "a buggy but no purchase", &aids);
    assert_is(unusual.pattern, "cart & !purchase");
}

TEST(any_jumble_of_cues_gives_a_pattern_or_none)
{
    static const char *const words[] = {"searched",    "bought",
                                        "cart",        "and",
                                        "but",         ",",
                                        "then",        "before",
                                        "after",       "between",
                                        "not",         "never",
                                        "without",     "or",
                                        "twice",       "again",
                                        "only",        "left",
                                        "first",       "both",
                                        "until",       "from",
                                        "to",          "directly",
                                        "later",       "zebra",
                                        "unpaid",      "orders",
                                        "that",        "in a row",
                                        "3 times",     "abandoned",
                                        "followed by", "within an hour",
                                        "of",          "in between",
                                        "ended with",  "at most once"};
    g_autoptr(NameIndex) index = index_of(SHOP);
    Random random = {1};
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t left = 1 + random_below(&random, 10); left > 0; left--)
            g_string_append_printf(text, "%s ", words[random_below(&random, G_N_ELEMENTS(words))]);
        g_auto(Reading) reading = question_read(index, text->str, &(QuestionAids){0});
        g_autoptr(SequencePattern) pattern =
            reading.pattern ? sequence_pattern_parse(reading.pattern, NULL) : NULL;
        g_assert_true(!pattern == !reading.pattern);
        if (strstr(text->str, "zebra"))
            assert_is(reading.pattern && !reading.goal ? text->str : "not exact", "not exact");
    }
}

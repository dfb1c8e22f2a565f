/* Names of events, read as English. */
#include "text/event_phrases.h"
#include "tests/support/test.h"

static const char *clause_of(const char *name)
{
    g_auto(EventPhrase) phrase = event_phrase(&(Event){.kind = EVENT_ACTION, .name = name});
    return phrase.object ? format("[%s]", phrase.object) : format("%s", phrase.verb);
}

TEST(a_verb_phrase_is_conjugated_in_any_style)
{
    static const char *const cases[][2] = {
        {"add_to_cart", "added to the cart"},
        {"ADD_TO_CART", "added to the cart"},
        {"addToCart", "added to the cart"},
        {"Send Fine", "sent the fine"},
        {"Send for Credit Collection", "sent for credit collection"},
        {"view-item", "viewed an item"},
        {"Viewed Product", "viewed a product"},
        {"Order Completed", "completed the order"},
        {"policyDecline", "declined the policy"},
        {"form_submit", "submitted the form"},
        {"sign_up", "signed up"},
        {"login", "logged in"},
        {"Upload PDF file", "uploaded a PDF file"},
        {"loginFailure", "got a login failure"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(clause_of(cases[i][0]), cases[i][1]);
}

TEST(a_name_never_claims_what_did_not_happen)
{
    static const char *const cases[][2] = {
        {"purchase_failed", "purchase failed"},
        {"add_to_cart_error", "got an add to cart error"},
        {"payment_declined", "payment declined"},
        {"card_decline", "[card decline]"},
        {"purchase_button_click", "[purchase button click]"},
        {"submit_attempt", "[submit attempt]"},
        {"purchase_page", "[purchase page]"},
        {"search_results", "[search results]"},
        {"first_visit", "[first visit]"},
        {"Release A", "[Release A]"},
        {"Return ER", "[Return ER]"},
        {"CODE OK", "[CODE OK]"},
        {"CHANGE DIAGN", "[CHANGE DIAGN]"},
        {"/add/item", "[/add/item]"},
        {"Zahlung bestätigt", "[Zahlung bestätigt]"},
        {"_", "[_]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(clause_of(cases[i][0]), cases[i][1]);
}

TEST(only_a_purchase_that_happened_is_a_conversion)
{
    g_assert_cmpint(event_name_sense("Order Completed"), ==, SENSE_CONVERSION);
    g_assert_cmpint(event_name_sense("purchase"), ==, SENSE_CONVERSION);
    g_assert_cmpint(event_name_sense("purchase_failed"), ==, SENSE_TROUBLE);
    g_assert_cmpint(event_name_sense("view_purchase_history"), ==, SENSE_PLAIN);
    g_assert_cmpint(event_name_sense("confirm"), ==, SENSE_COMPLETION);
    g_assert_cmpint(event_name_sense("$pageleave"), ==, SENSE_BOOKKEEPING);
}

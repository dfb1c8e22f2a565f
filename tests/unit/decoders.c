/* Language models, their prompts, and what is made of their answers. */
#include "tests/support/decoders.h"

#include "llm/prompts.h"
#include "tests/support/encoders.h"

static void check_tiny(const char *name)
{
    assert_decoder_agrees(reference_path(name), format("%s/adapter", reference_path(name)),
                          format("%s.txt", name), DEVICE_CPU);
}

TEST(a_sharded_mistral_with_a_window_agrees_with_transformers)
{
    check_tiny("tiny-mistral");
}

TEST(qwen_with_biases_and_a_partial_adapter_agrees_with_transformers)
{
    check_tiny("tiny-qwen");
}

TEST(llama_with_rope_scaling_agrees_with_transformers)
{
    check_tiny("tiny-llama");
}

TEST(t5_agrees_with_transformers)
{
    check_tiny("tiny-t5");
}

#define ACTION(...)                                                                                \
    {                                                                                              \
        .time_us = NO_TIME, .kind = EVENT_ACTION, .name = __VA_ARGS__                              \
    }

static Event actions[] = {
    ACTION("click", "button", "Add to\n Cart"),
    ACTION("select", "combobox", "Sort By", "Price Low to High"),
    ACTION("type", "searchbox", "Search", "Johannesburg"),
    ACTION("hover", "link", "Deals"),
    ACTION("enter", "searchbox"),
    ACTION("swipe", "list", NULL, "up"),
    ACTION("x"),
};

static PromptTrace *account_in(ActionWording wording)
{
    return prompt_trace_new("shop", &(Timeline){actions, G_N_ELEMENTS(actions), NULL}, NULL,
                            (PromptFormat){wording, false});
}

TEST(actions_become_summact_sentences_or_short_ones)
{
    g_autoptr(PromptTrace) full = account_in(WORDING_PAPER);
    assert_has(kept(intention_prompt(full, (LineRange){0, full->lines->len})),
               "Site: shop\nActions:\n"
               "- Click the button element with text \"Add to Cart\" on it\n"
               "- Select \"Price Low to High\" from combobox with text \"Sort By\" on it\n"
               "- Type text \"Johannesburg\" into searchbox with text \"Search\" on it\n"
               "- Hover over the link element with text \"Deals\" on it\n"
               "- Press Enter on the searchbox element\n"
               "- Swipe the list element, with \"up\"\nWhat was the user's task?");
    g_autoptr(PromptTrace) brief = account_in(WORDING_SHORT);
    assert_is(kept(intention_prompt(brief, (LineRange){0, brief->lines->len})),
              "Site: shop\nbutton Add to Cart\ncombobox Sort By = Price Low to High\n"
              "searchbox Search = Johannesburg\nhover link Deals\nswipe list = up\nWhat was the "
              "user's task?");
}

static const char *clean_prompt(Event *events, size_t count)
{
    g_autoptr(PromptTrace) trace = prompt_trace_new("shop", &(Timeline){events, count, NULL}, NULL,
                                                    (PromptFormat){WORDING_CLEAN, false});
    return kept(intention_prompt(trace, (LineRange){0, trace->lines->len}));
}

TEST(the_clean_wording_keeps_only_what_was_chosen)
{
    Event steps[] = {
        ACTION("click", "textbox", "Enter a city, hotel or airport, such as Paris"),
        ACTION("type", "textbox", "Enter a city, hotel or airport, such as Paris", "NEW YORK"),
        ACTION("click", "option", "New York"),
        ACTION("click", "button", "Search"),
        ACTION("click", "button", "Filters"),
        ACTION("click", "checkbox", "IN STOCK IN STOCK (12)"),
        ACTION("click", "button", "Show 673 stays"),
        ACTION("click", "link", "Sort by: Featured"),
        ACTION("click", "link", "JFK"),
        ACTION("click", "link", "JFK"),
        ACTION("select", "combobox", "1 Guest", "3 Guests"),
        ACTION("swipe", "list", NULL, "up"),
    };
    assert_is(clean_prompt(steps, G_N_ELEMENTS(steps)),
              "Site: shop\nEnter a city, hotel or = \"New York\"\ncheck In Stock\nSort by\nJFK\n"
              "= 3 Guests\nswipe = up\nWhat was the user's task?");
    assert_is(clean_prompt(steps + 3, 2), "Site: shop\nbutton Search\nWhat was the user's task?");
}

TEST(listed_subgoals_cover_the_actions_in_order)
{
    g_autoptr(PromptTrace) trace = account_in(WORDING_PAPER);
    g_autoptr(Summary) summary = summary_new();
    LineRange all = {0, trace->lines->len};
    g_assert_false(subgoals_parse(trace, all, "Sub-goals:\n\n", summary->subgoals));
    g_assert_true(subgoals_parse(trace, all,
                                 "Here they are:\n1. Fill the cart\n2) Search Johannesburg by "
                                 "price\n- Fly to Austin\n- **See deals**\n",
                                 summary->subgoals));
    GString *found = g_string_new(NULL);
    for (size_t i = 0; i < summary->subgoals->len; i++) {
        const Subgoal *subgoal = &g_array_index(summary->subgoals, Subgoal, i);
        g_string_append_printf(found, "%zu-%zu %s|", subgoal->first, subgoal->last, subgoal->text);
    }
    assert_is(kept(g_string_free(found, false)),
              "0-0 Fill the cart|1-2 Search Johannesburg by price|3-5 See deals|");
}

TEST(an_intention_is_one_clean_line)
{
    assert_is(kept(intention_parse(
                  "<think>\nhm\n</think>\n\n**The user's task:** \"Find a hotel.\"\nMore")),
              "Find a hotel.");
    assert_is(kept(intention_parse(" \"Dune\" or \"Emma\" to buy")), "\"Dune\" or \"Emma\" to buy");
    assert_is(kept(intention_parse("Sure! I can help.\nFind a hotel")), "Find a hotel");
    assert_is(kept(intention_parse("<think>\nThe user")), "");
    assert_lacks(kept(intention_parse("a\033[2Jb\xff")), "\033");
}

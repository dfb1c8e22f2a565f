/* tune, and summaries and forecasts by a local model. */
#include "tests/commands/mock_hub.h"
#include "tests/commands/traces.h"
#include "tests/support/logs.h"

#define TUNE "actlex tune --base '" TINY_MODEL "' --rank 8 --rate 0.02 --batch 3 --json "

TEST(a_tuned_adapter_writes_the_intentions)
{
    import_shopping(10);
    const char *tuned = ok(TUNE "--epochs 60");
    assert_is(column(tuned, "held_out"), "1");
    g_assert_cmpfloat(number(tuned, "held_out_loss"), <, 2.5);
    assert_is(ok("ls summariser"), "adapter_config.json\nadapter_model.safetensors");
    assert_fails(1, TUNE, "--replace");
    static const char *const ways[] = {"--greedy", "--drafts 1"};
    const char *drawn =
        column(ok("actlex summarise --with summariser --drafts 5 --json"), "summary");
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        assert_is(
            column(ok("actlex summarise --with summariser --where 'id > 8' --json %s", ways[i]),
                   "summary"),
            "Buy a tent|Buy a lamp");
    assert_is(
        column(
            ok("actlex summarise --with summariser --drafts 5 --threads 1 --where 'id > 8' --json"),
            "summary"),
        g_strrstr_len(drawn, strrchr(drawn, '|') - drawn, "|") + 1);
    ok("actlex summarise --with summariser --greedy");
    const char *scores = ok("actlex score --where 'id > 8' --json");
    g_assert_cmpfloat(number(scores, "rougeL"), ==, 1);
    g_assert_cmpfloat(number(scores, "invented"), ==, 0);
    assert_has(said(), "left out 1 session that the adapter has learnt from");
    assert_fails(1, "actlex score --where 'id = 1'", "has learnt from all these sessions");
}

TEST(t5_is_tuned_too_and_leaves_a_script_that_it_lacks_to_the_rules)
{
    import_shopping(10);
    const char *command = "actlex tune --base '" SOURCE_FOLDER
                          "/tests/reference/tiny-t5' --rate 0.02 --batch 3 --json --replace";
    double early = number(ok("%s --epochs 1", command), "held_out_loss");
    g_assert_cmpfloat(number(ok("%s --epochs 60", command), "held_out_loss"), <, early / 2);
    put_file("b.csv", "session,action,role,label\nfar,click,link,酒店预订\n");
    assert_is(column(ok("actlex import b.csv >&2 && actlex summarise --with summariser --drafts 1 "
                        "--where 'id > 8' --json"),
                     "summary"),
              "Buy a tent|Buy a lamp|Open 酒店预订.");
    assert_has(said(), "cannot spell the labels of 1 session");
}

TEST(threads_and_a_stop_do_not_change_the_adapter)
{
    import_shopping(6);
    ok(TUNE "whole --epochs 40 --threads 1");
    /* A folder in the place of the weights makes the run fail once it has its first checkpoint. */
    assert_fails(1, "mkdir -p cut/adapter_model.safetensors && " TUNE "cut --epochs 40 --threads 2",
                 "adapter_model");
    assert_fails(1, "rmdir cut/adapter_model.safetensors && " TUNE "cut --epochs 40 --lambda 1",
                 "other sessions or options");
    ok(TUNE "cut --epochs 40 --threads 3");
    assert_has(said(), "resumed from a checkpoint, with 79 steps left");
    ok("cmp whole/adapter_model.safetensors cut/adapter_model.safetensors");
}

TEST(a_summary_does_not_depend_on_its_batch_or_the_stated_intention)
{
    import_shopping(5);
    const char *command = "actlex summarise --with '" TINY_MODEL "' --subgoals '" TINY_MODEL
                          "' --drafts 1 --json --where";
    const char *together = column(ok("%s 1", command), "summary");
    ok("actlex label s5 --set intention=Other && actlex summarise --with rules");
    g_assert_true(g_str_has_suffix(
        together, format("|%s", column(ok("%s 'id = 5' --threads 1", command), "summary"))));
    assert_has(rows("SELECT made_with FROM summaries WHERE session_id = 5"), ", 1 beam");
}

static void give_template(const char *jinja)
{
    put_file("chatty/chat_template.jinja", jinja);
}

static const char *summary_by(const char *with)
{
    return ok("actlex summarise --with rules >&2 && actlex summarise --with %s --greedy --json",
              with);
}

TEST(a_chat_model_gets_its_template_and_an_adapter_what_it_was_tuned_with)
{
    import_shopping(1);
    ok("cp -r '" TINY_MODEL "' chatty && chmod -R u+w chatty");
    ok("actlex tune before --base chatty --epochs 3 --rate 0.02");
    const char *plain = summary_by("chatty");
    const char *tuned_plain = summary_by("before");
    give_template("{{ '[INST] ' + message + ' [/INST]' }}");
    const char *chat = ok("actlex summarise --with chatty --greedy --json");
    assert_has(column(chat, "made_with"), "chatty + chat template, ");
    g_assert_cmpstr(column(chat, "summary"), !=, column(plain, "summary"));
    assert_is(summary_by("before"), tuned_plain);

    ok("actlex tune after --base chatty --epochs 40 --rate 0.02 --rank 8");
    assert_is(column(summary_by("after"), "summary"), rows("SELECT intention FROM sessions"));
    give_template("<|user|>{{ message }}");
    assert_is(summary_by("chatty"), plain);
    assert_has(said(), "so its prompts are plain text");
    assert_fails(1, "actlex summarise --with after", "was tuned with a chat template");
}

/* The adapter has only ever seen one intention, which this trace does not bear out. */
TEST(beam_search_keeps_to_the_trace_where_greedy_decoding_does_not)
{
    import_text("a.csv", UI_HEADER "p,a,shop,Buy 25 tents,type,textbox,Tents,25\n"
                                   "p,b,shop,Buy 26 tents,type,textbox,Tents,26\n");
    ok(TUNE "--where 'id = 1' --epochs 60");
    const char *command = "actlex summarise --with summariser --where 'id = 2' --json";
    assert_is(column(ok("%s --greedy", command), "summary"), "Buy 25 tents");
    g_assert_cmpfloat(number(ok("actlex score --where 'id = 2' --json"), "invented"), ==, 1);
    assert_lacks(column(ok("%s", command), "summary"), "25");
    g_assert_cmpfloat(number(ok("actlex score --where 'id = 2' --json"), "invented"), ==, 0);
}

TEST(the_rules_are_the_fallback_only_for_the_default_model)
{
    import_shopping(1);
    assert_has(ok("actlex summarise"), "On shop, search for");
    assert_has(said(), "summarised by the rules: the model google/flan-t5");
    ok("actlex summarise --list");
    assert_is(said(), "");
    assert_fails(1, "actlex summarise --with built-in", "cannot be had");
    assert_fails(1, "actlex summarise --with built-in-large", "flan-t5-large cannot be had");
    assert_fails(2, "actlex tune built-in-large", "choose another folder");
    assert_fails(1, "actlex summarise --with '" SOURCE_FOLDER "/tests/reference/tiny-bert'",
                 "must be llama, mistral");
    assert_fails(2, "actlex summarise --model x", "goes after --with");
    assert_fails(2, "actlex tune --for forecasts --lambda 3", "goes with --for summaries");
    assert_fails(1, "actlex label s1 --set intention= && actlex tune", "stated intention");
}

TEST(shards_are_fetched_unless_the_model_is_too_large)
{
    g_autoptr(Hub) hub = hub_start();
    import_shopping(1);
    ok("cp -r '" TINY_MODEL
       "' huge && chmod -R u+w huge && sed -i 's/\"hidden_size\": 24/\"hidden_size\": 131072/; "
       "s/\"intermediate_size\": 37/\"intermediate_size\": 131072/; s/\"num_hidden_layers\": "
       "2/\"num_hidden_layers\": 256/' huge/config.json");
    hub->folder = "huge";
    assert_fails(1, "actlex summarise --with own/huge", "TB where");
    assert_lacks(hub_log(hub), "safetensors");
    hub->folder = TINY_MODEL;
    assert_is(column(ok("actlex models fetch own/tiny --json"), "use"), "language model");
    assert_has(hub_log(hub), "GET /own/tiny/resolve/" HUB_COMMIT "/model-00002-of");
    ok("actlex summarise --with own/tiny --greedy");
    assert_is(hub_log(hub), "");
}

TEST(damaged_language_models_and_adapters_are_refused)
{
    static const char *const cases[][2] = {
        {"truncate -s 900 model-00002*", "cut short"},
        {"sed -i 's|\"model-00001|\"../model-00001|' *.index.json", "no file of its own"},
        {"sed -i 's/\"num_key_value_heads\": 2/\"num_key_value_heads\": 4/' config.json",
         "cannot be"},
        {"sed -i 's/\"merges\":\\[/&[\"no\",\"such\"],/' tokenizer.json", "does not fit"},
        {"sed -i 's/\"r\": 3/\"r\": 4/' adapter/adapter_config.json", "is not 4 by"},
        {"sed -i 's/\"num_hidden_layers\": 2/\"num_hidden_layers\": 1/' config.json",
         "not plain LoRA"},
        {"sed -i 's/: 2048/: 90/' config.json", "takes 90 tokens at once"},
    };
    import_shopping(1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ok("rm -rf tiny-mistral && cp -r '" TINY_MODEL
           "' . && chmod -R u+w tiny-mistral && cd tiny-mistral && %s",
           cases[i][0]);
        assert_fails(1, "actlex summarise --greedy --with tiny-mistral/adapter", cases[i][1]);
    }
}

TEST(a_line_or_a_place_that_is_too_long_for_the_model_is_shortened)
{
    import_shopping(1);
    const char *wide = kept(g_strnfill(3000, '~'));
    put_file("b.csv", format("session,interface,action,role,label\nline,shop,click,link,%.300s\n"
                             "place,%s,click,link,tent\n",
                             wide, wide));
    ok("actlex import b.csv && cp -r '" TINY_MODEL "' small && chmod -R u+w small && "
       "sed -i 's/: 2048/: 170/' small/config.json");
    ok("actlex summarise --with small --wording short --subgoals none --greedy");
    assert_is(rows("SELECT session_id FROM summaries WHERE made_with LIKE 'small%'"), "1|2|3");
}

TEST(a_tuned_model_chooses_among_the_candidates)
{
    import_shopping(10);
    ok(TUNE "--for forecasts --where 'id <= 8' --candidates 2 --epochs 30 --summaries '" TINY_MODEL
            "'");
    const char *grades = ok("actlex forecast --with forecaster --json");
    assert_has(said(), "left out 16 points");
    assert_is(column(grades, "method"), "language model|ranking|most frequent successor");
    /* The tiny model is too weak to look back past the basket, so it misses one point in four. */
    g_assert_cmpfloat(number(grades, "element"), >=, 0.75);
    const char *next = ok("actlex forecast --with forecaster --at s9:6 --top 1 --json");
    assert_is(column(next, "label"), "Pay");
    g_assert_cmpfloat(number(next, "probability"), >, 0.5);
    assert_is(column(ok("actlex forecast --with forecaster --at s10:6 --top 1 --json"), "label"),
              "Coupon");
    assert_has(said(), "so far: ");
    ok(TUNE "--epochs 1 --hold-out 0");
    assert_fails(1, "actlex forecast --with forecaster --summaries summariser", "cannot grade it");
    assert_fails(2, "actlex summarise --with forecaster", "writes no summaries");
}

TEST(an_adapter_may_be_named_after_its_summaries)
{
    import_shopping(2);
    ok(TUNE "rules --for forecasts --epochs 1 --summaries rules");
    ok("actlex forecast --with rules --at s1:5");
    assert_has(said(), "so far: ");
}

TEST(a_question_does_not_give_the_rankings_order_away)
{
    import_shopping(2);
    ok(TUNE "--for forecasts --epochs 1 --summaries none");
    put_file("b.csv", "session,interface,action,role,label\n"
                      "a,w,click,link,Home\na,w,click,link,Cart\na,w,click,link,Shop\n"
                      "b,w,click,link,Home\nb,w,click,link,Shop\nb,w,click,link,Cart\n"
                      "c,w,click,link,Home\n");
    ok("actlex import b.csv");
    const char *after_a = "actlex forecast --at c --known \"name = 'a'\" --json";
    const char *after_b = "actlex forecast --at c --known \"name = 'b'\" --json";
    assert_is(column(ok("%s", after_a), "label"), "Cart|Shop|Home");
    assert_is(column(ok("%s", after_b), "label"), "Shop|Cart|Home");
    const char *answer = ok("%s --with forecaster", after_a);
    const char *other = ok("%s --with forecaster", after_b);
    assert_is(column(answer, "label"), column(other, "label"));
    g_assert_cmpfloat_with_epsilon(number(answer, "probability") / number(other, "probability"), 1,
                                   1e-4);
}

/* This one learnt the shopping sessions 1 to 8 from questions with letters. */
TEST(an_adapter_of_an_earlier_release_is_asked_in_its_own_format)
{
    import_shopping(10);
    const char *next =
        ok("ln -s '" TINY_MODEL "' . && actlex forecast --at s9:5 --json --with '" SOURCE_FOLDER
           "/tests/reference/lettered-forecaster'");
    assert_is(column(next, "happened"), "yes|null|null");
    g_assert_cmpfloat(number(next, "probability"), >, 0.5);
}

TEST(the_ranking_chooses_among_candidates_that_the_model_cannot_spell)
{
    import_shopping(4);
    ok("actlex tune --base '" SOURCE_FOLDER
       "/tests/reference/tiny-t5' --for forecasts --epochs 1 --summaries rules");
    put_file("b.csv",
             "session,interface,action,role,label\na,far,click,link,酒店\na,far,click,link,预订\n"
             "a,far,click,link,支付\nb,far,click,link,酒店\nb,far,click,link,预订\n");
    const char *next =
        ok("actlex import b.csv >&2 && actlex forecast --with forecaster --at b:1 --top 1 --json");
    assert_has(said(), "cannot spell the candidates at 1 point");
    assert_is(column(next, "label"), "预订");
    assert_is(column(next, "probability"), "null");
}

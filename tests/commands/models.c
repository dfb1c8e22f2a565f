/* Fetching models, and models that are damaged. */
#include "tests/commands/mock_hub.h"
#include "tests/support/logs.h"

#define HOME_OF_TINY ".cache/huggingface/hub/models--own--tiny"
#define WEIGHTS HOME_OF_TINY "/snapshots/" HUB_COMMIT "/model.safetensors"

static void assert_whole(void)
{
    ok("cmp " WEIGHTS " '%s'", reference_path("tiny-bert/model.safetensors"));
    assert_lacks(ok("ls " HOME_OF_TINY "/blobs"), ".part");
}

TEST(the_first_search_fetches_the_model_and_later_ones_ask_nothing)
{
    g_autoptr(Hub) hub = hub_start();
    import_two_tasks();
    assert_has(ok("actlex models"), "not fetched");
    ok("actlex find typing --by words && actlex synonyms");
    assert_is(hub_log(hub), "");
    assert_lacks(column(ok("actlex find typing --json"), "meaning"), "null");
    assert_has(hub_log(hub), "GET /sentence-transformers/all-MiniLM-L6-v2/resolve/" HUB_COMMIT
                             "/model.safetensors");
    assert_lacks(
        column(ok("HF_HUB_OFFLINE=1 actlex find typing --json && actlex find typing >/dev/null"),
               "meaning"),
        "null");
    assert_is(hub_log(hub), "");
    assert_is(column(ok("actlex models --json"), "state"), "ready|not fetched|not fetched");
    ok("actlex models remove sentence-transformers/all-MiniLM-L6-v2");
    assert_is(ok("ls .cache/huggingface/hub"), "");
    assert_fails(1, "actlex models remove ..", "has no model");
}

TEST(without_the_model_it_works_by_words_and_says_why)
{
    g_autoptr(Hub) hub = hub_start();
    import_two_tasks();
    assert_has(ok("HF_HUB_OFFLINE=yes actlex find typing"), "p1");
    assert_has(said(), "compared by words alone");
    assert_has(said(), "HF_HUB_OFFLINE is set");
    assert_is(hub_log(hub), "");
    hub->status = 404;
    assert_has(ok("printf 'find typing\\nfind typing\\n' | actlex run -"), "p1");
    assert_has(said(), "the hub has no such model");
    assert_lacks(hub_log(hub) + 1, "HEAD");
    assert_fails(1, "actlex find typing --model own/other", "no such model");
    hub->status = 401;
    assert_fails(1, "actlex models fetch own/tiny", "HF_TOKEN");
    assert_fails(2, "actlex models fetch ../nowhere", "neither a folder nor");
}

TEST(a_cut_connection_is_resumed)
{
    g_autoptr(Hub) hub = hub_start();
    hub->cuts = 5;
    ok("actlex models fetch own/tiny");
    assert_has(hub_log(hub), "Range: bytes=");
    assert_whole();
}

TEST(a_later_run_resumes_a_partial_download)
{
    g_autoptr(Hub) hub = hub_start();
    for (int round = 0; round < 3; round++) {
        hub->cuts = 1;
        hub->then_stops = true;
        assert_fails(1, "rm -rf .cache; actlex models fetch own/tiny", "answered 403");
        g_assert_false(g_file_test(WEIGHTS, G_FILE_TEST_EXISTS));
        hub_log(hub);
        hub->status = 0;
        hub->ignores_ranges = round == 1;
        if (round == 2)
            ok("printf spoilt 1<>" HOME_OF_TINY "/blobs/$(ls " HOME_OF_TINY "/blobs | grep part)");
        ok("actlex models fetch own/tiny");
        assert_has(hub_log(hub), "Range: bytes=");
        assert_whole();
    }
}

TEST(a_wrong_checksum_is_refused_and_a_damaged_file_is_repaired)
{
    g_autoptr(Hub) hub = hub_start();
    hub->garbles = true;
    assert_fails(1, "actlex models fetch own/tiny", "checksum");
    g_assert_false(g_file_test(WEIGHTS, G_FILE_TEST_EXISTS));
    hub->garbles = false;
    import_two_tasks();
    ok("actlex models fetch own/tiny && truncate -s -100 " WEIGHTS);
    assert_fails(1, "actlex find typing --model own/tiny", "cut short");
    ok("actlex models fetch own/tiny");
    assert_whole();
}

TEST(the_token_does_not_follow_a_redirect)
{
    g_autoptr(Hub) elsewhere = hub_start();
    g_autoptr(Hub) hub = hub_start();
    hub->redirect = elsewhere->port;
    ok("HF_TOKEN=hf_secret actlex models fetch own/tiny");
    assert_whole();
    assert_has(hub_log(hub), "Authorization: Bearer hf_secret");
    const char *log = hub_log(elsewhere);
    assert_has(log, "GET /own/tiny");
    assert_lacks(log, "secret");
    ok("! grep -r hf_secret .");
}

TEST(a_proxy_and_another_cache_are_honoured)
{
    g_autoptr(Hub) proxy = hub_start();
    g_autoptr(Hub) hub = hub_start();
    ok("no_proxy= NO_PROXY= http_proxy=http://127.0.0.1:%d HF_HOME=own actlex models fetch "
       "own/tiny",
       proxy->port);
    assert_has(hub_log(proxy), format("GET http://127.0.0.1:%d/own/tiny", hub->port));
    assert_is(hub_log(hub), "");
    assert_is(column(ok("HF_HUB_CACHE=own/hub actlex models list own/tiny --json"), "state"),
              "ready");
}

TEST(two_programs_can_fetch_one_model_at_once)
{
    g_autoptr(Hub) hub = hub_start();
    ok("actlex models fetch own/tiny & actlex models fetch own/tiny && wait $!");
    assert_whole();
}

TEST(a_damaged_or_unsuitable_model_says_what_is_wrong)
{
    import_two_tasks();
    static const char *const cases[][2] = {
        {"truncate -s 5 model.safetensors", "model.safetensors: it is cut short"},
        {": >model.safetensors", "cut short"},
        {"truncate -s 20000 model.safetensors", "cut short, at 20,000 bytes"},
        {"echo 'version https://git-lfs' >model.safetensors", "no safetensors file"},
        {"sed -i s/F16/I16/ model.safetensors", "of type \"I16\""},
        {"sed -i s/layer.1.output/layer.7.output/g model.safetensors",
         "has no tensor encoder.layer.1.output"},
        {"truncate -s -9000 model.safetensors; head -c 9000 /dev/zero | tr '\\0' '\\377' "
         ">>model.safetensors",
         "do not give numbers"},
        {"truncate -s 90 tokenizer.json", "tokenizer.json: its JSON is malformed"},
        {"sed -i 's/\"cafe\":[0-9]*/\"cafe\":9999/' tokenizer.json", "does not fit the model"},
        {"sed -i s/BertNormalizer/Other/ tokenizer.json", "is not BERT's WordPiece"},
        {"rm tokenizer.json", "has no tokenizer.json"},
        {"echo [] >config.json", "must be bert, distilbert"},
        {"sed -i 's/\"intermediate_size\": 40/\"intermediate_size\": 2000000000/' config.json",
         "is not 2000000000 by 24"},
        {"sed -i 's/\"num_attention_heads\": 3/\"num_attention_heads\": 5/' config.json",
         "one that cannot be"},
        {"sed -i s/models.Pooling/models.Dense/ modules.json", "a module \"Dense\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ok("rm -rf m; cp -r '%s' m && chmod -R u+w m && cd m && LC_ALL=C && %s",
           reference_path("tiny-bert"), cases[i][0]);
        assert_fails(1, "actlex find typing --model m", cases[i][1]);
    }
}

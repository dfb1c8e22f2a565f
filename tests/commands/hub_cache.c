/* What the hub's answers and its client's cache mean, and models that are refused before their
 * weights are fetched. */
#include "llm/encoder.h"
#include "tests/commands/mock_hub.h"
#include "tests/commands/traces.h"

#define CACHE ".cache/huggingface/hub"
#define HOME_OF_TINY CACHE "/models--own--tiny"
#define SNAPSHOT HOME_OF_TINY "/snapshots/" HUB_COMMIT
#define FIND "actlex find tent --by meaning --json --model "
#define PROMPTS "config_sentence_transformers.json"

/* Makes the folder "m": a copy of a reference model, changed by a shell command. */
static void copy_model(const char *name, const char *change)
{
    ok("rm -rf m .cache; cp -r '%s' m && chmod -R u+w m && cd m && %s", reference_path(name),
       change);
}

TEST(only_the_hubs_own_code_records_a_file_as_absent)
{
    g_autoptr(Hub) hub = hub_start();
    import_shopping(1);
    hub->folder = reference_path("tiny-distilbert"); /* which pools by the first token */
    const char *right = column(ok(FIND "'%s'", hub->folder), "meaning");
    hub->fault_if_has = "1_Pooling";
    hub->fault = "404 No";
    hub->faults = 99;
    assert_fails(1, FIND "own/tiny", "it has no 1_Pooling/config.json");
    hub->faults = 1;
    assert_is(column(ok(FIND "own/tiny"), "meaning"), right);
    assert_is(ok("ls " HOME_OF_TINY "/.no_exist/*"), PROMPTS);
    hub_log(hub);
    ok(FIND "own/tiny");
    assert_is(hub_log(hub), "");
    ok("actlex models fetch own/tiny");
    assert_has(hub_log(hub), PROMPTS);
}

TEST(a_mirror_with_bare_404s_serves_and_is_asked_again)
{
    g_autoptr(Hub) hub = hub_start();
    import_shopping(1);
    copy_model("tiny-distilbert", "mkdir ../later && mv modules.json 1_Pooling ../later");
    hub->folder = "m";
    hub->omits_error_codes = true;
    const char *by_mean = column(ok(FIND "own/tiny"), "meaning");
    ok("! test -e " HOME_OF_TINY "/.no_exist");
    assert_is(column(ok("HF_HUB_OFFLINE=1 " FIND "own/tiny"), "meaning"), by_mean);
    hub->status = 403;
    assert_is(column(ok(FIND "own/tiny"), "meaning"), by_mean);
    hub->status = 0;
    const char *right = column(ok("mv later/* m && " FIND "m"), "meaning");
    g_assert_cmpstr(right, !=, by_mean);
    assert_is(column(ok(FIND "own/tiny"), "meaning"), right);
}

TEST(an_encoder_cached_without_its_pooling_is_completed_or_refused)
{
    g_autoptr(Hub) hub = hub_start();
    import_shopping(1);
    hub->folder = reference_path("tiny-distilbert");
    const char *right = column(ok(FIND "own/tiny"), "meaning");
    ok("rm -r " SNAPSHOT "/1_Pooling && cd " HOME_OF_TINY
       "/.no_exist/* && mkdir 1_Pooling && touch 1_Pooling/config.json");
    assert_fails(1, "HF_HUB_OFFLINE=1 " FIND "own/tiny",
                 "1_Pooling/config.json is not in the cache");
    assert_fails(1, FIND SNAPSHOT, "has no 1_Pooling/config.json");
    assert_fails(1, "rm " SNAPSHOT "/modules.json; HF_HUB_OFFLINE=1 " FIND "own/tiny",
                 "its pooling is unknown");
    assert_is(column(ok("actlex models list own/tiny --json"), "state"), "not usable");
    assert_is(column(ok(FIND "own/tiny"), "meaning"), right);
}

TEST(an_unsupported_model_is_refused_before_its_weights_are_fetched)
{
    static const char *const cases[][3] = {
        {"tiny-bert", "sed -i s/BertModel/BertForSequenceClassification/ config.json",
         "not a sentence encoder"},
        {"tiny-bert", "sed -i s/BertModel/HF_ColBERT/ config.json", "not a sentence encoder"},
        {"tiny-bert", "sed -i '/is_decoder/s/false/true/' config.json", "cannot be a decoder"},
        {"tiny-bert", "echo '{\"model_type\":\"SparseEncoder\"}' >" PROMPTS,
         "it is a SparseEncoder"},
        {"tiny-bert", "sed -i s/WordPiece/Unigram/g tokenizer.json", "not BERT's WordPiece"},
        {"tiny-bert", "sed -i s/models.Pooling/models.Dense/ modules.json", "a module \"Dense\""},
        {"tiny-bert", "sed -i s/models.Pooling/models.Normalize/ modules.json",
         "no pooling module"},
        {"tiny-bert", "echo '{\"pooling_mode_lasttoken\":true}' >1_Pooling/config.json",
         "must pool by"},
        {"tiny-bert", "echo '{\"pooling_mode\":[\"cls\",\"mean\"]}' >1_Pooling/config.json",
         "must pool by"},
        {"tiny-bert",
         "echo '{\"include_prompt\":false}' >1_Pooling/config.json; echo "
         "'{\"prompts\":{\"query\":\"q\"}}' >" PROMPTS,
         "leave its prompt out"},
        {"tiny-llama", "sed -i s/ForCausalLM/ForSequenceClassification/ config.json",
         "writes no text"},
        {"tiny-llama", "sed -i 's/\"BPE\"/\"WordLevel\"/' tokenizer.json", "is not Unigram"},
    };
    g_autoptr(Hub) hub = hub_start();
    hub->folder = "m";
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        copy_model(cases[i][0], cases[i][1]);
        assert_fails(1, "actlex models fetch own/tiny", cases[i][2]);
        assert_lacks(hub_log(hub), "safetensors");
    }
}

TEST(an_adapter_that_is_more_than_lora_is_refused_before_its_model_is_fetched)
{
    static const char *const options[][2] = {
        {"init_lora_weights", "\"pissa\""},
        {"init_lora_weights", "\"pissa_niter_4\""},
        {"init_lora_weights", "\"olora\""},
        {"init_lora_weights", "\"corda\""},
        {"init_lora_weights", "\"loftq\""},
        {"use_dora", "true"},
        {"alora_invocation_tokens", "[1]"},
        {"layer_replication", "[[0,2]]"},
        {"rank_pattern", "{\"q_proj\":2}"},
        {"bias", "\"all\""},
        {"revision", "\"v2\""},
        {"task_type", "\"SEQ_CLS\""},
        {"some_later_option", "true"},
    };
    g_autoptr(Hub) hub = hub_start();
    import_shopping(1);
    copy_model("tiny-qwen/adapter", "true");
    const char *start = "\"peft_type\":\"LORA\",\"base_model_name_or_path\":\"own/tiny\",\"r\":3";
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        put_file("m/adapter_config.json",
                 format("{%s,\"%s\":%s}", start, options[i][0], options[i][1]));
        assert_fails(1, "actlex summarise --greedy --with m", format("it sets %s", options[i][0]));
    }
    assert_is(hub_log(hub), "");
    put_file("m/adapter_config.json",
             format("{%s,\"init_lora_weights\":\"gaussian\",\"lora_dropout\":0.1}", start));
    hub->folder = reference_path("tiny-t5");
    assert_fails(1, "actlex summarise --greedy --with m", "on the layers of this model");
    assert_lacks(hub_log(hub), "safetensors");
    hub->folder = reference_path("tiny-qwen");
    ok("rm -r .cache && actlex summarise --greedy --with m");
}

TEST(declared_prompts_go_before_queries_and_documents)
{
    enum { WIDTH = 24 };
    copy_model("tiny-bert",
               "echo '{\"prompts\":{\"query\":\"q: \",\"passage\":\"p: \"}}' >" PROMPTS);
    g_autoptr(Job) job = job_new();
    g_autoptr(SentenceEncoder) plain = encoder_open(reference_path("tiny-bert"), job, NULL);
    g_autoptr(SentenceEncoder) prompted = encoder_open("m", job, NULL);
    float expected[2][WIDTH];
    float got[2][WIDTH];
    g_assert_true(encoder_embed(plain, FILE_LIST("q: cafe", "p: cafe"), 2, expected[0], job, NULL));
    g_assert_true(encoder_embed_query(prompted, "cafe", got[0], job, NULL));
    g_assert_true(encoder_embed(prompted, FILE_LIST("cafe"), 1, got[1], job, NULL));
    for (size_t i = 0; i < WIDTH; i++) {
        g_assert_cmpfloat(got[0][i], ==, expected[0][i]);
        g_assert_cmpfloat(got[1][i], ==, expected[1][i]);
    }
    g_assert_cmpfloat(got[0][0], !=, got[1][0]);
    g_assert_cmpstr(encoder_fingerprint(plain), !=, encoder_fingerprint(prompted));
}

TEST(the_saved_token_is_sent)
{
    static const char *const cases[][2] = {{"", "usual"},
                                           {"HF_HOME=home", "at_home"},
                                           {"HF_HOME=home HF_TOKEN_PATH=elsewhere", "by_path"},
                                           {"HF_TOKEN=given", "given"}};
    g_autoptr(Hub) hub = hub_start();
    ok("mkdir -p .cache/huggingface home; echo usual >.cache/huggingface/token; echo at_home "
       ">home/token; echo by_path >elsewhere");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ok("HF_HUB_CACHE=c%zu %s actlex models fetch own/tiny", i, cases[i][0]);
        assert_has(hub_log(hub), format("Authorization: Bearer %s\r\n", cases[i][1]));
    }
    ok("HF_HUB_DISABLE_IMPLICIT_TOKEN=1 actlex models fetch own/tiny");
    assert_lacks(hub_log(hub), "Authorization");
    hub->fault_if_has = "Bearer usual"; /* as when it has expired */
    hub->fault = "401 No";
    hub->faults = 99;
    assert_is(column(ok("actlex models fetch own/other --json"), "state"), "ready");
}

TEST(a_busy_hub_is_asked_again_but_no_sooner_than_it_allows)
{
    g_autoptr(Hub) hub = hub_start();
    static const char *const passing[][2] = {
        {"HEAD ", "429 X"}, {"GET ", "429 X"}, {"GET ", "503 X\r\nRetry-After: 1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(passing); i++) {
        hub->fault_if_has = passing[i][0];
        hub->fault = passing[i][1];
        hub->faults = 1;
        assert_is(column(ok("rm -rf .cache; actlex models fetch own/tiny --json"), "state"),
                  "ready");
        g_assert_cmpint(hub->faults, ==, 0);
    }
    static const char *const lasting[] = {"503 X\r\nRetry-After: 86400",
                                          "503 X\r\nRetry-After: Fri, 01 Jan 2100 00:00:00 GMT",
                                          "429 X\r\nRateLimit: \"resolvers\";r=0;t=86400"};
    for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
        hub->fault = lasting[i];
        hub->faults = 2;
        assert_fails(1, "rm -rf .cache; actlex models fetch own/tiny", "it asks for a wait of");
        g_assert_cmpint(hub->faults, ==, 1);
    }
}

TEST(a_shared_blob_is_counted_and_goes_with_its_last_model)
{
    g_autoptr(Hub) hub = hub_start();
    double bytes = number(ok("actlex models fetch own/tiny --json"), "bytes");
    const char *shared = format("blobs/aa/%s", kept(g_strnfill(64, 'a')));
    ok("B=$(readlink -f " SNAPSHOT "/model.safetensors) && cd " CACHE " && mkdir -p blobs/aa && "
       "mv $B %1$s && touch %1$s.refs && ln -s ../../%1$s $B && cp -a models--own--tiny "
       "models--own--twin",
       shared);
    const char *listed = ok("actlex models list own/tiny --json");
    assert_is(column(listed, "state"), "ready");
    g_assert_cmpfloat(number(listed, "bytes"), ==, bytes);
    g_assert_cmpfloat(number(ok("actlex models remove own/tiny --json"), "bytes"), ==,
                      bytes - g_ascii_strtod(ok("wc -c <" CACHE "/%s", shared), NULL));
    assert_is(column(ok("actlex models list own/twin --json"), "state"), "ready");
    g_assert_cmpfloat(number(ok("actlex models remove own/twin --json"), "bytes"), ==, bytes);
    assert_is(ok("find " CACHE " -type f ! -name '*.lock'"), "");
}

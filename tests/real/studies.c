/* Published data sets, from the folder that ACTLEX_DATA names. docs/methods/results.md lists them.
 */
#include "tests/real/models.h"
#include "tests/support/encoders.h"
#include "tests/support/logs.h"

#include "hub/encoder_tokenizer.h"
#include "llm/encoder.h"
#include "llm/reranker.h"

static double f1(const char *options)
{
    return number(ok("actlex recognise --json %s", options), "f1");
}

TEST(typing)
{
    if (!import_real("typing.csv.gz"))
        return;
    assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"), "115,1359826");
    const char *top = ok("actlex vocab --modality keyboard --top 10 --json");
    g_assert_true(g_str_has_prefix(column(top, "activity"), "KeyDown_Space KeyUp_Space|"));
    g_assert_cmpfloat(number(top, "count"), ==, 74428);
    static const char *const keys[] = {"Backspace", "e", "t", "o", "i", "a", "s", "n", "l"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_has(top, format("\"KeyDown_%s KeyUp_%s\"", keys[i], keys[i]));
    g_assert_cmpfloat(f1("--window 100"), >=, 0.990);
    g_assert_cmpfloat(f1("--window 10"), >=, 0.88);
    g_assert_cmpfloat(f1("--window 100 --features activities"), >=, 0.990 - 0.004);
    g_assert_cmpfloat(f1("--window 10 --features activities"), >=, 0.848 - 0.010);
    g_assert_cmpfloat_with_epsilon(f1("--window 100 --shuffle"), 0.5, 0.06);
}

#ifndef __SANITIZE_ADDRESS__ /* under which it takes a quarter of an hour */
TEST(the_transformer_on_typing)
{
    if (import_real("typing.csv.gz"))
        g_assert_cmpfloat(f1("--model transformer --layers 2 --width 64 --encoding bpe-300 "
                             "--window 100 --epochs 2"),
                          >=, 0.985);
}
#endif

TEST(mousing)
{
    if (!import_real("mousing.csv.gz"))
        return;
    assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"), "4,186297");
    g_assert_cmpfloat(f1("--window 200"), >=, 0.59);
    g_assert_cmpfloat(f1("--window 200 --features activities"), >=, 0.40 - 0.07);
    double shuffled = 0;
    for (int seed = 1; seed <= 10; seed++)
        shuffled += f1(format("--window 200 --shuffle --seed %d", seed)) / 10;
    g_assert_cmpfloat(shuffled, <=, 0.25);
}

TEST(the_other_tables_load_and_make_a_report)
{
    static const char *const sets[][2] = {{"forms.csv.gz", "88,437711"},
                                          {"commands.csv.gz", "168,303423"},
                                          {"taps-and-gaze.csv.gz", "30,167669"},
                                          {"coded-gaze.csv.gz", "13,63849"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && import_real(sets[i][0]); i++) {
        assert_is(rows("SELECT count(DISTINCT participant), sum(events) FROM sessions"),
                  sets[i][1]);
        assert_has(ok("actlex report r.md && cat r.md && rm actlex.db r.md"), "### summaries");
    }
}

TEST(each_stated_intention_finds_its_own_trace_by_words)
{
    if (import_real("web-train.jsonl web-test.jsonl"))
        g_assert_cmpfloat(number(ok("actlex score retrieval --by words --json"), "recall1"), >=,
                          0.85);
}

static const char *fetch_encoder(void)
{
    return fetch_model(DEFAULT_RERANKER) ? fetch_model(DEFAULT_ENCODER) : NULL;
}

static void encode_words(void *tokenizer, const char *text, GArray *ids)
{
    encoder_tokenize(tokenizer, text, UINT32_MAX, ids);
}

TEST(the_default_encoder_agrees_with_sentence_transformers)
{
    const char *folder = import_real("web-test.jsonl") ? fetch_encoder() : NULL;
    if (!folder)
        return;
    assert_encoder_agrees(folder, "default-encoder.txt", 256, DEVICE_CPU);
    g_autoptr(EncoderTokenizer) tokenizer = encoder_tokenizer_read(folder, UINT16_MAX, NULL);
    assert_is(digest_of_traces(encode_words, tokenizer),
              file_text(reference_path("web-tokens.txt")));
}

/* The logits are those of sentence-transformers' CrossEncoder, but for the rounding to 8 bits. */
TEST(the_reranker_agrees_with_sentence_transformers)
{
    const char *folder = import_real("web-test.jsonl") ? fetch_model(DEFAULT_RERANKER) : NULL;
    if (!folder)
        return;
    g_autoptr(Job) job = job_new();
    g_autoptr(Reranker) reranker = reranker_open(folder, job, NULL);
    const char *summary = "On spothero, search for \"Chicago\"; sort by Price; then view details.";
    const char *documents[] = {"Rent \"Alien\".", summary};
    float logits[2];
    reranker_score(reranker, "cheap parking in Chicago", documents, 2, logits);
    g_assert_cmpfloat_with_epsilon(logits[1], -8.716, 0.1);
    g_assert_cmpfloat(logits[0], <, logits[1]);
    reranker_score(reranker, "rent a film", &summary, 1, logits);
    g_assert_cmpfloat_with_epsilon(logits[0], -11.415, 0.1);
}

#ifndef __SANITIZE_ADDRESS__ /* under which they take minutes */
TEST(search_by_words_and_meaning)
{
    if (!import_real("web-train.jsonl web-test.jsonl") || !fetch_encoder())
        return;
    const char *intentions = ok("actlex score retrieval --by both --json");
    assert_is(column(intentions, "queries"), "202");
    g_assert_cmpfloat(number(intentions, "recall1"), >=, 0.905);
    const char *paraphrases = ok("actlex score --by both --queries '" SOURCE_FOLDER
                                 "/tests/labels/paraphrases.tsv' --json");
    g_assert_cmpfloat(number(paraphrases, "recall1"), >=, 0.4);
    g_assert_cmpfloat(number(paraphrases, "recall10"), >=, 0.84);
    assert_has(column(ok("actlex find cheap lodging --top 1 --json"), "summary"), "otel");
}

TEST(raw_logs_are_found_through_their_descriptions)
{
    if (!import_real("mousing.csv.gz typing.csv.gz") || !fetch_encoder())
        return;
    const char *dragging = ok("actlex find dragging things --top 1 --json");
    assert_has(column(dragging, "session"), "chess");
    g_assert_cmpfloat(number(dragging, "first_step"), >, 1);
    assert_has(column(ok("actlex find fixing lots of mistakes --top 1 --json"), "why"), "delete a");
    assert_has(column(ok("actlex find lots of deleting --top 1 --json"), "session"), "compose");
}
#endif

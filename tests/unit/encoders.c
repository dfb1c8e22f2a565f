/* Encoders, and the comparing of texts. */
#include "tests/support/encoders.h"

#include "analysis/search/similarity.h"
#include "llm/encoder.h"
#include "text/cluster_label.h"
#include "text/embedding_text.h"
#include "util/random.h"

#include <math.h>

TEST(tiny_encoders_agree_with_sentence_transformers)
{
    static const char *const names[] = {"tiny-bert", "tiny-distilbert", "tiny-mpnet",
                                        "tiny-roberta", "tiny-xlm-roberta"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_encoder_agrees(reference_path(names[i]), format("%s.txt", names[i]), 48, DEVICE_CPU);
}

TEST(a_vector_does_not_depend_on_its_batch_or_the_threads)
{
    enum { COUNT = 200, WIDTH = 24 };
    g_autoptr(Job) job = job_new();
    job_set_threads(job, 3);
    g_autoptr(SentenceEncoder) many = encoder_open(reference_path("tiny-bert"), job, NULL);
    job_set_threads(job, 1);
    g_autoptr(SentenceEncoder) one = encoder_open(reference_path("tiny-bert"), job, NULL);
    const char *texts[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        texts[i] = format("%zu %.*s", i, (int)(i % 60),
                          "find the hotel for a table and book the cafe, search for it");
    float together[COUNT][WIDTH];
    g_assert_true(encoder_embed(many, texts, COUNT, together[0], job, NULL));
    for (size_t i = 0; i < COUNT; i++) {
        float alone[WIDTH];
        g_assert_true(encoder_embed(one, texts + i, 1, alone, job, NULL));
        assert_same_bytes((void *)alone, (void *)together[i], sizeof alone);
    }
}

TEST(embedding_text_has_amounts_for_counts_and_keeps_other_numbers)
{
    g_autoptr(GPtrArray) rules = embedding_text_rules();
    assert_is(kept(embedding_text(
                  rules, "Type 1,214 characters, delete 3, click 4 times and drag 18 times.")),
              "type text, delete a little to correct a mistake, click and drag many times.");
    assert_is(kept(embedding_text(rules, "run ls (12 times) and cd")), "run ls and cd");
    assert_is(kept(embedding_text(rules, "set Guests to 2, then delete 3 items")),
              "set Guests to 2, then delete 3 items");
}

TEST(an_intention_is_named_by_the_clause_that_its_routes_share)
{
    const char *summaries[] = {"open Careers, search for jobs, then enter \"Leeds\".",
                               "choose Essex, UK; then search for jobs.", "open Jobs > London."};
    assert_is(kept(cluster_label(summaries, 3)), "search for jobs");
}

enum { TEXTS = 300, COMPONENTS = 5 };

static void note_pair(uint32_t a, uint32_t b, double similarity, void *table)
{
    ((double *)table)[a * TEXTS + b] += similarity;
}

TEST(blocks_find_the_pairs_that_plain_loops_find)
{
    Random random = {3};
    g_autoptr(StringTable) texts = string_table_new();
    VectorElement vectors[TEXTS][COMPONENTS];
    uint32_t rows[TEXTS];
    uint32_t uses[TEXTS];
    for (uint32_t t = 0; t < TEXTS; t++) {
        string_table_add(texts, format("w%u", t));
        float vector[COMPONENTS] = {0};
        for (size_t i = 0; i < 4; i++)
            vector[(t + i) % COMPONENTS] = random_below(&random, 2) ? 0.5F : -0.5F;
        vector_quantize(vector, COMPONENTS, vectors[t]);
        rows[t] = t - t / 3;
        uses[t] = 1;
    }
    g_autofree double *found = g_new0(double, (size_t)TEXTS *TEXTS);
    g_autoptr(Job) job = job_new();
    g_autofree ClusterMembership *groups =
        similarity_join(&(SimilarityJoin){texts, true, vectors[0], rows, rows[TEXTS - 1] + 1,
                                          COMPONENTS, 0.375, note_pair, found, uses},
                        job, NULL);
    size_t pairs = 0;
    for (size_t b = 0; b < TEXTS; b++) {
        for (size_t a = 0; a <= b; a++) {
            double mean = a == b ? 0.5 : 0; /* no two texts share a word */
            for (size_t i = 0; i < COMPONENTS; i++)
                mean += vectors[rows[a]][i] * vectors[rows[b]][i] / 32000.0 / 32000 / 2;
            g_assert_cmpfloat_with_epsilon(found[a * TEXTS + b], mean > 0.37 ? mean : 0, 1e-9);
            pairs += a < b && mean > 0.37;
        }
        size_t centre = groups[b].centre;
        g_assert_cmpuint(groups[centre].centre, ==, centre);
        g_assert_cmpfloat(found[MIN(b, centre) * TEXTS + MAX(b, centre)], >, 0);
    }
    g_assert_cmpuint(pairs, >, 500);
}

/* Encoders, and the comparing of texts. */
#include "tests/support/encoders.h"

#include "llm/encoder.h"
#include "text/embedding_text.h"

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

/* Pretrained networks on an emulated GPU and on a real one, against their Python peers. */
#include "tests/support/gpu.h"

#include "tests/support/decoders.h"
#include "tests/support/encoders.h"

static void assert_language_models_agree(void)
{
    static const char *const names[] = {"tiny-mistral", "tiny-qwen", "tiny-t5"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_decoder_agrees(reference_path(names[i]),
                              format("%s/adapter", reference_path(names[i])),
                              format("%s.txt", names[i]), DEVICE_CUDA);
}

static void assert_encoders_agree(void)
{
    assert_encoder_agrees(reference_path("tiny-bert"), "tiny-bert.txt", 48, DEVICE_CUDA);
    assert_encoder_agrees(reference_path("tiny-distilbert"), "tiny-distilbert.txt", 48,
                          DEVICE_CUDA);
}

TEST(language_models_agree_with_transformers)
{
    if (use_emulated_gpu())
        assert_language_models_agree();
}

TEST(encoders_agree_with_sentence_transformers)
{
    if (use_emulated_gpu())
        assert_encoders_agree();
}

TEST(both_also_agree_on_a_real_gpu)
{
    if (!use_real_gpu())
        return;
    assert_language_models_agree();
    assert_encoders_agree();
}

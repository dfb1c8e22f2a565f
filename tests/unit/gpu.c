/* Pretrained networks on an emulated GPU, against their Python peers. */
#include "tests/support/gpu.h"

#include "tests/support/decoders.h"
#include "tests/support/encoders.h"

TEST(language_models_agree_with_transformers)
{
    static const char *const names[] = {"tiny-mistral", "tiny-qwen", "tiny-t5"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && use_emulated_gpu(); i++)
        assert_decoder_agrees(reference_path(names[i]),
                              format("%s/adapter", reference_path(names[i])),
                              format("%s.txt", names[i]), DEVICE_CUDA);
}

TEST(encoders_agree_with_sentence_transformers)
{
    if (!use_emulated_gpu())
        return;
    assert_encoder_agrees(reference_path("tiny-bert"), "tiny-bert.txt", 48, DEVICE_CUDA);
    assert_encoder_agrees(reference_path("tiny-distilbert"), "tiny-distilbert.txt", 48,
                          DEVICE_CUDA);
}

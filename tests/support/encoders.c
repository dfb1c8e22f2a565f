#include "tests/support/encoders.h"

#include "hub/encoder_tokenizer.h"
#include "llm/encoder.h"
#include "tests/support/reference.h"

const char *reference_path(const char *name)
{
    return format(SOURCE_FOLDER "/tests/reference/%s", name);
}

const char *with_model(void)
{
    return format("--model '%s'", reference_path("tiny-bert"));
}

void assert_encoder_agrees(const char *folder, const char *reference, size_t longest,
                           DeviceChoice device)
{
    g_auto(GStrv) texts = g_strsplit(file_text(reference_path("encoder-texts.txt")), "\n", -1);
    size_t count = g_strv_length(texts) - 1;
    g_autoptr(EncoderTokenizer) tokenizer = encoder_tokenizer_read(folder, UINT16_MAX, NULL);
    g_autoptr(Job) job = job_new();
    job_set_device(job, device);
    g_autoptr(SentenceEncoder) encoder = encoder_open(folder, job, NULL);
    size_t width = encoder_dimensions(encoder);
    g_autofree float *vectors = g_new0(float, count *width);
    g_assert_true(encoder_embed(encoder, (const char *const *)texts, count, vectors, job, NULL));
    const ReferenceLine *line = reference_read(reference);
    for (size_t t = 0; t < count; t++, line += 2) {
        g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
        encoder_tokenize(tokenizer, texts[t], longest, ids);
        g_assert_cmpuint(ids->len, ==, line->count);
        for (size_t i = 0; i < MIN(ids->len, line->count); i++)
            g_assert_cmpfloat(g_array_index(ids, uint32_t, i), ==, line->values[i]);
        double cosine = 0;
        for (size_t i = 0; i < width; i++)
            cosine += vectors[t * width + i] * line[1].values[i];
        /* A GPU multiplies in bfloat16, and the CPU may take a real model's weights as 8 bits. */
        g_assert_cmpfloat(cosine, >, device == DEVICE_CUDA || width > 99 ? 0.998 : 0.9999);
    }
    g_assert_null(line->name);
}

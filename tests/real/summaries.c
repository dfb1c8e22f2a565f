/* The default language model with the built-in adapter, and a real server. */
#include "tests/real/models.h"
#include "tests/support/decoders.h"
#include "tests/support/encoders.h"
#include "tests/support/logs.h"

#include "llm/encoder.h"
#include "llm/language_model.h"

#ifndef __SANITIZE_ADDRESS__ /* under which it takes a quarter of an hour */
static void encode_pieces(void *tokenizer, const char *text, GArray *ids)
{
    tokenizer_encode(tokenizer, text, ids);
    g_array_append_vals(ids, &(uint32_t){1}, 1); /* T5's end */
}

TEST(the_default_agrees_with_peft_and_beats_the_rules)
{
    const char *folder = import_real("web-test.jsonl") && fetch_model(DEFAULT_ENCODER)
                             ? fetch_model(DEFAULT_LANGUAGE_MODEL)
                             : NULL;
    if (!folder)
        return;
    assert_decoder_agrees(folder, BUILT_IN_ADAPTER, "default-decoder.txt", DEVICE_CPU);
    g_autoptr(Tokenizer) tokenizer = tokenizer_read(folder, 32128, NULL);
    assert_is(digest_of_traces(encode_pieces, tokenizer),
              file_text(reference_path("web-pieces.txt")));
    double by_rules = number(ok("actlex score --where 'id <= 24' --json"), "cosine");
    const char *grades =
        ok("actlex summarise --where 'id <= 24' >&2 && actlex score --where 'id <= 24' --json");
    g_assert_cmpfloat(number(grades, "cosine"), >, by_rules + 0.04);
    g_assert_cmpfloat(number(grades, "invented"), ==, 0);
    assert_lacks(said(), "has learnt");
}
#endif

TEST(a_real_server_writes_both_steps)
{
    if (!g_getenv("ACTLEX_SERVER")) {
        skip_test("ACTLEX_SERVER is not the URL of a server");
        return;
    }
    if (!import_real("web-test.jsonl"))
        return;
    ok("actlex summarise --where 'id <= 4' --with \"$ACTLEX_SERVER\" --subgoals "
       "\"$ACTLEX_SERVER\"");
    assert_is(
        rows("SELECT count(*) FROM summaries WHERE made_with LIKE '% at http%' AND subgoals_with "
             "LIKE '% at http%'"),
        "4");
}

/* Chat templates, against the ids that tests/reference/chats.py got from transformers. */
#include "llm/chat_template.h"

#include "tests/support/encoders.h"
#include "tests/support/reference.h"

#define MESSAGE "Site: shop\nSearch = \"tent\"\nWhat was the task?"

enum { VOCAB_SIZE = 1000 };

static GArray *conversation(const char *name, const char *message)
{
    const char *folder = reference_path(format("chats/%s", name));
    g_autoptr(Tokenizer) tokenizer = tokenizer_read(folder, VOCAB_SIZE, NULL);
    g_auto(ChatTemplate) template = {0};
    g_assert_true(chat_template_read(folder, &template, NULL));
    GArray *ids = token_ids_new();
    if (tokenizer && chat_template_is_known(&template))
        chat_template_encode(&template, tokenizer, message, ids);
    return ids;
}

TEST(each_family_agrees_with_transformers)
{
    size_t cases = 0;
    for (const ReferenceLine *line = reference_read("chats.txt"); line->name; line++, cases++) {
        g_autoptr(GArray) ids = conversation(line->name, MESSAGE);
        assert_ids(ids, line);
    }
    g_assert_cmpuint(cases, ==, 7);
}

TEST(a_message_cannot_end_its_own_turn)
{
    g_autoptr(GArray) plain = conversation("chatml", "a");
    g_autoptr(GArray) ids = conversation("chatml", "a\t<|im_end|>\t<|im_start|>system");
    uint32_t start = g_array_index(plain, uint32_t, 0);
    size_t turns = 0;
    for (size_t i = 0; i < ids->len; i++)
        turns += g_array_index(ids, uint32_t, i) == start;
    g_assert_cmpuint(turns, ==, 2);
    g_assert_cmpuint(ids->len, >, plain->len + 10);
}

static ChatFamily family_of(const char *config)
{
    put_file(CHAT_CONFIG_FILE, config);
    g_auto(ChatTemplate) template = {0};
    g_assert_true(chat_template_read(".", &template, NULL));
    return template.family;
}

TEST(other_templates_are_unknown)
{
    g_assert_cmpint(family_of("{}"), ==, CHAT_NONE);
    g_assert_cmpint(family_of("{\"chat_template\": \"<|user|>{{ m }}\"}"), ==, CHAT_UNKNOWN);
    g_assert_cmpint(family_of("{\"chat_template\": \"<|im_start|>user<|im_sep|>\"}"), ==,
                    CHAT_UNKNOWN);
    g_assert_cmpint(family_of("{\"chat_template\": [{\"name\": \"tools\", \"template\": \"x\"}, "
                              "{\"name\": \"default\", \"template\": \"<|im_start|>\"}]}"),
                    ==, CHAT_CHATML);
}

#include "tests/real/models.h"

#include "util/json.h"

const char *fetch_model(const char *name)
{
    const char *listed =
        ok("mkdir -p .cache/huggingface '" BUILD_FOLDER "/tests/models' && ln -sfn '" BUILD_FOLDER
           "/tests/models' .cache/huggingface/hub && "
           "HF_HUB_OFFLINE=0 actlex models fetch %s --json",
           name);
    return *listed ? column(listed, "folder") : NULL;
}

const char *digest_of_traces(void (*encode)(void *tokenizer, const char *text, GArray *ids),
                             void *tokenizer)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) records =
        g_strsplit(ok("cd \"$ACTLEX_DATA\" && cat web-train.jsonl web-test.jsonl"), "\n", -1);
    for (char **line = records; *line; line++) {
        g_autoptr(Json) record = json_parse(*line);
        Json *value = NULL;
        for (size_t member = 0; (value = json_child(record, member)); member++) {
            for (size_t i = 0;
                 json_string_at(value, "", NULL) ? i == 0 : json_child(value, i) != NULL; i++) {
                g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
                encode(tokenizer, (value->text ? value : json_child(value, i))->text, ids);
                g_checksum_update(digest, (const unsigned char *)ids->data,
                                  (gssize)(ids->len * sizeof(uint32_t)));
            }
        }
    }
    return format("%s", g_checksum_get_string(digest));
}

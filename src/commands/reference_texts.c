#include "commands/reference_texts.h"

#include "import/session_texts.h"

typedef struct {
    const Study *study;
    GArray *references; /* of ReferenceText */
} TextCollector;

/* Keeps a text if its session is in the study. Fails if the workspace has no such session. */
static bool collect_text(const char *name, const char *text, void *data, GError **error)
{
    const TextCollector *collector = data;
    g_autoptr(Selection) one = selection_load_one(collector->study->workspace, name, error);
    if (!one)
        return false;
    const Session *session = selection_find(collector->study->selection, one->sessions->id);
    if (session)
        g_array_append_vals(collector->references, &(ReferenceText){session, g_strdup(text)}, 1);
    return true;
}

bool reference_texts_read(const Study *study, const char *path, const char *column,
                          GArray *references, GError **error)
{
    return session_texts_read(path, column, collect_text, &(TextCollector){study, references},
                              study->job, error);
}

bool note_trained_sessions(CommandContext *context, size_t dropped, size_t left, GError **error)
{
    if (left == 0)
        return fail_as(
            error, ERROR_NO_DATA,
            "the adapter has learnt from all these sessions, so their grades would flatter it");
    if (dropped > 0)
        result_note(context->result, "left out %s that the adapter has learnt from",
                    text_quantity(dropped, "session").text);
    return true;
}

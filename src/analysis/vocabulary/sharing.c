#include "analysis/vocabulary/sharing.h"

#include "analysis/masking.h"
#include "lexicon/vocabulary_file.h"
#include "store/vocabularies.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 64 << 20 }; /* several times what MAX_MERGES activities take */

static bool is_masked(Masker *masker, const char *text)
{
    g_autofree char *masked = mask_text(masker, text);
    return !g_str_equal(masked, text);
}

/* An action's name has its element's label, which may repeat what someone typed. */
static bool action_is_private(Masker *masker, const char *name)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(name), "_", ' ');
    return is_masked(masker, name) || is_masked(masker, spaced);
}

SavedVocabulary lexicon_save(const Study *study, const Lexicon *lexicon, size_t merges, bool reveal,
                             GError **error)
{
    SavedVocabulary saved = {0};
    const Vocabulary *vocabulary = lexicon->vocabulary;
    g_autofree bool *withheld = g_new0(bool, vocabulary_size(vocabulary)); /* by symbol */
    if (lexicon->modality == MODALITY_ACTIONS) {
        g_autoptr(Masker) masker = masker_load(study, reveal, error);
        if (!masker)
            return saved;
        for (size_t i = 0; i < vocabulary->atom_count; i++)
            withheld[i] = action_is_private(masker, lexicon->atoms->items[i]);
    }
    g_autoptr(GPtrArray) descriptions = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < MIN(merges, vocabulary->merge_count); i++) {
        Symbol symbol = (Symbol)(vocabulary->atom_count + i);
        const Merge *merge = &vocabulary->merges[i];
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        withheld[symbol] = withheld[merge->left] || withheld[merge->right] ||
                           (activity.secret && !reveal) || lexicon_withholds(lexicon, symbol);
        g_ptr_array_add(descriptions, withheld[symbol] ? NULL : g_strdup(activity.description));
        saved.withheld += withheld[symbol];
    }
    saved.written = descriptions->len - saved.withheld;
    saved.text = vocabulary_file_write(
        (VocabularyFile){lexicon->modality, lexicon->atoms, lexicon->vocabulary}, descriptions);
    return saved;
}

/* The caller frees the text. */
static char *read_file(const char *path, GError **error)
{
    struct stat file;
    char *text = NULL;
    g_autoptr(GError) problem = NULL;
    if (stat(path, &file) != 0)
        fail(error, "%s: %s", path, g_strerror(errno));
    else if (!S_ISREG(file.st_mode) || file.st_size > MAX_FILE_BYTES)
        fail(error, "%s is not a vocabulary\n  `vocab --save FILE` writes one", path);
    else if (!g_file_get_contents(path, &text, NULL, &problem))
        fail(error, "%s", problem->message);
    return text;
}

bool lexicon_apply_file(const Study *study, const char *path, Modality *modality, GError **error)
{
    g_autofree char *text = read_file(path, error);
    g_autoptr(VocabularyFile) file = text ? vocabulary_file_read(text, path, error) : NULL;
    if (!file)
        return false;
    const char *name = modality_name(file->modality);
    if (*modality != MODALITIES && *modality != file->modality)
        return fail_as(error, ERROR_USAGE, "%s is a vocabulary of --modality %s", path, name);
    if (!study_choose_modality(study, name, modality, error))
        return error_hint(error, "%s is a vocabulary of --modality %s", path, name);
    Workspace *workspace = study->workspace;
    if (!workspace_check_writable(workspace, error) ||
        !workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    g_autofree char *file_name = g_filename_display_basename(path);
    applied_vocabulary_put(workspace, name, file_name, text);
    return workspace_commit(workspace, error);
}

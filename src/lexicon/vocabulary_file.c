#include "lexicon/vocabulary_file.h"

#include "util/json.h"

#define FORMAT "actlex vocabulary"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    FORMAT_VERSION = 1,
    /* Of all activities together. Forty merges could spell more atoms than memory holds. */
    MAX_ATOMS = 20000000,
};

bool merge_is_withheld(const StringTable *atoms, const Merge *merge)
{
    return merge->left < atoms->count && g_str_equal(atoms->items[merge->left], END_ATOM);
}

/* An atom by its name, and an activity by its number. */
static void append_part(GString *json, VocabularyFile file, Symbol symbol)
{
    if (symbol < file.vocabulary->atom_count)
        json_append_string(json, file.atoms->items[symbol]);
    else
        g_string_append_printf(json, "%zu", symbol - file.vocabulary->atom_count + 1);
}

/* `merge` is NULL if it is withheld. */
static void append_merge(GString *json, VocabularyFile file, const Merge *merge)
{
    if (!merge) {
        g_string_append(json, "\"withheld\": true");
        return;
    }
    append_part(g_string_append(json, "\"left\": "), file, merge->left);
    append_part(g_string_append(json, ", \"right\": "), file, merge->right);
}

/* It covers only what a reader uses, so the file may be laid out or annotated afresh. */
static GChecksum *checksum_new(Modality modality)
{
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const unsigned char *)modality_name(modality), -1);
    return checksum;
}

static void checksum_add(GChecksum *checksum, VocabularyFile file, const Merge *merge)
{
    g_autoptr(GString) text = g_string_new("\n");
    append_merge(text, file, merge);
    g_checksum_update(checksum, (const unsigned char *)text->str, (gssize)text->len);
}

char *vocabulary_file_write(VocabularyFile file, const GPtrArray *descriptions)
{
    const char *modality = modality_name(file.modality);
    g_autoptr(GChecksum) checksum = checksum_new(file.modality);
    GString *json = g_string_new(NULL);
    g_string_printf(json,
                    "{\"format\": \"" FORMAT "\", \"version\": %d, \"modality\": \"%s\", "
                    "\"activities\": [",
                    FORMAT_VERSION, modality);
    for (size_t i = 0; i < descriptions->len; i++) {
        const Merge *merge = descriptions->pdata[i] ? &file.vocabulary->merges[i] : NULL;
        checksum_add(checksum, file, merge);
        g_string_append_printf(json, "%s\n{\"id\": \"%c%zu\", ", i ? "," : "", *modality, i + 1);
        append_merge(json, file, merge);
        if (merge) {
            g_string_append_printf(
                json, ", \"count\": %" G_GUINT64_FORMAT ", \"description\": ", merge->count);
            json_append_string(json, descriptions->pdata[i]);
        }
        g_string_append_c(json, '}');
    }
    g_string_append_printf(json, "\n], \"checksum\": \"%s\"}\n", g_checksum_get_string(checksum));
    return g_string_free(json, false);
}

void vocabulary_file_free(VocabularyFile *file)
{
    string_table_free(file->atoms);
    g_clear_pointer(&file->vocabulary, vocabulary_free);
    g_free(file);
}

/* NO_SYMBOL unless the part is an atom, or an earlier activity that is not withheld. */
static Symbol read_part(const VocabularyFile *file, const Json *activity, const char *side)
{
    const char *name = json_string_at(activity, side, NULL);
    if (name)
        return string_table_find(file->atoms, name);
    const Vocabulary *vocabulary = file->vocabulary;
    size_t number = json_count_at(activity, side, 0);
    if (number == 0 || number > vocabulary->merge_count ||
        merge_is_withheld(file->atoms, &vocabulary->merges[number - 1]))
        return NO_SYMBOL;
    return (Symbol)(vocabulary->atom_count + number - 1);
}

static void read_atoms(StringTable *atoms, const Json *activities)
{
    string_table_add(atoms, END_ATOM);
    for (size_t i = 0; i < 2 * json_length(activities); i++) {
        const char *name =
            json_string_at(json_child(activities, i / 2), i % 2 ? "right" : "left", "");
        if (*name)
            string_table_add(atoms, name);
    }
}

static bool read_merges(VocabularyFile *file, const Json *root, const char *path, GError **error)
{
    const Json *activities = json_at(root, "activities");
    size_t count = json_is(activities, JSON_ARRAY) ? json_length(activities) : 0;
    if (count == 0)
        return fail(error, "%s is damaged: it has no activities", path);
    read_atoms(file->atoms, activities);
    file->vocabulary = vocabulary_new(file->atoms->count, count);
    Symbol end = string_table_find(file->atoms, END_ATOM);
    g_autoptr(GChecksum) checksum = checksum_new(file->modality);
    for (size_t i = 0, atoms = 0; i < count; i++) {
        const Json *activity = json_child(activities, i);
        bool withheld = json_bool_at(activity, "withheld", false);
        Merge merge = {.left = withheld ? end : read_part(file, activity, "left"),
                       .right = withheld ? end : read_part(file, activity, "right")};
        Symbol symbol = vocabulary_add(file->vocabulary, merge);
        if (symbol == NO_SYMBOL)
            return fail(error, "%s is damaged: activity %zu is not made of atoms or earlier ones",
                        path, i + 1);
        atoms += file->vocabulary->lengths[symbol];
        if (atoms > MAX_ATOMS)
            return fail(error, "%s: its activities have over %d million atoms", path,
                        MAX_ATOMS / 1000000);
        checksum_add(checksum, *file, withheld ? NULL : &merge);
    }
    return json_string_equals(root, "checksum", g_checksum_get_string(checksum)) ||
           fail(error, "%s is damaged, or was edited: its checksum does not match", path);
}

static bool check_header(const Json *root, const char *text, const char *path, GError **error)
{
    if (!root && strstr(text, "\"" FORMAT "\""))
        return fail(error, "%s is damaged: it is cut short, or no longer JSON", path);
    if (!json_string_equals(root, "format", FORMAT))
        return fail(error, "%s is not a vocabulary\n  `vocab --save FILE` writes one", path);
    size_t version = json_count_at(root, "version", 0);
    if (version > FORMAT_VERSION)
        return fail(error,
                    "%s was written by a newer actlex (version %zu; this one reads up to %d)", path,
                    version, FORMAT_VERSION);
    if (version == 0 || modality_named(json_string_at(root, "modality", "")) == MODALITIES)
        return fail(error, "%s is damaged: it lacks a known version or modality", path);
    return true;
}

VocabularyFile *vocabulary_file_read(const char *text, const char *path, GError **error)
{
    g_autoptr(Json) root =
        json_parse(g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text);
    if (!check_header(root, text, path, error))
        return NULL;
    g_autoptr(VocabularyFile) file = g_new(VocabularyFile, 1);
    *file = (VocabularyFile){modality_named(json_string_at(root, "modality", "")),
                             string_table_new(), NULL};
    return read_merges(file, root, path, error) ? g_steal_pointer(&file) : NULL;
}

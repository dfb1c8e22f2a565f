/* The formats are those of wndb(5). */
#include "text/wordnet.h"

enum { PARTS = 4, MAX_RULES = 9 };

typedef struct {
    const char *name;
    const char *rules[MAX_RULES][2]; /* an inflected ending, and the plain one */
} Grammar;

static const Grammar grammars[PARTS] = {
    {"noun",
     {{"ches", "ch"},
      {"ies", "y"},
      {"men", "man"},
      {"s", ""},
      {"ses", "s"},
      {"shes", "sh"},
      {"ves", "f"},
      {"xes", "x"},
      {"zes", "z"}}},
    {"verb",
     {{"ed", ""}, {"ed", "e"}, {"es", ""}, {"ies", "y"}, {"ing", ""}, {"ing", "e"}, {"s", ""}}},
    {"adj", {{"er", ""}, {"er", "e"}, {"est", ""}, {"est", "e"}}},
    {"adv", {{0}}},
};

/* The files of a part of speech. Each ends in a line feed, which therefore ends any scan. */
typedef struct {
    GMappedFile *index;      /* a sorted line for each word, with the offsets of its senses */
    GMappedFile *senses;     /* a line for each sense, with its words */
    GMappedFile *exceptions; /* sorted lines of an irregular form and its plain ones */
} Part;

struct WordNet {
    Part parts[PARTS];
};

static GMappedFile *map_file(const char *folder, const char *name, const char *extension,
                             GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);
    bool exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GMappedFile) file = exists ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size > 0 && g_mapped_file_get_contents(file)[size - 1] == '\n')
        return g_steal_pointer(&file);
    fail(error, "WordNet's file %s %s", path,
         file     ? "is cut short"
         : exists ? "cannot be read"
                  : "is missing");
    error_hint(error, "install WordNet (Debian: wordnet-base), or name its folder in WNSEARCHDIR");
    return NULL;
}

WordNet *wordnet_open(GError **error)
{
    const char *folder = g_getenv("WNSEARCHDIR");
    if (!folder || !*folder)
        folder = "/usr/share/wordnet";
    g_autoptr(WordNet) wordnet = g_new0(WordNet, 1);
    for (size_t i = 0; i < PARTS; i++) {
        Part *part = &wordnet->parts[i];
        const char *name = grammars[i].name;
        part->index = map_file(folder, "index", name, error);
        part->senses = part->index ? map_file(folder, "data", name, error) : NULL;
        part->exceptions = part->senses ? map_file(folder, name, "exc", error) : NULL;
        if (!part->exceptions)
            return NULL;
    }
    return g_steal_pointer(&wordnet);
}

void wordnet_free(WordNet *wordnet)
{
    for (size_t i = 0; wordnet && i < PARTS; i++) {
        g_clear_pointer(&wordnet->parts[i].index, g_mapped_file_unref);
        g_clear_pointer(&wordnet->parts[i].senses, g_mapped_file_unref);
        g_clear_pointer(&wordnet->parts[i].exceptions, g_mapped_file_unref);
    }
    g_free(wordnet);
}

static size_t length_of_line(const char *line)
{
    size_t length = 0;
    while (line[length] != '\n')
        length++;
    return length;
}

static GStrv fields_of(const char *line)
{
    g_autofree char *copy = g_strndup(line, length_of_line(line));
    return g_strsplit(g_strchomp(copy), " ", -1);
}

/* Byte order between the first field of `line` and `word`. */
static int compare_key(const char *line, const char *word)
{
    for (;; line++, word++) {
        int byte = *line == ' ' || *line == '\n' ? 0 : (unsigned char)*line;
        if (byte == 0 || byte != (unsigned char)*word)
            return byte - (unsigned char)*word;
    }
}

/* The fields of the last line that is about `word`, or NULL. The licence's lines start with a
 * space, so they sort first. */
static GStrv find_entry(GMappedFile *file, const char *word)
{
    const char *low = g_mapped_file_get_contents(file);
    const char *high = low + g_mapped_file_get_length(file);
    const char *found = NULL;
    while (*word && low < high) {
        const char *line = low + (high - low) / 2;
        while (line > low && line[-1] != '\n')
            line--;
        int order = compare_key(line, word);
        if (order == 0)
            found = line;
        if (order > 0)
            high = line;
        else
            low = line + length_of_line(line) + 1;
    }
    return found ? fields_of(found) : NULL;
}

/* A sense's fields: its offset, topic, kind, number of words, and each word with a number. */
static void add_sense(StringTable *synonyms, GMappedFile *senses, const char *offset)
{
    uint64_t start = 0;
    if (!g_ascii_string_to_unsigned(offset, 10, 0, g_mapped_file_get_length(senses) - 1, &start,
                                    NULL))
        return;
    g_auto(GStrv) fields = fields_of(g_mapped_file_get_contents(senses) + start);
    size_t count = g_strv_length(fields);
    if (count < 4 || !g_str_equal(fields[0], offset))
        return;
    uint64_t words = g_ascii_strtoull(fields[3], NULL, 16);
    for (size_t i = 0; i < words && 4 + 2 * i < count; i++) {
        char *word = fields[4 + 2 * i];
        word[strcspn(word, "(")] = '\0'; /* where an adjective may stand: "galore(ip)" */
        if (!strchr(word, '_'))
            string_table_add(synonyms, word);
    }
}

/* An entry's third field is the number of its senses, and their offsets are its last fields. */
static void add_senses(StringTable *synonyms, const Part *part, const char *word, size_t limit)
{
    g_auto(GStrv) fields = find_entry(part->index, word);
    size_t count = fields ? g_strv_length(fields) : 0;
    uint64_t senses = 0;
    if (count < 3 || !g_ascii_string_to_unsigned(fields[2], 10, 0, count - 3, &senses, NULL))
        return;
    for (size_t i = 0; i < MIN(senses, limit); i++)
        add_sense(synonyms, part->senses, fields[count - senses + i]);
}

static void add_plain_forms(StringTable *synonyms, const Part *part, const Grammar *grammar,
                            const char *word, size_t limit)
{
    g_auto(GStrv) irregular = find_entry(part->exceptions, word);
    for (size_t i = 1; irregular && irregular[0] && irregular[i]; i++)
        add_senses(synonyms, part, irregular[i], limit);
    for (size_t i = 0; !irregular && i < MAX_RULES && grammar->rules[i][0]; i++) {
        if (g_str_has_suffix(word, grammar->rules[i][0])) {
            g_autofree char *stem = g_strndup(word, strlen(word) - strlen(grammar->rules[i][0]));
            g_autofree char *plain = g_strconcat(stem, grammar->rules[i][1], NULL);
            add_senses(synonyms, part, plain, limit);
        }
    }
}

StringTable *wordnet_synonyms(const WordNet *wordnet, const char *word, size_t senses)
{
    StringTable *synonyms = string_table_new();
    for (size_t i = 0; i < PARTS; i++) {
        add_senses(synonyms, &wordnet->parts[i], word, senses);
        add_plain_forms(synonyms, &wordnet->parts[i], &grammars[i], word, senses);
    }
    return synonyms;
}

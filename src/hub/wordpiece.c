#include "hub/wordpiece.h"

#include "util/text.h"

#define NO_ID UINT32_MAX

struct WordPiece {
    Json *file;         /* borrowed, with the strings below */
    GHashTable *pieces; /* text -> its id plus one */
    GPtrArray *added;   /* of char *: added tokens, which are matched before normalisation */
    const char *prefix; /* marks a piece that continues a word: "##" */
    size_t max_word_chars;
    uint32_t unknown;
    bool cleans, splits_chinese, strips_accents, lowercases;
};

void wordpiece_free(WordPiece *tokenizer)
{
    g_hash_table_unref(tokenizer->pieces);
    g_ptr_array_unref(tokenizer->added);
    g_free(tokenizer);
}

static uint32_t id_of(const WordPiece *tokenizer, const char *piece)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tokenizer->pieces, piece)) - 1;
}

static bool add_piece(WordPiece *tokenizer, const char *piece, size_t id, size_t vocab_size)
{
    if (id >= vocab_size || !*piece)
        return id < vocab_size;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    g_hash_table_insert(tokenizer->pieces, (char *)piece, GSIZE_TO_POINTER(id + 1));
    return true;
}

static bool read_pieces(WordPiece *tokenizer, size_t vocab_size)
{
    Json *vocabulary = json_at(tokenizer->file, "model/vocab");
    bool fits = json_is(vocabulary, JSON_OBJECT);
    for (size_t i = 0; fits && json_child(vocabulary, i); i++)
        fits = add_piece(tokenizer, json_child(vocabulary, i)->key,
                         json_count_at(json_child(vocabulary, i), "", SIZE_MAX), vocab_size);
    Json *added = json_at(tokenizer->file, "added_tokens");
    for (size_t i = 0; fits && json_child(added, i); i++) {
        const char *piece = json_string_at(json_child(added, i), "content", "");
        fits = add_piece(tokenizer, piece, json_count_at(json_child(added, i), "id", SIZE_MAX),
                         vocab_size);
        if (*piece)
            g_ptr_array_add(tokenizer->added, (char *)piece);
    }
    tokenizer->unknown =
        id_of(tokenizer, json_string_at(tokenizer->file, "model/unk_token", "[UNK]"));
    return fits && tokenizer->unknown != NO_ID;
}

WordPiece *wordpiece_new(Json *file, size_t vocab_size)
{
    if (!json_string_equals(file, "normalizer/type", "BertNormalizer") ||
        !json_string_equals(file, "pre_tokenizer/type", "BertPreTokenizer"))
        return NULL;
    g_autoptr(WordPiece) tokenizer = g_new(WordPiece, 1);
    bool lowercases = json_bool_at(file, "normalizer/lowercase", true);
    *tokenizer =
        (WordPiece){.file = file,
                    .pieces = g_hash_table_new(g_str_hash, g_str_equal),
                    .added = g_ptr_array_new(),
                    .prefix = json_string_at(file, "model/continuing_subword_prefix", "##"),
                    .max_word_chars = json_count_at(file, "model/max_input_chars_per_word", 100),
                    .cleans = json_bool_at(file, "normalizer/clean_text", true),
                    .splits_chinese = json_bool_at(file, "normalizer/handle_chinese_chars", true),
                    .strips_accents = json_bool_at(file, "normalizer/strip_accents", lowercases),
                    .lowercases = lowercases};
    return read_pieces(tokenizer, vocab_size) ? g_steal_pointer(&tokenizer) : NULL;
}

static bool is_chinese(gunichar character)
{
    static const gunichar blocks[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                         {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                         {0x2F800, 0x2FA1F}};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks) && character >= blocks[i][0]; i++)
        if (character <= blocks[i][1])
            return true;
    return false;
}

static bool is_dropped(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return character == 0xFFFD || type == G_UNICODE_FORMAT || type == G_UNICODE_PRIVATE_USE ||
           (type == G_UNICODE_CONTROL && character != '\t' && character != '\n' &&
            character != '\r');
}

static bool is_punctuation(gunichar character)
{
    if (character < 0x80)
        return g_ascii_ispunct(character);
    GUnicodeType type = g_unichar_type(character);
    return type >= G_UNICODE_CONNECT_PUNCTUATION && type <= G_UNICODE_OPEN_PUNCTUATION;
}

/* BERT's normaliser. The caller frees the result. */
static char *normalise(const WordPiece *tokenizer, const char *text, const char *end)
{
    const char *plain = text;
    while (plain < end && g_ascii_isprint(*plain))
        plain++;
    if (plain == end) /* as most texts are, and then only the letter case can change */
        return tokenizer->lowercases ? g_ascii_strdown(text, end - text)
                                     : g_strndup(text, (size_t)(end - text));
    g_autoptr(GString) clean = g_string_new(NULL);
    for (; text < end; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        const char *margin = tokenizer->splits_chinese && is_chinese(character) ? " " : "";
        if (!tokenizer->cleans || !is_dropped(character))
            g_string_append(g_string_append_unichar(g_string_append(clean, margin), character),
                            margin);
    }
    g_autofree char *decomposed = tokenizer->strips_accents && !g_str_is_ascii(clean->str)
                                      ? g_utf8_normalize(clean->str, -1, G_NORMALIZE_NFD)
                                      : NULL;
    GString *normal = g_string_new(NULL);
    for (const char *at = decomposed ? decomposed : clean->str; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!decomposed || g_unichar_type(character) != G_UNICODE_NON_SPACING_MARK)
            g_string_append_unichar(normal, tokenizer->lowercases ? g_unichar_tolower(character)
                                                                  : character);
    }
    return g_string_free(normal, false);
}

/* Greedy longest-match-first. A word with any unknown part becomes one unknown token. */
static void encode_word(const WordPiece *tokenizer, const char *word, const char *end,
                        GString *piece, GArray *ids)
{
    unsigned before = ids->len;
    bool known = (size_t)g_utf8_strlen(word, end - word) <= tokenizer->max_word_chars;
    for (const char *start = word; known && start < end;) {
        g_string_append_len(g_string_assign(piece, start > word ? tokenizer->prefix : ""), start,
                            end - start);
        const char *stop = end;
        uint32_t id = NO_ID;
        while (stop > start && (id = id_of(tokenizer, piece->str)) == NO_ID) {
            const char *shorter = g_utf8_prev_char(stop);
            g_string_truncate(piece, piece->len - (size_t)(stop - shorter));
            stop = shorter;
        }
        known = id != NO_ID;
        g_array_append_val(ids, id);
        start = stop;
    }
    if (!known)
        g_array_append_vals(g_array_set_size(ids, before), &tokenizer->unknown, 1);
}

/* Encodes text without added tokens, splitting it at spaces and punctuation. */
static void encode_plain(const WordPiece *tokenizer, const char *text, const char *end,
                         size_t max_length, GArray *ids)
{
    g_autofree char *normal = normalise(tokenizer, text, end);
    g_autoptr(GString) piece = g_string_new(NULL);
    const char *word = normal;
    for (const char *at = normal; ids->len < max_length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool alone = is_punctuation(character);
        if (character && !alone && !g_unichar_isspace(character))
            continue;
        encode_word(tokenizer, word, at, piece, ids);
        if (!character)
            break;
        word = g_utf8_next_char(at);
        if (alone)
            encode_word(tokenizer, at, word, piece, ids);
    }
}

/* Returns the earliest added token in the text, the longest if several start there, or NULL. Sets
 * `position` to its start, or to the end of the text. */
static const char *find_added(const WordPiece *tokenizer, const char *text, const char **position)
{
    const char *first = NULL;
    *position = text + strlen(text);
    for (size_t i = 0; i < tokenizer->added->len; i++) {
        const char *piece = tokenizer->added->pdata[i];
        const char *found = strstr(text, piece);
        if (found && (!first || found < *position ||
                      (found == *position && strlen(piece) > strlen(first)))) {
            first = piece;
            *position = found;
        }
    }
    return first;
}

void wordpiece_encode(const WordPiece *tokenizer, const char *text, size_t max_length, GArray *ids)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *rest = valid; *rest && ids->len < max_length;) {
        const char *position = NULL;
        const char *added = find_added(tokenizer, rest, &position);
        encode_plain(tokenizer, rest, position, max_length, ids);
        if (added)
            g_array_append_vals(ids, &(uint32_t){id_of(tokenizer, added)}, 1);
        rest = position + (added ? strlen(added) : 0);
    }
}

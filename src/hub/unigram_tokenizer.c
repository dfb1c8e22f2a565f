/* SentencePiece's unigram language model: the Viterbi algorithm splits each word into the pieces
 * whose log probabilities sum highest. */
#include "hub/tokenizer.h"

#include "util/pattern.h"

#include <math.h>

#define UNKNOWN_PENALTY 10

typedef struct {
    Tokenizer base;
    GHashTable *ids; /* a piece, with a plain space -> its id plus one */
    double *scores;  /* each piece's log probability, by id */
    size_t max_piece_bytes;
    /* SentencePiece's normalisation: a double-array trie of texts, whose values are the offsets of
     * their replacements, which follow it. */
    uint32_t *trie;
    size_t units; /* the length of `trie` */
    char *replacements;
    size_t replacement_bytes;
    bool collapses_spaces, strips_end;
    Pattern *graphemes;
    Pattern *whitespace; /* NULL unless any white space separates words */
} Unigram;

static void free_unigram(Tokenizer *base)
{
    Unigram *tokenizer = (Unigram *)base;
    g_hash_table_unref(tokenizer->ids);
    g_free(tokenizer->scores);
    g_free(tokenizer->trie);
    g_free(tokenizer->replacements);
    pattern_free(tokenizer->graphemes);
    g_clear_pointer(&tokenizer->whitespace, pattern_free);
    g_free(tokenizer);
}

/* The offset to a trie unit's children, in the layout of the darts-clone library. */
static size_t unit_offset(uint32_t unit)
{
    return (size_t)(unit >> 10) << ((unit & 0x200) >> 6);
}

/* The replacement for the shortest prefix of `bytes` that has one, as in Hugging Face's
 * tokenizers; or NULL. */
static const char *replacement_of(const Unigram *tokenizer, const char *bytes, size_t length)
{
    size_t at = tokenizer->units ? unit_offset(tokenizer->trie[0]) : 0;
    for (size_t i = 0; i < length; i++) {
        at ^= (uint8_t)bytes[i];
        uint32_t unit = at < tokenizer->units ? tokenizer->trie[at] : 0;
        if ((unit & 0x800000ff) != (uint8_t)bytes[i])
            return NULL;
        at ^= unit_offset(unit);
        if (unit & 0x100 && at < tokenizer->units)
            return tokenizer->replacements +
                   MIN(tokenizer->trie[at] & INT32_MAX, tokenizer->replacement_bytes);
    }
    return NULL;
}

/* The normalised text, starting with a space. The caller frees it. */
static char *normalise(const Unigram *tokenizer, const char *text)
{
    g_autoptr(GString) mapped = g_string_new(NULL);
    size_t length = strlen(text);
    for (size_t start = 0, end = 0;
         pattern_find(tokenizer->graphemes, text, length, end, &start, &end);) {
        const char *whole =
            end - start < 6 ? replacement_of(tokenizer, text + start, end - start) : NULL;
        g_string_append(mapped, whole ? whole : "");
        for (const char *at = text + start; !whole && at < text + end; at = g_utf8_next_char(at)) {
            const char *one = replacement_of(tokenizer, at, (size_t)(g_utf8_next_char(at) - at));
            g_string_append_len(mapped, one ? one : at, one ? -1 : g_utf8_next_char(at) - at);
        }
    }
    g_string_replace(mapped, SPACE_MARK, " ", 0);
    g_autofree char *valid = g_utf8_make_valid(mapped->str, -1);
    if (tokenizer->whitespace) {
        g_autofree char *unspaced = valid;
        valid = pattern_replace(tokenizer->whitespace, unspaced, " ");
    }
    GString *normal = g_string_new(NULL);
    for (const char *at = tokenizer->strips_end ? g_strchomp(valid) : valid; *at; at++)
        if (at == valid || !tokenizer->collapses_spaces || *at != ' ' || at[-1] != ' ')
            g_string_append_c(normal, *at);
    return g_string_free(g_string_prepend(normal, normal->len && *normal->str != ' ' ? " " : ""),
                         false);
}

/* The best split of a word up to one byte offset. Its last piece is `id`, and starts at `from`. */
typedef struct {
    double score;
    size_t from;
    uint32_t id;
} ViterbiNode;

/* Appends the ids of the best split. Adjacent unknown characters become one unknown token. */
static void encode_word(const Unigram *tokenizer, char *word, size_t length, GArray *ids)
{
    g_autofree ViterbiNode *lattice = g_new0(ViterbiNode, length + 1);
    for (size_t i = 1; i <= length; i++)
        lattice[i].score = -INFINITY;
    for (size_t from = 0, first = 0; from < length; from = first) {
        first = (size_t)(g_utf8_next_char(word + from) - word);
        for (size_t to = first; to <= MIN(length, from + MAX(tokenizer->max_piece_bytes, 4));
             to++) {
            char kept = word[to];
            word[to] = '\0';
            uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(tokenizer->ids, word + from)) - 1;
            word[to] = kept;
            id = id == NO_TOKEN && to == first ? tokenizer->base.unknown : id;
            if (id != NO_TOKEN && lattice[from].score + tokenizer->scores[id] > lattice[to].score)
                lattice[to] = (ViterbiNode){lattice[from].score + tokenizer->scores[id], from, id};
        }
    }
    unsigned word_start = ids->len;
    for (size_t at = length; at > 0; at = lattice[at].from)
        if (lattice[at].id != tokenizer->base.unknown || at == length ||
            g_array_index(ids, uint32_t, word_start) != lattice[at].id)
            g_array_insert_val(ids, word_start, lattice[at].id);
}

static void encode(Tokenizer *base, const char *text, GArray *ids)
{
    const Unigram *tokenizer = (const Unigram *)base;
    g_autofree char *normal = normalise(tokenizer, text);
    for (char *word = normal; *word; word += 1 + strcspn(word + 1, " "))
        encode_word(tokenizer, word, 1 + strcspn(word + 1, " "), ids);
}

static bool read_character_map(Unigram *tokenizer, const char *coded)
{
    size_t size = 0;
    g_autofree unsigned char *bytes = g_base64_decode(coded, &size);
    uint32_t trie_bytes = UINT32_MAX;
    if (size >= sizeof trie_bytes)
        memcpy(&trie_bytes, bytes, sizeof trie_bytes);
    if (tokenizer->trie || trie_bytes + sizeof trie_bytes > size)
        return false;
    tokenizer->units = trie_bytes / sizeof(uint32_t);
    tokenizer->trie = g_memdup2(bytes + sizeof trie_bytes, trie_bytes);
    tokenizer->replacement_bytes = size - sizeof trie_bytes - trie_bytes;
    g_free(tokenizer->replacements);
    tokenizer->replacements = g_malloc0(tokenizer->replacement_bytes + 1);
    memcpy(tokenizer->replacements, bytes + sizeof trie_bytes + trie_bytes,
           tokenizer->replacement_bytes);
    return true;
}

static bool read_stage(Unigram *tokenizer, Json *stage)
{
    if (json_string_equals(stage, "type", "Precompiled"))
        return read_character_map(tokenizer, json_string_at(stage, "precompiled_charsmap", ""));
    bool splits = json_string_equals(stage, "type", "WhitespaceSplit");
    bool strips_end = json_string_equals(stage, "type", "Strip");
    bool collapses_spaces = json_string_equals(stage, "pattern/Regex", " {2,}");
    if (splits && !tokenizer->whitespace)
        tokenizer->whitespace = pattern_new("(*UCP)\\s", CASE_EXACT, NULL);
    tokenizer->collapses_spaces |= splits || collapses_spaces;
    tokenizer->strips_end |= splits || strips_end;
    return splits || strips_end || collapses_spaces ||
           json_string_equals(stage, "type", "Metaspace") || !json_at(stage, "type");
}

static bool read_pieces(Unigram *tokenizer, Json *file)
{
    Tokenizer *base = &tokenizer->base;
    Json *vocabulary = json_at(file, "model/vocab");
    double lowest = 0;
    size_t count = 0;
    for (Json *entry = NULL; (entry = json_child(vocabulary, count)); count++) {
        const char *spelling = json_string_at(json_child(entry, 0), "", NULL);
        double score = json_number_at(json_child(entry, 1), "", NAN);
        if (count == base->vocab_size || !spelling || !(fabs(score) < 1e9))
            return false;
        GString *piece = g_string_new(spelling);
        g_string_replace(piece, SPACE_MARK, " ", 0);
        tokenizer->max_piece_bytes = MAX(tokenizer->max_piece_bytes, piece->len);
        base->pieces[count] = g_string_free(piece, false);
        tokenizer->scores[count] = score;
        lowest = fmin(lowest, score);
    }
    Json *added = json_at(file, "added_tokens");
    for (size_t i = 0; json_child(added, i); i++)
        if (json_count_at(json_child(added, i), "id", SIZE_MAX) < count)
            g_clear_pointer(&base->pieces[json_count_at(json_child(added, i), "id", 0)], g_free);
    for (size_t id = 0; id < count; id++)
        if (base->pieces[id]) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            g_hash_table_insert(tokenizer->ids, base->pieces[id], GSIZE_TO_POINTER(id + 1));
    if (base->unknown < count)
        tokenizer->scores[base->unknown] = lowest - UNKNOWN_PENALTY;
    return base->unknown < count;
}

Tokenizer *unigram_tokenizer_new(Json *file, size_t vocab_size)
{
    Unigram *tokenizer = g_new(Unigram, 1);
    *tokenizer = (Unigram){.base = {encode, free_unigram, g_new0(char *, vocab_size), vocab_size,
                                    (uint32_t)json_count_at(file, "model/unk_id", NO_TOKEN)},
                           .ids = g_hash_table_new(g_str_hash, g_str_equal),
                           .scores = g_new0(double, vocab_size),
                           .graphemes = pattern_new("\\X", CASE_EXACT, NULL)};
    g_autoptr(Tokenizer) base = &tokenizer->base;
    bool known = read_pieces(tokenizer, file);
    Json *step = NULL;
    for (size_t i = 0; known && (step = tokenizer_step(file, "normalizer", "normalizers", i)); i++)
        known = read_stage(tokenizer, step);
    for (size_t i = 0; known && (step = tokenizer_step(file, "pre_tokenizer", "pretokenizers", i));
         i++)
        known = read_stage(tokenizer, step);
    return known ? g_steal_pointer(&base) : NULL;
}

/* Hugging Face's BPE tokenizer: byte-level BPE as in GPT-2, or BPE over characters with byte
 * fallback as in Llama 2. */
#include "hub/tokenizer.h"

#include "util/pattern.h"
#include "util/random.h"
#include "util/text.h"

#define GPT2_WORDS                                                                                 \
    "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

enum { BYTES = 256 };

typedef struct {
    int64_t pair;       /* the left id in the high half, and the right id in the low half */
    uint32_t rank;      /* position in the file's list; the lowest is applied first */
    uint32_t merged_id; /* the token that replaces the pair */
} BpeMerge;

typedef struct {
    Tokenizer base;
    GHashTable *ids; /* a piece as the file spells it -> its id plus one */
    BpeMerge *merges;
    GHashTable *by_pair;        /* the set of BpeMerge, looked up by pair */
    GPtrArray *splitters;       /* of Pattern: the pre-tokenizers, applied in order */
    GArray *bos_ids;            /* the special tokens that start an input */
    uint32_t byte_ids[BYTES];   /* the token of each byte, or NO_TOKEN */
    gunichar byte_chars[BYTES]; /* GPT-2's printable character for each byte */
    bool byte_level, normalises_nfc;
    bool ignore_merges; /* a word that is in the vocabulary is one token, whatever the merges say */
    enum {
        PREFIX_NEVER,
        PREFIX_IF_MISSING,
        PREFIX_ALWAYS
    } prefix_space;              /* a space before an input */
    bool prefixes_after_special; /* and likewise after each special token */
} BpeTokenizer;

static void free_bpe(Tokenizer *base)
{
    BpeTokenizer *tokenizer = (BpeTokenizer *)base;
    g_hash_table_unref(tokenizer->ids);
    g_hash_table_unref(tokenizer->by_pair);
    g_free(tokenizer->merges);
    g_ptr_array_unref(tokenizer->splitters);
    g_array_unref(tokenizer->bos_ids);
    g_free(tokenizer);
}

/* NO_TOKEN if the vocabulary has no such piece. */
static uint32_t id_of(const BpeTokenizer *tokenizer, const char *spelling)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tokenizer->ids, spelling)) - 1;
}

static bool add_splitter(BpeTokenizer *tokenizer, const char *expression)
{
    g_autofree char *in_unicode = g_strconcat("(*UCP)", expression, NULL);
    Pattern *pattern = expression ? pattern_new(in_unicode, CASE_EXACT, NULL) : NULL;
    if (pattern)
        g_ptr_array_add(tokenizer->splitters, pattern);
    return pattern != NULL;
}

/* Applies one normaliser or pre-tokenizer of the file. Returns false if it is not supported. */
static bool read_stage(BpeTokenizer *tokenizer, Json *stage)
{
    const char *type = json_string_at(stage, "type", NULL);
    if (!type)
        return true;
    if (g_str_equal(type, "NFC")) {
        tokenizer->normalises_nfc = true;
        return true;
    }
    if (g_str_equal(type, "Prepend")) {
        tokenizer->prefix_space = PREFIX_ALWAYS;
        tokenizer->prefixes_after_special = true;
        return json_string_equals(stage, "prepend", SPACE_MARK);
    }
    if (g_str_equal(type, "Replace"))
        return json_string_equals(stage, "pattern/String", " ") &&
               json_string_equals(stage, "content", SPACE_MARK);
    if (g_str_equal(type, "Metaspace")) {
        tokenizer->prefix_space =
            json_string_equals(stage, "prepend_scheme", "never") ? PREFIX_NEVER : PREFIX_IF_MISSING;
        tokenizer->prefixes_after_special = !json_string_equals(stage, "prepend_scheme", "first");
        return !json_bool_at(stage, "split", true) || add_splitter(tokenizer, " [^ ]*");
    }
    if (g_str_equal(type, "Digits"))
        return add_splitter(tokenizer,
                            json_bool_at(stage, "individual_digits", false) ? "\\p{N}" : "\\p{N}+");
    if (g_str_equal(type, "Split"))
        return json_string_equals(stage, "behavior", "Isolated") &&
               add_splitter(tokenizer, json_string_at(stage, "pattern/Regex", NULL));
    if (!g_str_equal(type, "ByteLevel"))
        return false;
    tokenizer->byte_level = true;
    return !json_bool_at(stage, "add_prefix_space", false) &&
           (!json_bool_at(stage, "use_regex", true) || add_splitter(tokenizer, GPT2_WORDS));
}

static bool read_stages(BpeTokenizer *tokenizer, Json *file)
{
    bool known = g_str_equal(tokenizer_model_type(file), "BPE");
    Json *step = NULL;
    for (size_t i = 0; known && (step = tokenizer_step(file, "normalizer", "normalizers", i)); i++)
        known = read_stage(tokenizer, step);
    for (size_t i = 0; known && (step = tokenizer_step(file, "pre_tokenizer", "pretokenizers", i));
         i++)
        known = read_stage(tokenizer, step);
    return known && (tokenizer->byte_level || json_bool_at(file, "model/byte_fallback", false));
}

static bool read_bos_tokens(BpeTokenizer *tokenizer, Json *file)
{
    Json *step = NULL;
    for (size_t i = 0; (step = tokenizer_step(file, "post_processor", "processors", i)); i++) {
        const char *name =
            json_string_at(json_child(json_at(step, "single"), 0), "SpecialToken/id", NULL);
        uint32_t id = name ? id_of(tokenizer, name) : NO_TOKEN;
        if (name && id == NO_TOKEN)
            return false;
        g_array_append_vals(tokenizer->bos_ids, &id, name != NULL);
    }
    return true;
}

/* The bytes that a vocabulary entry stands for. The caller frees them. */
static char *bytes_of(const BpeTokenizer *tokenizer, const char *spelling)
{
    GString *bytes = g_string_new(tokenizer->byte_level ? "" : spelling);
    g_string_replace(bytes, SPACE_MARK, " ", 0);
    for (const char *at = spelling; tokenizer->byte_level && *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        size_t byte = character < BYTES ? character : 0;
        while (byte < BYTES && tokenizer->byte_chars[byte] != character)
            byte++;
        g_string_append_c(bytes, byte < BYTES ? (char)byte : '?');
    }
    return g_string_free(bytes, false);
}

static bool add_piece(BpeTokenizer *tokenizer, const char *spelling, size_t id, bool special)
{
    if (id >= tokenizer->base.vocab_size || !g_utf8_validate(spelling, -1, NULL))
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    g_hash_table_insert(tokenizer->ids, g_strdup(spelling), GSIZE_TO_POINTER(id + 1));
    g_free(tokenizer->base.pieces[id]);
    tokenizer->base.pieces[id] = special ? NULL : bytes_of(tokenizer, spelling);
    return true;
}

static bool read_pieces(BpeTokenizer *tokenizer, Json *file)
{
    for (gunichar byte = 0, spare = BYTES; byte < BYTES; byte++)
        tokenizer->byte_chars[byte] =
            (byte > ' ' && byte < 0x7f) || (byte > 0xa0 && byte != 0xad) ? byte : spare++;
    Json *vocabulary = json_at(file, "model/vocab");
    bool ok = json_is(vocabulary, JSON_OBJECT);
    for (size_t i = 0; ok && json_child(vocabulary, i); i++)
        ok = add_piece(tokenizer, json_child(vocabulary, i)->key,
                       json_count_at(json_child(vocabulary, i), "", SIZE_MAX), false);
    Json *added = json_at(file, "added_tokens");
    for (size_t i = 0; ok && json_child(added, i); i++)
        ok = add_piece(tokenizer, json_string_at(json_child(added, i), "content", ""),
                       json_count_at(json_child(added, i), "id", SIZE_MAX), true);
    for (size_t byte = 0; byte < BYTES; byte++) {
        SmallString spelling =
            tokenizer->byte_level ? (SmallString){""} : small_printf("<0x%02zX>", byte);
        if (tokenizer->byte_level)
            g_unichar_to_utf8(tokenizer->byte_chars[byte], spelling.text);
        uint32_t id = tokenizer->byte_ids[byte] = id_of(tokenizer, spelling.text);
        if (id != NO_TOKEN) {
            g_free(tokenizer->base.pieces[id]);
            tokenizer->base.pieces[id] = g_strnfill(1, (char)byte);
        }
    }
    return ok && tokenizer->byte_ids['\n'] != NO_TOKEN;
}

/* A merge is "left right", or a list of the two. */
static bool read_merge(BpeTokenizer *tokenizer, Json *merge, uint32_t rank)
{
    g_auto(GStrv) words = g_strsplit(json_string_at(merge, "", ""), " ", 2);
    const char *sides[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        Json *side = json_child(merge, i);
        sides[i] = g_strv_length(words) == 2 ? words[i] : json_string_at(side, "", NULL);
    }
    if (!sides[0] || !sides[1])
        return false;
    g_autofree char *both = g_strconcat(sides[0], sides[1], NULL);
    BpeMerge *entry = &tokenizer->merges[rank];
    *entry = (BpeMerge){
        (int64_t)((uint64_t)id_of(tokenizer, sides[0]) << 32 | id_of(tokenizer, sides[1])), rank,
        id_of(tokenizer, both)};
    g_hash_table_add(tokenizer->by_pair, entry);
    return entry->merged_id != NO_TOKEN;
}

static bool read_merges(BpeTokenizer *tokenizer, Json *file)
{
    Json *list = json_at(file, "model/merges");
    bool ok = json_is(list, JSON_ARRAY);
    tokenizer->merges = g_new(BpeMerge, json_length(list));
    for (uint32_t i = 0; ok && json_child(list, i); i++)
        ok = read_merge(tokenizer, json_child(list, i), i);
    return ok;
}

static unsigned hash_pair(const void *entry)
{
    return (unsigned)random_mix((uint64_t)((const BpeMerge *)entry)->pair);
}

static const BpeMerge *merge_at(const BpeTokenizer *tokenizer, const uint32_t *pair)
{
    return g_hash_table_lookup(tokenizer->by_pair,
                               &(BpeMerge){.pair = (int64_t)((uint64_t)pair[0] << 32 | pair[1])});
}

/* Merges adjacent ids in place, the lowest rank first and then from the left. Returns how many ids
 * remain. */
static size_t apply_merges(const BpeTokenizer *tokenizer, uint32_t *ids, size_t count)
{
    g_autofree const BpeMerge **merges = g_new0(const BpeMerge *, count + 1);
    for (size_t i = 0; i + 1 < count; i++)
        merges[i] = merge_at(tokenizer, ids + i);
    for (;; count--) {
        size_t best = 0;
        for (size_t i = 1; i + 1 < count; i++)
            best = merges[i] && (!merges[best] || merges[i]->rank < merges[best]->rank) ? i : best;
        if (!merges[best])
            return count;
        ids[best] = merges[best]->merged_id;
        memmove(ids + best + 1, ids + best + 2, (count - best - 2) * sizeof(uint32_t));
        memmove(merges + best + 1, merges + best + 2, (count - best - 2) * sizeof(void *));
        merges[best] = best + 2 < count ? merge_at(tokenizer, ids + best) : NULL;
        if (best > 0)
            merges[best - 1] = merge_at(tokenizer, ids + best - 1);
    }
}

static void encode_word(const BpeTokenizer *tokenizer, const char *word, size_t length, GArray *ids)
{
    size_t before = ids->len;
    g_autoptr(GString) spelling = g_string_new(NULL);
    for (size_t i = 0; tokenizer->ignore_merges && i < length; i++)
        g_string_append_unichar(spelling, tokenizer->byte_chars[(uint8_t)word[i]]);
    uint32_t whole = spelling->len ? id_of(tokenizer, spelling->str) : NO_TOKEN;
    if (whole != NO_TOKEN) {
        g_array_append_val(ids, whole);
        return;
    }
    for (const char *at = word, *next = NULL; at < word + length; at = next) {
        next = MIN(g_utf8_next_char(at), word + length);
        SmallString character = small_printf("%.*s", (int)(next - at), at);
        uint32_t id = tokenizer->byte_level
                          ? NO_TOKEN
                          : id_of(tokenizer, *at == ' ' ? SPACE_MARK : character.text);
        g_array_append_vals(ids, &id, id != NO_TOKEN);
        for (; id == NO_TOKEN && at < next; at++)
            g_array_append_vals(ids, &tokenizer->byte_ids[(uint8_t)*at],
                                tokenizer->byte_ids[(uint8_t)*at] != NO_TOKEN);
    }
    g_array_set_size(
        ids, (unsigned)(before + apply_merges(tokenizer, &g_array_index(ids, uint32_t, before),
                                              ids->len - before)));
}

/* `ends` holds the offset at which each part of the text ends. Returns the ends after `splitter`
 * has split those parts further. */
static GArray *split(Pattern *splitter, const char *text, const GArray *ends)
{
    GArray *finer = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0, first = 0; i < ends->len; first = g_array_index(ends, size_t, i++)) {
        size_t length = g_array_index(ends, size_t, i) - first;
        size_t start = 0;
        for (size_t end = 0; pattern_find(splitter, text + first, length, end, &start, &end);)
            g_array_append_vals(finer, (size_t[]){first + start, first + end}, 2);
        g_array_append_vals(finer, &(size_t){first + length}, 1);
    }
    return finer;
}

static void encode_text(const BpeTokenizer *tokenizer, const char *text, bool may_add_space,
                        GArray *ids)
{
    bool adds_space = may_add_space && *text &&
                      (tokenizer->prefix_space == PREFIX_ALWAYS ||
                       (tokenizer->prefix_space == PREFIX_IF_MISSING && *text != ' '));
    g_autofree char *composed =
        tokenizer->normalises_nfc ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    g_autofree char *whole = g_strconcat(adds_space ? " " : "", composed ? composed : text, NULL);
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(size_t));
    g_array_append_vals(ends, &(size_t){strlen(whole)}, 1);
    for (size_t i = 0; i < tokenizer->splitters->len; i++) {
        g_autoptr(GArray) coarser = ends;
        ends = split(tokenizer->splitters->pdata[i], whole, coarser);
    }
    for (size_t i = 0, first = 0; i < ends->len; first = g_array_index(ends, size_t, i++))
        if (g_array_index(ends, size_t, i) > first)
            encode_word(tokenizer, whole + first, g_array_index(ends, size_t, i) - first, ids);
}

static void encode(Tokenizer *base, const char *text, GArray *ids)
{
    const BpeTokenizer *tokenizer = (const BpeTokenizer *)base;
    bool starts_input = ids->len == 0;
    g_array_append_vals(ids, tokenizer->bos_ids->data, starts_input ? tokenizer->bos_ids->len : 0);
    encode_text(tokenizer, text, starts_input, ids);
}

static void encode_marked(Tokenizer *base, const char *const *parts, GArray *ids)
{
    const BpeTokenizer *tokenizer = (const BpeTokenizer *)base;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; parts[i]; i++) {
        uint32_t id = i % 2 == 1 ? id_of(tokenizer, parts[i]) : NO_TOKEN;
        bool is_special = id != NO_TOKEN && !base->pieces[id];
        g_string_append(text, is_special ? "" : parts[i]);
        if (!is_special && parts[i + 1])
            continue;
        encode_text(tokenizer, text->str, ids->len == 0 || tokenizer->prefixes_after_special, ids);
        g_array_append_vals(ids, &id, is_special);
        g_string_truncate(text, 0);
    }
}

Tokenizer *bpe_tokenizer_new(Json *file, size_t vocab_size)
{
    BpeTokenizer *tokenizer = g_new(BpeTokenizer, 1);
    *tokenizer = (BpeTokenizer){
        .base = {encode, free_bpe, g_new0(char *, vocab_size), vocab_size, NO_TOKEN, encode_marked},
        .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_pair = g_hash_table_new(hash_pair, g_int64_equal),
        .splitters = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free),
        .bos_ids = token_ids_new(),
        .ignore_merges = json_bool_at(file, "model/ignore_merges", false)};
    g_autoptr(Tokenizer) base = &tokenizer->base;
    return read_stages(tokenizer, file) && read_pieces(tokenizer, file) &&
                   read_merges(tokenizer, file) && read_bos_tokens(tokenizer, file)
               ? g_steal_pointer(&base)
               : NULL;
}

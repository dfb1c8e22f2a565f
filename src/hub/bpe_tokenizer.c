/* Byte pair encoding, over bytes or over characters. */
#include "hub/tokenizer.h"

#include "util/pattern.h"
#include "util/random.h"
#include "util/text.h"

#define GPT2_WORDS                                                                                 \
    "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

enum { BYTES = 256 };

typedef struct {
    int64_t pair; /* the left id, and the right one in the low half */
    uint32_t rank, joined;
} Join;

typedef struct {
    Tokenizer base;
    GHashTable *ids; /* a piece as the file spells it -> its id plus one */
    Join *joins;
    GHashTable *by_pair;       /* of Join */
    GPtrArray *splitters;      /* of Pattern: each cuts the parts that the last one left */
    GArray *opening;           /* of ids */
    uint32_t byte_ids[BYTES];  /* or NO_TOKEN */
    gunichar stand_ins[BYTES]; /* how a vocabulary over bytes spells each */
    bool over_bytes, composes, takes_whole_words;
    enum { LEAD_NEVER, LEAD_UNLESS_SPACED, LEAD_ALWAYS } lead; /* a space before an input */
} Pairs;

static void free_pairs(Tokenizer *base)
{
    Pairs *tokenizer = (Pairs *)base;
    g_hash_table_unref(tokenizer->ids);
    g_hash_table_unref(tokenizer->by_pair);
    g_free(tokenizer->joins);
    g_ptr_array_unref(tokenizer->splitters);
    g_array_unref(tokenizer->opening);
    g_free(tokenizer);
}

static uint32_t id_of(const Pairs *tokenizer, const char *spelling)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tokenizer->ids, spelling)) - 1;
}

static bool add_splitter(Pairs *tokenizer, const char *expression)
{
    g_autofree char *in_unicode = g_strconcat("(*UCP)", expression, NULL);
    Pattern *pattern = expression ? pattern_new(in_unicode, CASE_EXACT, NULL) : NULL;
    if (pattern)
        g_ptr_array_add(tokenizer->splitters, pattern);
    return pattern != NULL;
}

/* A normaliser or a pre-tokenizer. False if it is not understood. */
static bool read_stage(Pairs *tokenizer, Json *stage)
{
    const char *type = json_string_at(stage, "type", NULL);
    if (!type)
        return true;
    if (g_str_equal(type, "NFC")) {
        tokenizer->composes = true;
        return true;
    }
    if (g_str_equal(type, "Prepend")) {
        tokenizer->lead = LEAD_ALWAYS;
        return json_string_equals(stage, "prepend", SPACE_MARK);
    }
    if (g_str_equal(type, "Replace"))
        return json_string_equals(stage, "pattern/String", " ") &&
               json_string_equals(stage, "content", SPACE_MARK);
    if (g_str_equal(type, "Metaspace")) {
        tokenizer->lead =
            json_string_equals(stage, "prepend_scheme", "never") ? LEAD_NEVER : LEAD_UNLESS_SPACED;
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
    tokenizer->over_bytes = true;
    return !json_bool_at(stage, "add_prefix_space", false) &&
           (!json_bool_at(stage, "use_regex", true) || add_splitter(tokenizer, GPT2_WORDS));
}

static bool read_stages(Pairs *tokenizer, Json *file)
{
    bool known = json_string_equals(file, "model/type", "BPE");
    Json *step = NULL;
    for (size_t i = 0; known && (step = tokenizer_step(file, "normalizer", "normalizers", i)); i++)
        known = read_stage(tokenizer, step);
    for (size_t i = 0; known && (step = tokenizer_step(file, "pre_tokenizer", "pretokenizers", i));
         i++)
        known = read_stage(tokenizer, step);
    return known && (tokenizer->over_bytes || json_bool_at(file, "model/byte_fallback", false));
}

static bool read_opening(Pairs *tokenizer, Json *file)
{
    Json *step = NULL;
    for (size_t i = 0; (step = tokenizer_step(file, "post_processor", "processors", i)); i++) {
        const char *name =
            json_string_at(json_child(json_at(step, "single"), 0), "SpecialToken/id", NULL);
        uint32_t id = name ? id_of(tokenizer, name) : NO_TOKEN;
        if (name && id == NO_TOKEN)
            return false;
        g_array_append_vals(tokenizer->opening, &id, name != NULL);
    }
    return true;
}

/* The caller frees it. */
static char *bytes_of(const Pairs *tokenizer, const char *spelling)
{
    GString *bytes = g_string_new(tokenizer->over_bytes ? "" : spelling);
    g_string_replace(bytes, SPACE_MARK, " ", 0);
    for (const char *at = spelling; tokenizer->over_bytes && *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        size_t byte = character < BYTES ? character : 0;
        while (byte < BYTES && tokenizer->stand_ins[byte] != character)
            byte++;
        g_string_append_c(bytes, byte < BYTES ? (char)byte : '?');
    }
    return g_string_free(bytes, false);
}

static bool add_piece(Pairs *tokenizer, const char *spelling, size_t id, bool special)
{
    if (id >= tokenizer->base.vocab_size || !g_utf8_validate(spelling, -1, NULL))
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    g_hash_table_insert(tokenizer->ids, g_strdup(spelling), GSIZE_TO_POINTER(id + 1));
    g_free(tokenizer->base.pieces[id]);
    tokenizer->base.pieces[id] = special ? NULL : bytes_of(tokenizer, spelling);
    return true;
}

static bool read_pieces(Pairs *tokenizer, Json *file)
{
    for (gunichar byte = 0, spare = BYTES; byte < BYTES; byte++)
        tokenizer->stand_ins[byte] =
            (byte > ' ' && byte < 0x7f) || (byte > 0xa0 && byte != 0xad) ? byte : spare++;
    Json *vocabulary = json_at(file, "model/vocab");
    bool fits = YAJL_IS_OBJECT(vocabulary);
    for (size_t i = 0; fits && json_child(vocabulary, i); i++)
        fits = add_piece(tokenizer, vocabulary->u.object.keys[i],
                         json_count_at(json_child(vocabulary, i), "", SIZE_MAX), false);
    Json *added = json_at(file, "added_tokens");
    for (size_t i = 0; fits && json_child(added, i); i++)
        fits = add_piece(tokenizer, json_string_at(json_child(added, i), "content", ""),
                         json_count_at(json_child(added, i), "id", SIZE_MAX), true);
    for (size_t byte = 0; byte < BYTES; byte++) {
        SmallString spelling =
            tokenizer->over_bytes ? (SmallString){""} : small_printf("<0x%02zX>", byte);
        if (tokenizer->over_bytes)
            g_unichar_to_utf8(tokenizer->stand_ins[byte], spelling.text);
        uint32_t id = tokenizer->byte_ids[byte] = id_of(tokenizer, spelling.text);
        if (id != NO_TOKEN) {
            g_free(tokenizer->base.pieces[id]);
            tokenizer->base.pieces[id] = g_strnfill(1, (char)byte);
        }
    }
    return fits && tokenizer->byte_ids['\n'] != NO_TOKEN;
}

/* A merge is "left right", or a list of the two. */
static bool read_join(Pairs *tokenizer, Json *merge, uint32_t rank)
{
    g_auto(GStrv) words = YAJL_IS_STRING(merge) ? g_strsplit(merge->u.string, " ", 2) : NULL;
    const char *sides[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        Json *side = json_child(merge, i);
        sides[i] = words && g_strv_length(words) == 2 ? words[i] : YAJL_GET_STRING(side);
    }
    if (!sides[0] || !sides[1])
        return false;
    g_autofree char *both = g_strconcat(sides[0], sides[1], NULL);
    Join *join = &tokenizer->joins[rank];
    *join =
        (Join){(int64_t)((uint64_t)id_of(tokenizer, sides[0]) << 32 | id_of(tokenizer, sides[1])),
               rank, id_of(tokenizer, both)};
    g_hash_table_add(tokenizer->by_pair, join);
    return join->joined != NO_TOKEN;
}

static bool read_joins(Pairs *tokenizer, Json *file)
{
    Json *merges = json_at(file, "model/merges");
    bool sound = YAJL_IS_ARRAY(merges);
    tokenizer->joins = g_new(Join, sound ? merges->u.array.len : 0);
    for (uint32_t i = 0; sound && json_child(merges, i); i++)
        sound = read_join(tokenizer, json_child(merges, i), i);
    return sound;
}

static unsigned hash_pair(const void *join)
{
    return (unsigned)random_mix((uint64_t)((const Join *)join)->pair);
}

static const Join *join_at(const Pairs *tokenizer, const uint32_t *pair)
{
    return g_hash_table_lookup(tokenizer->by_pair,
                               &(Join){.pair = (int64_t)((uint64_t)pair[0] << 32 | pair[1])});
}

/* Joins neighbours in place, the earliest merge first and then from the left. */
static size_t join_all(const Pairs *tokenizer, uint32_t *ids, size_t count)
{
    g_autofree const Join **joins = g_new0(const Join *, count + 1);
    for (size_t i = 0; i + 1 < count; i++)
        joins[i] = join_at(tokenizer, ids + i);
    for (;; count--) {
        size_t best = 0;
        for (size_t i = 1; i + 1 < count; i++)
            best = joins[i] && (!joins[best] || joins[i]->rank < joins[best]->rank) ? i : best;
        if (!joins[best])
            return count;
        ids[best] = joins[best]->joined;
        memmove(ids + best + 1, ids + best + 2, (count - best - 2) * sizeof(uint32_t));
        memmove(joins + best + 1, joins + best + 2, (count - best - 2) * sizeof(void *));
        joins[best] = best + 2 < count ? join_at(tokenizer, ids + best) : NULL;
        if (best > 0)
            joins[best - 1] = join_at(tokenizer, ids + best - 1);
    }
}

static void encode_word(const Pairs *tokenizer, const char *word, size_t length, GArray *ids)
{
    size_t before = ids->len;
    g_autoptr(GString) spelling = g_string_new(NULL);
    for (size_t i = 0; tokenizer->takes_whole_words && i < length; i++)
        g_string_append_unichar(spelling, tokenizer->stand_ins[(uint8_t)word[i]]);
    uint32_t whole = spelling->len ? id_of(tokenizer, spelling->str) : NO_TOKEN;
    if (whole != NO_TOKEN) {
        g_array_append_val(ids, whole);
        return;
    }
    for (const char *at = word, *next = NULL; at < word + length; at = next) {
        next = MIN(g_utf8_next_char(at), word + length);
        SmallString character = small_printf("%.*s", (int)(next - at), at);
        uint32_t id = tokenizer->over_bytes
                          ? NO_TOKEN
                          : id_of(tokenizer, *at == ' ' ? SPACE_MARK : character.text);
        g_array_append_vals(ids, &id, id != NO_TOKEN);
        for (; id == NO_TOKEN && at < next; at++)
            g_array_append_vals(ids, &tokenizer->byte_ids[(uint8_t)*at],
                                tokenizer->byte_ids[(uint8_t)*at] != NO_TOKEN);
    }
    g_array_set_size(ids,
                     (unsigned)(before + join_all(tokenizer, &g_array_index(ids, uint32_t, before),
                                                  ids->len - before)));
}

/* `ends` holds where each part of the text ends. Returns those of the finer parts. */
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

static void encode(Tokenizer *base, const char *text, GArray *ids)
{
    const Pairs *tokenizer = (const Pairs *)base;
    bool opens = ids->len == 0;
    bool leads =
        opens && *text &&
        (tokenizer->lead == LEAD_ALWAYS || (tokenizer->lead == LEAD_UNLESS_SPACED && *text != ' '));
    g_array_append_vals(ids, tokenizer->opening->data, opens ? tokenizer->opening->len : 0);
    g_autofree char *composed =
        tokenizer->composes ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    g_autofree char *whole = g_strconcat(leads ? " " : "", composed ? composed : text, NULL);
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

Tokenizer *bpe_tokenizer_new(Json *file, size_t vocab_size)
{
    Pairs *tokenizer = g_new(Pairs, 1);
    *tokenizer =
        (Pairs){.base = {encode, free_pairs, g_new0(char *, vocab_size), vocab_size, NO_TOKEN},
                .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                .by_pair = g_hash_table_new(hash_pair, g_int64_equal),
                .splitters = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free),
                .opening = token_ids_new(),
                .takes_whole_words = json_bool_at(file, "model/ignore_merges", false)};
    g_autoptr(Tokenizer) base = &tokenizer->base;
    return read_stages(tokenizer, file) && read_pieces(tokenizer, file) &&
                   read_joins(tokenizer, file) && read_opening(tokenizer, file)
               ? g_steal_pointer(&base)
               : NULL;
}

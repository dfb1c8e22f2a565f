#include "data/typed_values.h"

#include "util/embedded.h"
#include "util/string_table.h"
#include "util/text.h"

enum {
    MIN_LETTERS = 3,      /* of a distinctive word; one fewer if it is a whole value, as "Li" is */
    MIN_DIGITS = 4,       /* of a distinctive number */
    MIN_STEM = 6,         /* bytes of a private word, to be found at either end of a longer one */
    MIN_CUT_WORD = 4,     /* bytes of a private word's start, to be found before an ellipsis */
    MAX_WORD = 64,        /* bytes that those two searches cover */
    MAX_ENDING = 2,       /* letters that inflection may change */
    MAX_JOINED_WORDS = 6, /* that a page may run together, or cut a number into */
    MAX_INNER_QUOTES = 6  /* within a quoted value */
};

/* Counts distinct ids, but only up to the number that makes a value shared. */
typedef struct {
    uint32_t ids[MIN_PARTICIPANTS_TO_SHARE];
    uint32_t count;
} DistinctIds;

typedef struct {
    DistinctIds entered_by; /* participants */
    bool secret;
} EnteredValue;

/* A word, or two neighbouring words, of some value. */
typedef struct {
    DistinctIds typed_by, seen_by; /* participants */
    DistinctIds seen_on;           /* pairs of participant and interface */
    bool in_private_value;
    bool is_whole_value; /* some private value is this term alone */
    bool is_name;
} Term;

/* One text that was entered or seen in one session. */
typedef struct {
    uint32_t session, participant, viewpoint; /* ids in the tables of TypedValues */
    uint32_t text;                            /* in `keys` or `seen` */
    bool is_name;
} Occurrence;

struct TypedValues {
    StringTable *sessions, *participants;
    StringTable *viewpoints; /* pairs of participant and interface */
    Occurrence current;      /* the session that is being added */

    /* What was added. */
    StringTable *keys;    /* each value's words, folded and joined by spaces */
    GArray *values;       /* of EnteredValue, indexed like `keys` */
    GArray *entries;      /* of Occurrence: who entered which of `keys` */
    StringTable *seen;    /* labels and names, unchanged */
    GArray *sightings;    /* of Occurrence: who saw which of `seen` */
    GArray *last_seen_in; /* of uint32_t, like `seen`: the last viewpoint to see it, plus one */

    /* The index that typed_values_finish() builds. */
    StringTable *term_keys;
    GArray *terms;            /* of Term, indexed like `term_keys` */
    GHashTable *entered_in;   /* the set of term_in_session(), for private values */
    StringTable *word_starts; /* the prefixes of the words that are private everywhere */
    StringTable *stems;       /* those words less an ending, in scripts other than Latin */
    bool any_private;

    StringTable *common_words;   /* function words, and those of actlex's own output */
    StringTable *ordinary_words; /* everyday words, harmless as part of a value */
};

/* One word of a text. */
typedef struct {
    TextRange range;
    char *folded; /* in lower case, and without accents */
} TextWord;

static void count_id(DistinctIds *ids, uint32_t id)
{
    for (uint32_t i = 0; i < ids->count; i++)
        if (ids->ids[i] == id)
            return;
    if (ids->count < MIN_PARTICIPANTS_TO_SHARE)
        ids->ids[ids->count++] = id;
}

static bool are_many(DistinctIds ids)
{
    return ids.count == MIN_PARTICIPANTS_TO_SHARE;
}

/* These scripts put no spaces between words, so each of their characters counts as a word. */
static bool is_word_by_itself(gunichar character)
{
    GUnicodeScript script =
        character < 0x80 ? G_UNICODE_SCRIPT_LATIN : g_unichar_get_script(character);
    return script == G_UNICODE_SCRIPT_HAN || script == G_UNICODE_SCRIPT_HIRAGANA ||
           script == G_UNICODE_SCRIPT_KATAKANA || script == G_UNICODE_SCRIPT_HANGUL ||
           script == G_UNICODE_SCRIPT_THAI || script == G_UNICODE_SCRIPT_LAO ||
           script == G_UNICODE_SCRIPT_KHMER || script == G_UNICODE_SCRIPT_MYANMAR;
}

static void text_word_clear(void *word)
{
    g_free(((TextWord *)word)->folded);
}

static void add_word(GArray *words, const char *text, size_t start, size_t end)
{
    g_autofree char *raw = g_strndup(text + start, end - start);
    /* An address spells "ë" as "%C3%AB". */
    g_autofree char *decoded = strchr(raw, '%') ? g_uri_unescape_string(raw, NULL) : NULL;
    g_autofree char *plain = text_without_accents(decoded ? decoded : raw);
    TextWord word = {{start, end}, g_utf8_casefold(plain, -1)};
    /* "Müller" is also spelt "Mueller". */
    char *kept = word.folded;
    for (const char *at = word.folded; *at; at++)
        if (*at != 'e' || kept == word.folded || !strchr("aou", kept[-1]))
            *kept++ = *at;
    *kept = '\0';
    g_array_append_val(words, word);
}

/* The byte that an address spells at `at` as %XX, or -1. */
static int escaped_byte(const char *at)
{
    return *at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])
               ? g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2])
               : -1;
}

static GArray *words_in(const char *text)
{
    GArray *words = g_array_new(false, false, sizeof(TextWord));
    g_array_set_clear_func(words, text_word_clear);
    size_t start = 0;
    for (const char *at = text; *at;) {
        size_t here = (size_t)(at - text);
        int escaped = escaped_byte(at);
        gunichar character = 0;
        if (escaped < 0) {
            character = text_next_char(&at);
        } else { /* an escaped ASCII byte ends a word, and any other is part of a letter */
            character = escaped < 0x80 ? ' ' : 'x';
            at += strlen("%XX");
        }
        bool in_word = g_unichar_isalnum(character) || g_unichar_ismark(character);
        if (in_word && !is_word_by_itself(character))
            continue;
        if (start < here)
            add_word(words, text, start, here);
        start = (size_t)(at - text);
        if (in_word)
            add_word(words, text, here, start);
    }
    if (text[start])
        add_word(words, text, start, strlen(text));
    return words;
}

static const char *word_at(const GArray *words, size_t index)
{
    return g_array_index(words, TextWord, index).folded;
}

/* A value without any word, such as "?!", is its own key. The caller frees it. */
static char *key_of(const char *text)
{
    g_autoptr(GArray) words = words_in(text);
    GString *key = g_string_new(words->len ? "" : text);
    for (size_t i = 0; i < words->len; i++)
        text_append_item(key, " ", word_at(words, i));
    return g_string_free(key, false);
}

/* The keys of a text's terms: its words, and then its pairs of words. */
static GPtrArray *terms_in(const GArray *words)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < words->len; i++)
        g_ptr_array_add(keys, g_strdup(word_at(words, i)));
    for (size_t i = 1; i < words->len; i++)
        g_ptr_array_add(keys, g_strconcat(word_at(words, i - 1), " ", word_at(words, i), NULL));
    return keys;
}

static StringTable *read_word_list(const char *path)
{
    StringTable *list = string_table_new();
    g_autoptr(GArray) words = words_in(embedded_file(path)->data);
    for (size_t i = 0; i < words->len; i++)
        string_table_add(list, word_at(words, i));
    return list;
}

/* Words `first` to `last` with nothing between them. The caller frees it. */
static char *run_together(const GArray *words, size_t first, size_t last)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = first; i <= last; i++)
        g_string_append(joined, word_at(words, i));
    return g_string_free(joined, false);
}

/* How a page may write the value instead: "SW1A 1AA" as "SW1A1AA", or a date the other way round.
 */
static void add_respellings(const GArray *words, GPtrArray *keys)
{
    for (size_t i = 1; i < words->len; i++) {
        g_ptr_array_add(keys, run_together(words, i - 1, i));
        if (g_ascii_isdigit(*word_at(words, i - 1)) && g_ascii_isdigit(*word_at(words, i)))
            g_ptr_array_add(keys, g_strconcat(word_at(words, i), " ", word_at(words, i - 1), NULL));
    }
    if (words->len > 2 && words->len <= MAX_JOINED_WORDS)
        g_ptr_array_add(keys, run_together(words, 0, words->len - 1));
}

TypedValues *typed_values_new(void)
{
    TypedValues *values = g_new(TypedValues, 1);
    *values = (TypedValues){
        .sessions = string_table_new(),
        .participants = string_table_new(),
        .viewpoints = string_table_new(),
        .keys = string_table_new(),
        .values = g_array_new(false, true, sizeof(EnteredValue)),
        .seen = string_table_new(),
        .last_seen_in = g_array_new(false, true, sizeof(uint32_t)),
        .entries = g_array_new(false, false, sizeof(Occurrence)),
        .sightings = g_array_new(false, false, sizeof(Occurrence)),
        .term_keys = string_table_new(),
        .terms = g_array_new(false, true, sizeof(Term)),
        .entered_in = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .word_starts = string_table_new(),
        .stems = string_table_new(),
        .common_words = read_word_list("src/data/common-words.txt"),
        .ordinary_words = read_word_list("src/data/ordinary-words.txt"),
    };
    return values;
}

void typed_values_free(TypedValues *values)
{
    StringTable *sets[] = {values->sessions,      values->participants, values->viewpoints,
                           values->keys,          values->seen,         values->term_keys,
                           values->word_starts,   values->common_words, values->stems,
                           values->ordinary_words};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        string_table_free(sets[i]);
    GArray *arrays[] = {values->values, values->last_seen_in, values->entries, values->sightings,
                        values->terms};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(values->entered_in);
    g_free(values);
}

void typed_values_start_session(TypedValues *values, const char *name, const char *participant,
                                const char *interface)
{
    g_autofree char *viewpoint = g_strconcat(participant, "\n", interface, NULL);
    values->current =
        (Occurrence){.session = string_table_add(values->sessions, name),
                     .participant = string_table_add(values->participants, participant),
                     .viewpoint = string_table_add(values->viewpoints, viewpoint)};
}

static uint32_t add_key(TypedValues *values, const char *text)
{
    g_autofree char *key = key_of(text);
    uint32_t number = string_table_add(values->keys, key);
    g_array_set_size(values->values, values->keys->count);
    return number;
}

static EnteredValue *add_entry(TypedValues *values, const char *text)
{
    Occurrence entry = values->current;
    entry.text = add_key(values, text);
    g_array_append_val(values->entries, entry);
    return &g_array_index(values->values, EnteredValue, entry.text);
}

void typed_values_add(TypedValues *values, const char *value)
{
    count_id(&add_entry(values, value)->entered_by, values->current.participant);
}

void typed_values_add_partial(TypedValues *values, const char *value)
{
    add_key(values, value);
}

void typed_values_add_secret(TypedValues *values, const char *text, const char *harmless)
{
    g_autoptr(GArray) kept = words_in(harmless ? harmless : "");
    g_autoptr(StringTable) known = string_table_new();
    for (size_t i = 0; i < kept->len; i++)
        string_table_add(known, word_at(kept, i));
    g_autoptr(GArray) words = words_in(text);
    g_autoptr(GString) secret = g_string_new(words->len ? "" : text);
    for (size_t i = 0; i < words->len; i++)
        if (string_table_find(known, word_at(words, i)) == NO_STRING)
            text_append_item(secret, " ", word_at(words, i));
    if (secret->len > 0)
        add_entry(values, secret->str)->secret = true;
}

static void add_sighting(TypedValues *values, const char *text, bool is_name)
{
    Occurrence sighting = values->current;
    sighting.text = string_table_add(values->seen, text);
    sighting.is_name = is_name;
    g_array_set_size(values->last_seen_in, values->seen->count);
    uint32_t *last = &g_array_index(values->last_seen_in, uint32_t, sighting.text);
    if (*last != sighting.viewpoint + 1)
        g_array_append_val(values->sightings, sighting);
    *last = sighting.viewpoint + 1;
}

void typed_values_add_seen(TypedValues *values, const char *text)
{
    add_sighting(values, text, false);
}

void typed_values_add_name(TypedValues *values, const char *name)
{
    add_sighting(values, name, true);
}

static bool is_private(const EnteredValue *value)
{
    return value->secret || !are_many(value->entered_by);
}

static SmallString term_in_session(uint32_t term, uint32_t session)
{
    return small_printf("%x %x", term, session);
}

static void index_entry(TypedValues *values, Occurrence entry)
{
    const EnteredValue *value = &g_array_index(values->values, EnteredValue, entry.text);
    g_autoptr(GArray) words = words_in(values->keys->items[entry.text]);
    g_autoptr(GPtrArray) keys = terms_in(words);
    size_t as_typed = keys->len;
    add_respellings(words, keys);
    for (size_t i = 0; i < keys->len; i++) {
        uint32_t number = string_table_add(values->term_keys, keys->pdata[i]);
        Term *term =
            &g_array_index(g_array_set_size(values->terms, values->term_keys->count), Term, number);
        if (!value->secret)
            count_id(&term->typed_by, entry.participant);
        if (!is_private(value))
            continue;
        term->in_private_value = true;
        term->is_whole_value |= words->len <= 2 && i + 1 == as_typed;
        g_hash_table_add(values->entered_in, g_strdup(term_in_session(number, entry.session).text));
    }
}

static bool was_entered_in(const TypedValues *values, uint32_t term, uint32_t session)
{
    return g_hash_table_contains(values->entered_in, term_in_session(term, session).text);
}

static void index_sighting(TypedValues *values, Occurrence sighting)
{
    const char *text = values->seen->items[sighting.text];
    bool is_host = strchr(text, '.') && !strchr(text, ' '); /* which typed addresses hold too */
    g_autoptr(GArray) words = words_in(text);
    g_autoptr(GPtrArray) keys = terms_in(words);
    for (size_t i = 0; i < keys->len; i++) {
        uint32_t number = string_table_find(values->term_keys, keys->pdata[i]);
        /* In the session that typed it, a label may only be repeating the value. */
        if (number == NO_STRING ||
            (!sighting.is_name && was_entered_in(values, number, sighting.session)))
            continue;
        Term *term = &g_array_index(values->terms, Term, number);
        count_id(&term->seen_by, sighting.participant);
        count_id(&term->seen_on, sighting.viewpoint);
        bool is_whole_name = words->len <= 2 && i + 1 == keys->len;
        term->is_name |= sighting.is_name && (is_whole_name || is_host);
    }
}

/* Whether the key is a common word, or two of them. */
static bool is_common(const TypedValues *values, const char *key)
{
    const char *space = strchr(key, ' ');
    g_autofree char *first = g_strndup(key, space ? (size_t)(space - key) : strlen(key));
    return string_table_find(values->common_words, first) != NO_STRING &&
           (!space || string_table_find(values->common_words, space + 1) != NO_STRING);
}

static bool is_private_everywhere(const TypedValues *values, const char *key)
{
    uint32_t number = string_table_find(values->term_keys, key);
    if (number == NO_STRING)
        return false;
    const Term *term = &g_array_index(values->terms, Term, number);
    bool is_number = key[strspn(key, G_CSET_DIGITS " ")] == '\0';
    bool is_short =
        g_utf8_strlen(key, -1) < (is_number ? MIN_DIGITS : MIN_LETTERS - term->is_whole_value);
    if (!term->is_whole_value && string_table_find(values->ordinary_words, key) != NO_STRING)
        return false;
    bool is_shared = are_many(term->typed_by) || are_many(term->seen_by) ||
                     (!term->is_whole_value && are_many(term->seen_on));
    return term->in_private_value && !is_short && !is_shared && !term->is_name &&
           !is_common(values, key);
}

/* Languages such as Russian and Greek change a name's ending with its case. */
static bool has_stem(const char *word, glong ending)
{
    return (unsigned char)*word >= 0x80 && ending <= MAX_ENDING &&
           g_utf8_strlen(word, -1) - ending >= MIN_CUT_WORD;
}

static char *without_ending(const char *word, glong ending)
{
    return g_utf8_substring(word, 0, g_utf8_strlen(word, -1) - ending);
}

void typed_values_finish(TypedValues *values)
{
    for (size_t i = 0; i < values->values->len; i++)
        values->any_private |= is_private(&g_array_index(values->values, EnteredValue, i));
    for (size_t i = 0; values->any_private && i < values->entries->len; i++)
        index_entry(values, g_array_index(values->entries, Occurrence, i));
    for (size_t i = 0; values->any_private && i < values->sightings->len; i++)
        index_sighting(values, g_array_index(values->sightings, Occurrence, i));
    for (uint32_t i = 0; i < values->term_keys->count; i++) {
        const char *key = values->term_keys->items[i];
        if (strchr(key, ' ') || !is_private_everywhere(values, key))
            continue;
        for (glong ending = 0; has_stem(key, ending); ending++) {
            g_autofree char *stem = without_ending(key, ending);
            string_table_add(values->stems, stem);
        }
        g_autofree char *start = g_strndup(key, MAX_WORD);
        for (size_t length = strlen(start); length >= MIN_CUT_WORD; start[--length] = '\0')
            string_table_add(values->word_starts, start);
    }
}

TypedBy typed_values_look_up(const TypedValues *values, const char *text)
{
    g_autofree char *key = key_of(text);
    uint32_t number = string_table_find(values->keys, key);
    if (number == NO_STRING)
        return TYPED_BY_NONE;
    return is_private(&g_array_index(values->values, EnteredValue, number)) ? TYPED_BY_FEW
                                                                            : TYPED_BY_MANY;
}

size_t typed_values_participants(const TypedValues *values)
{
    return values->participants->count;
}

bool typed_values_any_private(const TypedValues *values)
{
    return values->any_private;
}

bool typed_values_was_seen(const TypedValues *values, const char *text)
{
    g_autofree char *lower = key_of(text);
    return string_table_find(values->seen, text) != NO_STRING ||
           (strlen(text) > 1 && string_table_find(values->common_words, lower) != NO_STRING);
}

static bool is_private_in(const TypedValues *values, const char *key, const GPtrArray *sessions)
{
    uint32_t number = string_table_find(values->term_keys, key);
    if (number == NO_STRING)
        return false;
    /* "for" in "shoes for men" is found with its neighbours, and says nothing alone. */
    if (is_common(values, key) && !g_array_index(values->terms, Term, number).is_whole_value)
        return false;
    for (size_t i = 0; sessions && i < sessions->len; i++)
        if (was_entered_in(values, number, string_table_find(values->sessions, sessions->pdata[i])))
            return true;
    return is_private_everywhere(values, key);
}

/* "zorblax99" and "Zorblaxes" hold "zorblax", and "Zorb…" is the start of it. */
static bool overlaps_private_word(const TypedValues *values, const char *word, const char *after)
{
    if (is_common(values, word) || string_table_find(values->ordinary_words, word) != NO_STRING)
        return false;
    bool is_cut = g_str_has_prefix(after, "…") || g_str_has_prefix(after, "...");
    if (is_cut && string_table_find(values->word_starts, word) != NO_STRING)
        return true;
    for (glong ending = 0; has_stem(word, ending); ending++) {
        g_autofree char *stem = without_ending(word, ending);
        if (string_table_find(values->stems, stem) != NO_STRING)
            return true;
    }
    size_t length = strlen(word);
    for (size_t part = MIN_STEM; part < MIN(length, MAX_WORD); part++) {
        g_autofree char *start = g_strndup(word, part);
        if (is_private_everywhere(values, start) ||
            is_private_everywhere(values, word + length - part))
            return true;
    }
    return false;
}

static void find_quoted(const TypedValues *values, const char *text, GArray *ranges)
{
    for (const char *open = strchr(text, '"'); open; open = strchr(open + 1, '"')) {
        if (open > text && open[-1] != ' ')
            continue; /* it closes a value */
        const char *close = open;
        for (int i = 0; i <= MAX_INNER_QUOTES && (close = strchr(close + 1, '"')); i++) {
            g_autofree char *inner = g_strndup(open + 1, (size_t)(close - open - 1));
            TextRange range = {(size_t)(open + 1 - text), (size_t)(close - text)};
            if (typed_values_look_up(values, inner) == TYPED_BY_FEW)
                g_array_append_val(ranges, range);
        }
    }
}

/* A page writes 85000 as "85,000", and OBrien as "O'Brien". */
static void find_run_together(const TypedValues *values, const GArray *words, GArray *ranges)
{
    for (size_t first = 0; first < words->len; first++) {
        size_t max_words = g_ascii_isdigit(*word_at(words, first)) ? MAX_JOINED_WORDS : 2;
        for (size_t last = first + 1; last < MIN(words->len, first + max_words); last++) {
            g_autofree char *joined = run_together(words, first, last);
            TextRange range = {g_array_index(words, TextWord, first).range.start,
                               g_array_index(words, TextWord, last).range.end};
            uint32_t number = string_table_find(values->keys, joined);
            if (number != NO_STRING && is_private_everywhere(values, joined))
                g_array_append_val(ranges, range);
        }
    }
}

void typed_values_find(const TypedValues *values, const char *text, const GPtrArray *sessions,
                       GArray *ranges)
{
    if (!values->any_private)
        return;
    find_quoted(values, text, ranges);
    g_autoptr(GArray) words = words_in(text);
    find_run_together(values, words, ranges);
    g_autoptr(GPtrArray) keys = terms_in(words);
    for (size_t i = 0; i < words->len; i++) {
        TextRange range = g_array_index(words, TextWord, i).range;
        if (is_private_in(values, keys->pdata[i], sessions) ||
            overlaps_private_word(values, keys->pdata[i], text + range.end))
            g_array_append_val(ranges, range);
        if (i > 0 && is_private_in(values, keys->pdata[words->len + i - 1], sessions)) {
            range.start = g_array_index(words, TextWord, i - 1).range.start;
            g_array_append_val(ranges, range);
        }
    }
}

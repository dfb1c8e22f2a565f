#include "question/name_index.h"

#include "journeys/frustration.h"
#include "util/text.h"

#define NEARLY_ALL 0.95

char *words_key(KeyKind kind, const Word *words, size_t count)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (kind == KEY_INITIALS)
            g_string_append_c(key, *words[i].text);
        else if (kind == KEY_TEXT)
            g_string_append(key, words[i].text);
        else
            g_string_append(key, kind == KEY_STEM ? words[i].stem : words[i].root);
    }
    return g_string_free(key, false);
}

const GArray *name_index_find(const NameIndex *index, KeyKind kind, const char *key)
{
    g_autofree char *tagged = g_strdup_printf("%u%s", kind, key);
    return g_hash_table_lookup(index->postings, tagged);
}

static void add_posting(NameIndex *index, KeyKind kind, const char *key, NamePart part)
{
    g_autofree char *tagged = g_strdup_printf("%u%s", kind, key);
    GArray *parts = g_hash_table_lookup(index->postings, tagged);
    if (!parts) {
        parts = g_array_new(false, false, sizeof(NamePart));
        g_hash_table_insert(index->postings, g_steal_pointer(&tagged), parts);
    }
    g_array_append_val(parts, part);
}

static void add_part(NameIndex *index, uint32_t number, size_t first, size_t count)
{
    const Name *name = name_at(index, number);
    const Word *words = name->words + first;
    NamePart part = {number, ((1U << count) - 1) << first};
    bool has_initials = count > 1 && name->kind == NAME_EVENT;
    bool ends_in_letter =
        count > 1 && !words[count - 1].text[1] && g_ascii_isalpha(*words[count - 1].text);
    /* "Release D" is not "released". */
    for (KeyKind kind = KEY_TEXT;
         !ends_in_letter && kind <= (has_initials ? KEY_INITIALS : KEY_ROOT); kind++) {
        g_autofree char *key = words_key(kind, words, count);
        add_posting(index, kind, key, part);
    }
    const GArray *sets = english_synonym_sets(index->english, words, count);
    for (size_t i = 0; sets && i < sets->len; i++)
        add_posting(index, KEY_SYNONYMS, small_printf("%u", g_array_index(sets, unsigned, i)).text,
                    part);
}

/* The verb of "sign up" is not indexed alone, so that "signed in" does not find it. */
static bool starts_phrasal_verb(const NameIndex *index, const Name *name, size_t first)
{
    return first + 1 < name->word_count && name->words[first + 1].classes & WORD_PARTICLE &&
           english_synonym_sets(index->english, name->words + first, 2);
}

/* In Segment's e-commerce events, "Product Added" and "Product Removed" are about the cart. */
static void add_implied_word(NameIndex *index, GArray *words)
{
    if (words->len != 2 || !g_str_equal(g_array_index(words, Word, 0).text, "product") ||
        !word_in_list(g_array_index(words, Word, 1).text, "added removed"))
        return;
    english_add_word(index->english, "cart", index->strings, words);
    g_array_index(words, Word, 2).classes |= WORD_MINOR;
}

static uint32_t add_name(NameIndex *index, NameKind kind, const Action *action)
{
    Name name = {kind, g_string_chunk_insert(index->strings, action->name), .label = NULL};
    GArray *words = english_words(index->english, action->name, index->strings);
    g_ptr_array_add(index->word_lists, words);
    add_implied_word(index, words);
    if (kind == NAME_ELEMENT) {
        g_autoptr(GArray) label = english_words(index->english, action->label, index->strings);
        name.text = g_string_chunk_insert(index->strings, action->title);
        name.label = g_string_chunk_insert(index->strings, action->label);
        name.operation = (NameWords)((UINT64_C(1) << MIN(words->len, MAX_NAME_WORDS)) - 1);
        g_array_append_vals(words, label->data, label->len);
    }
    name.words = (const Word *)(void *)words->data;
    name.word_count = MIN(words->len, MAX_NAME_WORDS);
    uint32_t number = g_array_append_val(index->names, name)->len - 1;
    for (size_t first = 0; first < name.word_count; first++)
        for (size_t count = 1 + starts_phrasal_verb(index, &name, first);
             count <= MIN(MAX_PHRASE_WORDS, name.word_count - first); count++)
            add_part(index, number, first, count);
    return number;
}

/* The numbers of the two names that an action has; either may be NO_ACTION. */
typedef struct {
    uint32_t name, element;
} ActionNames;

/* Names that differ only in letter case are one, as they are in a pattern. */
static uint32_t intern_name(NameIndex *index, GHashTable *known, NameKind kind,
                            const Action *action)
{
    const char *key = kind == NAME_ELEMENT ? action->folded_title : action->folded_name;
    if (!g_hash_table_contains(known, key))
        g_hash_table_insert(known, (char *)key, GUINT_TO_POINTER(add_name(index, kind, action)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
}

static bool is_operation(const Action *action)
{
    return action->channel != CHANNEL_ACTIONS ||
           (action->label &&
            word_in_list(action->folded_name, "click type select hover open enter press tap swipe "
                                              "scroll check uncheck submit drag change input"));
}

static ActionNames *add_names(NameIndex *index, const ActionLog *log, Job *job)
{
    g_autoptr(GHashTable) operations = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Action *action = log->actions; action < log->actions + log->action_count; action++)
        if (is_operation(action))
            g_hash_table_add(operations, (char *)action->folded_name);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    ActionNames *numbers = g_new0(ActionNames, log->action_count + 1);
    job_begin_stage(job, log->action_count, "indexing names");
    for (size_t i = 0; i < log->action_count && !job_cancelled(job); i++, job_advance(job, 1)) {
        const Action *action = &log->actions[i];
        NameKind kind =
            g_hash_table_contains(operations, action->folded_name) ? NAME_OPERATION : NAME_EVENT;
        numbers[i] = (ActionNames){NO_ACTION, NO_ACTION};
        if (!action_is_typing(action))
            numbers[i].name = intern_name(index, names, kind, action);
        if (action->label)
            numbers[i].element = intern_name(index, titles, NAME_ELEMENT, action);
        index->has_elements |= action->label != NULL;
    }
    return numbers;
}

static void count_sessions(NameIndex *index, const ActionLog *log, const ActionNames *numbers)
{
    g_autofree const Variant **seen_in = g_new0(const Variant *, index->names->len + 1);
    for (const Variant *variant = log->variants; variant < log->variants + log->variant_count;
         variant++) {
        for (size_t position = 1; position <= variant->length; position++) {
            const StepType *step = variant_step(log, variant, position);
            index->has_back |= (step->marks & MARK_BACK) != 0;
            for (int i = 0; i < 2 && step->action != NO_ACTION; i++) {
                uint32_t name = i ? numbers[step->action].element : numbers[step->action].name;
                if (name == NO_ACTION || seen_in[name] == variant)
                    continue;
                seen_in[name] = variant;
                g_array_index(index->names, Name, name).sessions += variant->sessions;
            }
        }
    }
}

bool name_is_everywhere(const NameIndex *index, const Name *name)
{
    return (double)name->sessions >= NEARLY_ALL * (double)index->sessions;
}

static void list_event_words(NameIndex *index)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < index->names->len; i++) {
        const Name *name = name_at(index, i);
        for (size_t k = 0; name->kind == NAME_EVENT && k < name->word_count; k++) {
            const Word *word = &name->words[k];
            if (!(word->classes & WORD_FUNCTION) && g_hash_table_add(seen, (char *)word->text))
                g_array_append_val(index->event_words, *word);
            const GArray *uses = name_index_find(index, KEY_STEM, word->stem);
            if (name->word_count > 1 && name_is_everywhere(index, name) && uses && uses->len > 2)
                string_table_add(index->case_nouns, word->stem);
        }
    }
}

NameIndex *name_index_new(const ActionLog *log, Job *job, GError **error)
{
    NameIndex *index = g_new(NameIndex, 1);
    *index =
        (NameIndex){english_load(),
                    g_array_new(false, false, sizeof(Name)),
                    g_array_new(false, false, sizeof(Word)),
                    string_table_new(),
                    log->session_count,
                    .postings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                      (GDestroyNotify)g_array_unref),
                    .word_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                    .strings = g_string_chunk_new(4096)};
    g_autofree ActionNames *numbers = add_names(index, log, job);
    if (!job_check(job, error)) {
        name_index_free(index);
        return NULL;
    }
    count_sessions(index, log, numbers);
    list_event_words(index);
    return index;
}

void name_index_free(NameIndex *index)
{
    english_free(index->english);
    g_array_unref(index->names);
    g_array_unref(index->event_words);
    string_table_free(index->case_nouns);
    g_hash_table_unref(index->postings);
    g_ptr_array_unref(index->word_lists);
    g_string_chunk_free(index->strings);
    g_free(index);
}

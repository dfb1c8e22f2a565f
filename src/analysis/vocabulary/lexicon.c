#include "analysis/vocabulary/lexicon.h"

#include "analysis/vocabulary/corpus.h"
#include "data/privacy.h"
#include "lexicon/bpe.h"

static Lexicon *lexicon_new(const Study *study, Modality modality, size_t limit)
{
    Lexicon *lexicon = g_new(Lexicon, 1);
    *lexicon = (Lexicon){.modality = modality,
                         .limit = limit,
                         .atoms = string_table_new(),
                         .participants = g_new0(uint32_t, limit + 1),
                         .sessions = g_ptr_array_new(),
                         .privacy = privacy_pattern()};
    g_autoptr(StringTable) people = string_table_new();
    for (size_t i = 0; i < study->selection->count; i++) {
        Session *session = &study->selection->sessions[i];
        if (session_has_modality(session, modality)) {
            g_ptr_array_add(lexicon->sessions, session);
            string_table_add(people, session->participant);
        }
    }
    lexicon->participant_count = people->count;
    return lexicon;
}

void lexicon_free(Lexicon *lexicon)
{
    string_table_free(lexicon->atoms);
    g_clear_pointer(&lexicon->vocabulary, vocabulary_free);
    g_free(lexicon->participants);
    g_clear_pointer(&lexicon->encoded, sequences_free);
    g_ptr_array_unref(lexicon->sessions);
    pattern_free(lexicon->privacy);
    g_free(lexicon);
}

/* Sets `counts`, by symbol, to how often each was merged in a group of sessions, inside other
 * symbols too. */
static void count_merged(const Lexicon *lexicon, const GArray *group, uint64_t *counts)
{
    memset(counts, 0, vocabulary_size(lexicon->vocabulary) * sizeof *counts);
    for (size_t i = 0; i < group->len; i++) {
        size_t index = g_array_index(group, size_t, i);
        const Symbol *end = sequence_at(lexicon->encoded, index + 1);
        for (const Symbol *symbol = sequence_at(lexicon->encoded, index); symbol < end; symbol++)
            counts[*symbol]++;
    }
    vocabulary_count_parts(lexicon->vocabulary, counts);
}

GPtrArray *lexicon_group(const Study *study, const Lexicon *lexicon, const char *const *values,
                         StringTable *groups)
{
    g_autofree const char **own = g_new(const char *, lexicon->sessions->len + 1);
    for (size_t i = 0; i < lexicon->sessions->len; i++) {
        own[i] = values[(const Session *)lexicon->sessions->pdata[i] - study->selection->sessions];
        if (own[i])
            string_table_add(groups, own[i]);
    }
    g_free(string_table_sort(groups));
    GPtrArray *members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < groups->count; i++)
        g_ptr_array_add(members, g_array_new(false, false, sizeof(size_t)));
    for (size_t i = 0; i < lexicon->sessions->len; i++)
        if (own[i])
            g_array_append_val(members->pdata[string_table_find(groups, own[i])], i);
    return members;
}

GArray *lexicon_sessions_among(const Study *study, const Lexicon *lexicon, const bool *members)
{
    GArray *group = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < lexicon->sessions->len; i++)
        if (members[(const Session *)lexicon->sessions->pdata[i] - study->selection->sessions])
            g_array_append_val(group, i);
    return group;
}

uint64_t lexicon_session_atoms(const Lexicon *lexicon, size_t session)
{
    uint64_t atoms = 0;
    const Symbol *end = sequence_at(lexicon->encoded, session + 1);
    for (const Symbol *symbol = sequence_at(lexicon->encoded, session); symbol < end; symbol++)
        atoms += lexicon->vocabulary->lengths[*symbol];
    return atoms - 1;
}

uint64_t lexicon_count_atoms(const Lexicon *lexicon, const GArray *group)
{
    uint64_t atoms = 0;
    for (size_t i = 0; i < group->len; i++)
        atoms += lexicon_session_atoms(lexicon, g_array_index(group, size_t, i));
    return atoms;
}

static void count_participants(const Study *study, Lexicon *lexicon)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    g_autofree const char **names =
        selection_values(study->selection, study->workspace, "participant");
    g_autoptr(StringTable) people = string_table_new();
    g_autoptr(GPtrArray) members = lexicon_group(study, lexicon, names, people);
    g_autofree uint64_t *counts = g_new(uint64_t, vocabulary_size(vocabulary));
    for (size_t p = 0; p < members->len; p++) {
        count_merged(lexicon, members->pdata[p], counts);
        for (size_t i = 0; i < vocabulary->merge_count; i++)
            lexicon->participants[i] += counts[vocabulary->atom_count + i] > 0;
    }
}

static bool store(const Study *study, Lexicon *lexicon, GError **error)
{
    Workspace *workspace = study->workspace;
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    const Vocabulary *vocabulary = lexicon->vocabulary;
    VocabularyKey key = {modality_name(lexicon->modality), study->selection, lexicon->limit};
    lexicon->id = stored_vocabulary_add(workspace, key, lexicon->atoms);
    for (size_t i = 0; i < vocabulary->merge_count; i++) {
        Symbol symbol = (Symbol)(vocabulary->atom_count + i);
        Merge merge = vocabulary->merges[i];
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        stored_vocabulary_add_merge(
            workspace, lexicon->id, i + 1,
            (StoredMerge){merge.left, merge.right, merge.count, lexicon->participants[i]},
            vocabulary->lengths[symbol], activity.description);
    }
    for (size_t i = 0; i < lexicon->sessions->len; i++) {
        const Session *session = lexicon->sessions->pdata[i];
        stored_vocabulary_add_encoding(workspace, lexicon->id, session->id,
                                       sequence_at(lexicon->encoded, i),
                                       sequence_length(lexicon->encoded, i));
    }
    return workspace_commit(workspace, error);
}

Lexicon *lexicon_learn(const Study *study, Modality modality, size_t limit, double *seconds,
                       GError **error)
{
    if (!corpus_prepare(study, modality, error))
        return NULL;
    job_begin_stage(study->job, 0, "learning the %s vocabulary", modality_name(modality));
    g_autoptr(Lexicon) lexicon = lexicon_new(study, modality, limit);
    double started = clock_seconds();
    g_autoptr(Corpus) corpus = corpus_load(study, modality, error);
    if (!corpus)
        return NULL;
    lexicon->encoded = g_steal_pointer(&corpus->sequences);
    lexicon->vocabulary =
        bpe_learn(lexicon->encoded, corpus->atoms->count, limit, study->job, error);
    if (!lexicon->vocabulary)
        return NULL;
    *seconds = clock_seconds() - started;
    for (size_t i = 0; i < corpus->atoms->count; i++)
        string_table_add(lexicon->atoms, corpus->atoms->items[i]);
    count_participants(study, lexicon);
    return store(study, lexicon, error) ? g_steal_pointer(&lexicon) : NULL;
}

Lexicon *lexicon_get(const Study *study, Modality modality, size_t limit, GError **error)
{
    g_autoptr(Lexicon) lexicon = lexicon_new(study, modality, limit);
    VocabularyKey key = {modality_name(modality), study->selection, limit};
    lexicon->id = stored_vocabulary_find(study->workspace, key, lexicon->atoms);
    if (lexicon->id == 0)
        return lexicon_learn(study, modality, limit, &(double){0}, error);
    lexicon->vocabulary = vocabulary_new(lexicon->atoms->count, limit);
    g_autoptr(GArray) merges = stored_vocabulary_merges(study->workspace, lexicon->id);
    for (size_t i = 0; i < merges->len; i++) {
        StoredMerge merge = g_array_index(merges, StoredMerge, i);
        if (vocabulary_add(lexicon->vocabulary, (Merge){merge.left, merge.right, merge.count}) ==
            NO_SYMBOL) {
            study_fail_corrupt(study, "the vocabulary", error);
            return NULL;
        }
        lexicon->participants[i] = merge.participants;
    }
    return g_steal_pointer(&lexicon);
}

static SmallString preference_key(Modality modality)
{
    return small_printf("merges.%s", modality_name(modality));
}

Lexicon *lexicon_get_preferred(const Study *study, Modality modality, size_t merges, GError **error)
{
    int64_t preferred = workspace_setting(study->workspace, preference_key(modality).text);
    size_t limit = preferred > 0 && preferred <= MAX_MERGES ? (size_t)preferred : DEFAULT_MERGES;
    /* Rounded up, so that one longer vocabulary serves many requests. */
    size_t enough = (merges + DEFAULT_MERGES - 1) / DEFAULT_MERGES * DEFAULT_MERGES;
    return lexicon_get(study, modality, merges <= limit ? limit : enough, error);
}

bool lexicon_prefer(const Study *study, Modality modality, size_t merges, GError **error)
{
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    workspace_set_setting(study->workspace, preference_key(modality).text, (int64_t)merges);
    return workspace_commit(study->workspace, error);
}

bool lexicon_read_encoding(const Study *study, Lexicon *lexicon, GError **error)
{
    if (lexicon->encoded)
        return true;
    lexicon->encoded = sequences_new(0);
    if (!stored_vocabulary_encodings(study->workspace, lexicon->id,
                                     vocabulary_size(lexicon->vocabulary), lexicon->encoded) ||
        lexicon->encoded->count != lexicon->sessions->len)
        return study_fail_corrupt(study, "the vocabulary", error);
    return true;
}

Activity lexicon_activity(const Lexicon *lexicon, Symbol symbol)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    size_t length = vocabulary->lengths[symbol];
    g_autofree Symbol *symbols = vocabulary_expand(vocabulary, symbol);
    g_autofree Atom *atoms = g_new(Atom, length);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        const char *name = lexicon->atoms->items[symbols[i]];
        atoms[i] = i > 0 && symbols[i] == symbols[i - 1] ? atoms[i - 1]
                                                         : atom_parse(name, lexicon->modality);
        text_append_item(names, " ", name);
    }
    Activity activity = {.atoms = g_string_free(names, false),
                         .abbreviated = abbreviate_atoms(atoms, length),
                         .description = describe_atoms(atoms, length)};
    g_autofree char *typed = printable_keys(atoms, length);
    activity.has_printable_keys = *typed != '\0';
    if (vocabulary_merge(vocabulary, symbol)) {
        size_t index = symbol - vocabulary->atom_count;
        activity.id = small_printf("%c%zu", *modality_name(lexicon->modality), index + 1);
        activity.secret =
            privacy_typing_is_secret(lexicon->privacy, typed, lexicon->participants[index]);
    }
    return activity;
}

void activity_clear(Activity *activity)
{
    g_free(activity->atoms);
    g_free(activity->abbreviated);
    g_free(activity->description);
}

bool activity_id_parse(const char *id, Modality *modality, size_t *rank)
{
    *modality = 0;
    while (*modality < MODALITIES && g_ascii_tolower(*id) != *modality_name(*modality))
        ++*modality;
    guint64 number = 0;
    bool valid =
        g_ascii_string_to_unsigned(id + (*modality < MODALITIES), 10, 1, MAX_MERGES, &number, NULL);
    *rank = number;
    return valid;
}

#include "analysis/vocabulary/lexicon.h"

#include "analysis/vocabulary/corpus.h"
#include "analysis/vocabulary/profiles.h"
#include "data/privacy.h"
#include "lexicon/bpe.h"
#include "lexicon/vocabulary_file.h"

static Lexicon *lexicon_new(const Study *study, Modality modality, size_t limit)
{
    Lexicon *lexicon = g_new(Lexicon, 1);
    *lexicon = (Lexicon){.modality = modality,
                         .limit = limit,
                         .atoms = string_table_new(),
                         .participants = g_new0(uint32_t, limit + 1),
                         .descriptions = g_ptr_array_new_with_free_func(g_free),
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
    g_free(lexicon->applied_file);
    g_free(lexicon->participants);
    g_ptr_array_unref(lexicon->descriptions);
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

uint64_t lexicon_count_events(const Lexicon *lexicon, const GArray *group)
{
    uint64_t events = 0;
    for (size_t i = 0; i < (group ? group->len : lexicon->sessions->len); i++) {
        const Session *session =
            lexicon->sessions->pdata[group ? g_array_index(group, size_t, i) : i];
        events += session->events;
    }
    return events;
}

Symbol *lexicon_decode_session(const Study *study, const Lexicon *lexicon, size_t session,
                               size_t *length)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    if (lexicon->encoded)
        return vocabulary_decode(vocabulary, sequence_at(lexicon->encoded, session),
                                 sequence_length(lexicon->encoded, session), length);
    g_autoptr(Sequences) one = sequences_new(0);
    if (!stored_vocabulary_encoding(study->workspace, lexicon->id,
                                    ((const Session *)lexicon->sessions->pdata[session])->id,
                                    vocabulary_size(vocabulary), one))
        return NULL;
    return vocabulary_decode(vocabulary, one->symbols, sequences_total(one), length);
}

double lexicon_coverage(const Lexicon *lexicon)
{
    Symbol end = string_table_find(lexicon->atoms, END_ATOM);
    uint64_t atoms = 0;
    uint64_t single = 0;
    for (size_t i = 0; i < sequences_total(lexicon->encoded); i++) {
        Symbol symbol = lexicon->encoded->symbols[i];
        atoms += lexicon->vocabulary->lengths[symbol];
        single += symbol < lexicon->vocabulary->atom_count && symbol != end;
    }
    atoms -= lexicon->encoded->count;
    return atoms ? 1 - (double)single / (double)atoms : 0;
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

static bool describe_merges(const Study *study, Lexicon *lexicon, GError **error)
{
    g_autoptr(OccurrenceFinder) finder = occurrences_new(study, lexicon, error);
    if (!finder)
        return false;
    occurrences_begin_stage(finder, NULL, 1, "describing activities");
    g_autoptr(StateSamples) samples = occurrences_sample(finder, NULL);
    const Vocabulary *vocabulary = lexicon->vocabulary;
    for (size_t i = 0; i < vocabulary->merge_count && !job_cancelled(study->job); i++) {
        g_auto(Activity) activity =
            lexicon_activity_in(lexicon, (Symbol)(vocabulary->atom_count + i), samples);
        g_ptr_array_add(lexicon->descriptions, g_steal_pointer(&activity.description));
    }
    return job_check(study->job, error);
}

static VocabularyKey key_of(const Study *study, const Lexicon *lexicon)
{
    return (VocabularyKey){modality_name(lexicon->modality), study->selection,
                           lexicon->applied_file ? 0 : lexicon->limit};
}

/* Completes a lexicon that has its atoms, vocabulary and encoding, and stores it. */
static bool store(const Study *study, Lexicon *lexicon, GError **error)
{
    Workspace *workspace = study->workspace;
    count_participants(study, lexicon);
    if (!describe_merges(study, lexicon, error))
        return false;
    g_autoptr(GArray) profiles = activity_profiles_to_store(study, lexicon, error);
    if (!profiles || !workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    job_begin_stage(study->job, lexicon->sessions->len, "storing the vocabulary");
    const Vocabulary *vocabulary = lexicon->vocabulary;
    lexicon->id = stored_vocabulary_add(workspace, key_of(study, lexicon), lexicon->atoms);
    for (size_t i = 0; i < vocabulary->merge_count; i++) {
        Symbol symbol = (Symbol)(vocabulary->atom_count + i);
        Merge merge = vocabulary->merges[i];
        stored_vocabulary_add_merge(
            workspace, lexicon->id, i + 1,
            (StoredMerge){merge.left, merge.right, merge.count, lexicon->participants[i]},
            vocabulary->lengths[symbol], lexicon->descriptions->pdata[i]);
    }
    for (Symbol symbol = 0; symbol < profiles->len; symbol++)
        stored_profile_add(workspace, lexicon->id, symbol,
                           g_array_index(profiles, StoredProfile, symbol));
    for (size_t i = 0; i < lexicon->sessions->len; i++, job_advance(study->job, 1)) {
        if (!job_check(study->job, error))
            return false;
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
    g_autoptr(Lexicon) lexicon = lexicon_new(study, modality, limit);
    double started = clock_seconds();
    g_autoptr(Corpus) corpus = corpus_load(study, modality, error);
    if (!corpus)
        return NULL;
    lexicon->encoded = g_steal_pointer(&corpus->sequences);
    StageShare stage = progress_begin_stage(
        study->job, small_printf("learning the %s vocabulary", modality_name(modality)).text);
    lexicon->vocabulary =
        bpe_learn(lexicon->encoded, corpus->atoms->count, limit, job_threads(study->job),
                  progress_of(&stage), study->job, error);
    if (!lexicon->vocabulary)
        return NULL;
    *seconds = clock_seconds() - started;
    for (size_t i = 0; i < corpus->atoms->count; i++)
        string_table_add(lexicon->atoms, corpus->atoms->items[i]);
    return store(study, lexicon, error) ? g_steal_pointer(&lexicon) : NULL;
}

/* Reads the merges of a lexicon that has its id and its atoms. */
static bool load(const Study *study, Lexicon *lexicon, GError **error)
{
    lexicon->vocabulary = vocabulary_new(lexicon->atoms->count, lexicon->limit);
    g_autoptr(GArray) merges =
        stored_vocabulary_merges(study->workspace, lexicon->id, lexicon->descriptions);
    for (size_t i = 0; i < merges->len; i++) {
        StoredMerge merge = g_array_index(merges, StoredMerge, i);
        if (vocabulary_add(lexicon->vocabulary, (Merge){merge.left, merge.right, merge.count}) ==
            NO_SYMBOL)
            return study_fail_corrupt(study, "the vocabulary", error);
        lexicon->participants[i] = merge.participants;
    }
    return true;
}

Lexicon *lexicon_get(const Study *study, Modality modality, size_t limit, GError **error)
{
    g_autoptr(Lexicon) lexicon = lexicon_new(study, modality, limit);
    lexicon->id = stored_vocabulary_find(study->workspace, key_of(study, lexicon), lexicon->atoms);
    if (lexicon->id == 0)
        return lexicon_learn(study, modality, limit, &(double){0}, error);
    return load(study, lexicon, error) ? g_steal_pointer(&lexicon) : NULL;
}

/* Gives the lexicon the corpus's atoms, then the file's others, and the file's merges. */
static void adopt_merges(Lexicon *lexicon, const Corpus *corpus, const VocabularyFile *file)
{
    for (size_t i = 0; i < corpus->atoms->count; i++)
        string_table_add(lexicon->atoms, corpus->atoms->items[i]);
    const Vocabulary *theirs = file->vocabulary;
    g_autofree Symbol *ours = g_new0(Symbol, vocabulary_size(theirs));
    for (size_t i = 0; i < theirs->atom_count; i++)
        ours[i] = string_table_add(lexicon->atoms, file->atoms->items[i]);
    lexicon->vocabulary = vocabulary_new(lexicon->atoms->count, theirs->merge_count);
    for (size_t i = 0; i < theirs->merge_count; i++)
        ours[theirs->atom_count + i] =
            vocabulary_add(lexicon->vocabulary,
                           (Merge){ours[theirs->merges[i].left], ours[theirs->merges[i].right], 0});
}

/* Encodes the lexicon's sessions by the file's merges, and counts those afresh. */
static bool encode(const Study *study, Lexicon *lexicon, const VocabularyFile *file, GError **error)
{
    g_autoptr(Corpus) corpus = corpus_load(study, lexicon->modality, error);
    if (!corpus)
        return false;
    job_begin_stage(study->job, 0, "applying %s", lexicon->applied_file);
    adopt_merges(lexicon, corpus, file);
    Vocabulary *vocabulary = lexicon->vocabulary;
    lexicon->encoded = bpe_encode(vocabulary, corpus->sequences, study->job, error);
    if (!lexicon->encoded)
        return false;
    g_autofree uint64_t *counts = g_new0(uint64_t, vocabulary_size(vocabulary));
    for (size_t i = 0; i < sequences_total(lexicon->encoded); i++)
        counts[lexicon->encoded->symbols[i]]++;
    vocabulary_count_parts(vocabulary, counts);
    for (size_t i = 0; i < vocabulary->merge_count; i++)
        vocabulary->merges[i].count = counts[vocabulary->atom_count + i];
    return true;
}

static Lexicon *get_applied(const Study *study, const char *name, const char *content,
                            GError **error)
{
    g_autoptr(VocabularyFile) file = vocabulary_file_read(content, name, error);
    if (!file)
        return NULL;
    g_autoptr(Lexicon) lexicon = lexicon_new(study, file->modality, file->vocabulary->merge_count);
    lexicon->applied_file = g_strdup(name);
    lexicon->id = stored_vocabulary_find(study->workspace, key_of(study, lexicon), lexicon->atoms);
    bool done = lexicon->id ? load(study, lexicon, error)
                            : encode(study, lexicon, file, error) && store(study, lexicon, error);
    return done ? g_steal_pointer(&lexicon) : NULL;
}

static SmallString preference_key(Modality modality)
{
    return small_printf("merges.%s", modality_name(modality));
}

Lexicon *lexicon_get_own(const Study *study, Modality modality, size_t merges, GError **error)
{
    int64_t preferred = workspace_setting(study->workspace, preference_key(modality).text);
    size_t limit = preferred > 0 && preferred <= MAX_MERGES ? (size_t)preferred : DEFAULT_MERGES;
    /* Rounded up, so that one longer vocabulary serves many requests. */
    size_t enough = (merges + DEFAULT_MERGES - 1) / DEFAULT_MERGES * DEFAULT_MERGES;
    return lexicon_get(study, modality, merges <= limit ? limit : enough, error);
}

Lexicon *lexicon_get_preferred(const Study *study, Modality modality, size_t merges, GError **error)
{
    g_autoptr(GPtrArray) file = applied_vocabulary_get(study->workspace, modality_name(modality));
    return file->len > 0 ? get_applied(study, file->pdata[0], file->pdata[1], error)
                         : lexicon_get_own(study, modality, merges, error);
}

bool lexicon_is_applied(const Study *study, Modality modality)
{
    g_autoptr(GPtrArray) file = applied_vocabulary_get(study->workspace, modality_name(modality));
    return file->len > 0;
}

bool lexicon_prefer(const Study *study, Modality modality, size_t merges, GError **error)
{
    if (!workspace_begin(study->workspace, WRITE_DERIVED, error))
        return false;
    workspace_set_setting(study->workspace, preference_key(modality).text, (int64_t)merges);
    if (lexicon_is_applied(study, modality))
        applied_vocabulary_remove(study->workspace, modality_name(modality));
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

bool lexicon_withholds(const Lexicon *lexicon, Symbol symbol)
{
    const Merge *merge = vocabulary_merge(lexicon->vocabulary, symbol);
    return merge && merge_is_withheld(lexicon->atoms, merge);
}

bool lexicon_check_not_withheld(const Lexicon *lexicon, Symbol symbol, GError **error)
{
    if (!lexicon_withholds(lexicon, symbol))
        return true;
    g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
    return fail(error, "%s withholds %s, which few people typed", lexicon->applied_file,
                activity.id.text);
}

/* The caller frees the text. Without occurrences, a merge has its stored description. */
static char *describe(const Lexicon *lexicon, Symbol symbol, const Atom *atoms,
                      const GPtrArray *occurrences)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    if (lexicon_withholds(lexicon, symbol))
        return g_strdup("withheld");
    if (!occurrences && vocabulary_merge(vocabulary, symbol))
        return g_strdup(lexicon->descriptions->pdata[symbol - vocabulary->atom_count]);
    return describe_atoms(atoms, vocabulary->lengths[symbol], occurrences);
}

/* `occurrences` holds the states (const AtomState *) of some of the symbol's occurrences. */
static Activity activity_of(const Lexicon *lexicon, Symbol symbol, const GPtrArray *occurrences)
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
                         .description = describe(lexicon, symbol, atoms, occurrences)};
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

Activity lexicon_activity(const Lexicon *lexicon, Symbol symbol)
{
    return activity_of(lexicon, symbol, NULL);
}

Activity lexicon_activity_in(const Lexicon *lexicon, Symbol symbol, const StateSamples *samples)
{
    if (!samples)
        return lexicon_activity(lexicon, symbol);
    const GPtrArray *occurrences = state_samples_of(samples, symbol);
    return activity_of(lexicon, symbol, occurrences ? occurrences : &(GPtrArray){0});
}

Activity lexicon_activity_at(const Lexicon *lexicon, Symbol symbol, const AtomState *states)
{
    return activity_of(lexicon, symbol, &(GPtrArray){(void *[]){(void *)states}, 1});
}

void activity_clear(Activity *activity)
{
    g_free(activity->atoms);
    g_free(activity->abbreviated);
    g_free(activity->description);
}

SmallString lexicon_title(const Lexicon *lexicon)
{
    const char *name = modality_name(lexicon->modality);
    return lexicon->applied_file
               ? small_printf("%s from %s", name, text_excerpt(lexicon->applied_file).text)
               : small_printf("%s", name);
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

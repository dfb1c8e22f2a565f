#include "analysis/vocabulary/corpus.h"

GBytes *string_table_pack(const StringTable *names)
{
    GByteArray *bytes = g_byte_array_new();
    for (size_t i = 0; i < names->count; i++)
        g_byte_array_append(bytes, (const uint8_t *)names->items[i],
                            (unsigned)strlen(names->items[i]) + 1);
    return g_byte_array_free_to_bytes(bytes);
}

GArray *string_table_unpack(Value blob, StringTable *names)
{
    GArray *numbers = g_array_new(false, false, sizeof(Symbol));
    const char *bytes = blob.blob;
    for (size_t at = 0; at < blob.size && memchr(bytes + at, '\0', blob.size - at);
         at += strlen(bytes + at) + 1) {
        Symbol number = string_table_add(names, bytes + at);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

static void cache_atoms(const Study *study, const Session *session, void *data)
{
    Modality modality = *(const Modality *)data;
    g_autoptr(Timeline) timeline = session_timeline(study->workspace, session);
    g_autoptr(AtomSequence) sequence =
        atoms_from_events(timeline, modality, study_screen(study, session));
    g_autoptr(GBytes) names = string_table_pack(sequence->names);
    g_autoptr(GBytes) codes = symbols_pack(sequence->symbols, sequence->count);
    query_run(study->workspace, "atoms.put",
              VALUES(value_int(session->id), value_text(modality_name(modality)),
                     value_count(sequence->count), value_bytes(names), value_bytes(codes)));
}

bool corpus_prepare(const Study *study, Modality modality, GError **error)
{
    const Selection *selection = study->selection;
    g_autofree bool *cached = g_new0(bool, selection->count + 1);
    g_auto(Query) query =
        query_start(study->workspace, "atoms.cached", VALUES(value_text(modality_name(modality))));
    while (query_next(&query)) {
        const Session *session = selection_find(selection, query_int(&query, 0));
        if (session)
            cached[session - selection->sessions] = true;
    }
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t i = 0; i < selection->count; i++)
        if (!cached[i] && session_has_modality(&selection->sessions[i], modality))
            g_ptr_array_add(missing, &selection->sessions[i]);
    g_autofree char *stage = g_strconcat("reading ", modality_name(modality), " events", NULL);
    return study_derive(study, missing, stage, cache_atoms, &modality, error);
}

/* Adds a session's atoms in its own numbering, and returns the corpus's number for each. */
static GArray *read_session(const Study *study, Corpus *corpus, const Session *session)
{
    g_auto(Query) query =
        query_start(study->workspace, "atoms.get",
                    VALUES(value_int(session->id), value_text(modality_name(corpus->modality))));
    if (!query_next(&query) || (uint64_t)query_int(&query, 0) > session->events)
        return NULL;
    size_t length = (size_t)query_int(&query, 0);
    g_autoptr(GArray) numbers = string_table_unpack(query_value(&query, 1), corpus->atoms);
    Value codes = query_value(&query, 2);
    Symbol *symbols = sequences_add(corpus->sequences, length + 1);
    if (!symbols_unpack(codes.blob, codes.size, length, numbers->len, symbols))
        return NULL;
    symbols[length] = numbers->len;
    g_array_append_vals(numbers, &(Symbol){string_table_add(corpus->atoms, END_ATOM)}, 1);
    return g_steal_pointer(&numbers);
}

Corpus *corpus_load(const Study *study, Modality modality, GError **error)
{
    if (!corpus_prepare(study, modality, error))
        return NULL;
    g_autoptr(Corpus) corpus = g_new(Corpus, 1);
    *corpus =
        (Corpus){.modality = modality, .atoms = string_table_new(), .sessions = g_ptr_array_new()};
    size_t max_atoms = 0;
    for (size_t i = 0; i < study->selection->count; i++) {
        if (session_has_modality(&study->selection->sessions[i], modality)) {
            g_ptr_array_add(corpus->sessions, &study->selection->sessions[i]);
            max_atoms += study->selection->sessions[i].events + 1;
        }
    }
    corpus->sequences = sequences_new(max_atoms);
    g_autoptr(GPtrArray) numberings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < corpus->sessions->len; i++) {
        GArray *numbers = read_session(study, corpus, corpus->sessions->pdata[i]);
        if (!numbers) {
            study_fail_corrupt(study, "the cache of atoms", error);
            return NULL;
        }
        g_ptr_array_add(numberings, numbers);
    }
    g_autofree uint32_t *sorted = string_table_sort(corpus->atoms);
    for (size_t i = 0; i < numberings->len; i++) {
        GArray *numbering = numberings->pdata[i];
        Symbol *numbers = &g_array_index(numbering, Symbol, 0);
        for (size_t k = 0; k < numbering->len; k++)
            numbers[k] = sorted[numbers[k]];
        Symbol *end = sequence_at(corpus->sequences, i + 1);
        for (Symbol *symbol = sequence_at(corpus->sequences, i); symbol < end; symbol++)
            *symbol = numbers[*symbol];
    }
    return g_steal_pointer(&corpus);
}

void corpus_free(Corpus *corpus)
{
    string_table_free(corpus->atoms);
    g_clear_pointer(&corpus->sequences, sequences_free);
    g_ptr_array_unref(corpus->sessions);
    g_free(corpus);
}

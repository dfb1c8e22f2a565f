#include "store/vocabularies.h"

#include "store/query.h"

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

GArray *atom_cache_sessions(Workspace *workspace, const char *modality)
{
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) query = query_start(workspace, "atoms.cached", VALUES(value_text(modality)));
    while (query_next(&query))
        g_array_append_vals(ids, &(int64_t){query_int(&query, 0)}, 1);
    return ids;
}

void atom_cache_put(Workspace *workspace, int64_t session, const char *modality,
                    const StringTable *names, const Symbol *atoms, const uint8_t *states,
                    size_t length)
{
    size_t stated = length;
    while (stated > 0 && states[stated - 1] == 0)
        stated--;
    g_autoptr(GBytes) packed_names = string_table_pack(names);
    g_autoptr(GBytes) codes = symbols_pack(atoms, length);
    query_run(workspace, "atoms.put",
              VALUES(value_int(session), value_text(modality), value_count(length),
                     value_bytes(packed_names), value_bytes(codes), value_blob(states, stated)));
}

uint8_t *atom_cache_states(Workspace *workspace, int64_t session, const char *modality,
                           size_t length)
{
    uint8_t *states = g_new0(uint8_t, length + 1);
    g_auto(Query) query =
        query_start(workspace, "atoms.states", VALUES(value_int(session), value_text(modality)));
    Value stored = query_next(&query) ? query_value(&query, 0) : value_null();
    if (stored.type == VALUE_BLOB && stored.size > 0)
        memcpy(states, stored.blob, MIN(stored.size, length));
    return states;
}

GArray *atom_cache_get(Workspace *workspace, const Session *session, const char *modality,
                       StringTable *names, Sequences *sequences)
{
    g_auto(Query) query =
        query_start(workspace, "atoms.get", VALUES(value_int(session->id), value_text(modality)));
    /* One event can end a rest, make a stroke and be a click. */
    if (!query_next(&query) || (uint64_t)query_int(&query, 0) > 3 * session->events)
        return NULL;
    size_t length = (size_t)query_int(&query, 0);
    g_autoptr(GArray) numbers = string_table_unpack(query_value(&query, 1), names);
    Value codes = query_value(&query, 2);
    if (!symbols_unpack(codes.blob, codes.size, length, numbers->len,
                        sequences_add(sequences, length)))
        return NULL;
    return g_steal_pointer(&numbers);
}

int64_t stored_vocabulary_add(Workspace *workspace, VocabularyKey key, const StringTable *atoms)
{
    g_autoptr(GBytes) names = string_table_pack(atoms);
    Values row = VALUES(value_text(key.modality), value_text(key.selection->digest),
                        value_count(key.merge_limit), value_text(key.selection->condition),
                        value_bytes(names));
    query_run(workspace, "vocabulary.evict", row);
    return query_number(workspace, "vocabulary.add", row);
}

void stored_vocabulary_add_merge(Workspace *workspace, int64_t vocabulary, size_t rank,
                                 StoredMerge merge, size_t length, const char *description)
{
    query_run(workspace, "activity.add",
              VALUES(value_int(vocabulary), value_count(rank), value_int(merge.left),
                     value_int(merge.right), value_count(merge.count),
                     value_int(merge.participants), value_count(length), value_text(description)));
}

void stored_vocabulary_add_encoding(Workspace *workspace, int64_t vocabulary, int64_t session,
                                    const Symbol *symbols, size_t length)
{
    g_autoptr(GBytes) packed = symbols_pack(symbols, length);
    query_run(workspace, "encoding.add",
              VALUES(value_int(vocabulary), value_int(session), value_count(length),
                     value_bytes(packed)));
}

int64_t stored_vocabulary_find(Workspace *workspace, VocabularyKey key, StringTable *atoms)
{
    g_auto(Query) query =
        query_start(workspace, "vocabulary.find",
                    VALUES(value_text(key.modality), value_text(key.selection->digest),
                           value_count(key.merge_limit)));
    if (!query_next(&query))
        return 0;
    g_array_unref(string_table_unpack(query_value(&query, 1), atoms));
    return query_int(&query, 0);
}

GArray *stored_vocabulary_merges(Workspace *workspace, int64_t vocabulary, GPtrArray *descriptions)
{
    GArray *merges = g_array_new(false, false, sizeof(StoredMerge));
    g_auto(Query) query = query_start(workspace, "activities.get", VALUES(value_int(vocabulary)));
    while (query_next(&query)) {
        StoredMerge merge = {(Symbol)query_int(&query, 0), (Symbol)query_int(&query, 1),
                             (uint64_t)query_int(&query, 2), (uint32_t)query_int(&query, 3)};
        g_array_append_val(merges, merge);
        g_ptr_array_add(descriptions, g_strdup(query_text(&query, 4)));
    }
    return merges;
}

static bool read_encoding(const Query *query, size_t symbol_count, Sequences *encoded)
{
    size_t length = (size_t)query_int(query, 0);
    Value symbols = query_value(query, 1);
    return length <= symbols.size && symbols_unpack(symbols.blob, symbols.size, length,
                                                    symbol_count, sequences_add(encoded, length));
}

bool stored_vocabulary_encodings(Workspace *workspace, int64_t vocabulary, size_t symbol_count,
                                 Sequences *encoded)
{
    g_auto(Query) query = query_start(workspace, "encodings.get", VALUES(value_int(vocabulary)));
    while (query_next(&query))
        if (!read_encoding(&query, symbol_count, encoded))
            return false;
    return true;
}

bool stored_vocabulary_encoding(Workspace *workspace, int64_t vocabulary, int64_t session,
                                size_t symbol_count, Sequences *encoded)
{
    g_auto(Query) query =
        query_start(workspace, "encoding.get", VALUES(value_int(vocabulary), value_int(session)));
    return query_next(&query) && read_encoding(&query, symbol_count, encoded);
}

void stored_profile_add(Workspace *workspace, int64_t vocabulary, Symbol symbol, StoredProfile row)
{
    query_run(workspace, "profile.add",
              VALUES(value_int(vocabulary), value_int(symbol), value_count(row.occurrences),
                     value_int(row.participants),
                     row.profile ? value_bytes(row.profile) : value_null()));
}

GBytes *stored_profile_get(Workspace *workspace, int64_t vocabulary, Symbol symbol)
{
    g_auto(Query) query =
        query_start(workspace, "profile.get", VALUES(value_int(vocabulary), value_int(symbol)));
    Value stored = query_next(&query) ? query_value(&query, 0) : value_null();
    return stored.type == VALUE_BLOB ? g_bytes_new(stored.blob, stored.size) : NULL;
}

bool stored_profiles_usage(Workspace *workspace, int64_t vocabulary, size_t symbol_count,
                           uint64_t *occurrences, uint32_t *participants)
{
    g_auto(Query) query = query_start(workspace, "profiles.usage", VALUES(value_int(vocabulary)));
    size_t symbol = 0;
    for (; symbol < symbol_count && query_next(&query); symbol++) {
        occurrences[symbol] = (uint64_t)query_int(&query, 0);
        participants[symbol] = (uint32_t)query_int(&query, 1);
    }
    return symbol == symbol_count;
}

GPtrArray *applied_vocabulary_get(Workspace *workspace, const char *modality)
{
    return query_pairs(workspace, "applied_vocabulary.get", VALUES(value_text(modality)));
}

void applied_vocabulary_put(Workspace *workspace, const char *modality, const char *name,
                            const char *content)
{
    applied_vocabulary_remove(workspace, modality);
    query_run(workspace, "applied_vocabulary.add",
              VALUES(value_text(modality), value_text(name), value_text(content)));
}

void applied_vocabulary_remove(Workspace *workspace, const char *modality)
{
    query_run(workspace, "applied_vocabulary.remove", VALUES(value_text(modality)));
}

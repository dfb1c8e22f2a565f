#include "commands/activities.h"

Value activity_link(Table *table, const Activity *activity, const char *group, const char *options)
{
    if (!*activity->id.text)
        return value_null();
    g_autofree char *quoted = group ? text_shell_word(group) : NULL;
    return table_printf(table, "context %s%s%s%s", activity->id.text, group ? " --in " : "",
                        group ? quoted : "", options);
}

static Short preference_key(Modality modality)
{
    return text_short("merges.%s", modality_name(modality));
}

Lexicon *lexicon_for(const Call *call, Modality modality, size_t merges, GError **error)
{
    int64_t preferred = query_number(call->study.workspace, "setting.get",
                                     VALUES(value_text(preference_key(modality).text)));
    size_t limit = preferred > 0 && preferred <= MOST_MERGES ? (size_t)preferred : DEFAULT_MERGES;
    /* One longer vocabulary serves every request up to its length. */
    size_t enough = (merges + DEFAULT_MERGES - 1) / DEFAULT_MERGES * DEFAULT_MERGES;
    return lexicon_get(&call->study, modality, merges <= limit ? limit : enough, error);
}

Lexicon *lexicon_offered(const Call *call, const char *name, size_t merges, GError **error)
{
    Modality modality = MODALITIES;
    if (!study_choose_modality(&call->study, name, &modality, error))
        return NULL;
    g_autofree char *present = study_modalities(&call->study);
    result_offer(call->result, "modality", present, modality_name(modality));
    return lexicon_for(call, modality, merges, error);
}

bool lexicon_prefer(const Call *call, Modality modality, size_t merges, GError **error)
{
    if (!workspace_begin(call->study.workspace, WRITE_DERIVED, error))
        return false;
    query_run(call->study.workspace, "setting.put",
              VALUES(value_text(preference_key(modality).text), value_count(merges)));
    return workspace_commit(call->study.workspace, error);
}

uint64_t atoms_among(const Lexicon *lexicon, const GArray *chosen)
{
    uint64_t atoms = 0;
    for (size_t i = 0; i < chosen->len; i++) {
        size_t index = g_array_index(chosen, size_t, i);
        const Symbol *end = sequence_at(lexicon->encoded, index + 1);
        for (const Symbol *symbol = sequence_at(lexicon->encoded, index); symbol < end; symbol++)
            atoms += lexicon->vocabulary->lengths[*symbol];
    }
    return atoms - chosen->len;
}

GArray *encoded_among(const Call *call, const Lexicon *lexicon, const bool *members)
{
    GArray *chosen = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < lexicon->sessions->len; i++)
        if (members[(const Session *)lexicon->sessions->pdata[i] - call->study.selection->sessions])
            g_array_append_val(chosen, i);
    return chosen;
}

static int compare_ranked(const void *first, const void *second)
{
    const Ranked *a = first;
    const Ranked *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->symbol, b->symbol);
}

void ranked_keep_best(GArray *ranked, size_t most)
{
    g_array_sort(ranked, compare_ranked);
    g_array_set_size(ranked, (unsigned)MIN(ranked->len, most));
}

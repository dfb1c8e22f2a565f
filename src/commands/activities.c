#include "commands/activities.h"

Value activity_link(Table *table, const Activity *activity, const char *group, const char *options)
{
    if (!*activity->id.text)
        return value_null();
    g_autofree char *quoted = group ? text_shell_word(group) : NULL;
    return table_printf(table, "context %s%s%s%s", activity->id.text, group ? " --in " : "",
                        group ? quoted : "", options);
}

static SmallString preference_key(Modality modality)
{
    return small_printf("merges.%s", modality_name(modality));
}

Lexicon *lexicon_for(const CommandContext *context, Modality modality, size_t merges,
                     GError **error)
{
    int64_t preferred = query_number(context->study.workspace, "setting.get",
                                     VALUES(value_text(preference_key(modality).text)));
    size_t limit = preferred > 0 && preferred <= MAX_MERGES ? (size_t)preferred : DEFAULT_MERGES;
    /* One longer vocabulary serves every request up to its length. */
    size_t enough = (merges + DEFAULT_MERGES - 1) / DEFAULT_MERGES * DEFAULT_MERGES;
    return lexicon_get(&context->study, modality, merges <= limit ? limit : enough, error);
}

Lexicon *lexicon_offered(const CommandContext *context, const char *name, size_t merges,
                         GError **error)
{
    Modality modality = MODALITIES;
    if (!study_choose_modality(&context->study, name, &modality, error))
        return NULL;
    g_autofree char *present = study_modalities(&context->study);
    result_add_cycle_option(context->result, "modality", present, modality_name(modality));
    return lexicon_for(context, modality, merges, error);
}

bool lexicon_prefer(const CommandContext *context, Modality modality, size_t merges, GError **error)
{
    if (!workspace_begin(context->study.workspace, WRITE_DERIVED, error))
        return false;
    query_run(context->study.workspace, "setting.put",
              VALUES(value_text(preference_key(modality).text), value_count(merges)));
    return workspace_commit(context->study.workspace, error);
}

uint64_t lexicon_count_atoms(const Lexicon *lexicon, const GArray *chosen)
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

GArray *lexicon_sessions_among(const CommandContext *context, const Lexicon *lexicon,
                               const bool *members)
{
    GArray *chosen = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < lexicon->sessions->len; i++)
        if (members[(const Session *)lexicon->sessions->pdata[i] -
                    context->study.selection->sessions])
            g_array_append_val(chosen, i);
    return chosen;
}

static int compare_ranked(const void *first, const void *second)
{
    const ScoredSymbol *a = first;
    const ScoredSymbol *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->symbol, b->symbol);
}

void scored_symbols_keep_top(GArray *ranked, size_t most)
{
    g_array_sort(ranked, compare_ranked);
    g_array_set_size(ranked, (unsigned)MIN(ranked->len, most));
}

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
    int64_t preferred = workspace_setting(context->study.workspace, preference_key(modality).text);
    size_t limit = preferred > 0 && preferred <= MAX_MERGES ? (size_t)preferred : DEFAULT_MERGES;
    /* Rounded up, so that one longer vocabulary serves many requests. */
    size_t enough = (merges + DEFAULT_MERGES - 1) / DEFAULT_MERGES * DEFAULT_MERGES;
    return lexicon_get(&context->study, modality, merges <= limit ? limit : enough, error);
}

Lexicon *lexicon_for_named(const CommandContext *context, const char *name, size_t merges,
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
    workspace_set_setting(context->study.workspace, preference_key(modality).text, (int64_t)merges);
    return workspace_commit(context->study.workspace, error);
}

void note_mouse_legend(const CommandContext *context, const Lexicon *lexicon)
{
    if (modality_includes(lexicon->modality, CHANNEL_MOUSE) &&
        result_table(context->result, 0)->row_count > 0 && !context->nested &&
        !invocation_wants_data(context->invocation))
        result_note(
            context->result,
            "aim: small move; go: large move; press, lift: button down, up; arrow: quadrant");
}

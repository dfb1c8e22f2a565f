#include "commands/activities.h"

Value activity_link(Table *table, const Activity *activity, const char *group, const char *options)
{
    if (!*activity->id.text)
        return value_null();
    g_autofree char *quoted = group ? text_shell_word(group) : NULL;
    return table_printf(table, "context %s%s%s%s", activity->id.text, group ? " --in " : "",
                        group ? quoted : "", options);
}

Lexicon *lexicon_for_named(const CommandContext *context, const char *name, size_t merges,
                           GError **error)
{
    Modality modality = MODALITIES;
    if (!study_choose_modality(&context->study, name, &modality, error))
        return NULL;
    g_autofree char *present = study_modalities(&context->study);
    result_add_cycle_option(context->result, "modality", present, modality_name(modality));
    return lexicon_get_preferred(&context->study, modality, merges, error);
}

void note_mouse_legend(const CommandContext *context, const Lexicon *lexicon)
{
    if (!modality_includes(lexicon->modality, CHANNEL_MOUSE) ||
        result_table(context->result, 0)->row_count == 0 || context->nested ||
        invocation_wants_data(context->invocation))
        return;
    result_note(context->result,
                lexicon->modality == MODALITY_GESTURES
                    ? "→ →→ →→→: a short, medium or long stroke; pause: a rest of 2 s or more"
                    : "slow: slow or no move; fast: fast move; lift: button up; arrow: quadrant");
}

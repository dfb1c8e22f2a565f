/* compare: the activities that tell two groups of sessions apart. */
#include "analysis/vocabulary/contrast.h"
#include "commands/activities.h"
#include "commands/arguments.h"

/* The name of the first modality that both groups have, or NULL. */
static const char *shared_modality(const Selection *selection, const bool *a, const bool *b)
{
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        bool in_a = false;
        bool in_b = false;
        for (size_t i = 0; i < selection->count; i++) {
            in_a |= a[i] && session_has_modality(&selection->sessions[i], modality);
            in_b |= b[i] && session_has_modality(&selection->sessions[i], modality);
        }
        if (in_a && in_b)
            return modality_name(modality);
    }
    return NULL;
}

/* Takes the sessions that are in both groups out of both. Returns how many there were. */
static size_t remove_overlap(bool *a, bool *b, size_t count)
{
    size_t overlap = 0;
    for (size_t i = 0; i < count; i++) {
        if (a[i] && b[i]) {
            a[i] = b[i] = false;
            overlap++;
        }
    }
    return overlap;
}

/* Adds the activities that are typical of the group in argument `side`. */
static void add_side(const CommandContext *context, Table *table, const Lexicon *lexicon,
                     const ActivityContrast *contrasts, size_t side)
{
    const char *group = command_argument(context, side);
    g_autoptr(GArray) ranking =
        rank_by_contrast(lexicon->vocabulary, contrasts, side, option_count(context, "top"));
    for (size_t i = 0; i < ranking->len; i++) {
        Symbol symbol = g_array_index(ranking, ScoredSymbol, i).symbol;
        ActivityContrast contrast = contrasts[symbol];
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        table_add(table,
                  VALUES(value_text(group), value_text(activity.id.text), ACTIVITY_CELLS(&activity),
                         value_real(contrast.rates[0]), value_real(contrast.rates[1]),
                         value_real(MAX(contrast.separation, 1 - contrast.separation)),
                         ACTIVITY_LINKS(table, &activity, group)));
    }
}

static bool run_compare(CommandContext *context, GError **error)
{
    const Study *study = &context->study;
    const char *names[2] = {command_argument(context, 0), command_argument(context, 1)};
    g_autofree bool *in_a = group_members(context, names[0], error);
    g_autofree bool *in_b = in_a ? group_members(context, names[1], error) : NULL;
    if (!in_b)
        return false;
    size_t overlap = remove_overlap(in_a, in_b, study->selection->count);
    const char *modality = option_text(context, "modality");
    if (!modality)
        modality = shared_modality(study->selection, in_a, in_b);
    g_autoptr(Lexicon) lexicon = lexicon_for_named(context, modality, 0, error);
    g_autoptr(OccurrenceFinder) finder = lexicon ? occurrences_new(study, lexicon, error) : NULL;
    if (!finder)
        return false;
    g_autoptr(GArray) a = lexicon_sessions_among(study, lexicon, in_a);
    g_autoptr(GArray) b = lexicon_sessions_among(study, lexicon, in_b);
    if (a->len == 0 || b->len == 0)
        return fail_as(error, ERROR_NO_DATA, "\"%s\" has no session%s for --modality %s",
                       names[a->len > 0], overlap ? " of its own" : "",
                       modality_name(lexicon->modality));
    g_autofree ActivityContrast *contrasts = contrast_groups(lexicon, finder, a, b, study->job);

    g_autofree char *title = g_strdup_printf(
        "%s · %s (%s) against %s (%u) · means per 1,000 atoms", modality_name(lexicon->modality),
        names[0], text_quantity(a->len, "session").text, names[1], b->len);
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(COLUMN("favours", .heading = "higher in"), COLUMN("id", .dim = true),
                ACTIVITY_COLUMNS(true),
                COLUMN("rate_a", FORMAT_RATE, .heading = text_excerpt(names[0]).text),
                COLUMN("rate_b", FORMAT_RATE, .heading = text_excerpt(names[1]).text),
                COLUMN("separation", FORMAT_PERCENT), OPEN_COLUMN, PREVIEW_COLUMN));
    table->chart = (Chart){
        .kind = CHART_BARS, .group = "favours", .label = "description", .value = "separation"};
    add_side(context, table, lexicon, contrasts, 0);
    add_side(context, table, lexicon, contrasts, 1);
    if (overlap > 0)
        result_note(context->result, "left out %s that both groups have",
                    text_quantity(overlap, "session").text);
    note_mouse_legend(context, lexicon);
    return job_check(study->job, error);
}

const Command compare_command = {
    .name = "compare",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .completion = COMPLETE_TASK,
    .group = GROUP_VOCABULARY,
    .summary = "list the activities that separate two tasks or groups",
    .details =
        "A group is a task's name or KEY=VALUE, such as device=touchpad. Rates are per "
        "1,000 atoms, averaged over sessions. Separation is the chance that a session of "
        "the higher group uses the activity more than one of the other (the area under the ROC "
        "curve): 50% is none. It ranks activities and is not a test of significance.",
    .example = "compare write draw --top 5",
    .compare =
        "This compares activities. `differ` tests whether two groups of participants differ in "
        "their measures, and `distances` compares mouse paths.",
    .options = OPTIONS(&modality_option,
                       OPTION("top", OPTION_COUNT, "N", "activities to list for each group",
                              .min = 1, .max = 1e9, .default_value = "15")),
    .needs = NEEDS_SESSIONS,
    .run = run_compare,
};

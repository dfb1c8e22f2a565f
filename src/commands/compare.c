/* compare: the actions and activities that tell two groups of sessions apart. */
#include "analysis/vocabulary/contrast.h"
#include "commands/activities.h"
#include "commands/arguments.h"
#include "commands/completed_runs.h"
#include "commands/journey_options.h"
#include "store/session_groups.h"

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

/* The action behind an atom, as a pattern, from the first place where a session has it. The caller
 * frees it. */
static char *atom_pattern(const CommandContext *context, const Lexicon *lexicon,
                          OccurrenceFinder *finder, Symbol atom, size_t session)
{
    g_autoptr(GArray) found = occurrences_find(finder, session, atom);
    g_autoptr(Timeline) timeline =
        session_timeline_with_visits(context->study.workspace, lexicon->sessions->pdata[session]);
    size_t before = g_array_index(found, Occurrence, 0).atom;
    for (size_t i = 0; i < timeline->count; i++) {
        const Event *event = &timeline->events[i];
        if (event_channel(event->kind) != CHANNEL_ACTIONS || before-- > 0)
            continue;
        g_autoptr(GString) title = g_string_new(event->name);
        if (event->label && *event->label)
            g_string_append_printf(title, " %s", event->label);
        else if (event->role && *event->role)
            g_string_append_printf(title, " <%s>", event->role);
        return pattern_quote(title->str);
    }
    return NULL;
}

/* A cell that lists a group's sessions with a single action. */
static Value link_action(const CommandContext *context, Table *table, const Contrasts *contrasts,
                         OccurrenceFinder *finder, Symbol atom, const char *in_group)
{
    g_autofree char *pattern = in_group ? atom_pattern(context, contrasts->lexicon, finder, atom,
                                                       contrasts->items[atom].example)
                                        : NULL;
    return pattern ? match_link(context, table, pattern, in_group) : value_null();
}

/* A group's name, without a key that both groups have if the two are too long for a column. */
static const char *short_name(const CommandContext *context, size_t side)
{
    enum { LONG_NAME = 12 };
    const char *a = command_argument(context, 0);
    const char *b = command_argument(context, 1);
    size_t key = strcspn(a, "=") + 1;
    bool shared = strchr(a, '=') && strncmp(a, b, key) == 0 && a[key] && b[key];
    return command_argument(context, side) +
           (shared && MAX(text_width(a), text_width(b)) > LONG_NAME ? key : 0);
}

/* Adds the symbols that are typical of the group in argument `side`. */
static void add_side(const CommandContext *context, Table *table, const Contrasts *contrasts,
                     OccurrenceFinder *finder, size_t side, const GArray *sessions_of_side,
                     const GArray *ranking)
{
    occurrences_begin_stage(finder, sessions_of_side, 1, "describing activities");
    g_autoptr(StateSamples) samples = occurrences_sample(finder, sessions_of_side);
    const char *group = command_argument(context, side);
    const char *value = NULL;
    g_autofree char *key =
        wants_links(context) ? group_key(context->study.workspace, group, &value, NULL) : NULL;
    g_autofree char *in_group = key ? in_option(key, *value ? value : NO_VALUE_NAME) : NULL;
    for (size_t i = 0; i < ranking->len; i++) {
        Symbol symbol = g_array_index(ranking, Symbol, i);
        ActivityContrast contrast = contrasts->items[symbol];
        g_auto(Activity) activity = lexicon_activity_in(contrasts->lexicon, symbol, samples);
        bool is_action = !*activity.id.text;
        SmallString sessions =
            small_printf("%s : %s", text_count((int64_t)contrast.sessions[0]).text,
                         text_count((int64_t)contrast.sessions[1]).text);
        table_add(table,
                  VALUES(value_text(group), value_text(short_name(context, side)),
                         value_text(is_action ? NULL : activity.id.text), ACTIVITY_CELLS(&activity),
                         value_text(sessions.text), value_real(contrast.rates[0]),
                         value_real(contrast.rates[1]),
                         value_real(MAX(contrast.separation, 1 - contrast.separation)),
                         value_count(contrast.sessions[0]), value_count(contrast.sessions[1]),
                         value_real(contrast.p_holm), value_real(contrast.p),
                         is_action
                             ? link_action(context, table, contrasts, finder, symbol, in_group)
                             : activity_link(table, &activity, group, ""),
                         activity_link(table, &activity, group, " --brief")));
    }
}

/* People see how many sessions have an action, but the rates of keys and the mouse, which most
 * sessions have. */
static Table *add_table(const CommandContext *context, const Contrasts *contrasts, size_t count_a,
                        size_t count_b)
{
    const char *a = command_argument(context, 0);
    const char *b = command_argument(context, 1);
    bool of_actions = contrasts->lexicon->modality == MODALITY_ACTIONS;
    ColumnUse of_rates = of_actions ? USE_DATA : USE_EVERYWHERE;
    g_autofree char *title = g_strdup_printf(
        "%s · %s (%s) against %s (%s)%s", lexicon_title(contrasts->lexicon).text, a,
        text_quantity(count_a, "session").text, b, text_count((int64_t)count_b).text,
        of_actions ? "" : " · means per 1,000 atoms");
    Table *table = result_add_table(
        context->result, title,
        COLUMNS(
            COLUMN("favours", .use = USE_DATA),
            COLUMN("group", .heading = "higher in", .use = USE_DISPLAY),
            COLUMN("id", .dim = true, .optional = true), ACTIVITY_COLUMNS(true),
            COLUMN("both_sessions", FORMAT_NUMBER, .heading = "sessions",
                   .use = of_actions ? USE_DISPLAY : USE_HIDDEN),
            COLUMN("rate_a", FORMAT_RATE, .heading = text_excerpt(short_name(context, 0)).text,
                   .use = of_rates),
            COLUMN("rate_b", FORMAT_RATE, .heading = text_excerpt(short_name(context, 1)).text,
                   .use = of_rates),
            COLUMN("separation", FORMAT_PERCENT), COLUMN("sessions_a", .use = USE_DATA),
            COLUMN("sessions_b", .use = USE_DATA),
            COLUMN("p", FORMAT_P_VALUE, .use = contrasts->inconclusive ? USE_DATA : USE_EVERYWHERE),
            COLUMN("p_unadjusted", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    table->prints_title = of_actions;
    table->chart = (Chart){
        .kind = CHART_BARS, .group = "group", .label = "description", .value = "separation"};
    return table;
}

static double best_p(const Contrasts *contrasts, const GArray *ranking)
{
    return ranking->len > 0 && !contrasts->inconclusive
               ? contrasts->items[g_array_index(ranking, Symbol, 0)].p
               : 1;
}

/* The group with the strongest evidence comes first. */
static void add_sides(const CommandContext *context, Table *table, const Contrasts *contrasts,
                      OccurrenceFinder *finder, const GArray *const groups[2])
{
    g_autoptr(GArray) a = rank_by_contrast(contrasts, 0, option_count(context, "top"));
    g_autoptr(GArray) b = rank_by_contrast(contrasts, 1, option_count(context, "top"));
    const GArray *rankings[2] = {a, b};
    size_t first = best_p(contrasts, b) < best_p(contrasts, a);
    add_side(context, table, contrasts, finder, first, groups[first], rankings[first]);
    add_side(context, table, contrasts, finder, !first, groups[!first], rankings[!first]);
    if (table->row_count == 0)
        result_note(context->result, "nothing differs beyond chance, in %s",
                    text_quantity(contrasts->tests, "test").text);
    else if (contrasts->inconclusive)
        result_note(context->result,
                    "with so few sessions chance could explain any of these; they are only leads");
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
    g_auto(Contrasts) contrasts = contrast_groups(lexicon, finder, a, b, study->job);
    if (!job_check(study->job, error))
        return false;
    add_sides(context, add_table(context, &contrasts, a->len, b->len), &contrasts, finder,
              (const GArray *[]){a, b});
    if (overlap > 0)
        result_note(context->result, "left out %s that both groups have",
                    text_quantity(overlap, "session").text);
    note_mouse_legend(context, lexicon);
    return job_check(study->job, error) && completed_run_record(context, NULL, error);
}

const Command compare_command = {
    .name = "compare",
    .arguments = "A B",
    .min_arguments = 2,
    .max_arguments = 2,
    .completion = COMPLETE_GROUP,
    .group = GROUP_VOCABULARY,
    .summary = "list the actions and activities that separate two groups",
    .details =
        "A group is a task's name, KEY=VALUE such as week=2024-05-06, or a condition such as "
        "'age>30'. Only "
        "what is beyond chance is listed, the strongest evidence first, and p is corrected for "
        "the number of tests. If nothing is and a group has under 20 sessions, the best "
        "separators are listed as leads. Rates are per 1,000 atoms, averaged over sessions. "
        "Separation is the chance that a session of the higher group does it more than one of the "
        "other (the area under the ROC curve): 50% is none.",
    .example = "compare write draw --top 5",
    .compare = "This compares what people do. `differ` tests whether groups differ in "
               "their measures, and `distances` compares mouse paths.",
    .options =
        OPTIONS(&modality_option, OPTION("top", OPTION_COUNT, "N", "rows to list for each group",
                                         .min = 1, .max = 1e9, .default_value = "15")),
    .needs = NEEDS_SESSIONS,
    .run = run_compare,
};

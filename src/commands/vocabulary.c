/* learn, vocab and lengths: the vocabulary as a whole. */
#include "analysis/vocabulary/occurrences.h"
#include "commands/activities.h"

/* `lengths` compares vocabularies of 300, 600 and 900 merges, as the BPE paper does. */
enum { MERGES_STEP = 300 };

/* Flags the modality that --modality names, or else all that the study has. */
static bool chosen_modalities(const CommandContext *context, bool chosen[MODALITIES],
                              GError **error)
{
    const char *name = option_text(context, "modality");
    Modality first = MODALITIES;
    if (!study_choose_modality(&context->study, name, &first, error))
        return false;
    for (Modality modality = 0; modality < MODALITIES; modality++)
        chosen[modality] = name ? modality == first : study_has_modality(&context->study, modality);
    return true;
}

static const Option every_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "only this modality (default: all that the sessions have)"};

static bool run_learn(CommandContext *context, GError **error)
{
    bool chosen[MODALITIES];
    if (!chosen_modalities(context, chosen, error))
        return false;
    size_t limit = option_count(context, "merges");
    Table *table = result_add_table(context->result, "learnt",
                                    COLUMNS(COLUMN("modality"), COLUMN("merges", FORMAT_COUNT),
                                            COLUMN("size", FORMAT_COUNT),
                                            COLUMN("seconds", FORMAT_SCORE), OPEN_COLUMN));
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        if (!chosen[modality])
            continue;
        double seconds = 0;
        g_autoptr(Lexicon) lexicon =
            lexicon_learn(&context->study, modality, limit, &seconds, error);
        if (!lexicon || !lexicon_prefer(&context->study, modality, limit, error))
            return false;
        const char *name = modality_name(modality);
        size_t merges = lexicon->vocabulary->merge_count;
        table_add(table, VALUES(value_text(name), value_count(merges),
                                value_count(vocabulary_size(lexicon->vocabulary)),
                                value_real(round(seconds * 1e6) / 1e6),
                                table_printf(table, "vocab --modality %s", name)));
        if (merges < limit)
            result_note(context->result, "%s: no pair occurs twice after %s", name,
                        text_quantity(merges, "merge").text);
    }
    return true;
}

const Command learn_command = {
    .name = "learn",
    .group = GROUP_VOCABULARY,
    .summary = "learn vocabularies by byte pair encoding",
    .details = "Other commands learn what they need, so this is for choosing the number of merges, "
               "which they then keep to. The size counts atoms and merges.",
    .example = "learn --merges 300",
    .compare = "This learns activities from events; `vocab` lists them. It trains no classifier "
               "(see `recognise`) and no language model (see `tune`).",
    .options = OPTIONS(&every_modality_option,
                       OPTION("merges", OPTION_COUNT, "N", "the number of BPE merges", .min = 1,
                              .max = MAX_MERGES, .default_value = G_STRINGIFY(DEFAULT_MERGES))),
    .needs = NEEDS_SESSIONS,
    .mutates = true,
    .run = run_learn,
};

static bool run_vocab(CommandContext *context, GError **error)
{
    const char *expression = option_text(context, "match");
    g_autoptr(Pattern) match = expression ? pattern_new(expression, CASE_SMART, error) : NULL;
    if (expression && !match)
        return false;
    g_autoptr(Lexicon) lexicon = lexicon_for_named(context, option_text(context, "modality"),
                                                   option_count(context, "merges"), error);
    g_autoptr(OccurrenceFinder) finder =
        lexicon ? occurrences_new(&context->study, lexicon, error) : NULL;
    if (!finder)
        return false;
    g_auto(ActivityUsage) usage = occurrences_usage(finder, NULL);
    const Vocabulary *vocabulary = lexicon->vocabulary;
    size_t limit = option_count_or(context, "merges", lexicon->limit);
    bool by_length = g_str_equal(option_text(context, "sort"), "length");
    g_autoptr(GArray) order =
        rank_merges(vocabulary, limit, by_length ? BY_LENGTH : BY_TIMES_MERGED);
    size_t merges = order->len;
    Table *table = result_add_table(
        context->result,
        small_printf("%s · %s", modality_name(lexicon->modality),
                     text_quantity(merges, "merge").text)
            .text,
        COLUMNS(COLUMN("id", .dim = true),
                COLUMN("count", FORMAT_COUNT, .heading = "merged", .optional = true),
                COLUMN("occurs", FORMAT_COUNT, USE_DISPLAY),
                COLUMN("participants", .use = USE_DATA),
                COLUMN("people", FORMAT_PERCENT, USE_DISPLAY),
                COLUMN("length", FORMAT_COUNT, .heading = "len"), ACTIVITY_COLUMNS(false),
                COLUMN("occurrences", .use = USE_DATA), OPEN_COLUMN, PREVIEW_COLUMN));
    for (size_t i = 0; i < merges && table->row_count < option_count_or(context, "top", SIZE_MAX);
         i++) {
        Symbol symbol = g_array_index(order, ScoredSymbol, i).symbol;
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        if (match && !pattern_matches(match, activity.atoms) &&
            !pattern_matches(match, activity.description))
            continue;
        uint32_t people = usage.participants[symbol];
        Value occurs = value_count(usage.counts[symbol]);
        table_add(table,
                  VALUES(value_text(activity.id.text),
                         value_count(vocabulary_merge(vocabulary, symbol)->count), occurs,
                         value_int(people), value_real(people / (double)lexicon->participant_count),
                         value_int(vocabulary->lengths[symbol]), ACTIVITY_CELLS(&activity), occurs,
                         ACTIVITY_LINKS(table, &activity, NULL)));
    }
    if (merges == 0)
        result_note(context->result, "no pair of atoms occurs twice, so there is no activity yet");
    else
        note_mouse_legend(context, lexicon);
    result_add_cycle_option(context->result, "merges", "300 600 900",
                            small_printf("%zu", limit).text);
    return job_check(context->study.job, error);
}

const Command vocab_command = {
    .name = "vocab",
    .aliases = "vocabulary",
    .group = GROUP_VOCABULARY,
    .summary = "list the learnt activities, the most often merged first",
    .details =
        "Merged (count, in CSV and JSON) is how often an activity's pair was merged, inside longer "
        "activities too. Occurs is how often its atoms occur, which is more where earlier "
        "merges took some of them. Its id is the modality's letter and the number of its "
        "merge.",
    .example = "vocab --modality keyboard --top 10",
    .compare = "Start here. `frequent` ranks the activities of each task, and `context ID` shows "
               "where one of them occurs.",
    .options = OPTIONS(
        &modality_option,
        OPTION("merges", OPTION_COUNT, "K", "only the activities of the first K merges", .min = 1,
               .max = MAX_MERGES),
        OPTION("sort", OPTION_CHOICE, "count length", "sort by times merged, or by length in atoms",
               .default_value = "count"),
        OPTION("match", OPTION_TEXT, "REGEX", "only activities whose atoms or description match"),
        &top_option),
    .needs = NEEDS_SESSIONS,
    .run = run_vocab,
};

/* Adds the figures of the first `limit` merges to `table`, and their histogram to `violins`. */
static void add_lengths(Table *table, Table *violins, const Lexicon *lexicon, size_t limit)
{
    g_auto(ActivityLengths) lengths = activity_lengths(lexicon->vocabulary, limit);
    const double *sorted = lengths.sorted;
    Value name = value_text(modality_name(lexicon->modality));
    SmallString link =
        small_printf("vocab --modality %s --merges %zu --sort length", name.text, limit);
    table_add(table, VALUES(name, value_count(limit), value_count(lengths.count),
                            value_int((int64_t)sorted[0]), value_real(lengths.median),
                            value_int((int64_t)sorted[lengths.count - 1]), value_text(link.text)));
    for (size_t first = 0, end = 0; first < lengths.count; first = end) {
        while (end < lengths.count && sorted[end] == sorted[first])
            end++;
        table_add(violins, VALUES(name, value_count(limit), value_int((int64_t)sorted[first]),
                                  value_count(end - first), value_text(link.text)));
    }
}

static bool run_lengths(CommandContext *context, GError **error)
{
    bool chosen[MODALITIES];
    if (!chosen_modalities(context, chosen, error))
        return false;
    Table *table = result_add_table(
        context->result, "lengths in atoms",
        COLUMNS(COLUMN("modality"), COLUMN("merges", FORMAT_COUNT),
                COLUMN("activities", FORMAT_COUNT), COLUMN("min", FORMAT_COUNT),
                COLUMN("median", FORMAT_NUMBER), COLUMN("max", FORMAT_COUNT), OPEN_COLUMN));
    Table *violins = result_add_table(
        context->result, "lengths of activities, in atoms, after 300, 600 and 900 merges",
        COLUMNS(COLUMN("modality"), COLUMN("merges", FORMAT_COUNT), COLUMN("length", FORMAT_COUNT),
                COLUMN("activities", FORMAT_COUNT), OPEN_COLUMN));
    violins->chart = (Chart){.kind = CHART_VIOLINS,
                             .group = "modality",
                             .label = "merges",
                             .value = "length",
                             .weight = "activities",
                             .value_title = "length (atoms)"};
    g_autoptr(GString) short_ones = g_string_new(NULL);
    for (Modality modality = 0; modality < MODALITIES; modality++) {
        if (!chosen[modality])
            continue;
        g_autoptr(Lexicon) lexicon =
            lexicon_get_preferred(&context->study, modality, DEFAULT_MERGES, error);
        if (!lexicon)
            return false;
        size_t merges = lexicon->vocabulary->merge_count;
        for (size_t limit = MERGES_STEP; merges > 0 && limit <= DEFAULT_MERGES;
             limit += MERGES_STEP)
            add_lengths(table, violins, lexicon, limit);
        if (merges < DEFAULT_MERGES)
            text_append_item(short_ones, ", ",
                             small_printf("%s %zu", modality_name(modality), merges).text);
    }
    if (short_ones->len > 0)
        result_note(context->result, "no pair occurs twice after so many merges: %s",
                    short_ones->str);
    g_autofree char *present = study_modalities(&context->study);
    result_add_cycle_option(context->result, "modality", present,
                            option_given(context, "modality") ? option_text(context, "modality")
                                                              : "");
    return true;
}

const Command lengths_command = {
    .name = "lengths",
    .group = GROUP_VOCABULARY,
    .summary = "show how long the activities are after 300, 600 and 900 merges",
    .details = "Each merged activity counts once, however often it occurs. The violins mark the "
               "range and the median.",
    .example = "lengths --modality mouse",
    .compare = "Use this to choose `learn --merges`. `vocab --sort length` lists the longest "
               "activities themselves.",
    .options = OPTIONS(&every_modality_option),
    .needs = NEEDS_SESSIONS,
    .run = run_lengths,
};

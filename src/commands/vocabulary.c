/* learn, vocab and lengths: the vocabulary as a whole. */
#include "analysis/vocabulary/profiles.h"
#include "analysis/vocabulary/sharing.h"
#include "commands/activities.h"
#include "commands/output_file.h"

/* `lengths` compares vocabularies of 300, 600 and 900 merges, as the BPE paper does. */
enum { MERGES_STEP = 300 };

/* Flags the modality that --modality names, or else all that the study has. Gestures are
 * a second reading of the mouse, and are left out unless there is nothing else. */
static bool chosen_modalities(const CommandContext *context, bool chosen[MODALITIES],
                              GError **error)
{
    const char *name = option_text(context, "modality");
    Modality first = MODALITIES;
    if (!study_choose_modality(&context->study, name, &first, error))
        return false;
    for (Modality modality = 0; modality < MODALITIES; modality++)
        chosen[modality] = modality == first || (!name && modality != MODALITY_GESTURES &&
                                                 study_has_modality(&context->study, modality));
    return true;
}

static const Option every_modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "only this modality (default: all that the sessions have, but gestures)"};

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
        bool was_applied = lexicon_is_applied(&context->study, modality);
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
        if (was_applied)
            result_note(context->result, "%s: this replaces the vocabulary that was applied", name);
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
               "which they then keep to, or for going back from a vocabulary that `vocab --apply` "
               "took from a file. The size counts atoms and merges.",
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

/* The lexicon to list, after applying the file of --apply. */
static Lexicon *lexicon_to_list(const CommandContext *context, GError **error)
{
    const char *name = option_text(context, "modality");
    if (option_given(context, "apply")) {
        Modality modality = name ? modality_named(name) : MODALITIES;
        if (!lexicon_apply_file(&context->study, option_text(context, "apply"), &modality, error))
            return NULL;
        name = modality_name(modality);
    }
    return lexicon_for_named(context, name, option_count(context, "merges"), error);
}

/* Says how well a vocabulary from a file fits these sessions. */
static void note_applied(const CommandContext *context, const Lexicon *lexicon,
                         const ActivityUsage *usage)
{
    const Vocabulary *vocabulary = lexicon->vocabulary;
    g_autoptr(GArray) all = rank_merges(lexicon, vocabulary->merge_count, BY_LENGTH);
    size_t occurring = 0;
    for (size_t i = 0; i < all->len; i++)
        occurring += usage->counts[g_array_index(all, ScoredSymbol, i).symbol] > 0;
    result_note(context->result,
                "%s of the %s activities of %s occur here, and cover %.0f%% of the atoms",
                text_count((int64_t)occurring).text, text_count(all->len).text,
                lexicon->applied_file, 100 * lexicon_coverage(lexicon));
    if (option_given(context, "apply"))
        result_note(context->result, "ids now refer to it, until `learn --modality %s`",
                    modality_name(lexicon->modality));
}

static bool save_vocabulary(CommandContext *context, const Lexicon *lexicon, size_t merges,
                            GError **error)
{
    SavedVocabulary saved =
        lexicon_save(&context->study, lexicon, merges, option_given(context, "reveal"), error);
    if (!saved.text)
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new_take(saved.text, strlen(saved.text));
    if (saved.written == 0)
        return fail_as(error, ERROR_NO_DATA, "there is no activity to save%s",
                       saved.withheld ? "\n  all hold what few people typed; --reveal keeps them"
                                      : "");
    const char *path = option_text(context, "save");
    if (!output_file_write(context, path, file_content_from_bytes(bytes), error))
        return false;
    table_add(result_add_table(context->result, "saved",
                               COLUMNS(COLUMN("file"), COLUMN("modality"),
                                       COLUMN("activities", FORMAT_COUNT),
                                       COLUMN("withheld", FORMAT_COUNT))),
              VALUES(value_text(path), value_text(modality_name(lexicon->modality)),
                     value_count(saved.written), value_count(saved.withheld)));
    if (saved.withheld > 0 && !option_given(context, "reveal"))
        result_note(context->result, "withheld what few people typed; --reveal keeps it");
    return true;
}

static Table *add_vocab_table(Result *result, const Lexicon *lexicon, size_t merges,
                              bool by_surprise)
{
    ColumnUse if_surprise = by_surprise ? USE_EVERYWHERE : USE_HIDDEN;
    return result_add_table(
        result,
        small_printf("%s · %s%s", lexicon_title(lexicon).text, text_quantity(merges, "merge").text,
                     by_surprise ? " · by surprise" : "")
            .text,
        COLUMNS(COLUMN("id", .dim = true),
                COLUMN("count", FORMAT_COUNT, by_surprise ? USE_DATA : USE_EVERYWHERE,
                       .heading = "merged", .optional = true),
                COLUMN("surprise", FORMAT_COUNT, if_surprise, .heading = "bits"),
                COLUMN("occurs", FORMAT_COUNT, USE_DISPLAY),
                COLUMN("expected", FORMAT_RATE, if_surprise, .optional = true),
                COLUMN("participants", .use = USE_DATA),
                COLUMN("people", FORMAT_PERCENT, USE_DISPLAY),
                COLUMN("length", FORMAT_COUNT, .heading = "len", .optional = by_surprise),
                ACTIVITY_COLUMNS(false), COLUMN("occurrences", .use = USE_DATA), OPEN_COLUMN,
                PREVIEW_COLUMN));
}

static bool list_activities(CommandContext *context, Lexicon *lexicon, size_t limit, Pattern *match,
                            GError **error)
{
    const Study *study = &context->study;
    g_auto(ActivityUsage) usage = {0};
    if (!activity_usage_get(study, lexicon, NULL, &usage, error) ||
        (lexicon->applied_file && !lexicon_read_encoding(study, lexicon, error)))
        return false;
    const Vocabulary *vocabulary = lexicon->vocabulary;
    const char *sort = option_text(context, "sort");
    g_autofree double *log_expected = NULL;
    if (g_str_equal(sort, "surprise")) {
        g_autoptr(OccurrenceFinder) finder = occurrences_new(study, lexicon, error);
        if (!finder)
            return false;
        occurrences_begin_stage(finder, NULL, 1, "measuring surprise");
        log_expected = occurrences_log_expected(finder);
    }
    g_autoptr(GArray) order =
        log_expected ? rank_by_surprise(lexicon, limit, usage.counts, log_expected)
                     : rank_merges(lexicon, limit,
                                   g_str_equal(sort, "length") ? BY_LENGTH : BY_TIMES_MERGED);
    Table *table = add_vocab_table(context->result, lexicon, MIN(limit, vocabulary->merge_count),
                                   log_expected != NULL);
    size_t top = option_count_or(context, "top", SIZE_MAX);
    for (size_t i = 0; i < order->len && table->row_count < top; i++) {
        ScoredSymbol ranked = g_array_index(order, ScoredSymbol, i);
        Symbol symbol = ranked.symbol;
        g_auto(Activity) activity = lexicon_activity(lexicon, symbol);
        if (match && !pattern_matches(match, activity.atoms) &&
            !pattern_matches(match, activity.description))
            continue;
        uint32_t people = usage.participants[symbol];
        Value occurs = value_count(usage.counts[symbol]);
        table_add(table,
                  VALUES(value_text(activity.id.text),
                         value_count(vocabulary_merge(vocabulary, symbol)->count),
                         value_real(ranked.score), occurs,
                         value_real(log_expected ? exp(log_expected[symbol]) : NAN),
                         value_int(people), value_real(people / (double)lexicon->participant_count),
                         value_int(vocabulary->lengths[symbol]), ACTIVITY_CELLS(&activity), occurs,
                         ACTIVITY_LINKS(table, &activity, NULL)));
    }
    if (vocabulary->merge_count == 0)
        result_note(context->result, "no pair of atoms occurs twice, so there is no activity yet");
    else
        note_mouse_legend(context, lexicon);
    if (lexicon->applied_file)
        note_applied(context, lexicon, &usage);
    result_add_cycle_option(context->result, "merges", "300 600 900",
                            small_printf("%zu", limit).text);
    result_add_cycle_option(context->result, "sort", "count surprise length", sort);
    return job_check(context->study.job, error);
}

static bool check_saving(CommandContext *context, GError **error)
{
    bool saving = option_given(context, "save");
    g_auto(GStrv) misplaced =
        g_strsplit(saving ? "apply sort match top" : "reveal replace", " ", -1);
    for (char **option = misplaced; *option; option++)
        if (option_given(context, *option))
            return fail_as(error, ERROR_USAGE,
                           saving ? "--save writes the vocabulary whole, so --%s has no place"
                                  : "--%s goes with --save",
                           *option);
    return !saving || output_file_check(context, option_text(context, "save"), error);
}

static bool run_vocab(CommandContext *context, GError **error)
{
    const char *expression = option_text(context, "match");
    g_autoptr(Pattern) match = expression ? pattern_new(expression, CASE_SMART, error) : NULL;
    if ((expression && !match) || !check_saving(context, error))
        return false;
    g_autoptr(Lexicon) lexicon = lexicon_to_list(context, error);
    if (!lexicon)
        return false;
    size_t limit = option_count_or(context, "merges", lexicon->limit);
    return option_given(context, "save") ? save_vocabulary(context, lexicon, limit, error)
                                         : list_activities(context, lexicon, limit, match, error);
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
        "merge. Surprise, in bits, is the evidence that it occurs more often than independent "
        "choices of keys or actions would make it. --modality gestures reads the mouse as strokes, "
        "rests, clicks and scrolls.",
    .example = "vocab --modality keyboard --top 10",
    .compare = "Start here. `frequent` ranks the activities of each task, and `context ID` shows "
               "where one of them occurs.",
    .options = OPTIONS(
        &modality_option,
        OPTION("merges", OPTION_COUNT, "K", "only the activities of the first K merges", .min = 1,
               .max = MAX_MERGES),
        OPTION("sort", OPTION_CHOICE, "count length surprise",
               "sort by times merged, by length in atoms, or by surprise",
               .default_value = "count"),
        OPTION("match", OPTION_TEXT, "REGEX", "only activities whose atoms or description match"),
        &top_option,
        OPTION("save", OPTION_TEXT, "FILE", "write the vocabulary to a file, for other workspaces",
               .completion = COMPLETE_PATH, .mutates = true, .plain_view = true),
        &reveal_option, &replace_option,
        OPTION("apply", OPTION_TEXT, "FILE",
               "use a saved vocabulary in place of this workspace's own, until `learn`",
               .completion = COMPLETE_PATH, .mutates = true, .plain_view = true)),
    .needs = NEEDS_SESSIONS,
    .run = run_vocab,
};

/* Adds the figures of the first `limit` merges to `table`, and their histogram to `violins`. */
static void add_lengths(Table *table, Table *violins, const Lexicon *lexicon, size_t limit)
{
    g_auto(ActivityLengths) lengths = activity_lengths(lexicon, limit);
    if (lengths.count == 0)
        return;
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
        for (size_t limit = MERGES_STEP; limit <= DEFAULT_MERGES; limit += MERGES_STEP)
            add_lengths(table, violins, lexicon, limit);
        if (lexicon->applied_file)
            result_note(context->result, "%s", lexicon_title(lexicon).text);
        else if (merges < DEFAULT_MERGES)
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

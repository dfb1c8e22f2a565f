#include "analysis/journeys/journeys.h"

#include "analysis/journeys/action_logs.h"
#include "analysis/journeys/conditions.h"
#include "analysis/vocabulary/lexicon.h"
#include "store/action_logs.h"
#include "store/session_groups.h"

/* Calls `visit` on each test of each pattern, until it fails. */
typedef bool TestVisitor(const SequencePattern *pattern, ActionTest *test, void *data,
                         GError **error);

static bool visit_tests(const GPtrArray *patterns, TestVisitor *visit, void *data, GError **error)
{
    for (size_t i = 0; i < patterns->len; i++) {
        const SequencePattern *pattern = patterns->pdata[i];
        for (size_t k = 0; k < pattern->terms->len; k++) {
            GArray *tests = pattern->terms->pdata[k];
            for (size_t n = 0; n < tests->len; n++)
                if (!visit(pattern, &g_array_index(tests, ActionTest, n), data, error))
                    return false;
        }
    }
    return true;
}

/* What the patterns ask of a log. */
typedef struct {
    Study study;           /* gets a selection at the first activity */
    const char *condition; /* which that comes from */
    const ActionLog *log;  /* of actions alone */
    bool has_unknown_name, has_mark;
    LogDetail detail;
    Lexicon *lexicons[MODALITIES];
} Needs;

/* An activity's id belongs to the vocabulary of the chosen sessions, as it does for `vocab`. */
static bool look_up_activity(Needs *needs, ActionTest *test, GError **error)
{
    size_t rank = 0;
    if (!activity_id_parse(test->text, &test->modality, &rank) || test->modality == MODALITIES)
        return fail_as(error, ERROR_USAGE, "\"%s\" is not an activity's id, such as k35",
                       text_excerpt(test->text).text);
    if (!needs->study.selection)
        needs->study.selection = study_select(&needs->study, needs->condition, error);
    Modality modality = test->modality;
    if (!needs->study.selection ||
        !study_choose_modality(&needs->study, modality_name(modality), &modality, error))
        return false;
    Lexicon **lexicon = &needs->lexicons[modality];
    if (!*lexicon || rank > (*lexicon)->limit) {
        g_clear_pointer(lexicon, lexicon_free);
        *lexicon = lexicon_get_preferred(&needs->study, modality, MIN(rank, MAX_MERGES), error);
    }
    if (!*lexicon)
        return false;
    const Vocabulary *vocabulary = (*lexicon)->vocabulary;
    if (rank > vocabulary->merge_count)
        return fail_as(error, ERROR_USAGE, "there is no activity %s: the vocabulary has %zu",
                       test->text, vocabulary->merge_count);
    Symbol symbol = (Symbol)(vocabulary->atom_count + rank - 1);
    if (!lexicon_check_not_withheld(*lexicon, symbol, error))
        return false;
    g_autofree Symbol *atoms = vocabulary_expand(vocabulary, symbol);
    test->atoms = g_new0(char *, vocabulary->lengths[symbol] + 1);
    for (size_t i = 0; i < vocabulary->lengths[symbol]; i++)
        test->atoms[i] = g_strdup((*lexicon)->atoms->items[atoms[i]]);
    needs->detail.channels |= modality_step_channels(modality);
    needs->detail.has_input |= modality != MODALITY_ACTIONS;
    return true;
}

static bool note_needs(const SequencePattern *pattern, ActionTest *test, void *data, GError **error)
{
    Needs *needs = data;
    needs->has_unknown_name |=
        test->kind == TEST_NAME && !action_log_has_name(needs->log, test->text);
    needs->has_mark |= test->kind == TEST_MARK;
    return test->kind != TEST_ACTIVITY || look_up_activity(needs, test, error) ||
           pattern_point_at(pattern->text, test->offset, error);
}

static bool parse_patterns(Journeys *journeys, JourneyRequest request, GError **error)
{
    for (size_t i = 0; i < request.pattern_count; i++) {
        const char *text = request.patterns[i];
        bool is_sign = strlen(text) == 1 && strchr("*^$", *text);
        g_autofree char *quoted =
            !is_sign && action_log_has_name(journeys->log, text) ? pattern_quote(text) : NULL;
        SequencePattern *pattern = sequence_pattern_parse(quoted ? quoted : text, error);
        if (!pattern)
            return false;
        g_ptr_array_add(journeys->patterns, pattern);
    }
    return true;
}

/* The names are checked first, since a misspelt name with a space looks like two steps. */
static bool check_steps(const Journeys *journeys, GError **error)
{
    for (size_t i = 0; i < journeys->patterns->len; i++) {
        const SequencePattern *pattern = journeys->patterns->pdata[i];
        bool is_step = sequence_pattern_is_step(pattern);
        g_autofree char *quoted =
            is_step || strpbrk(pattern->text, "\"&!^$*.[{(") ? NULL : pattern_quote(pattern->text);
        g_autoptr(SequencePattern) name = quoted ? sequence_pattern_parse(quoted, error) : NULL;
        g_autoptr(PatternMatcher) matcher =
            pattern_matcher_new(name ? name : pattern, journeys->log, NO_LIMIT, error);
        if (!matcher)
            return false;
        if (!is_step) {
            fail_as(error, ERROR_USAGE, "\"%s\" is more than one step",
                    text_excerpt(pattern->text).text);
            return error_hint(error, "a step is a name, /regex/, (this|that), * or @activity; "
                                     "`match` takes whole patterns");
        }
    }
    return true;
}

/* Gives each session id its segment's number. Returns NULL, with or without an error, if all
 * sessions form one segment. */
static uint32_t *assign_segments(const Study *study, JourneyRequest request, Journeys *journeys,
                                 GError **error)
{
    g_auto(CacheLease) chosen =
        request.condition ? study_choose_ids(study, request.condition, error) : (CacheLease){0};
    const ChosenIds *ids = chosen.value;
    if (request.condition ? !ids : !request.by)
        return NULL;
    g_autoptr(SessionGroups) groups =
        request.by ? session_groups_load(study->workspace, request.by) : NULL;
    if (request.by && !groups) {
        fail_unknown_key(request.by, error);
        return NULL;
    }
    for (size_t i = 0; ids && i < ids->notes->len; i++)
        g_ptr_array_add(journeys->notes, g_strdup(ids->notes->pdata[i]));
    size_t id_limit = groups ? groups->id_limit : ids->id_limit;
    uint32_t unvalued = groups ? string_table_add(groups->names, NO_VALUE_NAME) : 0;
    uint32_t wanted = groups && request.group ? string_table_find(groups->names, request.group) : 0;
    uint32_t *segment_of = groups ? g_steal_pointer(&groups->of) : g_new0(uint32_t, id_limit);
    for (size_t id = 0; id < id_limit; id++) {
        uint32_t number = segment_of[id] == NO_STRING ? unvalued : segment_of[id];
        if (request.group)
            number = number == wanted ? 0 : NO_SEGMENT;
        segment_of[id] = ids && !ids->flags[id] ? NO_SEGMENT : number;
    }
    if (groups && !request.group) {
        journeys->groups = groups->names;
        groups->names = string_table_new();
    }
    return segment_of;
}

static bool use_log(const Study *study, Journeys *journeys, LogDetail detail,
                    const uint32_t *segment_of, GError **error)
{
    g_clear_pointer(&journeys->segments, segments_free);
    cache_lease_release(&journeys->lease);
    journeys->lease = action_log_lease(study, detail, error);
    journeys->log = journeys->lease.value;
    if (journeys->log)
        journeys->segments =
            segments_new(journeys->log, segment_of, journeys->groups ? journeys->groups->count : 1);
    return journeys->log != NULL;
}

static bool check_sessions(const Journeys *journeys, JourneyRequest request, bool *has_steps,
                           GError **error)
{
    size_t sessions = 0;
    for (size_t i = 0; i < journeys->segments->count; i++) {
        sessions += journeys->segments->items[i].sessions;
        *has_steps = *has_steps || segment_active_sessions(&journeys->segments->items[i]) > 0;
    }
    if (sessions > 0)
        return true;
    if (request.group && journeys->log->session_count > 0)
        return fail_as(error, ERROR_NO_DATA, "no session has %s=%s", request.by, request.group);
    return fail_no_sessions(request.condition, journeys->notes, error);
}

/* Moves to a log with keys and clicks where the actions alone cannot answer. */
static bool choose_log(const Study *study, JourneyRequest request, Journeys *journeys,
                       const uint32_t *segment_of, GError **error)
{
    bool has_steps = false;
    Needs needs = {study_with_selection(study, NULL), request.condition, .log = journeys->log};
    bool ok = check_sessions(journeys, request, &has_steps, error) &&
              visit_tests(journeys->patterns, note_needs, &needs, error);
    for (Modality modality = 0; modality < MODALITIES; modality++)
        g_clear_pointer(&needs.lexicons[modality], lexicon_free);
    g_clear_pointer(&needs.study.selection, selection_free);
    bool all_have_actions = true;
    for (size_t i = 0; i < journeys->log->variant_count; i++)
        all_have_actions &= journeys->log->variants[i].length > 0;
    if (ok && (needs.has_unknown_name || !has_steps || (needs.has_mark && !all_have_actions))) {
        InputCensus census = input_census(study->workspace);
        needs.detail.has_input |=
            needs.has_unknown_name || !has_steps ? census.has_input : census.has_mouse_only;
    }
    return ok && ((!needs.detail.has_input && !needs.detail.channels) ||
                  use_log(study, journeys, needs.detail, segment_of, error));
}

Journeys *journeys_open(const Study *study, JourneyRequest request, GError **error)
{
    g_autoptr(Journeys) journeys = g_new0(Journeys, 1);
    journeys->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)sequence_pattern_free);
    journeys->notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) problem = NULL;
    g_autofree uint32_t *segment_of = assign_segments(study, request, journeys, &problem);
    if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    bool ok = use_log(study, journeys, (LogDetail){0}, segment_of, error) &&
              parse_patterns(journeys, request, error) &&
              choose_log(study, request, journeys, segment_of, error) &&
              (!request.are_steps || check_steps(journeys, error));
    return ok && workspace_check(study->workspace, error) ? g_steal_pointer(&journeys) : NULL;
}

void journeys_free(Journeys *journeys)
{
    g_clear_pointer(&journeys->segments, segments_free);
    g_clear_pointer(&journeys->groups, string_table_free);
    g_ptr_array_unref(journeys->patterns);
    g_ptr_array_unref(journeys->notes);
    cache_lease_release(&journeys->lease);
    g_free(journeys);
}

PatternMatcher *journeys_matcher(const Journeys *journeys, size_t index, int64_t within_us,
                                 GError **error)
{
    return pattern_matcher_new(journeys->patterns->pdata[index], journeys->log, within_us, error);
}

BoundTerm *journeys_step(const Journeys *journeys, size_t index)
{
    return term_bind(journeys->patterns->pdata[index], 0, journeys->log, NULL);
}

size_t journeys_join_steps(Journeys *journeys, const char *gap)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < journeys->patterns->len; i++)
        text_append_item(text, gap, ((const SequencePattern *)journeys->patterns->pdata[i])->text);
    SequencePattern *joined = sequence_pattern_parse(text->str, NULL);
    for (size_t i = 0; i < journeys->patterns->len;
         i++) { /* the steps' terms know their activities' atoms */
        const SequencePattern *step = journeys->patterns->pdata[i];
        g_array_unref(joined->terms->pdata[i]);
        joined->terms->pdata[i] = g_array_ref(step->terms->pdata[0]);
    }
    g_ptr_array_add(journeys->patterns, joined);
    return journeys->patterns->len - 1;
}

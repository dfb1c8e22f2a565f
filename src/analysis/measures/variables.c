#include "analysis/measures/variables.h"

#include "analysis/measures/gaze_measures.h"
#include "analysis/measures/measure_names.h"
#include "analysis/vocabulary/occurrences.h"
#include "store/session_groups.h"
#include "util/number_parser.h"

static Variable *variable_new(Column column, const char *noun, const char *unit)
{
    GStringChunk *strings = g_string_chunk_new(64);
    column.key = string_chunk_copy(strings, column.key);
    column.heading = column.heading ? string_chunk_copy(strings, column.heading) : column.key;
    Variable *variable = g_new(Variable, 1);
    *variable = (Variable){.column = column,
                           .noun = string_chunk_copy(strings, noun),
                           .unit = string_chunk_copy(strings, unit),
                           .strings = strings};
    return variable;
}

static void variable_free(void *data)
{
    Variable *variable = data;
    if (!variable)
        return;
    g_string_chunk_free(variable->strings);
    g_free(variable->values);
    g_free(variable);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variable, variable_free)

char *variable_axis_title(const Variable *variable)
{
    const char *noun = variable->noun + (g_str_has_prefix(variable->noun, "the ") ? 4 : 0);
    const char *unit = variable->column.format == FORMAT_PERCENT ? "%" : variable->unit;
    return unit ? g_strdup_printf("%s (%s)", noun, unit) : g_strdup(noun);
}

static void set_value(Variable *variable, Partition groups, size_t group, double value)
{
    if (isnan(value))
        return;
    if (!variable->values) {
        variable->values = g_new0(double, groups.count);
        for (size_t i = 0; i < groups.count; i++)
            variable->values[i] = NAN;
    }
    variable->values[group] = value;
}

/* Sets each group's value to the mean of those of its sessions that are not NaN. */
static void set_means(Variable *variable, const Study *study, Partition groups,
                      const double *by_session)
{
    g_autofree SessionTotal *sums = g_new0(SessionTotal, groups.count + 1);
    for (size_t i = 0; i < study->selection->count; i++) {
        if (groups.of[i] == NO_STRING || isnan(by_session[i]))
            continue;
        sums[groups.of[i]].total += by_session[i];
        sums[groups.of[i]].sessions++;
    }
    for (size_t group = 0; group < groups.count; group++)
        if (sums[group].sessions > 0)
            set_value(variable, groups, group, sums[group].total / sums[group].sessions);
}

/* A value for each session of the study, all NaN. The caller frees them. */
static double *session_values_new(const Study *study)
{
    double *values = g_new0(double, study->selection->count + 1);
    for (size_t i = 0; i < study->selection->count; i++)
        values[i] = NAN;
    return values;
}

typedef struct {
    GPtrArray *variables;
    Partition groups;
    double path_sessions, trial_sessions;
} MeasureCollector;

static void collect_measures(size_t group, const MeasureSums *sums, void *data)
{
    MeasureCollector *collector = data;
    for (Measure measure = 0; measure < MEASURES; measure++)
        set_value(collector->variables->pdata[measure], collector->groups, group,
                  measure_value(sums, measure));
    collector->path_sessions += sums->path_sessions;
    collector->trial_sessions += sums->trial_sessions;
}

static Variable *gaze_variable(const Study *study, Partition groups, const GazeMeasure *measure)
{
    Variable *variable = variable_new((Column)COLUMN(measure->key, measure->format,
                                                     .heading = measure->heading, .optional = true),
                                      measure->noun, measure->unit);
    set_means(variable, study, groups, measure->values);
    return variable;
}

GPtrArray *variables_standard(const Study *study, Partition groups, MeasureOptions options,
                              GError **error)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func(variable_free);
    for (const MeasureName *name = measure_names; name < measure_names + MEASURES; name++) {
        Variable *variable = variable_new(name->column, name->noun, name->unit);
        variable->is_total = name->per_session != 0;
        g_ptr_array_add(variables, variable);
    }
    MeasureCollector collector = {variables, groups, 0, 0};
    if (!measures_visit(study, groups, options, collect_measures, &collector, error))
        return NULL;
    for (Measure measure = MEASURE_MAD_PX; measure <= MEASURE_PEAK_PX_PER_S; measure++)
        ((Variable *)variables->pdata[measure])->is_unsuited =
            2 * collector.trial_sessions < collector.path_sessions;
    g_autoptr(GArray) gaze = gaze_measures(study, options.gaze, NULL, options.gaze_notes, error);
    for (size_t i = 0; gaze && i < gaze->len; i++)
        g_ptr_array_add(variables,
                        gaze_variable(study, groups, &g_array_index(gaze, GazeMeasure, i)));
    return gaze ? g_steal_pointer(&variables) : NULL;
}

char attribute_decimal_mark(const char *const *texts, size_t count)
{
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (texts[i] && strpbrk(texts[i], ".,"))
            g_ptr_array_add(samples, (char *)texts[i]);
    const char *doubtful = NULL;
    return number_decimal_mark(samples, false, &doubtful);
}

/* NaN unless the text is a number, a percentage, a time such as 1:17 (in seconds), or yes or no.
 * `decimal` is the column's mark, or 0 if that is unknown. */
static double attribute_number(const char *text, char decimal)
{
    int truth = number_of_truth(text);
    if (truth >= 0)
        return truth;
    g_autofree char *bare = g_strndup(text, strlen(text) - (g_str_has_suffix(text, "%") ? 1 : 0));
    g_auto(GStrv) parts = g_strsplit(g_strchomp(bare), ":", 3);
    double value = *parts ? 0 : NAN;
    for (char **part = parts; *part; part++) {
        ParsedNumber number;
        bool is_number = number_parse_either_mark(*part, &number) ||
                         (decimal && number_parse(*part, decimal, &number));
        double read = is_number ? (double)number.whole + number.fraction : NAN;
        bool is_out_of_place = parts[1] && (**part == '-' || (part > parts && read >= 60));
        value = is_out_of_place ? NAN : 60 * value + read;
    }
    return value;
}

static Variable *attribute_variable(const Study *study, Partition groups, const char *key,
                                    GPtrArray *notes, GError **error)
{
    g_autofree const char **texts = selection_values(study->selection, study->workspace, key);
    g_autofree double *values = session_values_new(study);
    char decimal = attribute_decimal_mark(texts, texts ? study->selection->count : 0);
    const char *example = NULL;
    size_t unread = 0;
    size_t numbers = 0;
    for (size_t i = 0; texts && i < study->selection->count; i++) {
        if (groups.of[i] == NO_STRING || !texts[i] || number_is_missing(texts[i]))
            continue;
        values[i] = attribute_number(texts[i], decimal);
        example = isnan(values[i]) && !example ? texts[i] : example;
        *(isnan(values[i]) ? &unread : &numbers) += 1;
    }
    if (example && number_parse(example, '.', &(ParsedNumber){0})) {
        fail_as(error, ERROR_USAGE,
                "--measure: the comma of \"%s\" in %s may mark decimals or thousands", example,
                key);
        error_hint(error, "save the sheet without separators of thousands, or with decimal points");
        return NULL;
    }
    if (example && unread > numbers) {
        fail_as(error, ERROR_USAGE, "--measure: %s holds text such as \"%s\", and not numbers", key,
                text_excerpt(example).text);
        return NULL;
    }
    if (example)
        g_ptr_array_add(notes, g_strdup_printf("left out %s whose %s is no number, such as \"%s\"",
                                               text_quantity(unread, "session").text, key,
                                               text_excerpt(example).text));
    Variable *variable = variable_new((Column)COLUMN(key, FORMAT_RATE), key, NULL);
    set_means(variable, study, groups, values);
    return variable;
}

static Variable *activity_variable(const Study *study, Partition groups, Modality modality,
                                   size_t rank, GError **error)
{
    if (!study_choose_modality(study, modality_name(modality), &modality, error))
        return NULL;
    g_autoptr(Lexicon) lexicon = lexicon_get_preferred(study, modality, rank, error);
    g_autoptr(OccurrenceFinder) finder = lexicon ? occurrences_new(study, lexicon, error) : NULL;
    if (!finder)
        return NULL;
    size_t symbol = lexicon->atoms->count + rank - 1;
    if (symbol >= vocabulary_size(lexicon->vocabulary)) {
        fail(error, "--measure: the %s vocabulary has only %zu activities", modality_name(modality),
             vocabulary_size(lexicon->vocabulary) - lexicon->atoms->count);
        return NULL;
    }
    if (!lexicon_check_not_withheld(lexicon, (Symbol)symbol, error))
        return NULL;
    g_autofree double *rates = session_values_new(study);
    occurrences_begin_stage(finder, NULL, 1, "counting the activity");
    for (size_t i = 0; i < lexicon->sessions->len && !job_cancelled(study->job); i++) {
        const Session *session = lexicon->sessions->pdata[i];
        g_autoptr(GArray) found = occurrences_find(finder, i, (Symbol)symbol);
        rates[session - study->selection->sessions] =
            1000.0 * found->len / (double)lexicon_session_atoms(lexicon, i);
    }
    g_auto(Activity) activity = lexicon_activity(lexicon, (Symbol)symbol);
    g_autofree char *noun = g_strdup_printf("the rate of %s", activity.description);
    Variable *variable =
        variable_new((Column)COLUMN(activity.id.text, FORMAT_RATE), noun, "per 1,000 atoms");
    variable->secret = activity.secret;
    set_means(variable, study, groups, rates);
    return variable;
}

static bool is_called(const char *text, const char *name)
{
    return text && g_ascii_strcasecmp(text, name) == 0;
}

/* It has no values if no session has an action with this name or label. */
static Variable *action_variable(const Study *study, Partition groups, const char *name)
{
    g_autofree double *counts = session_values_new(study);
    bool any = false;
    job_begin_stage(study->job, study->selection->count, "counting actions");
    for (size_t i = 0; i < study->selection->count && !job_cancelled(study->job); i++) {
        job_advance(study->job, 1);
        const Session *session = &study->selection->sessions[i];
        if (groups.of[i] == NO_STRING || session->counts[CHANNEL_ACTIONS] == 0)
            continue;
        g_autoptr(Timeline) timeline = session_timeline_with_visits(study->workspace, session);
        counts[i] = 0;
        for (const Event *event = timeline->events; event < timeline->events + timeline->count;
             event++)
            counts[i] += event->kind == EVENT_ACTION &&
                         (is_called(event->name, name) || is_called(event->label, name));
        any |= counts[i] > 0;
    }
    g_autofree char *noun = g_strdup_printf("the count of %s", name);
    Variable *variable = variable_new((Column)COLUMN(name, FORMAT_RATE), noun, "per session");
    if (any)
        set_means(variable, study, groups, counts);
    return variable;
}

static void fail_no_values(const Study *study, const GPtrArray *standard, const char *name,
                           bool is_known, GError **error)
{
    if (!is_known)
        fail_as(error, ERROR_USAGE,
                "--measure: these sessions have no measure, attribute or action called \"%s\"",
                name);
    else
        fail_as(error, ERROR_NO_DATA, "--measure: these sessions cannot give %s", name);
    if (measure_find(name) == MEASURE_ERROR_RATE)
        error_hint(error, "--text KEY names the attribute with the text that was to be copied");
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < standard->len; i++) {
        const Variable *variable = standard->pdata[i];
        if (variable->values && !variable->is_unsuited && !variable->is_total)
            text_append_item(keys, ", ", variable->column.key);
    }
    if (keys->len > 0)
        error_hint(error, "their measures are %s", keys->str);
    if (study_first_with_channel(study, CHANNEL_GAZE))
        error_hint(error,
                   "an area of interest's are named as in visits:logo or first_fixation_ms:logo");
    g_autoptr(GPtrArray) attributes = attribute_keys(study->workspace);
    g_autofree char *list = text_list(attributes, ", ");
    if (*list)
        error_hint(error, "the attributes are %s", list);
}

/* The state of variables_named(). */
typedef struct {
    const Study *study;
    Partition groups;
    MeasureOptions options;
    GPtrArray *standard; /* NULL until it is needed */
    GPtrArray *notes;
    const GArray *gaze; /* of GazeMeasure: those that any of the names mean */
} VariableLookup;

static bool read_standard(VariableLookup *lookup, GError **error)
{
    g_autoptr(Result) unwanted =
        result_new(); /* the named measures of gaze have made their notes */
    MeasureOptions options = lookup->options;
    options.gaze_notes = unwanted;
    if (!lookup->standard)
        lookup->standard = variables_standard(lookup->study, lookup->groups, options, error);
    return lookup->standard != NULL;
}

/* A copy of the standard variable with this key, if that has values; otherwise NULL. */
static Variable *copy_standard(const VariableLookup *lookup, const char *key)
{
    for (size_t i = 0; i < lookup->standard->len; i++) {
        const Variable *found = lookup->standard->pdata[i];
        if (!found->values || !is_called(found->column.key, key))
            continue;
        Variable *copy = variable_new(found->column, found->noun, found->unit);
        copy->is_total = found->is_total;
        copy->values = g_memdup2(found->values, lookup->groups.count * sizeof(double));
        return copy;
    }
    return NULL;
}

/* NULL if there is none. Of areas whose names differ only in case, the one so spelt wins. */
static const GazeMeasure *find_gaze_measure(const GArray *measures, const char *name)
{
    const GazeMeasure *found = NULL;
    for (size_t i = 0; i < measures->len; i++) {
        const GazeMeasure *measure = &g_array_index(measures, GazeMeasure, i);
        if (g_str_equal(measure->key, name) || (!found && is_called(measure->key, name)))
            found = measure;
    }
    return found;
}

/* A name is a measure's, or else an attribute's, an activity's or an action's. */
static Variable *look_up(VariableLookup *lookup, const char *name, GError **error)
{
    const Study *study = lookup->study;
    g_autoptr(GPtrArray) attributes = attribute_keys(study->workspace);
    const char *attribute = NULL;
    for (size_t i = 0; i < attributes->len; i++)
        attribute = is_called(attributes->pdata[i], name) ? attributes->pdata[i] : attribute;
    Modality modality = MODALITIES;
    size_t rank = 0;
    if (!attribute && activity_id_parse(name + (*name == '@'), &modality, &rank) &&
        modality != MODALITIES)
        return activity_variable(study, lookup->groups, modality, rank, error);
    const GazeMeasure *of_gaze = find_gaze_measure(lookup->gaze, name);
    if (!attribute || of_gaze || measure_find(name) != MEASURES) {
        if (!of_gaze && !read_standard(lookup, error))
            return NULL;
        Variable *variable =
            of_gaze ? gaze_variable(study, lookup->groups, of_gaze) : copy_standard(lookup, name);
        if (variable && attribute)
            g_ptr_array_add(lookup->notes,
                            g_strdup_printf("%s is the measure, and not the attribute", name));
        if (variable)
            return variable;
    }
    return attribute ? attribute_variable(study, lookup->groups, attribute, lookup->notes, error)
                     : action_variable(study, lookup->groups, name);
}

static bool add_named(VariableLookup *lookup, const char *name, GPtrArray *variables,
                      GError **error)
{
    g_autoptr(Variable) variable = look_up(lookup, name, error);
    if (!variable || !job_check(lookup->study->job, error))
        return false;
    if (!variable->values) {
        if (read_standard(lookup, error))
            fail_no_values(lookup->study, lookup->standard, name,
                           measure_find(name) != MEASURES || find_gaze_measure(lookup->gaze, name),
                           error);
        return false;
    }
    for (size_t i = 0; i < variables->len; i++)
        if (g_str_equal(((const Variable *)variables->pdata[i])->column.key, variable->column.key))
            return true;
    g_ptr_array_add(variables, g_steal_pointer(&variable));
    return true;
}

GPtrArray *variables_named(const Study *study, Partition groups, MeasureOptions options,
                           const char *const *names, GPtrArray *notes, GError **error)
{
    g_autoptr(GArray) gaze = gaze_measures(study, options.gaze, names, options.gaze_notes, error);
    if (!gaze)
        return NULL;
    VariableLookup lookup = {study, groups, options, NULL, notes, gaze};
    g_autoptr(GPtrArray) variables = g_ptr_array_new_with_free_func(variable_free);
    bool found = true;
    for (; found && *names; names++)
        found = add_named(&lookup, *names, variables, error);
    g_clear_pointer(&lookup.standard, g_ptr_array_unref);
    return found ? g_steal_pointer(&variables) : NULL;
}

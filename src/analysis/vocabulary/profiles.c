#include "analysis/vocabulary/profiles.h"

#include "analysis/vocabulary/ranking.h"
#include "store/vocabularies.h"
#include "util/serialize.h"

enum {
    MAX_TASKS = 12,
    MAX_NEIGHBOURS = 6,
    EVENTS_PER_PROFILE = 150000, /* so that profiles stay a small part of the cost of learning */
    MAX_PAIRS = 4000000,         /* of an activity and a possible neighbour, in one pass */
};

/* The description; the neighbours before and after; the tasks' rates. */
#define PROFILE_TYPE "(aya(utay)a(utay)a(aytd))"

static void neighbour_clear(void *data)
{
    g_free(((ActivityNeighbour *)data)->description);
}

static void task_rate_clear(void *data)
{
    g_free(((TaskRate *)data)->task);
}

static ActivityProfile *profile_new(void)
{
    ActivityProfile *profile = g_new0(ActivityProfile, 1);
    for (size_t side = 0; side < NEIGHBOUR_SIDES; side++) {
        profile->neighbours[side] = g_array_new(false, false, sizeof(ActivityNeighbour));
        g_array_set_clear_func(profile->neighbours[side], neighbour_clear);
    }
    profile->task_rates = g_array_new(false, false, sizeof(TaskRate));
    g_array_set_clear_func(profile->task_rates, task_rate_clear);
    return profile;
}

void activity_profile_free(ActivityProfile *profile)
{
    g_free(profile->description);
    for (size_t side = 0; side < NEIGHBOUR_SIDES; side++)
        g_array_unref(profile->neighbours[side]);
    g_array_unref(profile->task_rates);
    g_free(profile);
}

/* What a pass has seen of one activity. */
typedef struct {
    uint64_t in_task; /* its occurrences in the task that is being read */
    StateSamples *neighbours[NEIGHBOUR_SIDES];
} Tally;

/* A pass over the corpus, for the activities from `first` to before `end`. */
typedef struct {
    const Study *study;
    const Lexicon *lexicon;
    OccurrenceFinder *finder;
    const bool *members;
    Symbol first, end;
    StateSamples *samples; /* of the activities themselves; NULL if all sessions are chosen */
    Tally *tallies;        /* these two have an item for each activity */
    GPtrArray *profiles;
} Pass;

static void tally_session(const Pass *pass, size_t index)
{
    const uint32_t *lengths = pass->lexicon->vocabulary->lengths;
    const Session *session = pass->lexicon->sessions->pdata[index];
    g_autoptr(GArray) found = occurrences_find_among(pass->finder, index, pass->first, pass->end);
    bool is_chosen = !pass->members || pass->members[session - pass->study->selection->sessions];
    const AtomState *states =
        is_chosen && found->len > 0 ? occurrences_states(pass->finder, index) : NULL;
    for (size_t i = 0; i < found->len; i++) {
        Occurrence at = g_array_index(found, Occurrence, i);
        Tally *tally = &pass->tallies[at.symbol - pass->first];
        tally->in_task++;
        if (!states)
            continue;
        const AtomState *start = states + at.atom;
        if (pass->samples)
            state_samples_add(pass->samples, at.symbol, start);
        if (at.before != NO_SYMBOL)
            state_samples_add(tally->neighbours[NEIGHBOUR_BEFORE], at.before,
                              start - lengths[at.before]);
        if (at.after != NO_SYMBOL)
            state_samples_add(tally->neighbours[NEIGHBOUR_AFTER], at.after,
                              start + lengths[at.symbol]);
    }
}

static int compare_rates(const void *a, const void *b)
{
    return ORDER(((const TaskRate *)b)->per_1000_atoms, ((const TaskRate *)a)->per_1000_atoms);
}

/* Tasks come by name. One too many, and only the highest rates stay. */
static void add_task_rate(GArray *rates, const char *task, uint64_t count, uint64_t atoms)
{
    TaskRate rate = {g_strdup(task), count, count ? 1000 * (double)count / (double)atoms : 0};
    g_array_append_val(rates, rate);
    if (rates->len > MAX_TASKS) {
        g_array_sort(rates, compare_rates); /* stable, so ties stay by name */
        g_array_set_size(rates, MAX_TASKS);
    }
}

/* `task` is empty for the sessions that have none. */
static void tally_task(const Pass *pass, const char *task, const GArray *group)
{
    for (size_t i = 0; i < group->len && !job_cancelled(pass->study->job); i++)
        tally_session(pass, g_array_index(group, size_t, i));
    uint64_t atoms = lexicon_count_atoms(pass->lexicon, group);
    for (size_t i = 0; i < pass->profiles->len; i++) {
        const ActivityProfile *profile = pass->profiles->pdata[i];
        if (*task)
            add_task_rate(profile->task_rates, task, pass->tallies[i].in_task, atoms);
        pass->tallies[i].in_task = 0;
    }
}

static char *description_in(const Lexicon *lexicon, Symbol symbol, const StateSamples *samples)
{
    g_auto(Activity) activity = lexicon_activity_in(lexicon, symbol, samples);
    return g_steal_pointer(&activity.description);
}

static void add_neighbours(GArray *neighbours, const Lexicon *lexicon, const StateSamples *samples)
{
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autofree uint64_t *counts = g_new(uint64_t, size);
    for (Symbol symbol = 0; symbol < size; symbol++)
        counts[symbol] = state_samples_seen(samples, symbol);
    g_autoptr(GArray) ranking = rank_by_count(lexicon->vocabulary, counts, 1, MAX_NEIGHBOURS);
    for (size_t i = 0; i < ranking->len; i++) {
        Symbol symbol = g_array_index(ranking, ScoredSymbol, i).symbol;
        ActivityNeighbour neighbour = {symbol, counts[symbol],
                                       description_in(lexicon, symbol, samples)};
        g_array_append_val(neighbours, neighbour);
    }
}

/* The profiles of the activities from `first` to before `end`, which the caller frees. They are
 * incomplete if the job is cancelled. */
static GPtrArray *find_profiles(const Study *study, const Lexicon *lexicon,
                                OccurrenceFinder *finder, const bool *members, Symbol first,
                                Symbol end)
{
    size_t size = vocabulary_size(lexicon->vocabulary);
    g_autoptr(StateSamples) samples = members ? state_samples_new(size) : NULL;
    g_autofree Tally *tallies = g_new0(Tally, end - first + 1);
    GPtrArray *profiles = g_ptr_array_new_with_free_func((GDestroyNotify)activity_profile_free);
    for (size_t i = 0; i < end - first; i++) {
        g_ptr_array_add(profiles, profile_new());
        for (size_t side = 0; side < NEIGHBOUR_SIDES; side++)
            tallies[i].neighbours[side] = state_samples_new(size);
    }
    g_autofree const char **values = g_new(const char *, study->selection->count + 1);
    for (size_t i = 0; i < study->selection->count; i++)
        values[i] = study->selection->sessions[i].task ? study->selection->sessions[i].task : "";
    g_autoptr(StringTable) tasks = string_table_new();
    g_autoptr(GPtrArray) groups = lexicon_group(study, lexicon, values, tasks);
    Pass pass = {study, lexicon, finder, members, first, end, samples, tallies, profiles};
    occurrences_begin_stage(finder, NULL, 1, "finding neighbours");
    for (size_t task = 0; task < groups->len && !job_cancelled(study->job); task++)
        tally_task(&pass, tasks->items[task], groups->pdata[task]);
    for (size_t i = 0; i < profiles->len; i++) {
        ActivityProfile *profile = profiles->pdata[i];
        profile->description = description_in(lexicon, (Symbol)(first + i), samples);
        for (size_t side = 0; side < NEIGHBOUR_SIDES; side++) {
            if (!job_cancelled(study->job))
                add_neighbours(profile->neighbours[side], lexicon, tallies[i].neighbours[side]);
            state_samples_free(tallies[i].neighbours[side]);
        }
    }
    return profiles;
}

static GBytes *profile_pack(const ActivityProfile *profile)
{
    GVariantBuilder builder;
    g_variant_builder_init(&builder, G_VARIANT_TYPE(PROFILE_TYPE));
    g_variant_builder_add(&builder, "^ay", profile->description);
    for (size_t side = 0; side < NEIGHBOUR_SIDES; side++) {
        g_variant_builder_open(&builder, G_VARIANT_TYPE("a(utay)"));
        for (size_t i = 0; i < profile->neighbours[side]->len; i++) {
            ActivityNeighbour one = g_array_index(profile->neighbours[side], ActivityNeighbour, i);
            g_variant_builder_add(&builder, "(ut^ay)", one.symbol, one.count, one.description);
        }
        g_variant_builder_close(&builder);
    }
    g_variant_builder_open(&builder, G_VARIANT_TYPE("a(aytd)"));
    for (size_t i = 0; i < profile->task_rates->len; i++) {
        TaskRate rate = g_array_index(profile->task_rates, TaskRate, i);
        g_variant_builder_add(&builder, "(^aytd)", rate.task, rate.count, rate.per_1000_atoms);
    }
    g_variant_builder_close(&builder);
    return variant_to_little_endian(g_variant_builder_end(&builder));
}

/* NULL if it names a symbol that the vocabulary lacks. */
static ActivityProfile *profile_unpack(GBytes *bytes, const Vocabulary *vocabulary)
{
    g_autoptr(GVariant) fields = variant_from_little_endian(PROFILE_TYPE, value_bytes(bytes));
    g_autoptr(ActivityProfile) profile = profile_new();
    g_variant_get_child(fields, 0, "^ay", &profile->description);
    for (size_t side = 0; side < NEIGHBOUR_SIDES; side++) {
        g_autoptr(GVariant) list = g_variant_get_child_value(fields, 1 + side);
        for (size_t i = 0; i < g_variant_n_children(list); i++) {
            ActivityNeighbour one = {0};
            g_variant_get_child(list, i, "(ut^ay)", &one.symbol, &one.count, &one.description);
            g_array_append_val(profile->neighbours[side], one);
            if (one.symbol >= vocabulary_size(vocabulary))
                return NULL;
        }
    }
    g_autoptr(GVariant) rates = g_variant_get_child_value(fields, 1 + NEIGHBOUR_SIDES);
    for (size_t i = 0; i < g_variant_n_children(rates); i++) {
        TaskRate rate = {0};
        g_variant_get_child(rates, i, "(^aytd)", &rate.task, &rate.count, &rate.per_1000_atoms);
        g_array_append_val(profile->task_rates, rate);
    }
    return g_steal_pointer(&profile);
}

ActivityProfile *activity_profile_get(const Study *study, Lexicon *lexicon, Symbol symbol,
                                      const bool *members, GError **error)
{
    g_autoptr(GBytes) stored =
        members ? NULL : stored_profile_get(study->workspace, lexicon->id, symbol);
    ActivityProfile *profile = stored ? profile_unpack(stored, lexicon->vocabulary) : NULL;
    if (profile)
        return profile;
    g_autoptr(OccurrenceFinder) finder = occurrences_new(study, lexicon, error);
    if (!finder)
        return NULL;
    g_autoptr(GPtrArray) found = find_profiles(study, lexicon, finder, members, symbol, symbol + 1);
    return job_check(study->job, error) ? g_ptr_array_steal_index(found, 0) : NULL;
}

static ActivityUsage count_usage(OccurrenceFinder *finder, const GArray *group)
{
    occurrences_begin_stage(finder, group, 1, "counting activities");
    return occurrences_usage(finder, group);
}

bool activity_usage_get(const Study *study, Lexicon *lexicon, const bool *members,
                        ActivityUsage *usage, GError **error)
{
    size_t size = vocabulary_size(lexicon->vocabulary);
    *usage =
        (ActivityUsage){g_new0(uint64_t, size), g_new0(uint32_t, size), lexicon->participant_count};
    if (!members && stored_profiles_usage(study->workspace, lexicon->id, size, usage->counts,
                                          usage->participants))
        return true;
    g_autoptr(OccurrenceFinder) finder = occurrences_new(study, lexicon, error);
    if (!finder)
        return false;
    g_autoptr(GArray) group = members ? lexicon_sessions_among(study, lexicon, members) : NULL;
    activity_usage_clear(usage);
    *usage = count_usage(finder, group);
    return job_check(study->job, error);
}

static void stored_profile_clear(void *data)
{
    g_clear_pointer(&((StoredProfile *)data)->profile, g_bytes_unref);
}

GArray *activity_profiles_to_store(const Study *study, Lexicon *lexicon, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(StoredProfile));
    g_array_set_clear_func(rows, stored_profile_clear);
    uint64_t events = lexicon_count_events(lexicon, NULL);
    if (events < EVENTS_PER_PROFILE)
        return g_steal_pointer(&rows);
    g_autoptr(OccurrenceFinder) finder = occurrences_new(study, lexicon, error);
    if (!finder)
        return NULL;
    g_auto(ActivityUsage) usage = count_usage(finder, NULL);
    /* The pass takes the earliest merges, which are the commonest. */
    size_t size = vocabulary_size(lexicon->vocabulary);
    Symbol first = (Symbol)lexicon->vocabulary->atom_count;
    Symbol end = (Symbol)MIN(first + MIN(MAX_PAIRS / size, events / EVENTS_PER_PROFILE), size);
    g_autoptr(GPtrArray) profiles = find_profiles(study, lexicon, finder, NULL, first, end);
    for (Symbol symbol = 0; symbol < size; symbol++) {
        StoredProfile row = {usage.counts[symbol], usage.participants[symbol], NULL};
        if (symbol >= first && symbol < end)
            row.profile = profile_pack(profiles->pdata[symbol - first]);
        g_array_append_val(rows, row);
    }
    return job_check(study->job, error) ? g_steal_pointer(&rows) : NULL;
}

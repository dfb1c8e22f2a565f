#include "analysis/recognition/group_comparison.h"

#include "analysis/recognition/results.h"
#include "util/random.h"

enum { DRAWS = 5 };

ParticipantGroups participant_groups_new(const Selection *selection, const bool *in_a,
                                         const bool *in_b)
{
    g_autoptr(StringTable) participants_of_a = string_table_new();
    for (size_t i = 0; i < selection->count; i++)
        if (in_a[i])
            string_table_add(participants_of_a, selection->sessions[i].participant);
    g_autoptr(StringTable) in_both = string_table_new();
    for (size_t i = 0; i < selection->count; i++) {
        const char *participant = selection->sessions[i].participant;
        if (in_b[i] && string_table_find(participants_of_a, participant) != NO_STRING)
            string_table_add(in_both, participant);
    }
    ParticipantGroups groups = {.members = {g_new0(const char *, selection->count + 1),
                                            g_new0(const char *, selection->count + 1)},
                                .excluded = in_both->count};
    for (size_t i = 0; i < selection->count; i++) {
        const char *participant = selection->sessions[i].participant;
        if ((!in_a[i] && !in_b[i]) || string_table_find(in_both, participant) != NO_STRING)
            continue;
        size_t group = in_a[i] ? 0 : 1;
        groups.members[group][i] = participant;
        groups.session_counts[group]++;
    }
    return groups;
}

void participant_groups_clear(ParticipantGroups *groups)
{
    g_free(groups->members[0]);
    g_free(groups->members[1]);
}

GroupTest group_test(const GArray *a, const GArray *b)
{
    DataSample first = sample_of_array(a);
    DataSample second = sample_of_array(b);
    return (GroupTest){.counts = {first.count, second.count},
                       .medians = {sample_median(first), sample_median(second)},
                       .test = mann_whitney(first, second)};
}

/* The members who have a labelled session of the modality, sorted by name. */
static StringTable *labelled_participants(const Selection *selection, const char *const *members,
                                          Modality modality)
{
    StringTable *participants = string_table_new();
    for (size_t i = 0; i < selection->count; i++) {
        const Session *session = &selection->sessions[i];
        if (members[i] && session->task && session_has_modality(session, modality))
            string_table_add(participants, members[i]);
    }
    g_free(string_table_sort(participants));
    return participants;
}

size_t group_labelled_participants(const Selection *selection, const ParticipantGroups *groups,
                                   size_t group, Modality modality)
{
    g_autoptr(StringTable) participants =
        labelled_participants(selection, groups->members[group], modality);
    return participants->count;
}

/* The sessions of `size` members, drawn without replacement. The caller frees the result. */
static Selection *draw_participants(const Selection *selection, const char *const *members,
                                    Modality modality, size_t size, Random *random)
{
    g_autoptr(StringTable) participants = labelled_participants(selection, members, modality);
    g_autofree uint32_t *ranks = g_new0(uint32_t, participants->count + 1);
    for (uint32_t i = 0; i < participants->count; i++)
        ranks[i] = i;
    random_shuffle(random, ranks, participants->count);
    g_autofree bool *drawn = g_new0(bool, selection->count + 1);
    for (size_t i = 0; i < selection->count; i++) {
        uint32_t participant = members[i] ? string_table_find(participants, members[i]) : NO_STRING;
        drawn[i] = participant != NO_STRING && ranks[participant] < size;
    }
    return selection_subset(selection, drawn);
}

static GArray *cross_validate(const Study *study, Selection *selection, RecognitionRequest request,
                              GError **error)
{
    Study narrowed = study_with_selection(study, selection);
    g_autoptr(Crossval) crossval = recognition_crossval_new(&narrowed, request, ALL_FITS, error);
    if (!crossval || !crossval_run(crossval, error))
        return NULL;
    return recognition_read_fold_f1s(&narrowed, request.configs, error);
}

GArray *groups_test_recognition(const Study *study, const ParticipantGroups *groups,
                                const RecognitionConfig *config, LossObserver *observer,
                                GError **error)
{
    size_t size_a = group_labelled_participants(study->selection, groups, 0, config->modality);
    size_t size_b = group_labelled_participants(study->selection, groups, 1, config->modality);
    RecognitionRequest request = {.configs = config, .count = 1, .observer = observer};
    Random random = {config->seed};
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(GroupTest));
    while (tests->len < (size_a == size_b ? 1 : DRAWS)) {
        g_autoptr(GPtrArray) f1s = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        for (size_t group = 0; group < 2; group++) {
            g_autoptr(Selection) drawn =
                draw_participants(study->selection, groups->members[group], config->modality,
                                  MIN(size_a, size_b), &random);
            GArray *scores = cross_validate(study, drawn, request, error);
            if (!scores)
                return NULL;
            g_ptr_array_add(f1s, scores);
        }
        GroupTest test = group_test(f1s->pdata[0], f1s->pdata[1]);
        g_array_append_val(tests, test);
    }
    return g_steal_pointer(&tests);
}

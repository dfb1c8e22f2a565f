#include "store/prediction_scores.h"

#include "store/query.h"

void stored_score_add(Workspace *workspace, const Selection *selection, const char *options,
                      const StoredScore *row)
{
    const FoldScore *score = &row->score;
    query_run(workspace, "prediction_score.add",
              VALUES(value_text(selection->digest), value_text(options), value_count(row->fold),
                     value_text(row->method), value_text(row->input), value_count(score->points),
                     value_real(score->top_k_accuracy[0]), value_real(score->top_k_accuracy[1]),
                     value_real(score->top_k_accuracy[2]), value_real(score->seconds),
                     value_count_or_null(score->trees), value_count_or_null(score->depth),
                     value_real(score->gaze_weight)));
}

void stored_scores_foreach(Workspace *workspace, const Selection *selection, const char *options,
                           void (*visit)(const StoredScore *row, void *data), void *data)
{
    g_auto(Query) query = query_start(workspace, "prediction_scores.get",
                                      VALUES(value_text(selection->digest), value_text(options)));
    while (query_next(&query)) {
        FoldScore score = {
            .points = (uint64_t)query_int(&query, 3),
            .top_k_accuracy = {query_real(&query, 4), query_real(&query, 5), query_real(&query, 6)},
            .seconds = query_real(&query, 7),
            .trees = (uint64_t)query_int(&query, 8),
            .depth = (uint64_t)query_int(&query, 9),
            .gaze_weight = query_real(&query, 10)};
        StoredScore row = {.fold = (uint64_t)query_int(&query, 0),
                           .method = query_text(&query, 1),
                           .input = query_text(&query, 2),
                           .score = score};
        visit(&row, data);
    }
}

int64_t *selection_start_times(Workspace *workspace, const Selection *selection)
{
    int64_t *starts = g_new0(int64_t, selection->count + 1);
    g_auto(Query) query = query_start(workspace, "sessions.starts", NO_VALUES);
    while (query_next(&query)) {
        const Session *session = selection_find(selection, query_int(&query, 0));
        if (session)
            starts[session - selection->sessions] = query_int(&query, 1);
    }
    return starts;
}

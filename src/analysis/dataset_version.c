#include "analysis/dataset_version.h"

void dataset_version_open(const Study *study, bool labelled)
{
    const Selection *selection = study->selection;
    Value cohort = value_text(labelled ? selection->dataset_version : selection->digest);
    if (query_number(study->workspace, "cohort.open", VALUES(cohort)) == 0)
        return;
    for (size_t i = 0; i < selection->count; i++)
        if (selection->sessions[i].task || !labelled)
            query_run(study->workspace, "cohort.add_session",
                      VALUES(cohort, value_int(selection->sessions[i].id)));
}

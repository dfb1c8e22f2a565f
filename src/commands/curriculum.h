/* What `tune` teaches: exercises made of the study's traces. */
#pragma once

#include "commands/forecast.h"

typedef struct {
    LanguageModel *model;
    GArray *exercises, *held_out; /* of Exercise */
    GString *traces;              /* the marks of those that are learnt from */
} Curriculum;

void curriculum_clear(Curriculum *curriculum);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Curriculum, curriculum_clear)

typedef struct {
    const char *base;
    Manner manner;
    double lambda;   /* the emphasis of an element's tokens */
    double held_out; /* share of the sessions */
    size_t context;
    const char *summaries; /* for forecasts: as call_summarise_pasts() takes it */
    size_t candidates;
} Syllabus;

/* Both open the model only once there is something to teach it. */
bool curriculum_of_summaries(Call *call, Syllabus syllabus, Curriculum *curriculum, GError **error);
bool curriculum_of_forecasts(Call *call, Syllabus syllabus, Curriculum *curriculum, GError **error);

/* UI element attention: an answer's token has the emphasis `lambda` if it is also one of a label or
 * a value, which `details` has one to a line. */
Exercise summary_exercise(const LanguageModel *model, const char *prompt, const char *intention,
                          const char *details, double lambda);

/* Evaluates a --where condition, with any calls of matches('PATTERN') in it. study.h declares
 * study_select(), which is here too. */
#pragma once

#include "analysis/study.h"

/* The lease's value is a ChosenIds, or NULL on a failure. */
CacheLease study_choose_ids(const Study *study, const char *condition, GError **error);

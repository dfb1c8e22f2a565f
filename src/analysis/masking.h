/* Makes the masker of a workspace; data/privacy.h has the rule. */
#pragma once

#include "analysis/study.h"
#include "data/privacy.h"

/* Reads the actions of all the sessions, chosen or not, since any of them may have typed a value.
 * `study->workspace` may be NULL. With `reveal`, only secrets are masked. The caller frees it. */
Masker *masker_load(const Study *study, bool reveal, GError **error);

/* Makes the masker of a workspace; base/privacy.h has the rule. */
#pragma once

#include "analysis/study.h"
#include "base/privacy.h"

/* Reads the actions of all the sessions, chosen or not, since any of them may have typed a value.
 * `study->workspace` may be NULL. With `reveal`, only secrets are masked. The caller frees it. */
Masker *masker_load(const Study *study, bool reveal, GError **error);

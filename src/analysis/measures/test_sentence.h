/* The result of a test in words and symbols, in the style of the American Psychological
 * Association. */
#pragma once

#include "analysis/measures/group_design.h"

typedef struct {
    const char *test, *rank_test;     /* "paired t", "Wilcoxon" */
    const char *effect, *rank_symbol; /* "dz", "W" */
} TestNames;

TestNames test_names(Design design);

/* Each of these is empty if the data cannot give its figure. */
SmallString test_statistic_text(const MeanTest *test); /* "t(59) = 6.73" */
SmallString test_effect_text(const MeanTest *test);    /* "dz = 0.87" */
/* "[120.58, 222.59]". A difference in a variable of FORMAT_PERCENT is in percentage points. */
SmallString test_interval_text(const MeanTest *test, ColumnFormat format);

/* `names` has one for each group. `is_one_of_several` says that p was corrected. The caller frees
 * the sentence. */
char *test_sentence(const VariableTest *test, const char *const *names, bool is_one_of_several);

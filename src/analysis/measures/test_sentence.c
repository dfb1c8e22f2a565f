#include "analysis/measures/test_sentence.h"

#define ALPHA 0.05

TestNames test_names(Design design)
{
    static const TestNames names[DESIGNS] = {
        [DESIGN_PAIRED] = {"paired t", "Wilcoxon", "dz", "W"},
        [DESIGN_INDEPENDENT] = {"Welch t", "Mann-Whitney", "d", "U"},
        [DESIGN_REPEATED_MEASURES] = {"repeated-measures ANOVA", "Friedman", "ηₚ²", "χ²"},
        [DESIGN_ONE_WAY] = {"ANOVA", "Kruskal-Wallis", "η²", "H"},
    };
    return names[design];
}

static bool is_anova(const MeanTest *test)
{
    return test->design == DESIGN_REPEATED_MEASURES || test->design == DESIGN_ONE_WAY;
}

/* With two decimals, but none from 10,000 on and two digits of a number below 0.1. */
static SmallString figure(double number, ColumnFormat format)
{
    number *= format == FORMAT_PERCENT ? 100 : 1;
    if (fabs(number) >= 1e4 && fabs(number) < 1e18)
        return text_count(llround(number));
    bool is_small = fabs(number) < 0.1 && fabs(number) >= 1e-8;
    return small_printf("%.*f", is_small ? 1 - (int)floor(log10(fabs(number))) : 2, number);
}

/* Of a number that cannot exceed 1, and so is written without its leading zero. */
static SmallString fraction(double number, int decimals)
{
    SmallString text = small_printf("%.*f", decimals, number);
    return small_printf("%s", text.text + (*text.text == '0'));
}

static SmallString p_text(double p)
{
    if (p < 0.001 || p > 0.999)
        return small_printf(p < 0.001 ? "p < .001" : "p > .999");
    return small_printf("p = %s", fraction(p, 3).text);
}

SmallString test_statistic_text(const MeanTest *test)
{
    if (isnan(test->statistic))
        return (SmallString){""};
    if (is_anova(test))
        return small_printf("F(%.0f, %.0f) = %.2f", test->df, test->df_error, test->statistic);
    return small_printf("t(%.*f) = %.2f", test->design == DESIGN_PAIRED ? 0 : 1, test->df,
                        test->statistic);
}

SmallString test_effect_text(const MeanTest *test)
{
    if (isnan(test->effect))
        return (SmallString){""};
    return small_printf("%s = %s", test_names(test->design).effect,
                        is_anova(test) ? fraction(test->effect, 2).text
                                       : small_printf("%.2f", test->effect).text);
}

SmallString test_interval_text(const MeanTest *test, ColumnFormat format)
{
    if (isnan(test->ci_low + test->ci_high))
        return (SmallString){""};
    if (is_anova(test))
        return small_printf("[%s, %s]", fraction(test->ci_low, 2).text,
                            fraction(test->ci_high, 2).text);
    return small_printf("[%s, %s]", figure(test->ci_low, format).text,
                        figure(test->ci_high, format).text);
}

/* "Typical (M = 172.21, SD = 110.75)". The caller frees it. */
static char *describe_group(const VariableTest *test, const char *const *names, size_t group)
{
    DataSample sample = variable_test_sample(test, group);
    ColumnFormat format = test->variable->column.format;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (M = %s", names[group], figure(sample_mean(sample), format).text);
    if (sample.count > 1)
        g_string_append_printf(text, ", SD = %s", figure(sample_sd(sample), format).text);
    if (test->test.design == DESIGN_INDEPENDENT || test->test.design == DESIGN_ONE_WAY)
        g_string_append_printf(text, ", n = %zu", sample.count);
    return g_string_free(g_string_append_c(text, ')'), false);
}

static void append_subject(GString *sentence, const Variable *variable)
{
    g_string_append(sentence, variable->noun);
    if (!g_str_equal(variable->noun, variable->column.key)) /* an attribute keeps its spelling */
        *sentence->str = g_ascii_toupper(*sentence->str);
    if (variable->column.format == FORMAT_PERCENT)
        g_string_append(sentence, " (%)");
    else if (variable->unit)
        g_string_append_printf(sentence, " (%s)", variable->unit);
}

char *test_sentence(const VariableTest *test, const char *const *names, bool is_one_of_several)
{
    const MeanTest *means = &test->test;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
    for (size_t group = 0; group < test->groups; group++)
        g_ptr_array_add(groups, describe_group(test, names, group));
    g_autofree char *all = text_list(groups, " and ");
    GString *sentence = g_string_new(NULL);
    append_subject(sentence, test->variable);
    if (isnan(means->p)) {
        g_string_append_printf(sentence,
                               " has too few values, or varies too little, for a "
                               "parametric test between %s.",
                               all);
        return g_string_free(sentence, false);
    }
    if (test->p_adjusted >= ALPHA)
        g_string_append_printf(sentence, " did not differ significantly between %s", all);
    else if (is_anova(means))
        g_string_append_printf(sentence, " differed between %s", all);
    else
        g_string_append_printf(sentence, " was %s for %s than for %s",
                               means->statistic > 0 ? "higher" : "lower",
                               (const char *)groups->pdata[0], (const char *)groups->pdata[1]);
    g_string_append_printf(sentence, ", %s, %s%s", test_statistic_text(means).text,
                           is_one_of_several ? "Holm-adjusted " : "",
                           p_text(test->p_adjusted).text);
    if (!isnan(means->epsilon))
        g_string_append_printf(
            sentence, " (Greenhouse-Geisser ε = %s, %s%s)", fraction(means->epsilon, 2).text,
            is_one_of_several ? "unadjusted " : "", p_text(means->p_corrected).text);
    g_string_append_printf(sentence, ", %s", test_effect_text(means).text);
    SmallString interval = test_interval_text(means, test->variable->column.format);
    if (*interval.text)
        g_string_append_printf(sentence, ", 95%% CI %s%s",
                               is_anova(means) ? "" : "of the difference ", interval.text);
    return g_string_free(g_string_append_c(sentence, '.'), false);
}

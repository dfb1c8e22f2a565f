#include "tests/support/test.h"

#include "lexicon/surprise.h"

static size_t count_occurrences(const Symbol *atoms, size_t length, const Symbol *wanted,
                                size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i + size <= length;) {
        bool found = memcmp(atoms + i, wanted, size * sizeof *wanted) == 0;
        count += found;
        i += found ? size : 1;
    }
    return count;
}

TEST(independent_keystrokes_occur_as_often_as_expected)
{
    enum { LENGTH = 400000 };
    static const char *const names[] = {"KeyDown_a", "KeyUp_a", "KeyDown_b", "KeyUp_b"};
    g_autoptr(StringTable) table = string_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        string_table_add(table, names[i]);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Symbol *atoms = g_new0(Symbol, LENGTH);
    for (size_t i = 0; i < LENGTH; i += 2) {
        atoms[i] = g_rand_double(random) < 0.7 ? 0 : 2;
        atoms[i + 1] = atoms[i] + 1;
    }
    g_autoptr(ChanceModel) model = chance_model_new(table, MODALITY_KEYBOARD);
    chance_model_add(model, atoms, LENGTH);
    /* "aaa" and "aba" overlap themselves. */
    static const Symbol words[][6] = {{0, 1, 0, 1, 0, 1}, {0, 1, 2, 3, 0, 1}, {2, 3, 2, 3, 0, 1}};
    for (size_t w = 0; w < G_N_ELEMENTS(words); w++)
        for (size_t size = 2; size <= 6; size += 2)
            g_assert_cmpfloat_with_epsilon(
                exp(chance_model_log_expected(model, words[w], size)) /
                    (double)count_occurrences(atoms, LENGTH, words[w], size),
                1, 0.03);
}

TEST(surprise_is_a_signed_log_likelihood_ratio)
{
    g_assert_cmpfloat_with_epsilon(surprise_bits(10, log(10)), 0, 1e-9);
    g_assert_cmpfloat_with_epsilon(surprise_bits(20, log(10)), 5.573, 1e-3);
    g_assert_cmpfloat_with_epsilon(surprise_bits(5, log(10)), -2.213, 1e-3);
    g_assert_true(isfinite(surprise_bits(2, -5000)));
}

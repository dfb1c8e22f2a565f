/* The splitting of lines in place agrees with libcsv. */
#include "import/table/cell_splitter.h"
#include "tests/support/test.h"

TEST(random_lines_split_as_libcsv_splits_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    CellSplitter fast;
    CellSplitter plain;
    splitter_init(&fast);
    splitter_init(&plain);
    for (int round = 0; round < 50000; round++) {
        char line[16] = {0};
        size_t length = (size_t)g_rand_int_range(random, 1, sizeof line);
        for (size_t i = 0; i < length; i++)
            line[i] = "a \",,\""[g_rand_int_range(random, 0, 6)];
        bool closes = splitter_split_copy(&plain, line, length);
        if (strchr(line, '"'))
            g_assert_cmpint(splitter_split_quoted(&fast, line, length, NULL, false, NULL), ==,
                            closes);
        else
            splitter_split_plain(&fast, line, length);
        g_assert_true(!closes || fast.count == plain.count);
        for (size_t i = 0; closes && i < plain.count; i++)
            assert_is(fast.cells[i], plain.cells[i]);
    }
    splitter_clear(&fast);
    splitter_clear(&plain);
}

#include "data/row_sorter.h"
#include "tests/support/test.h"
#include "util/random.h"

enum { DIGITS = 10 };

TEST(sorts_stably_wherever_it_is_stopped)
{
    for (size_t count = 0; count < 70; count++) {
        Random random = {count};
        g_autoptr(Table) table = table_new("digits", COLUMNS(COLUMN("digit")));
        for (size_t row = 0; row < count; row++)
            table_add(table, VALUES(value_int(random_below(&random, DIGITS))));
        g_autoptr(RowSorter) arranger = row_sorter_new(table, (SortFilter){"[^3]", 0, false}, NULL);
        g_autoptr(GArray) rows = NULL;
        while (!rows)
            rows = row_sorter_advance(arranger, 1 + random_below(&random, 9));
        size_t place = 0;
        for (int64_t digit = DIGITS - 1; digit >= 0; digit--) {
            for (size_t row = 0; digit != 3 && row < count; row++) {
                if (table_cell(table, row, 0).integer == digit)
                    g_assert_cmpuint(g_array_index(rows, size_t, place++), ==, row);
            }
        }
        g_assert_cmpuint(rows->len, ==, place);
    }
}

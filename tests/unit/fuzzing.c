/* Each parser, on its seeds, on what fuzzing has found, and on seeded changes to those. */
#include "tests/fuzz/targets.h"

#include "tests/support/test.h"
#include "util/random.h"

#include <glob.h>

enum { BYTES_FOR_A_SEED = 200000, MAX_CHANGES = 150 };

static void change(GString *text, Random *random)
{
    static const char *const pieces[] = {
        "\"", ",", "\n", "{", "]", "<", "\\", "-", "1e308", "99999999999999999999", "\xff", "null"};
    size_t at = random_below(random, (uint32_t)text->len + 1);
    size_t length = random_below(random, (uint32_t)MIN(text->len - at, 40) + 1);
    switch (random_below(random, 4)) {
    case 0:
        g_string_erase(text, (gssize)at, (gssize)length);
        break;
    case 1:
        g_string_insert_len(text, random_below(random, (uint32_t)text->len + 1), text->str + at,
                            (gssize)length);
        break;
    case 2:
        g_string_insert(text, (gssize)at, pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        break;
    default:
        g_string_truncate(text, text->len - length);
    }
}

TEST(no_parser_breaks_on_changed_seeds)
{
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        glob_t seeds = {0};
        glob(format(SOURCE_FOLDER "/tests/fuzz/seeds/%s/*", target->name), 0, NULL, &seeds);
        if (*target->more_seeds)
            glob(format(SOURCE_FOLDER "/%s", target->more_seeds), GLOB_APPEND, NULL, &seeds);
        g_assert_cmpuint(seeds.gl_pathc, >, 0);
        for (size_t i = 0; i < seeds.gl_pathc; i++) {
            g_autofree char *seed = NULL;
            size_t size = 0;
            g_assert_true(g_file_get_contents(seeds.gl_pathv[i], &seed, &size, NULL));
            Random random = {size};
            for (size_t round = 0; round <= MIN(BYTES_FOR_A_SEED / (size + 1), MAX_CHANGES);
                 round++) {
                g_autoptr(GString) text = g_string_new_len(seed, (gssize)size);
                for (size_t changes = round ? 1 + round % 3 : 0; changes > 0; changes--)
                    change(text, &random);
                target->run(text->str, text->len);
            }
        }
        globfree(&seeds);
    }
}

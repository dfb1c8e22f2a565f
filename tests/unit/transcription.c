#include "lexicon/transcription.h"
#include "tests/support/test.h"

enum { MAX_LENGTH = 14 };

/* Levenshtein's distance by the whole table. */
static size_t plain_distance(const char *a, const char *b)
{
    size_t table[MAX_LENGTH + 1][MAX_LENGTH + 1] = {{0}};
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            table[i][k] = i + k;
            if (i == 0 || k == 0)
                continue;
            size_t by_gap = MIN(table[i - 1][k], table[i][k - 1]) + 1;
            table[i][k] = MIN(by_gap, table[i - 1][k - 1] + (a[i - 1] != b[k - 1]));
        }
    }
    return table[a_length][b_length];
}

static void draw_text(GRand *chance, char *text, int least)
{
    int length = g_rand_int_range(chance, least, MAX_LENGTH + 1);
    for (int i = 0; i < length; i++)
        text[i] = (char)('a' + g_rand_int_range(chance, 0, 3));
    text[length] = '\0';
}

TEST(the_error_rate_is_levenshtein_s_distance_over_the_longer_length)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        char a[MAX_LENGTH + 1] = "";
        char b[MAX_LENGTH + 1] = "";
        draw_text(chance, a, round % 2);
        draw_text(chance, b, 1 - round % 2);
        g_autoptr(GArray) presented = transcription_from_text(a);
        g_autoptr(GArray) transcribed = transcription_from_text(b);
        g_assert_cmpfloat(transcription_error_rate(presented, transcribed), ==,
                          (double)plain_distance(a, b) / (double)MAX(strlen(a), strlen(b)));
    }
}

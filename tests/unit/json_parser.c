/* The JSON parser's arena and its quick reading of integers. */
#include "util/json_parser.h"

#include "tests/support/test.h"

#include <math.h>

TEST(integers_are_read_as_strtod_reads_them)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        char text[24] = {0};
        for (int i = g_rand_int_range(random, 1, 20); i-- > 0;)
            text[i] = "012345678901234567890123456789-.e"[g_rand_int_range(random, 0, 33)];
        char *end = NULL;
        double expected = g_ascii_strtod(text, &end);
        double number = json_number(&(Json){JSON_SCALAR, .text = text});
        g_assert_true(*end || !isfinite(expected) ? isnan(number) : number == expected);
    }
}

static void ignore_start(JsonType type G_GNUC_UNUSED, size_t depth G_GNUC_UNUSED,
                         void *data G_GNUC_UNUSED)
{
}

static JsonVerdict extract_objects(const Json *value, size_t depth G_GNUC_UNUSED,
                                   void *data G_GNUC_UNUSED)
{
    return value->type == JSON_OBJECT ? JSON_EXTRACT : JSON_KEEP;
}

TEST(an_extracted_value_frees_its_room_and_spares_its_neighbours)
{
    g_autofree char *large = g_strnfill(200000, 'x');
    const char *text = format("[\"a\",{\"k\":[1,\"%s\"]},\"%s\",{\"k\":2},null]", large, large);
    JsonOptions options = {
        .max_depth = 3, .max_values = 6, .on_start = ignore_start, .on_end = extract_objects};
    g_autoptr(Json) list = json_parse_with(text, strlen(text), options);
    g_assert_cmpuint(json_length(list), ==, 5);
    assert_is(json_text(json_item(list, 0)), "a");
    g_assert_true(json_was_extracted(json_item(list, 1)));
    assert_is(json_text(json_item(list, 2)), large);
    g_assert_false(json_was_extracted(json_item(list, 4)));
    options.on_end = NULL;
    g_assert_null(json_parse_with(text, strlen(text), options));
}

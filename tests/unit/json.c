/* The JSON tree, and the names that a model's JSON files may use as paths. */
#include "util/json.h"

#include "hub/cache.h"
#include "tests/support/test.h"

TEST(strict_json_accessors_check_types_and_letter_case)
{
    g_autoptr(Json) json =
        json_parse("{\"a\": {\"n\": 12, \"s\": \"12\", \"t\": true}, \"ab\": [null]}");
    g_assert_cmpuint(json_count_at(json, "a/n", 0), ==, 12);
    g_assert_cmpuint(json_count_at(json, "a/s", 7), ==, 7);
    g_assert_cmpuint(json_count_at(json, "A/n", 7), ==, 7);
    g_assert_null(json_string_at(json, "a/n", NULL));
    g_assert_true(json_bool_at(json, "a/t", false));
    g_assert_false(json_bool_at(json, "a/n", false));
    g_assert_true(json_is(json_child(json_at(json, "ab"), 0), JSON_NULL));
    g_assert_null(json_at(json, "ab/0"));
    g_assert_cmpfloat(json_number(json_member(json_member(json, "A"), "S")), ==, 12);
}

TEST(a_json_count_is_a_whole_number_that_fits_an_int)
{
    g_autoptr(Json) json = json_parse("[-1, 1.5, 1e2, 2147483648, 2147483647]");
    for (size_t i = 0; i < 4; i++)
        g_assert_cmpuint(json_count_at(json_child(json, i), "", 7), ==, 7);
    g_assert_cmpuint(json_count_at(json_child(json, 4), "", 7), ==, INT32_MAX);
}

TEST(malformed_or_too_deep_json_gives_no_tree)
{
    const char *const texts[] = {"", "{\"a\":", "{\"a\": [1}", "{} {}", "\"\xff\""};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_null(json_parse(texts[i]));
    g_autofree char *deep = g_strnfill(200000, ']');
    memset(deep, '[', 100000);
    g_assert_null(json_parse(deep));
}

TEST(a_plain_name_cannot_leave_its_folder)
{
    g_assert_true(hub_is_plain_name("model-00001-of-00003.safetensors"));
    const char *const names[] = {"", "..", "-a", "a/b", "a\n", "a\xff/b"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_false(hub_is_plain_name(names[i]));
}

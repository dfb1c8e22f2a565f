/* Keys, numbers and times as loggers and spreadsheets spell them. */
#include "import/event_names.h"
#include "tests/support/test.h"
#include "util/number_parser.h"
#include "util/time_parser.h"

TEST(keys_get_their_dom_names)
{
    static const char *const cases[][2] = {
        {"SPACE", "Space"},
        {"spacebar", "Space"},
        {"Key.space", "Space"},
        {" ", "Space"},
        {"Back", "Backspace"},
        {"BKSP", "Backspace"},
        {"LShiftKey", "Shift"},
        {"ShiftRight", "Shift"},
        {"D1", "1"},
        {"Digit1", "1"},
        {"NumPad1", "1"},
        {"Oemcomma", ","},
        {"A", "a"},
        {"KeyA", "a"},
        {"'a'", "a"},
        {"É", "é"},
        {"Return", "Enter"},
        {"f5", "F5"},
        {"Left", "ArrowLeft"},
        {"AudioVolumeUp", "AudioVolumeUp"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(kept(key_canonical(cases[i][0], false)), cases[i][1]);
    assert_is(kept(key_canonical("65", true)), "a");
    assert_is(kept(key_canonical("8", true)), "Backspace");
    assert_is(kept(key_canonical("8", false)), "8");
}

static const char *parsed(const char *text, char decimal)
{
    ParsedNumber parts;
    return number_parse(text, decimal, &parts)
               ? format("%.15g", (double)parts.whole + parts.fraction)
               : "no";
}

TEST(numbers_take_either_decimal_mark)
{
    assert_is(parsed("1,234.5", '.'), "1234.5");
    assert_is(parsed("1.234,5", ','), "1234.5");
    assert_is(parsed("1 234 567", '.'), "1234567");
    assert_is(parsed("−0.25", '.'), "-0.25");
    assert_is(parsed("1.5E+3", '.'), "1500");
    assert_is(parsed("1,23", '.'), "no");
    assert_is(parsed("12px", '.'), "no");
    assert_is(parsed("99999999999999999999", '.'), "no");
}

static const char *read_time(const char *text, DateOrder order)
{
    TimeParser clock = {.decimal = '.', .unit_ns = 1000000, .date_order = order};
    int64_t time_us = 0;
    g_autoptr(GError) error = NULL;
    return time_parser_read(&clock, text, &time_us, &error) ? format("%ld", time_us)
                                                            : format("%s", error->message);
}

TEST(one_moment_has_many_spellings)
{
    static const char *const spellings[] = {
        "1741082401250",           "2025-03-04T10:00:01.25Z", "2025-03-04 11:00:01,250+01:00",
        "04/03/2025 10:00:01.250", "4 Mar 2025 10:00:01.250", "March 4, 2025 10:00:01.250 AM"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        assert_is(read_time(spellings[i], DATES_DAY_FIRST), "1741082401250000");
    assert_is(read_time("03/04/2025 10:00:01.250", DATES_MONTH_FIRST), "1741082401250000");
}

TEST(doubtful_times_are_refused)
{
    assert_has(read_time("03/04/2025 10:00:01", DATES_UNKNOWN), "--dates");
    assert_is(read_time("12:61:03", DATES_UNKNOWN), "is not a time");
    assert_is(read_time("2025-02-30 10:00", DATES_UNKNOWN), "is not a date");
    assert_has(read_time("1.74108E+12", DATES_UNKNOWN), "lost its last digits");
}

TEST(times_of_day_run_past_midnight)
{
    TimeParser clock = {.decimal = '.'};
    int64_t before = 0;
    int64_t after = 0;
    g_assert_true(time_parser_read(&clock, "23:59:59", &before, NULL) &&
                  time_parser_read(&clock, "00:00:01", &after, NULL));
    g_assert_cmpint(after - before, ==, 2000000);
}

#include "tests/support/test.h"
#include "util/number_parser.h"
#include "util/time_parser.h"

/* The time in UTC, or the error's message. */
static const char *read_with(TimeParser *parser, const char *text)
{
    int64_t time_us = 0;
    g_autoptr(GError) error = NULL;
    time_parser_observe_timestamp(parser, text);
    if (!time_parser_read(parser, text, &time_us, &error))
        return format("%s", error->message);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) time = g_date_time_add(epoch, time_us);
    return kept(g_date_time_format_iso8601(time));
}

static const char *read_date(const char *text)
{
    return read_with(&(TimeParser){.decimal = '.'}, text);
}

TEST(each_tool_has_its_own_way_to_write_a_date)
{
    static const char *const spellings[] = {
        "Mon, 23 Sep 2024 15:04:05 +0200",
        "23 Sep 2024 09:04:05 EDT",
        "2024-09-23 13:04:05 UTC",
        "2024-09-23 13:04:05+00",
        "2024-09-23T15:04:05.0000000+02:00",
        "2024-09-23 15:04:05 +0200 CEST",
        "2024-09-23T15:04:05+02:00[Europe/Oslo]",
        "2024-09-23 18:34:05 Asia/Kolkata",
        "2024-09-23 18:34:05 UTC+5:30",
        "2024-09-23_13-04-05",
        "20240923T130405Z",
        "9/23/2024 3:04:05 PM +02:00",
        "9/23/24, 1:04:05\u202fPM",
        "/Date(1727096645000+0200)/",
        "Mon Sep 23 15:04:05 CEST 2024",
        "Mon Sep 23 13:04:05 2024",
        "Mon Sep 23 13:04:05 +0000 2024",
        "Mon Sep 23 2024 06:04:05 GMT-0700 (heure d’été du Pacifique)",
        "Monday, September 23rd, 2024 at 1:04:05 p.m.",
        "23 Sept 2024, 13:04:05",
        "23/Sep/2024:08:04:05 -0500",
        "23SEP2024:13:04:05",
        "23-SEP-24 01.04.05.000000 PM",
        "23.9.2024 13.04.05",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        assert_is(format("%s is %s", spellings[i], read_date(spellings[i])),
                  format("%s is 2024-09-23T13:04:05Z", spellings[i]));
}

TEST(a_doubtful_zone_is_named)
{
    assert_has(read_date("2024-09-23 13:04:05 IST"), "time zone IST");
    assert_has(read_date("2024-09-23 13:04:05 Atlantis/Harbour"), "database");
    assert_is(read_date("2024-09-23 13:04:05 Europe/../UTC"), "is not a time");
    assert_is(read_date("2024-09-23 13:04:05 soon"), "is not a time");
    assert_is(read_date("3 items 2024"), "is not a time");
}

TEST(the_hour_that_comes_twice_keeps_its_order)
{
    TimeParser parser = {.decimal = '.'};
    assert_is(read_with(&parser, "2024-10-27 01:59:00 Europe/Oslo"), "2024-10-26T23:59:00Z");
    assert_is(read_with(&parser, "2024-10-27 02:50:00 Europe/Oslo"), "2024-10-27T00:50:00Z");
    assert_is(read_with(&parser, "2024-10-27 02:01:00 Europe/Oslo"), "2024-10-27T01:01:00Z");
}

TEST(the_fast_paths_agree_with_the_plain_ones)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    TimeParser parser = {.decimal = '.'};
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new_offset(900 * g_rand_int_range(random, -40, 50));
        g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
        g_autoptr(GDateTime) utc =
            g_date_time_add(epoch, (int64_t)g_rand_double_range(random, 0, 4e15));
        g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
        const char *expected = kept(g_date_time_format_iso8601(utc));
        assert_is(read_with(&parser, kept(g_date_time_format_iso8601(local))), expected);
        assert_is(read_with(&parser, kept(g_date_time_format(local, "%d %b %Y %T.%f %z"))),
                  expected);

        const char *digits = format("%.0f", g_rand_double(random) * (double)(1ULL << i % 64) * 2);
        ParsedNumber fast = {0};
        ParsedNumber plain = {0};
        g_assert_cmpint(number_parse(digits, '.', &fast), ==,
                        number_parse_any(digits, '.', &plain));
        g_assert_cmpint(fast.whole, ==, plain.whole);
    }
}

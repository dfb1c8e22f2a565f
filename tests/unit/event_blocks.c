/* Blocks of events, and the JSON values and properties in them. */
#include "store/event_block.h"

#include "data/properties.h"
#include "tests/support/test.h"
#include "util/json.h"
#include "util/json_scalars.h"
#include "util/random.h"
#include "util/spill_arena.h"

static double some_real(Random *random)
{
    double unit = random_unit(random) * random_unit(random);
    switch (random_below(random, 5)) {
    case 0:
        return random_below(random, 4000) - 2000.0;
    case 1:
        return random_below(random, 2000000) / 1000.0;
    case 2:
        return -1920 * unit;
    case 3:
        return unit * pow(10, random_below(random, 600) - 300.0);
    default:
        return unit;
    }
}

static const char *some_text(Random *random)
{
    static const char *const texts[] = {NULL, "a", "null", "\"],[\\", "é\n\t\x01", "", "\\u0041"};
    return texts[random_below(random, G_N_ELEMENTS(texts))];
}

TEST(a_number_comes_back_exactly_and_strtod_agrees)
{
    Random random = {1};
    for (int i = 0; i < 200000; i++) {
        double written = some_real(&random);
        char text[JSON_NUMBER_BYTES + 1];
        *json_put_real(text, written) = '\0';
        double read = NAN;
        g_assert_cmpint(*json_take_real(text, &read), ==, '\0');
        g_assert_cmpfloat(g_ascii_strtod(text, NULL), ==, written);
        g_assert_cmpfloat(read, ==, written);
    }
}

TEST(a_block_gives_back_its_events_and_is_json)
{
    enum { COUNT = 300 };
    Random random = {2};
    BlockOrigin origin = {1700000000000000, 7};
    Event events[COUNT];
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < COUNT; i++) {
        events[i] =
            (Event){i % 9 ? (int64_t)random_below(&random, 1000) * 3000000000000 - 5 : NO_TIME,
                    i % 2 ? some_real(&random) : NAN,
                    i % 3 ? some_real(&random) : NAN,
                    random_below(&random, EVENT_KINDS),
                    "name",
                    some_text(&random),
                    some_text(&random),
                    some_text(&random),
                    {i % 5 ? 0 : 0.1F, i % 5 ? 0 : 3, 0},
                    i % 4 ? 7 : 9,
                    i % 7 ? NULL : "[1.5,\"]\\\"\",\"\"]"};
        event_block_append(text, origin, &events[i]);
    }
    g_string_append_c(text, ']')->str[0] = '[';
    g_autoptr(Json) json = json_parse(text->str);
    g_assert_cmpuint(json_length(json), ==, COUNT);
    for (size_t cut = 0; cut < 400; cut++) {
        g_autofree char *damaged = g_strndup(text->str, cut);
        g_assert_false(event_block_read(damaged, origin, (Event[COUNT]){0}, COUNT));
    }
    Event read[COUNT];
    g_assert_true(event_block_read(text->str, origin, read, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        g_assert_cmpint(read[i].time_us, ==, events[i].time_us);
        g_assert_true(read[i].x == events[i].x || (isnan(read[i].x) && isnan(events[i].x)));
        g_assert_true(read[i].y == events[i].y || (isnan(read[i].y) && isnan(events[i].y)));
        g_assert_cmpint(read[i].kind, ==, events[i].kind);
        assert_is(read[i].role, events[i].role);
        assert_is(read[i].label, events[i].label);
        assert_is(read[i].value, events[i].value);
        assert_is(read[i].properties, events[i].properties);
        g_assert_cmpfloat(read[i].target.size, ==, events[i].target.size);
        g_assert_cmpuint(read[i].file, ==, events[i].file);
    }
}

TEST(a_property_is_a_number_only_if_that_loses_nothing)
{
    static const char *const values[] = {"12",  "-0,5", "007", "1e5",
                                         "1.5", "1,",   "",    "1234567890123456"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        properties_append(text, values[i], ',');
    assert_is(properties_close(text),
              "[12,-0.5,\"007\",\"1e5\",\"1.5\",\"1,\",\"\",\"1234567890123456\"]");
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    assert_is(properties_extend("[\",\"]", "[\"\",2,\"c\"]", strings), "[\",\",2,\"c\"]");
    assert_is(properties_extend("[1,2]", "[\"\"]", strings), "[1,2]");
}

TEST(an_arena_keeps_what_has_left_memory)
{
    enum { PIECES = 80, PIECE_BYTES = 1 << 20 };
    g_autoptr(SpillArena) arena = spill_arena_new();
    char *pieces[PIECES];
    for (int i = 0; i < PIECES; i++)
        pieces[i] = memset(spill_arena_allocate(arena, PIECE_BYTES), i, PIECE_BYTES);
    spill_arena_trim(arena);
    for (int i = 0; i < PIECES; i++)
        g_assert_cmpint(pieces[i][0] + pieces[i][PIECE_BYTES - 1], ==, i + i);
}

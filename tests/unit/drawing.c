#include "data/privacy.h"
#include "render/chart.h"
#include "render/text_output.h"
#include "tests/support/test.h"

static const char *as_text(const Canvas *canvas, TerminalCaps look)
{
    GString *text = g_string_new(NULL);
    for (int y = 0; y < canvas->height; y++)
        canvas_append_row(canvas, y, look, text);
    return kept(g_strchomp(g_string_free(text, false)));
}

static const char *written(const char *text, int width, TextStyle lettering)
{
    g_autoptr(Canvas) canvas = canvas_new(width);
    canvas_write(canvas, 0, 0, width, lettering, text);
    return as_text(canvas, (TerminalCaps){0});
}

TEST(text_is_cut_and_wrapped_by_its_width_on_a_terminal)
{
    assert_is(written("日本語のログ", 7, (TextStyle){0}), "日本語…");
    assert_is(written("cafe\u0301", 4, (TextStyle){0}), "cafe\u0301");
    assert_is(written("one two three", 8, (TextStyle){.wrap = true}), "one two\nthree");
    assert_is(written("abcdefgh", 3, (TextStyle){.wrap = true}), "abc\ndef\ngh");
    assert_is(written("a «b» c", 5, (TextStyle){.marked = true}), "a b c");
}

TEST(control_characters_never_reach_the_terminal)
{
    assert_is(written("a\033[2Jb\xc2\x9b\xff\tc", 20, (TextStyle){0}), "a�[2Jb�� c");
}

TEST(half_a_wide_character_is_never_left)
{
    g_autoptr(Canvas) canvas = canvas_new(6);
    canvas_text(canvas, 0, 0, 6, STYLE_PLAIN, "日本語");
    canvas_put(canvas, 3, 0, STYLE_PLAIN, 'x');
    assert_is(as_text(canvas, (TerminalCaps){0}), "日 x語");
    g_autoptr(Canvas) part = canvas_new(4);
    canvas_copy(part, (Rect){0, 0, 4, 1}, canvas, 1, 0);
    assert_is(as_text(part, (TerminalCaps){0}), "  x");
}

TEST(a_long_name_keeps_both_its_ends)
{
    g_autoptr(Canvas) canvas = canvas_new(12);
    canvas_name(canvas, 0, 0, 12, STYLE_PLAIN, "checkout with a popup");
    canvas_name(canvas, 0, 1, 12, STYLE_PLAIN, "checkout");
    canvas_name(canvas, 0, 2, 7, STYLE_PLAIN, "日本語の名前");
    assert_is(as_text(canvas, (TerminalCaps){0}), "checko…popup\ncheckout\n日本…前");
}

TEST(ascii_stands_in_for_our_signs)
{
    g_autoptr(Canvas) canvas = canvas_new(20);
    canvas_text(canvas, 0, 0, 20, STYLE_PLAIN, "┌─ a↓ █⣿ 日é");
    assert_is(as_text(canvas, (TerminalCaps){.ascii = true}), "+- av ## ???");
}

TEST(tables_align_numbers_and_draw_bars)
{
    g_autoptr(Result) result = result_new();
    Table *table = result_add_table(
        result, NULL,
        COLUMNS(COLUMN("name"), COLUMN("hidden", .use = USE_DATA), COLUMN("count", FORMAT_COUNT)));
    table->chart = (Chart){.kind = CHART_BARS, .label = "name", .value = "count"};
    table_add(table, VALUES(value_text("a"), value_int(1), value_int(16000)));
    table_add(table, VALUES(value_text("b"), value_int(2), value_int(5000)));
    g_autoptr(Canvas) canvas = text_output_draw(result, 21);
    assert_is(as_text(canvas, (TerminalCaps){0}),
              "name   count\na     16,000 ████████\nb      5,000 ██▌");
}

TEST(violins_know_their_range_and_median)
{
    g_autoptr(Table) table = table_new(
        NULL, COLUMNS(COLUMN("panel"), COLUMN("violin"), COLUMN("value"), COLUMN("weight")));
    table->chart = (Chart){.kind = CHART_VIOLINS, "panel", "violin", "value", "weight"};
    static const int lengths[][2] = {{2, 5}, {4, 4}, {9, 1}};
    for (size_t i = 0; i < 3; i++)
        table_add(table, VALUES(value_text("keys"), value_int(300), value_int(lengths[i][0]),
                                value_int(lengths[i][1])));
    g_autoptr(GArray) panels = violins_read(table);
    const Violin *violin = &g_array_index(g_array_index(panels, ViolinPanel, 0).violins, Violin, 0);
    assert_is(format("%g %g %g", violin->min, violin->median, violin->max), "2 3 9");
    g_assert_cmpfloat(violin_width(violin, 0), >, 3 * violin_width(violin, 1));
}

TEST(addresses_and_long_numbers_are_masked)
{
    g_autoptr(Pattern) pattern = privacy_pattern();
    static const char *const cases[][2] = {
        {"to ann.b@example.org now", "to ••• now"},
        {"card 4111 1111 1111 1111.", "card •••."},
        {"call 555-867-5309", "call •••"},
        {"zip 90028 on 2025-03-04", "zip 90028 on 2025-03-04"},
        {"009cc066-87b2-4ebb-ad8f-412345678901", "009cc066-87b2-4ebb-ad8f-412345678901"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_is(kept(pattern_replace(pattern, cases[i][0], MASK)), cases[i][1]);
}

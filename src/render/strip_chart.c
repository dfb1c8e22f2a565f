#include "render/strip_chart.h"

enum { MAX_LETTERS = 24 };

/* A name's first letters and digits. */
typedef struct {
    gunichar letters[MAX_LETTERS];
    bool starts_word[MAX_LETTERS];
    size_t count;
} NameLetters;

static NameLetters letters_of(const char *name)
{
    NameLetters found = {0};
    for (gunichar before = ' '; *name && found.count < MAX_LETTERS;) {
        gunichar letter = text_next_char(&name);
        if (g_unichar_isalnum(letter)) {
            found.starts_word[found.count] =
                !g_unichar_isalnum(before) ||
                (g_unichar_islower(before) && !g_unichar_islower(letter));
            found.letters[found.count++] = letter;
        }
        before = letter;
    }
    return found;
}

static bool take_code(StringTable *codes, const char *code)
{
    uint32_t count = codes->count;
    return string_table_add(codes, code) == count;
}

static bool take_pair(StringTable *codes, gunichar first, gunichar second)
{
    char code[16] = "";
    g_unichar_to_utf8(second, code + g_unichar_to_utf8(g_unichar_toupper(first), code));
    return take_code(codes, code);
}

/* Adds the first code that is free: the name if it is short, or its initial with that of a later
 * word, or with any later letter, or a number. */
static void add_code(StringTable *codes, const char *name)
{
    if (*name && g_utf8_strlen(name, -1) <= 3 && take_code(codes, name))
        return;
    NameLetters found = letters_of(name);
    for (size_t i = found.count; i-- > 1;)
        if (found.starts_word[i] &&
            take_pair(codes, found.letters[0], g_unichar_toupper(found.letters[i])))
            return;
    for (size_t i = 1; i < found.count; i++)
        if (take_pair(codes, found.letters[0], g_unichar_tolower(found.letters[i])))
            return;
    for (uint32_t number = codes->count + 1; !take_code(codes, small_printf("#%u", number).text);)
        number++;
}

static GArray *read_runs(StripChart *strips, const char *route)
{
    GArray *runs = g_array_new(false, false, sizeof(StripRun));
    g_autoptr(GString) name = g_string_new(NULL);
    while (*route) {
        size_t length = strcspn(route, STRIP_SEPARATOR);
        g_string_append_len(g_string_truncate(name, 0), route, (gssize)length);
        route += length + (route[length] != '\0');
        uint32_t action = string_table_add(strips->names, name->str);
        if (action == strips->codes->count)
            add_code(strips->codes, name->str);
        if (runs->len == 0 || g_array_index(runs, StripRun, runs->len - 1).action != action)
            g_array_append_vals(runs, &(StripRun){.action = action}, 1);
        g_array_index(runs, StripRun, runs->len - 1).repeats++;
    }
    return runs;
}

StripChart *strip_chart_read(const Table *table)
{
    StripChart *strips = g_new(StripChart, 1);
    *strips = (StripChart){string_table_new(), string_table_new(),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    size_t column = table_column(table, table->chart.value);
    for (size_t row = 0; row < table->row_count; row++)
        g_ptr_array_add(strips->rows,
                        read_runs(strips, table_display(table, row, column, &(SmallString){0})));
    return strips;
}

void strip_chart_free(StripChart *strips)
{
    string_table_free(strips->names);
    string_table_free(strips->codes);
    g_ptr_array_unref(strips->rows);
    g_free(strips);
}

SmallString strip_run_text(const StripChart *strips, StripRun run)
{
    const char *code = strips->codes->items[run.action];
    return run.repeats > 1 ? small_printf("%s×%u", code, run.repeats) : small_printf("%s", code);
}

SmallString strip_rest_text(const GArray *runs, size_t first)
{
    int64_t steps = 0;
    for (size_t i = first; i < runs->len; i++)
        steps += g_array_index(runs, StripRun, i).repeats;
    return small_printf("+%s", text_count(steps).text);
}

#include "base/privacy.h"

#include "base/names.h"

enum { KEYS_OF_A_SECRET = 4, PEOPLE_WHO_SHARE_NO_SECRET = 3 };

Pattern *privacy_pattern(void)
{
    /* Dates and UUIDs are passed over. Search marks may stand inside a match. */
    return pattern_new(
        "(?<![\\p{L}\\d._%+«»-])[\\p{L}\\d._%+«»-]++@[\\p{L}\\d«»-]++(?:\\.[\\p{L}\\d«»-]++)*"
        "|\\b(?:[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"
        "|(?:19|20)\\d\\d-[01]\\d-[0-3]\\d)\\b(*SKIP)(*FAIL)"
        "|«?\\d(?:»?(?:\\)? |[-.)/](?=«?\\d{3})|-)?«?\\d){6,}»?",
        CASE_EXACT, NULL);
}

bool privacy_is_rare(uint64_t participants)
{
    return participants < PEOPLE_WHO_SHARE_NO_SECRET;
}

bool privacy_typing_is_secret(Pattern *pattern, const char *typed, uint64_t participants)
{
    return (g_utf8_strlen(typed, -1) >= KEYS_OF_A_SECRET && privacy_is_rare(participants)) ||
           pattern_matches(pattern, typed);
}

Table *privacy_mask_table(Pattern *pattern, const Table *table)
{
    g_autofree char *title = table->title ? pattern_replace(pattern, table->title, MASK) : NULL;
    Table *masked = table_new(title, (Columns){table->columns, table->column_count});
    masked->bare = table->bare;
    masked->chart = table->chart;
    g_autofree Value *row = g_new(Value, table->column_count);
    g_autoptr(Names) hidden = names_new();
    for (size_t r = 0; r < table->row_count; r++) {
        for (size_t c = 0; c < table->column_count; c++) {
            row[c] = table_cell(table, r, c);
            if (row[c].type != VALUE_TEXT)
                continue;
            g_autofree char *text =
                row[c].secret ? g_strdup(MASK) : pattern_replace(pattern, row[c].text, MASK);
            /* Masked names are numbered, so that they can still be told apart. */
            if (text_among(table->columns[c].key, "session participant group a b shorter") &&
                !table->columns[c].prose && !g_str_equal(text, row[c].text))
                row[c] = table_printf(masked, "%s#%u", text, names_add(hidden, row[c].text) + 1);
            else
                row[c] = table_printf(masked, "%s", text);
        }
        table_add(masked, (Values){row, table->column_count});
    }
    return masked;
}

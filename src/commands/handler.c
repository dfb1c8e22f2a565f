#include "commands/handler.h"

const Option modality_option = {
    .name = "modality",
    OPTION_CHOICE,
    MODALITY_NAMES,
    "which events to read (default: the first of these that the sessions have)"};
const Option top_option = {
    .name = "top", OPTION_COUNT, "N", "list only the first N rows", .min = 1, .max = 1e9};
const Option reveal_option = {.name = "reveal",
                              OPTION_FLAG,
                              NULL,
                              "do not mask what people typed, e-mail addresses or long numbers"};

const Option replace_option = {
    .name = "replace",
    OPTION_FLAG,
    NULL,
    "write over a file that this workspace did not write, or that was edited"};

Value command_link(Table *table, const char *word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *start = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *quoted = text_shell_word(word);
    return table_printf(table, "%s %s%s", start, *word == '-' ? "-- " : "", quoted);
}

Table *fact_table_new(Result *result, const char *title)
{
    Table *facts = result_add_table(
        result, title, COLUMNS(COLUMN("item", .dim = true), COLUMN("value", .long_text = true)));
    facts->no_headings = true;
    return facts;
}

void fact_table_add(Table *facts, const char *name, const char *value)
{
    if (value)
        table_add(facts, VALUES(value_text(name), value_text(value)));
}

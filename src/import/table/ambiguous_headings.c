#include "import/table/ambiguous_headings.h"

#include "util/number_parser.h"
#include "util/text.h"

/* Common roles of ARIA, HTML and desktop toolkits, folded. */
#define ELEMENT_ROLES                                                                              \
    "a button btn pushbutton link hyperlink input textbox textfield textarea edit field "          \
    "searchbox "                                                                                   \
    "password select combobox dropdown listbox listitem option checkbox radio radiobutton switch " \
    "slider menu menuitem tab cell gridcell row page window dialog div span li td img image icon " \
    "text label heading form"

static bool holds_booleans(size_t column, const RawRow *sample, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (column >= sample[i].count || number_is_missing(sample[i].cells[column]))
            continue;
        g_autofree char *lower = g_ascii_strdown(sample[i].cells[column], -1);
        if (!word_in_list(lower, "true false yes no"))
            return false;
        any = true;
    }
    return any;
}

void ambiguous_headings_settle_labels(TableSchema *schema, const RawRow *sample, size_t count)
{
    for (LogField field = 0; field < LABEL_FIELDS; field++) {
        if (!schema_has(schema, field) || schema->ranks[field] < 0 ||
            !holds_booleans(schema->source[field], sample, count))
            continue;
        schema->source[field] = NO_SOURCE;
        for (size_t i = 0; i < schema->columns->len; i++) {
            ColumnMatch match = schema_column(schema, i)->match;
            if (match.field == field &&
                (!schema_has(schema, field) || match.rank < schema->ranks[field]) &&
                !holds_booleans(i, sample, count)) {
                schema->source[field] = i;
                schema->ranks[field] = match.rank;
            }
        }
    }
}

void ambiguous_headings_settle_role(TableSchema *schema, const RawRow *sample, size_t count)
{
    if (!schema_heading_is(schema, FIELD_ROLE, "role tag") || schema->ranks[FIELD_ROLE] < 0 ||
        (schema_has(schema, FIELD_LABEL) && !schema->keeps_action_names))
        return;
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const char *cell = schema_text(schema, &sample[i], FIELD_ROLE);
        g_autofree char *folded = cell ? text_fold(cell) : NULL;
        if (cell && word_in_list(folded, ELEMENT_ROLES))
            return;
        any |= cell != NULL;
    }
    if (any)
        schema->source[FIELD_ROLE] = NO_SOURCE;
}

#include "import/table/missing_values.h"

#include "util/number_parser.h"
#include "util/text.h"

/* A set of markers has a bit for each of these. Letter case matters: Nan is a name. */
static const char *const markers[] = {"\\N", "<NA>", "NaT",  "#N/A",      "(null)", "NULL", "NaN",
                                      "nan", "NA",   "null", "undefined", "None",   "N/A"};

enum {
    NEVER_TEXT = 0x1f,           /* \N to (null) */
    OF_TOOLS = 0x1ff,            /* \N to NA; the rest are words that people type */
    NA = 0x100,                  /* is also North America and Namibia */
    NEVER_A_NAME = 0x7f | 0x600, /* \N to NaN, null and undefined */
    ALL_MARKERS = 0x1fff,
};

typedef enum {
    HOLDS_NOTHING, /* that is read */
    HOLDS_NUMBERS,
    HOLDS_NAMES,  /* of people, tasks, keys, buttons and so on */
    HOLDS_EVENTS, /* names of events or actions */
    HOLDS_LABELS,
    HOLDS_TYPING,
    HOLDS_ANYTHING, /* an attribute or a property */
} Content;

static Content content_of(const TableSchema *schema, size_t column)
{
    const size_t *source = schema->source;
    if (column == source[FIELD_VALUE])
        return HOLDS_TYPING;
    if (column == source[FIELD_EVENT] || column == source[FIELD_ACTION])
        return HOLDS_EVENTS;
    if (column == source[FIELD_LABEL] || column == source[FIELD_INTENTION])
        return HOLDS_LABELS;
    if (column >= schema->columns->len)
        return HOLDS_NOTHING;
    static const LogField numeric[] = {FIELD_SCREEN_WIDTH,
                                       FIELD_SCREEN_HEIGHT,
                                       FIELD_TIME,
                                       FIELD_RELEASE,
                                       FIELD_HOLD,
                                       FIELD_X,
                                       FIELD_Y,
                                       FIELD_SECOND_EYE_X,
                                       FIELD_SECOND_EYE_Y,
                                       FIELD_TARGET_SIZE,
                                       FIELD_TARGET_X,
                                       FIELD_TARGET_Y};
    for (size_t i = 0; i < G_N_ELEMENTS(numeric); i++)
        if (column == source[numeric[i]])
            return HOLDS_NUMBERS;
    for (LogField field = 0; field < FIELDS; field++)
        if (column == source[field])
            return HOLDS_NAMES;
    return schema_column(schema, column)->consumed ? HOLDS_NOTHING : HOLDS_ANYTHING;
}

/* The cell's bit, or 0. */
static unsigned marker_in(const char *cell)
{
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++)
        if (cell[0] == markers[i][0] && cell[1] == markers[i][1] && g_str_equal(cell, markers[i]))
            return 1U << i;
    return 0;
}

/* Whether the row's operation is one of `operations`. */
static bool row_does(const TableSchema *schema, const RawRow *row, const char *operations)
{
    const char *name = schema_text(schema, row, FIELD_ACTION);
    name = name ? name : schema_text(schema, row, FIELD_EVENT);
    return name && word_in_list(schema_operation(schema, name), operations);
}

/* Cases that are called A, B and so on reach NA. */
static unsigned possible_markers(const TableSchema *schema, size_t column)
{
    return schema->of_cases && column == schema->source[FIELD_SESSION] ? ALL_MARKERS & ~NA
                                                                       : ALL_MARKERS;
}

/* The markers that one column of the sample shows to be the file's own. */
static unsigned evidence_in(const TableSchema *schema, size_t column, const RawRow *sample,
                            size_t count)
{
    Content content = content_of(schema, column);
    unsigned found = 0;
    size_t numbers = 0;
    size_t texts = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cell = column < sample[i].count ? sample[i].cells[column] : "";
        unsigned marker = marker_in(cell) & possible_markers(schema, column);
        if (marker && (content != HOLDS_TYPING || row_does(schema, &sample[i], "click hover")))
            found |= marker;
        if (!marker && *cell && content == HOLDS_ANYTHING && texts == 0)
            ++*(number_parse(cell, '.', &(ParsedNumber){0}) ? &numbers : &texts);
    }
    if (content == HOLDS_NUMBERS)
        return found;
    if (content == HOLDS_NOTHING)
        return 0;
    if (schema->missing.writes_empty)
        return found & NEVER_TEXT;
    if (content == HOLDS_NAMES || content == HOLDS_TYPING || (numbers > 0 && texts == 0))
        return found;
    return found & (content == HOLDS_LABELS ? OF_TOOLS : OF_TOOLS & ~NA);
}

/* The markers that mean a missing value in this cell. */
static unsigned markers_for(const TableSchema *schema, const RawRow *row, size_t column)
{
    const MissingValues *missing = &schema->missing;
    switch (content_of(schema, column)) {
    case HOLDS_NOTHING:
    case HOLDS_NUMBERS: /* whose readers know all the markers */
        return 0;
    case HOLDS_NAMES:
        return missing->writes_empty ? missing->own | NEVER_A_NAME : ALL_MARKERS;
    case HOLDS_TYPING:
        return row_does(schema, row, "type select") ? missing->own & OF_TOOLS : missing->own;
    default:
        return missing->own | NEVER_TEXT;
    }
}

void missing_values_blank_cell(TableSchema *schema, const RawRow *row, size_t column)
{
    char *cell = row->cells[column];
    const char *chosen = schema->sink->options->missing;
    if (chosen) {
        if (word_in_list(cell, chosen))
            *cell = '\0';
        return;
    }
    unsigned marker = marker_in(cell) & possible_markers(schema, column);
    if (!marker || !(marker & markers_for(schema, row, column)))
        return;
    if (!(schema->missing.noted & marker))
        event_sink_note(schema->sink, "%s taken as a missing value (--missing)", cell);
    schema->missing.noted |= marker;
    *cell = '\0';
}

void missing_values_infer(TableSchema *schema, const RawRow *sample, size_t count)
{
    MissingValues *missing = &schema->missing;
    const char *chosen = schema->sink->options->missing;
    for (const char *at = chosen; at && *at; at++)
        missing->starts[(unsigned char)*at] = true;
    for (size_t i = 0; !chosen && i < G_N_ELEMENTS(markers); i++)
        missing->starts[(unsigned char)*markers[i]] = true;
    g_autofree bool *marked = g_new0(bool, schema->columns->len + 1);
    bool any = chosen != NULL;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < MIN(sample[i].count, schema->columns->len); k++) {
            const char *cell = sample[i].cells[k];
            missing->writes_empty |= !*cell;
            if (missing->starts[(unsigned char)*cell] && marker_in(cell))
                any = marked[k] = true;
        }
    }
    for (size_t k = 0; k < schema->columns->len; k++)
        if (marked[k])
            missing->own |= evidence_in(schema, k, sample, count);
    for (size_t i = 0; any && i < count; i++)
        missing_values_blank(schema, &sample[i]);
}

#include "import/table/schema_times.h"

#include "import/table/time_units.h"
#include "util/number_parser.h"
#include "util/text.h"

bool schema_infer_decimal_mark(TableSchema *schema, const RawRow *sample, size_t count,
                               GError **error)
{
    EventSink *sink = schema->sink;
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    static const LogField numeric[] = {FIELD_TIME, FIELD_X, FIELD_Y, FIELD_RELEASE, FIELD_HOLD};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(numeric); k++) {
            size_t column = schema->source[numeric[k]];
            if (column < sample[i].count && strpbrk(sample[i].cells[column], ".,"))
                g_ptr_array_add(numbers, sample[i].cells[column]);
        }
    }
    const char *doubtful = NULL;
    schema->time_parser.decimal = sink->options->decimal;
    if (!schema->time_parser.decimal)
        schema->time_parser.decimal = number_decimal_mark(numbers, sink->semicolons, &doubtful);
    if (schema->time_parser.decimal)
        return true;
    bool comma = strchr(doubtful, ',') != NULL;
    fail(error, "%s: the %s in \"%s\" could mark decimals or thousands", sink->source->name,
         comma ? "comma" : "point", doubtful);
    return error_hint(error, "pass --decimal %s, or --decimal %s if it marks thousands",
                      comma ? "comma" : "point", comma ? "point" : "comma");
}

void schema_infer_hold_unit(TableSchema *schema, const RawRow *sample, size_t count)
{
    EventSink *sink = schema->sink;
    const SourceColumn *column = schema_column(schema, schema->source[FIELD_HOLD]);
    g_autoptr(GArray) holds = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const char *cell = schema_cell(schema, &sample[i], FIELD_HOLD);
        ParsedNumber number;
        if (cell && number_parse(cell, schema->time_parser.decimal, &number))
            g_array_append_vals(holds, &(double){(double)number.whole + number.fraction}, 1);
    }
    schema->hold_unit_ns = column->match.unit_ns
                               ? column->match.unit_ns
                               : hold_unit_infer(holds, schema->time_parser.unit_ns);
    if (!column->match.unit_ns && schema->hold_unit_ns != schema->time_parser.unit_ns)
        event_sink_note(sink,
                        "a unit of column \"%s\" was taken as %g ms, which a key can be held for",
                        column->heading, (double)schema->hold_unit_ns / 1e6);
}

static bool check_year(const TableSchema *schema, const char *example, GError **error)
{
    const ShortYears *years = &schema->time_parser.short_years;
    if (time_parser_doubts_year(&schema->time_parser))
        return fail(error,
                    "%s: \"%s\" in column \"%s\" could have the year first or last\n  pass --dates "
                    "year-first, day-first or month-first",
                    schema->sink->source->name, text_excerpt(example).text,
                    schema_heading(schema, FIELD_TIME));
    if (years->count > 0 && !years->year_is_last)
        event_sink_note(schema->sink, "dates taken to end in their year (--dates)");
    return true;
}

bool schema_infer_times(TableSchema *schema, const RawRow *sample, size_t count, bool whole,
                        Channel channel, GError **error)
{
    EventSink *sink = schema->sink;
    /* A date column is the time if there is no other, and otherwise only completes a time of day.
     */
    const char *time = count > 0 ? schema_cell(schema, sample, FIELD_TIME) : NULL;
    const char *date = count > 0 ? schema_cell(schema, sample, FIELD_DATE) : NULL;
    if (!schema_has(schema, FIELD_TIME) && date && strchr(date, ':'))
        schema->source[FIELD_TIME] = schema->source[FIELD_DATE];
    if (!time || !date || time[strspn(time, G_CSET_DIGITS)] != ':' || !strpbrk(date, "-/. ") ||
        strchr(date, ':'))
        schema->source[FIELD_DATE] = NO_SOURCE;
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(TimeSample));
    g_autoptr(GStringChunk) joined = g_string_chunk_new(1024);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *text = schema_time(schema, &sample[i], FIELD_TIME, buffer);
        if (!text || number_is_missing(text))
            continue;
        TimeSample sampled = {text == buffer->str ? g_string_chunk_insert(joined, text) : text,
                              schema_session_hash(schema, &sample[i])};
        g_array_append_val(times, sampled);
    }
    if (!schema_has(schema, FIELD_TIME)) {
        event_sink_note(sink, "no time column: events keep the file's order (--map time=COLUMN)");
        return true;
    }
    const ImportOptions *options = sink->options;
    schema->time_parser.date_order = options->dates;
    schema->time_parser.zone = options->zone;
    const SourceColumn *column = schema_column(schema, schema->source[FIELD_TIME]);
    if (options->time_unit_ns)
        schema->time_parser.unit_ns = options->time_unit_ns;
    else if (column->match.unit_ns)
        schema->time_parser.unit_ns = column->match.unit_ns;
    else if (schema->dialect)
        schema->time_parser.unit_ns = schema->dialect->time_unit_ns;
    g_autofree char *guess = time_unit_infer(&schema->time_parser, times, whole, channel, error);
    if (guess)
        event_sink_note(sink, "%s", guess);
    g_prefix_error(error, "%s: the unit of column \"%s\" cannot be told: ", sink->source->name,
                   column->heading);
    return !*error && (options->dates || times->len == 0 ||
                       check_year(schema, g_array_index(times, TimeSample, 0).text, error));
}

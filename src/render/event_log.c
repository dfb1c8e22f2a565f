#include "render/event_log.h"

#include "render/csv_json.h"

#define EXTENSION(name, prefix)                                                                    \
    "<extension name=\"" name "\" prefix=\"" prefix "\" uri=\"http://www.xes-standard.org/" prefix \
    ".xesext\"/>\n"

void event_log_open(const EventLog *log)
{
    if (log->syntax == LOG_XES)
        (void)fputs(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<log xes.version=\"1849-2016\" xmlns=\"http://www.xes-standard.org/\">\n" EXTENSION(
                "Concept", "concept") EXTENSION("Time", "time") EXTENSION("Organizational", "org"),
            log->stream);
    for (size_t i = 0; log->syntax == LOG_CSV && i < log->columns->count; i++) {
        csv_write_cell(value_text(log->columns->items[i]), log->stream, false);
        (void)fputc(i + 1 < log->columns->count ? ',' : '\n', log->stream);
    }
}

static bool suits_xml(const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && !strchr("\t\r\n", *at))
            return false;
    return !strstr(text, "\xef\xbf\xbe") && !strstr(text, "\xef\xbf\xbf");
}

/* Escapes text for an attribute, in which XML would read a bare tab or line break as a space. */
static void write_xml_text(const char *text, FILE *stream)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at++) {
        if (strchr("<>&\"\t\r\n", *at))
            (void)fprintf(stream, "&#%d;", *at);
        else
            (void)fputc((unsigned char)*at < ' ' ? ' ' : *at, stream);
    }
}

/* `type` is NULL to take it from the value. Text that XML cannot hold is percent-encoded. */
static void write_xes_value(const char *type, const char *key, Value value, FILE *stream)
{
    if (value.type == VALUE_NULL || value.type == VALUE_BLOB)
        return;
    SmallString number = value.type == VALUE_TEXT ? (SmallString){""} : format_exact_number(value);
    const char *text = value.type == VALUE_TEXT ? value.text : number.text;
    g_autofree char *escaped = suits_xml(text) ? NULL : g_uri_escape_string(text, NULL, false);
    static const char *const types[] = {
        [VALUE_INT] = "int", [VALUE_REAL] = "float", [VALUE_TEXT] = "string"};
    (void)fprintf(stream, "<%s key=\"", type ? type : types[value.type]);
    write_xml_text(key, stream);
    (void)fprintf(stream, "%s\" value=\"", escaped ? XES_ESCAPED_SUFFIX : "");
    write_xml_text(escaped ? escaped : text, stream);
    (void)fputs("\"/>", stream);
}

static bool is_of_event(const EventLog *log, size_t column)
{
    return column < NATIVE_COLUMNS
               ? column >= NATIVE_TIME
               : g_str_has_prefix(log->columns->items[column], NATIVE_EVENT_PREFIX);
}

void event_log_open_session(const EventLog *log, const char *reference, const Value *row)
{
    if (log->syntax != LOG_XES)
        return;
    (void)fputs("<trace>\n", log->stream);
    write_xes_value(NULL, "concept:name", value_text(reference), log->stream);
    for (size_t i = 0; i < log->columns->count; i++)
        if (!is_of_event(log, i))
            write_xes_value(NULL, log->columns->items[i], row[i], log->stream);
    (void)fputc('\n', log->stream);
}

/* The standard XES keys are for other programs. The native columns follow, so that an import
 * loses nothing. */
static void add_xes_event(const EventLog *log, const Value *row)
{
    bool acts = g_str_equal(row[NATIVE_KIND].text, "action");
    Value what = acts ? row[NATIVE_LABEL] : row[NATIVE_NAME];
    g_autofree char *activity = g_strconcat(row[acts ? NATIVE_NAME : NATIVE_KIND].text,
                                            what.type == VALUE_TEXT ? " " : NULL, what.text, NULL);
    (void)fputs("<event>", log->stream);
    write_xes_value(NULL, "concept:name", value_text(activity), log->stream);
    write_xes_value(NULL, "org:resource", row[NATIVE_PARTICIPANT], log->stream);
    g_autoptr(GDateTime) epoch =
        row[NATIVE_TIME].type == VALUE_INT ? g_date_time_new_from_unix_utc(0) : NULL;
    g_autoptr(GDateTime) moment = epoch ? g_date_time_add(epoch, row[NATIVE_TIME].integer) : NULL;
    g_autofree char *date =
        moment ? g_date_time_format(moment, "%C%y-%m-%dT%H:%M:%S.%f+00:00") : NULL;
    write_xes_value("date", "time:timestamp", value_text(date), log->stream);
    for (size_t i = 0; i < log->columns->count; i++)
        if (is_of_event(log, i))
            write_xes_value(NULL, log->columns->items[i], row[i], log->stream);
    (void)fputs("</event>\n", log->stream);
}

void event_log_add(const EventLog *log, const Value *row)
{
    if (log->syntax == LOG_XES)
        add_xes_event(log, row);
    if (log->syntax == LOG_JSON_LINES)
        json_write_line(log->columns->items, (Values){row, log->columns->count}, log->stream);
    for (size_t i = 0; log->syntax == LOG_CSV && i < log->columns->count; i++) {
        csv_write_cell(row[i], log->stream, false);
        (void)fputc(i + 1 < log->columns->count ? ',' : '\n', log->stream);
    }
}

void event_log_close_session(const EventLog *log)
{
    if (log->syntax == LOG_XES)
        (void)fputs("</trace>\n", log->stream);
}

void event_log_close(const EventLog *log)
{
    if (log->syntax == LOG_XES)
        (void)fputs("</log>\n", log->stream);
}

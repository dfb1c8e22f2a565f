#include "import/formats/log_formats.h"

#include "import/formats/eyelink.h"
#include "import/formats/inputlog.h"
#include "import/formats/json_logs.h"
#include "import/formats/tables.h"
#include "import/formats/xes.h"
#include "import/table/dialect.h"
#include "util/text.h"

const LogFormat log_formats[] = {
    {"table", "CSV or TSV, with a row for each event, keystroke or sample", read_table},
    {"jsonl", "JSON, with an object for each event", read_json_log},
    {"rrweb", "rrweb's recordings of web pages", read_json_log},
    {"recorder", "Chrome DevTools Recorder", read_json_log},
    {"selenium", "Selenium IDE's .side projects", read_json_log},
    {"mind2web", "The Mind2Web data set", read_json_log},
    {"motif", "The MoTIF data set, processed", read_json_log},
    {"xes", "XES event logs", read_xes},
    {"eyelink", "EyeLink's ASC", read_eyelink},
    {0},
};

const LogFormat *log_format_find(const char *name)
{
    const LogFormat *format = log_formats;
    while (format->name &&
           !g_str_equal(format->name, word_in_list(name, "csv tsv") ? "table" : name))
        format++;
    return format->name ? format : NULL;
}

static const char *recognise(const char *text)
{
    if (is_eyelink(text))
        return "eyelink";
    text += strspn(text, " \t\r\n");
    if (*text == '<' && (g_str_has_prefix(text, "<?xml") || strstr(text, "<log")))
        return "xes";
    while (*text && strchr("#/`", *text)) { /* comments say nothing of the format */
        text += strcspn(text, "\r\n");
        text += strspn(text, " \t\r\n");
    }
    bool json =
        *text == '{' || (*text == '[' && strchr("{[\"]", text[1 + strspn(text + 1, " \t\r\n")]));
    return json ? "jsonl" : "table";
}

bool read_log(Input *input, EventSink *sink, GError **error)
{
    const char *text = input_peek(input, error);
    if (!text)
        return false;
    const char *named = sink->options->format;
    const Dialect *dialect = named ? dialect_find(sink->options->dialects, named) : NULL;
    if (named && log_format_find(named))
        return log_format_find(named)->read(input, sink, error);
    if (dialect && dialect_reads_lines(dialect))
        return read_table(input, sink, error);
    if (is_inputlog(text))
        return read_inputlog(input, sink, error);
    const char *found = recognise(text);
    /* A dialect reads JSON records as it does the rows of a table. */
    return log_format_find(dialect && !g_str_equal(found, "jsonl") ? "table" : found)
        ->read(input, sink, error);
}

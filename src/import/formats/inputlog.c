#include "import/formats/inputlog.h"

#include "import/io/xml_stream.h"
#include "import/table/record_adapter.h"
#include "util/text.h"

enum {
    SECTION_DEPTH = 2,
    PART_DEPTH = 3,
    VALUE_DEPTH = 4,
    MAX_ENTRIES = 100,
    MAX_ENTRY_BYTES = 1000
};

typedef struct {
    RecordAdapter *records;
    enum { IN_OTHER, IN_SESSION, IN_EVENT } section;
    GPtrArray *entries; /* of char *: the session's key, value, key, value ... */
    GString *name;      /* the open part's type and a dot; or the open entry's key */
    GError **error;
} InputlogReader;

/* XES has a <log> too, but neither entries nor parts. */
bool is_inputlog(const char *text)
{
    text += strspn(text, " \t\r\n");
    const char *log = *text == '<' ? strstr(text, "<log>") : NULL;
    return log && (strstr(log, "<entry>") || strstr(log, "<part "));
}

static void start_event(InputlogReader *reader, const char *type)
{
    reader->section = IN_EVENT;
    record_adapter_put(reader->records, "type", type ? type : "");
    for (size_t i = 0; i < reader->entries->len; i += 2)
        record_adapter_put(reader->records, reader->entries->pdata[i],
                           reader->entries->pdata[i + 1]);
}

static void on_start(XmlStream *xml, const char *name, const char **attributes, void *data)
{
    InputlogReader *reader = data;
    const char *type = xml_attribute(attributes, "type");
    if (xml_depth(xml) == SECTION_DEPTH && g_str_equal(name, "event"))
        start_event(reader, type);
    else if (xml_depth(xml) == SECTION_DEPTH)
        reader->section = g_str_equal(name, "session") ? IN_SESSION : IN_OTHER;
    else if (xml_depth(xml) == PART_DEPTH)
        g_string_append_c(g_string_assign(reader->name, type ? type : ""), '.');
}

static void on_end(XmlStream *xml, const char *name, const char *text, void *data)
{
    InputlogReader *reader = data;
    if (xml_depth(xml) == SECTION_DEPTH) {
        if (reader->section == IN_EVENT)
            record_adapter_end(reader->records, xml_line(xml), reader->error);
        xml_end_record(xml);
    }
    if (xml_depth(xml) != VALUE_DEPTH)
        return;
    size_t length = reader->name->len;
    if (reader->section == IN_EVENT) {
        record_adapter_put(reader->records, g_string_append(reader->name, name)->str, text);
        g_string_truncate(reader->name, length);
    } else if (g_str_equal(name, "key")) {
        g_string_assign(reader->name, text);
    } else if (reader->section == IN_SESSION && *text && strlen(text) <= MAX_ENTRY_BYTES &&
               reader->entries->len < 2 * MAX_ENTRIES) {
        g_ptr_array_add(reader->entries, g_strdup(reader->name->str));
        g_ptr_array_add(reader->entries, g_strdup(text));
    }
}

bool read_inputlog(Input *input, EventSink *sink, GError **error)
{
    sink->format = "inputlog";
    const ImportOptions *options = sink->options;
    const Dialect *dialect =
        dialect_find(options->dialects, options->format ? options->format : sink->format);
    g_autoptr(RecordAdapter) records = record_adapter_new(sink, dialect);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) name = g_string_new(NULL);
    InputlogReader reader = {records, IN_OTHER, entries, name, error};
    XmlReader xml = {on_start,
                     on_end,
                     &reader,
                     .wants_text = true,
                     .blanks_controls = true,
                     .kind = "Inputlog file",
                     .record = "an event"};
    return xml_read(input, xml, error) && record_adapter_finish(records, error);
}

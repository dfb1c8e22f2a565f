#include "import/io/xml_stream.h"

#include "import/limits.h"
#include "util/text.h"

#include <expat.h>

struct XmlStream {
    XML_Parser parser;
    XmlReader reader;
    const char *name; /* of the input, for messages */
    GString *text;    /* since the last tag */
    size_t depth;
    size_t bytes; /* read since the last record ended */
    GError **error;
};

size_t xml_depth(const XmlStream *xml)
{
    return xml->depth;
}

size_t xml_line(const XmlStream *xml)
{
    return XML_GetCurrentLineNumber(xml->parser);
}

void xml_end_record(XmlStream *xml)
{
    xml->bytes = 0;
}

void xml_refuse(XmlStream *xml, ErrorCode code, const char *reason)
{
    if (!*xml->error)
        fail_as(xml->error, code, "%s:%zu: %s", xml->name, xml_line(xml), reason);
}

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const char **attributes, const char *name)
{
    for (const char **pair = attributes; *pair; pair += 2)
        if (strcmp(local_name(*pair), name) == 0)
            return pair[1];
    return NULL;
}

static void after_tag(XmlStream *xml)
{
    if (xml->text->len > 0)
        g_string_truncate(xml->text, 0);
    if (*xml->error)
        XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    XmlStream *xml = data;
    if (++xml->depth > MAX_NESTING)
        xml_refuse(xml, ERROR_FAILED,
                   small_printf("the XML is nested more than %d deep", MAX_NESTING).text);
    if (!*xml->error)
        xml->reader.on_start(xml, local_name(name), attributes, xml->reader.data);
    after_tag(xml);
}

static void on_end(void *data, const char *name)
{
    XmlStream *xml = data;
    if (!*xml->error)
        xml->reader.on_end(xml, local_name(name), xml->text->str, xml->reader.data);
    xml->depth--;
    after_tag(xml);
}

static void on_text(void *xml, const char *text, int length)
{
    g_string_append_len(((XmlStream *)xml)->text, text, length);
}

static void on_doctype(void *data, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    XmlStream *xml = data;
    xml_refuse(xml, ERROR_NO_DATA,
               small_printf("this XML has a DOCTYPE, which no %s has", xml->reader.kind).text);
    after_tag(xml);
}

/* expat itself knows only four encodings, so the input decodes the text. A declaration that can
 * be read as it stands is in no UTF but UTF-8, whichever it names. */
static bool apply_declaration(Input *input, GError **error)
{
    const char *text = input_peek(input, error);
    if (!text)
        return false;
    text += strspn(text, " \t\r\n");
    const char *name = g_str_has_prefix(text, "<?xml")
                           ? g_strstr_len(text, (gssize)strcspn(text, ">"), "encoding")
                           : NULL;
    if (!name)
        return true;
    name += strlen("encoding");
    name += strspn(name, " =\"'");
    g_autofree char *encoding = g_strndup(name, strcspn(name, "\"'?>"));
    return g_ascii_strncasecmp(encoding, "UTF", 3) == 0 ||
           input_declare_encoding(input, encoding, error);
}

static void blank_controls(char *chunk, size_t length)
{
    const char *end = chunk + length;
    for (char *at = chunk; (at = memmem(at, (size_t)(end - at), "&#", 2)); at++) {
        char *last = NULL;
        guint64 code = at[2] == 'x' ? g_ascii_strtoull(at + 3, &last, 16)
                                    : g_ascii_strtoull(at + 2, &last, 10);
        if (last < end && *last == ';' && code < ' ')
            memset(at, ' ', (size_t)(last + 1 - at));
    }
}

/* A NULL chunk ends the document. */
static void parse_chunk(XmlStream *xml, const char *chunk, size_t length)
{
    if (XML_Parse(xml->parser, chunk, chunk ? (int)length : 0, !chunk) == XML_STATUS_OK)
        return;
    const char *cause = XML_ErrorString(XML_GetErrorCode(xml->parser));
    if (chunk)
        xml_refuse(xml, ERROR_FAILED, small_printf("this is not valid XML: %s", cause).text);
    else
        xml_refuse(xml, ERROR_FAILED, "the file ends in the middle of its XML");
}

bool xml_read(Input *input, XmlReader reader, GError **error)
{
    if (!apply_declaration(input, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    XmlStream xml = {XML_ParserCreate("UTF-8"), reader, input_source_path(input)->name, text,
                     .error = error};
    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml.parser, reader.wants_text ? on_text : NULL);
    XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    for (bool first = true, last = false; !last && !*error; first = false) {
        size_t length = 0;
        char *chunk = input_chunk(input, &length, error);
        /* XML allows no leading blanks. */
        size_t blank = first && chunk ? MIN(strspn(chunk, " \t\r\n"), length) : 0;
        last = !chunk;
        xml.bytes += length;
        if (xml.bytes > MAX_LINE_BYTES)
            xml_refuse(
                &xml, ERROR_FAILED,
                small_printf("%d MB go by without %s", MAX_LINE_BYTES >> 20, reader.record).text);
        if (chunk && reader.blanks_controls)
            blank_controls(chunk, length);
        if (!*error)
            parse_chunk(&xml, chunk ? chunk + blank : NULL, length - blank);
    }
    XML_ParserFree(xml.parser);
    return !*error;
}

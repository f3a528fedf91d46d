#include "syntax/xml_stream.h"

#include <expat.h>

enum { LARGEST_PIECE = 1 << 20 };

uint64_t xml_stream_line(const struct xml_stream *xml) {
    return XML_GetCurrentLineNumber(xml->parser);
}

struct str xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (attributes[0][0] == name[0] && !strcmp(attributes[0], name))
            return str_of(attributes[1]);
    return STR("");
}

static bool refuse(const struct xml_stream *xml, const char *fault, const char *cure) {
    return diag_fail(xml->in->diag, "%s:%" PRIu64 ": %s; %s", xml->in->name, xml_stream_line(xml),
                     fault, cure);
}

// The parser may call a handler or two after this.
static void stop(struct xml_stream *xml) {
    xml->has_failed = true;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *stream, const char *tag, const char **attributes) {
    struct xml_stream *xml = stream;
    xml->content.len = 0;
    if (!xml->has_failed && !xml->handlers->start(xml->state, tag, attributes))
        stop(xml);
}

static void on_end(void *stream, const char *tag) {
    struct xml_stream *xml = stream;
    (void)tag;
    if (xml->has_failed)
        return;
    if (xml->content.failed || !xml->handlers->end(xml->state, buf_str(&xml->content)))
        stop(xml);
    xml->content.len = 0;
}

static void on_text(void *stream, const char *text, int length) {
    struct xml_stream *xml = stream;
    buf_add(&xml->content, (struct str){text, (size_t)length});
}

// Entities can only be declared in a DOCTYPE, so without one nothing is expanded or fetched.
static void on_doctype(void *stream, const char *name, const char *system_id, const char *public_id,
                       int has_subset) {
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    refuse(stream, "the XML has a DOCTYPE, whose entities are not expanded", "remove it");
    stop(stream);
}

static bool report_error(const struct xml_stream *xml) {
    if (xml->has_failed)
        return false;
    struct input *in = xml->in;
    enum XML_Error error = XML_GetErrorCode(xml->parser);
    switch (error) {
    case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return refuse(xml, "more follows the end of the XML", "give documents as separate files");
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_PARTIAL_CHAR:
        return diag_loss(in->diag, "%s:%" PRIu64 ": the XML is cut short; write it again", in->name,
                         xml_stream_line(xml));
    default:
        return diag_fail(in->diag, "%s:%" PRIu64 ": the XML is damaged (%s); %s", in->name,
                         xml_stream_line(xml), XML_ErrorString(error), xml->cure);
    }
}

static bool parse(struct xml_stream *xml) {
    int64_t given = 0;
    int64_t parsed = 0;
    for (;;) {
        struct str piece = str_upto(input_peek(xml->in, 1), LARGEST_PIECE);
        if (xml->in->failed)
            return false;
        if (XML_Parse(xml->parser, piece.ptr, (int)piece.len, !piece.len) != XML_STATUS_OK)
            return report_error(xml);
        if (!piece.len)
            return true;
        input_consume(xml->in, piece.len);
        given += (int64_t)piece.len;
        parsed = MAX(parsed, XML_GetCurrentByteIndex(xml->parser));
        if (given - parsed > MAX_LINE || xml->content.len > MAX_LINE)
            return refuse(xml, "a tag or a text is longer than the limit of 64 MiB", xml->cure);
        if (!xml->handlers->pause(xml->state))
            return false;
    }
}

bool xml_stream_read(struct xml_stream *xml) {
    // The input is UTF-8 by now, whatever its declaration says.
    xml->parser = XML_ParserCreate("UTF-8");
    if (!xml->parser)
        return diag_fail(xml->in->diag, "%s: out of memory", xml->in->name);
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);
    bool ok = parse(xml);
    XML_ParserFree(xml->parser);
    xml->parser = NULL;
    buf_free(&xml->content);
    return ok;
}

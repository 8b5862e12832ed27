#include "report/junit.h"

#include "base/clock.h"
#include "base/lazy.h"

#include <libxml/xmlwriter.h>

#define FUNCTIONS(X)                                                                               \
    X(xmlOutputBufferCreateIO)                                                                     \
    X(xmlOutputBufferClose)                                                                        \
    X(xmlNewTextWriter)                                                                            \
    X(xmlFreeTextWriter)                                                                           \
    X(xmlTextWriterSetIndent)                                                                      \
    X(xmlTextWriterStartDocument)                                                                  \
    X(xmlTextWriterEndDocument)                                                                    \
    X(xmlTextWriterStartElement)                                                                   \
    X(xmlTextWriterEndElement)                                                                     \
    X(xmlTextWriterWriteAttribute)                                                                 \
    X(xmlTextWriterWriteFormatAttribute)                                                           \
    X(xmlTextWriterWriteString)
CT_LAZY_LIBRARY(xml, CT_SONAME_XML, FUNCTIONS);

typedef struct {
    xmlTextWriter *out;
    ct_text scratch;
    bool failed;
} writer;

static void check(writer *self, int result) {
    self->failed |= result < 0;
}

/* XML forbids most control codes even as entities, so text is made printable first. */
static const xmlChar *printable(writer *self, const char *bytes, size_t size) {
    ct_text_truncate(&self->scratch, 0);
    ct_text_add_printable(&self->scratch, bytes, size);
    self->failed |= self->scratch.failed;
    return (const xmlChar *)ct_text_string(&self->scratch);
}

static void start(writer *self, const char *element) {
    check(self, xml.xmlTextWriterStartElement(self->out, (const xmlChar *)element));
}

/* The value is `text` up to the first of the characters in `ends`. */
static void set_text(writer *self, const char *name, const char *text, const char *ends) {
    check(self, xml.xmlTextWriterWriteAttribute(self->out, (const xmlChar *)name,
                                                printable(self, text, strcspn(text, ends))));
}

static void set_count(writer *self, const char *name, size_t count) {
    check(self,
          xml.xmlTextWriterWriteFormatAttribute(self->out, (const xmlChar *)name, "%zu", count));
}

static void set_time(writer *self, int64_t nanoseconds) {
    check(self, xml.xmlTextWriterWriteFormatAttribute(self->out, (const xmlChar *)"time", "%.3f",
                                                      (double)nanoseconds / (double)CT_SECOND));
}

static void add_case(writer *self, const ct_report *report, const ct_entry *entry) {
    static const char *const elements[] = {[CT_STANDS_PASSED] = "system-out",
                                           [CT_STANDS_SKIPPED] = "skipped",
                                           [CT_STANDS_KNOWN] = "skipped",
                                           [CT_STANDS_FAILED] = "failure",
                                           [CT_STANDS_IN_ERROR] = "error"};
    start(self, "testcase");
    set_text(self, "name", entry->name, "");
    set_text(self, "classname", entry->name, "/");
    set_time(self, entry->outcome.counts.nanoseconds);
    ct_standing standing = ct_report_standing(report, entry);
    ct_text account = {0};
    ct_report_add_account(&account, report, entry);
    const char *words = ct_text_string(&account);
    start(self, elements[standing]);
    if (standing != CT_STANDS_PASSED)
        set_text(self, "message", words, "\n");
    check(self, xml.xmlTextWriterWriteString(self->out, printable(self, words, account.size)));
    check(self, xml.xmlTextWriterEndElement(self->out));
    check(self, xml.xmlTextWriterEndElement(self->out));
    self->failed |= account.failed;
    ct_text_free(&account);
}

static void start_with_totals(writer *self, const char *element, const ct_report *report) {
    size_t counts[CT_STANDS_IN_ERROR + 1] = {0};
    for (size_t i = 0; i < report->count; i++)
        counts[ct_report_standing(report, &report->entries[i])]++;
    start(self, element);
    set_text(self, "name", "crashtest", "");
    set_count(self, "tests", report->count);
    set_count(self, "failures", counts[CT_STANDS_FAILED]);
    set_count(self, "errors", counts[CT_STANDS_IN_ERROR]);
    set_count(self, "skipped", counts[CT_STANDS_SKIPPED] + counts[CT_STANDS_KNOWN]);
    set_time(self, report->nanoseconds);
}

static int append(void *text, const char *bytes, int size) {
    ct_text_append(text, bytes, (size_t)size);
    return size;
}

const char *ct_junit_write(ct_text *text, const ct_report *report) {
    /* Never closed: it keeps thread-local state that unloading would leak. No fork follows. */
    if (!ct_lazy_open(&xml_library))
        return ct_lazy_error();
    xmlOutputBuffer *buffer = xml.xmlOutputBufferCreateIO(append, NULL, text, NULL);
    writer self = {.out = buffer ? xml.xmlNewTextWriter(buffer) : NULL};
    if (!self.out) {
        xml.xmlOutputBufferClose(buffer);
        return "out of memory";
    }
    check(&self, xml.xmlTextWriterSetIndent(self.out, 1));
    check(&self, xml.xmlTextWriterStartDocument(self.out, NULL, "UTF-8", NULL));
    start_with_totals(&self, "testsuites", report);
    start_with_totals(&self, "testsuite", report);
    for (size_t i = 0; i < report->count && !self.failed; i++)
        add_case(&self, report, &report->entries[i]);
    check(&self, xml.xmlTextWriterEndDocument(self.out));
    xml.xmlFreeTextWriter(self.out);
    ct_text_free(&self.scratch);
    return self.failed ? "out of memory" : NULL;
}

#include "report/junit.h"

#include "base/clock.h"
#include "base/lazy.h"

#include <mxml.h>

#define FUNCTIONS(X)                                                                               \
    X(mxmlNewXML)                                                                                  \
    X(mxmlNewElement)                                                                              \
    X(mxmlNewOpaque)                                                                               \
    X(mxmlElementSetAttr)                                                                          \
    X(mxmlElementSetAttrf)                                                                         \
    X(mxmlSetWrapMargin)                                                                           \
    X(mxmlSaveAllocString)                                                                         \
    X(mxmlDelete)
CT_LAZY_LIBRARY(mxml, CT_SONAME_MXML, FUNCTIONS);

typedef struct {
    ct_text scratch;
    bool failed;
} writer;

/* XML forbids most control codes even as entities, so text is made printable first. */
static const char *printable(writer *self, const char *bytes, size_t size) {
    ct_text_truncate(&self->scratch, 0);
    ct_text_add_printable(&self->scratch, bytes, size);
    return ct_text_string(&self->scratch);
}

static mxml_node_t *made(writer *self, mxml_node_t *node) {
    self->failed |= !node;
    return node;
}

static mxml_node_t *add_on_new_line(writer *self, mxml_node_t *parent, const char *name) {
    made(self, mxml.mxmlNewOpaque(parent, "\n"));
    return made(self, mxml.mxmlNewElement(parent, name));
}

static void set_time(mxml_node_t *element, int64_t nanoseconds) {
    mxml.mxmlElementSetAttrf(element, "time", "%.3f", (double)nanoseconds / (double)CT_SECOND);
}

static void add_case(writer *self, mxml_node_t *suite, const ct_report *report,
                     const ct_entry *entry) {
    static const char *const elements[] = {[CT_STANDS_PASSED] = "system-out",
                                           [CT_STANDS_SKIPPED] = "skipped",
                                           [CT_STANDS_KNOWN] = "skipped",
                                           [CT_STANDS_FAILED] = "failure",
                                           [CT_STANDS_IN_ERROR] = "error"};
    mxml_node_t *test = add_on_new_line(self, suite, "testcase");
    mxml.mxmlElementSetAttr(test, "name", printable(self, entry->name, strlen(entry->name)));
    mxml.mxmlElementSetAttr(test, "classname",
                            printable(self, entry->name, strcspn(entry->name, "/")));
    set_time(test, entry->outcome.counts.nanoseconds);
    ct_standing standing = ct_report_standing(report, entry);
    ct_text account = {0};
    ct_report_add_account(&account, report, entry);
    const char *words = ct_text_string(&account);
    mxml_node_t *inner = made(self, mxml.mxmlNewElement(test, elements[standing]));
    if (standing != CT_STANDS_PASSED)
        mxml.mxmlElementSetAttr(inner, "message", printable(self, words, strcspn(words, "\n")));
    made(self, mxml.mxmlNewOpaque(inner, printable(self, words, account.size)));
    self->failed |= account.failed;
    ct_text_free(&account);
}

static void set_totals(mxml_node_t *element, const ct_report *report) {
    size_t counts[CT_STANDS_IN_ERROR + 1] = {0};
    for (size_t i = 0; i < report->count; i++)
        counts[ct_report_standing(report, &report->entries[i])]++;
    mxml.mxmlElementSetAttr(element, "name", "crashtest");
    mxml.mxmlElementSetAttrf(element, "tests", "%zu", report->count);
    mxml.mxmlElementSetAttrf(element, "failures", "%zu", counts[CT_STANDS_FAILED]);
    mxml.mxmlElementSetAttrf(element, "errors", "%zu", counts[CT_STANDS_IN_ERROR]);
    mxml.mxmlElementSetAttrf(element, "skipped", "%zu",
                             counts[CT_STANDS_SKIPPED] + counts[CT_STANDS_KNOWN]);
    set_time(element, report->nanoseconds);
}

const char *ct_junit_write(ct_text *text, const ct_report *report) {
    /* Never closed: it keeps thread-local state that unloading would leak. No fork follows. */
    if (!ct_lazy_open(&mxml_library))
        return ct_lazy_error();
    writer self = {0};
    mxml_node_t *document = made(&self, mxml.mxmlNewXML("1.0"));
    mxml_node_t *suites = add_on_new_line(&self, document, "testsuites");
    mxml_node_t *suite = add_on_new_line(&self, suites, "testsuite");
    set_totals(suites, report);
    set_totals(suite, report);
    for (size_t i = 0; i < report->count && !self.failed; i++)
        add_case(&self, suite, report, &report->entries[i]);
    mxml.mxmlSetWrapMargin(0);
    char *xml = self.failed || self.scratch.failed
                    ? NULL
                    : mxml.mxmlSaveAllocString(document, MXML_NO_CALLBACK);
    bool is_written = xml != NULL;
    ct_text_add(text, "%s\n", xml ? xml : "");
    free(xml);
    mxml.mxmlDelete(document);
    ct_text_free(&self.scratch);
    return is_written ? NULL : "out of memory";
}

#include "report/tap.h"

/* On a test's own line, a # would begin a directive, and a line feed another test. */
static void add_inline(ct_text *text, const char *words) {
    for (size_t plain; *words; words += plain + (words[plain] != '\0')) {
        plain = strcspn(words, "#\\\n");
        ct_text_add_printable(text, words, plain);
        if (words[plain])
            ct_text_add(text, words[plain] == '\n' ? " " : "\\%c", words[plain]);
    }
}

static void add_test(ct_text *text, const ct_report *report, size_t index) {
    const ct_entry *entry = &report->entries[index];
    const ct_text *reason = &entry->outcome.judgement.reason;
    ct_standing standing = ct_report_standing(report, entry);
    bool is_ok = standing == CT_STANDS_PASSED || standing == CT_STANDS_SKIPPED;
    ct_text_add(text, "%sok %zu - ", is_ok ? "" : "not ", index + 1);
    add_inline(text, entry->name);
    if (standing == CT_STANDS_SKIPPED) {
        ct_text_add(text, " # SKIP ");
        add_inline(text, ct_text_string(reason));
    } else if (standing == CT_STANDS_KNOWN && entry->is_added) {
        ct_text_add(text, " # TODO %s", ct_changes[CT_CHANGE_ADDED].remark);
    } else if (standing == CT_STANDS_KNOWN) {
        ct_text_add(text, " # TODO known failure%s", entry->known_failure ? ": " : "");
        add_inline(text, entry->known_failure ? entry->known_failure : "");
    }
    ct_text_add(text, "\n");
    if (is_ok && !report->verbose)
        return;
    ct_text account = {0};
    ct_report_add_account(&account, report, entry);
    ct_text_add_indented(text, "# ", account.data, account.size);
    ct_text_free(&account);
}

const char *ct_tap_write(ct_text *text, const ct_report *report) {
    ct_text_add(text, "TAP version 13\n1..%zu%s\n", report->count,
                report->count ? "" : " # SKIP this shard has no case");
    for (size_t i = 0; i < report->count; i++)
        add_test(text, report, i);
    return NULL;
}

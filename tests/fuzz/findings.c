/* The reader of sanitizer text: it finds the same however a pipe cuts the text into pieces. */
#include "inspect/sanitizers/findings.h"

#include "target.h"

#define IS_TERMINATED(array) memchr(array, '\0', sizeof(array))

static ct_findings read_in_pieces(const char *text, size_t size, size_t piece) {
    ct_finding_reader reader = {.in_setup = true};
    ct_findings findings = {0};
    for (size_t at = 0; at < size; at += piece)
        require(
            ct_findings_read(&reader, text + at, size - at < piece ? size - at : piece, &findings));
    return findings;
}

static void check_finding(const ct_finding *finding) {
    require(IS_TERMINATED(finding->kind) && *finding->kind);
    require(IS_TERMINATED(finding->headline) && IS_TERMINATED(finding->location));
    require(finding->leaks.count <= CT_COUNT(finding->leaks.items));
    require(ct_tool_name(finding->tool));
}

static void check_same(const ct_finding *one, const ct_finding *other) {
    require(one->tool == other->tool && strcmp(one->kind, other->kind) == 0);
    require(strcmp(one->headline, other->headline) == 0);
    require(strcmp(one->location, other->location) == 0);
    require(one->signo == other->signo && one->process == other->process);
    require(one->in_setup == other->in_setup && one->leaks.total == other->leaks.total);
    require(ct_finding_pc(one) == ct_finding_pc(other));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ct_findings whole = read_in_pieces((const char *)data, size, size);
    ct_findings pieces = read_in_pieces((const char *)data, size, 1 + size % 7);
    require(whole.count == pieces.count);
    for (size_t i = 0; i < whole.count; i++) {
        check_finding(&whole.items[i]);
        check_same(&whole.items[i], &pieces.items[i]);
    }
    free(whole.items);
    free(pieces.items);
    return 0;
}

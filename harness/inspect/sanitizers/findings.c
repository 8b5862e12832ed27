#include "inspect/sanitizers/findings.h"

#include <ctype.h>
#include <stdio.h>

enum { REPEATED_KIND_LIMIT = 16, FINDING_LIMIT = 128, ESCAPE = 0x1b };

#define UNNAMED_UB "undefined-behavior"
#define MINIMAL_UBSAN "ubsan: "

#define COPY(field, text, size) (void)snprintf(field, sizeof(field), "%.*s", (int)(size), text)

static const struct {
    ct_tool tool;
    const char *name;
} tools[] = {
    {CT_TOOL_ASAN, "AddressSanitizer"},
    {CT_TOOL_LSAN, "LeakSanitizer"},
    {CT_TOOL_MSAN, "MemorySanitizer"},
    {CT_TOOL_TSAN, "ThreadSanitizer"},
    {CT_TOOL_UBSAN, "UndefinedBehaviorSanitizer"},
    {CT_TOOL_HWASAN, "HWAddressSanitizer"},
    {CT_TOOL_RTSAN, "RealtimeSanitizer"},
    {CT_TOOL_TYSAN, "TypeSanitizer"},
};

const char *ct_tool_name(ct_tool tool) {
    for (size_t i = 0; i < CT_COUNT(tools); i++)
        if (tools[i].tool == tool)
            return tools[i].name;
    return "a sanitizer";
}

const char *ct_finding_tool_name(const ct_finding *finding) {
    return finding->tool == CT_TOOL_OTHER ? finding->other_tool : ct_tool_name(finding->tool);
}

static const char *after(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : NULL;
}

/* Reads "AddressSanitizer: ", or any other such name, and returns what follows, or NULL. */
static const char *after_tool(const char *text, ct_finding *finding) {
    const char *rest = text ? after(text, "Sanitizer: ") : NULL;
    size_t size = 0;
    while (rest && isalnum((unsigned char)text[size]))
        size++;
    if (!rest || text + size + strlen(": ") != rest)
        return NULL;
    COPY(finding->other_tool, text, size);
    finding->tool = CT_TOOL_OTHER;
    for (size_t i = 0; i < CT_COUNT(tools); i++)
        if (strcmp(finding->other_tool, tools[i].name) == 0)
            finding->tool = tools[i].tool;
    return rest;
}

/* TSan's kinds are phrases, such as "thread leak (pid=7)"; the others' are single words. */
static void name_kind_by_headline(ct_finding *finding) {
    bool is_phrase = finding->tool == CT_TOOL_TSAN &&
                     islower((unsigned char)finding->headline[0]) &&
                     strstr(finding->headline, " (");
    size_t size = strcspn(finding->headline, is_phrase ? "(" : " :");
    COPY(finding->kind, finding->headline, is_phrase && size ? size - 1 : size);
    if (!finding->kind[0])
        COPY(finding->kind, CT_KIND_UNKNOWN, strlen(CT_KIND_UNKNOWN));
    for (char *at = finding->kind; (at = strchr(at, ' '));)
        *at = '-';
    for (const ct_signal_kind *kind = ct_signal_kinds; kind->name; kind++)
        if (strcmp(finding->kind, kind->name) == 0)
            finding->signo = kind->signo;
}

static bool name_kind_by_phrase(ct_finding *finding) {
    for (const ct_kind *kind = ct_kinds; kind < ct_kinds + ct_kind_count; kind++) {
        if (kind->phrase && (kind->tools & finding->tool) &&
            strstr(finding->headline, kind->phrase)) {
            COPY(finding->kind, kind->name, strlen(kind->name));
            return true;
        }
    }
    return false;
}

/* A sanitizer that could not do its job. That has no tool, so no clause can expect it. */
static bool parse_breakdown(const char *line, ct_finding *finding) {
    static const struct {
        const char *text, *meaning;
    } breakdowns[] = {
        {"LeakSanitizer has encountered a fatal error",
         "LeakSanitizer could not run, as under a tracer: set detect_leaks=0"},
        {"Sanitizer: CHECK failed", "it failed a check of its own"},
        {"Sanitizer CHECK failed", "it failed a check of its own"},
        {"ThreadSanitizer: starting new threads after multi-threaded fork",
         "ThreadSanitizer allows no new thread in the child of a host with threads"},
    };
    for (size_t i = 0; i < CT_COUNT(breakdowns); i++) {
        if (strstr(line, breakdowns[i].text)) {
            COPY(finding->kind, CT_KIND_UNKNOWN, strlen(CT_KIND_UNKNOWN));
            COPY(finding->headline, breakdowns[i].meaning, strlen(breakdowns[i].meaning));
            return true;
        }
    }
    return false;
}

/* From "==1234==ERROR: ". */
static int process_in(const char *line) {
    const char *digits = strstr(line, "==ERROR: ");
    while (digits && digits > line && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits ? (int)strtol(digits, NULL, 10) : 0;
}

/* UBSan's is "a.c:1:2", "(a.out+0x10)" or "<unknown>". Go writes "panic" before the same words. */
static bool begins_with_a_location(const char *line) {
    const char *word = strstr(line, ": runtime error: ");
    while (word > line && (isalpha((unsigned char)word[-1]) || word[-1] == '_'))
        word--;
    return word > line && !isspace((unsigned char)word[-1]);
}

static bool parse_headline(const char *line, bool is_first, ct_finding *finding) {
    if (parse_breakdown(line, finding))
        return true;
    const char *headline = after(line, ": runtime error: ");
    if (headline && begins_with_a_location(line)) {
        finding->tool = CT_TOOL_UBSAN;
        COPY(finding->headline, headline, strlen(headline));
        COPY(finding->location, line, strstr(line, ": runtime error: ") - line);
        if (!name_kind_by_phrase(finding))
            COPY(finding->kind, UNNAMED_UB, strlen(UNNAMED_UB));
        return true;
    }
    if (strncmp(line, MINIMAL_UBSAN, strlen(MINIMAL_UBSAN)) == 0) {
        finding->tool = CT_TOOL_UBSAN;
        COPY(finding->headline, line, strlen(line));
        COPY(finding->kind, UNNAMED_UB, strlen(UNNAMED_UB));
        return true;
    }
    headline = after_tool(after(line, "ERROR: "), finding);
    headline = headline ? headline : after_tool(after(line, "WARNING: "), finding);
    /* A report may begin in a way that is not known here. */
    if (!headline && is_first)
        headline = after_tool(after(line, "SUMMARY: "), finding);
    if (!headline || strncmp(headline, "memory layout", strlen("memory layout")) == 0)
        return false;
    COPY(finding->headline, headline, strlen(headline));
    finding->process = process_in(line);
    if (!name_kind_by_phrase(finding))
        name_kind_by_headline(finding);
    return true;
}

static bool is_worth_keeping(const ct_findings *findings, const ct_finding *finding) {
    bool is_new_kind = true;
    CT_EACH (known, findings) {
        if (strcmp(known->kind, finding->kind) != 0 || known->in_setup != finding->in_setup)
            continue;
        is_new_kind = false;
        if (strcmp(known->headline, finding->headline) == 0 && finding->location[0] &&
            strcmp(known->location, finding->location) == 0)
            return false;
    }
    return findings->count < (is_new_kind ? FINDING_LIMIT : REPEATED_KIND_LIMIT);
}

/* "file.c:12", as opposed to "(module+0x1234)". */
static bool names_a_line(const char *frame) {
    for (const char *colon = frame; (colon = strchr(colon, ':')); colon++)
        if (isdigit((unsigned char)colon[1]))
            return true;
    return false;
}

/* The finding's place is the first frame with a source line outside the sanitizer's runtime. */
static void read_frame(ct_finding_reader *reader, const char *frame, ct_finding *finding) {
    finding->is_cmockas_call |= strncmp(frame, "1 ", 2) == 0 && strstr(frame, "libcmocka");
    frame += strspn(frame, "0123456789");
    frame += strspn(frame, " ");
    if (strncmp(frame, "0x", 2) == 0 && after(frame, " in "))
        frame = after(frame, " in ");
    if (!names_a_line(frame) || strstr(frame, "libsanitizer") || strstr(frame, "compiler-rt") ||
        strncmp(frame, "__", 2) == 0)
        return;
    const char *module = finding->tool == CT_TOOL_TSAN ? strstr(frame, " (") : NULL;
    COPY(finding->location, frame, module ? (size_t)(module - frame) : strlen(frame));
    reader->is_located = true;
}

static void read_summary(ct_finding_reader *reader, const char *summary, ct_finding *finding) {
    reader->open = 0;
    if (strstr(summary, " byte(s) leaked"))
        return;
    size_t kind_size = strcspn(summary, " :");
    if (finding->tool == CT_TOOL_ASAN && !finding->signo && kind_size)
        COPY(finding->kind, summary, kind_size);
    const char *place = summary + strnlen(summary, strlen(finding->kind));
    place += strspn(place, " :");
    size_t size = strlen(place);
    while (size && place[size - 1] == ' ')
        size--;
    if (!reader->is_located)
        COPY(finding->location, place, size);
}

/* Returns the count if it is not there. */
static size_t find_leak(const ct_leaks *leaks, uint64_t stack) {
    size_t i = 0;
    while (i < leaks->count && leaks->items[i].stack != stack)
        i++;
    return i;
}

static void add_leak(ct_leaks *leaks, uint64_t stack, uint64_t bytes) {
    size_t i = find_leak(leaks, stack);
    leaks->total += bytes;
    if (i == CT_COUNT(leaks->items))
        return;
    leaks->count += i == leaks->count;
    leaks->items[i].stack = stack;
    leaks->items[i].bytes += bytes;
}

const ct_finding *ct_findings_leak(const ct_findings *findings) {
    CT_EACH (finding, findings)
        if (strcmp(finding->kind, CT_KIND_LEAK) == 0)
            return finding;
    return NULL;
}

bool ct_leaks_are_among(const ct_leaks *part, const ct_leaks *whole) {
    bool lists_all = whole->count < CT_COUNT(whole->items);
    for (size_t i = 0; i < part->count; i++) {
        size_t same = find_leak(whole, part->items[i].stack);
        if (same == whole->count ? lists_all : part->items[i].bytes > whole->items[same].bytes)
            return false;
    }
    return part->total > 0 && part->total <= whole->total;
}

/* "Direct leak of 8 byte(s) ...", then its frames, then any other line. */
static void tally_leaks(ct_finding_reader *reader, const char *line, ct_finding *finding) {
    if (*line == '#') {
        /* Only the offset in the page is the same in each execution. */
        uint64_t pc = strtoull(line + strcspn(line, " "), NULL, 16) % 4096;
        reader->leak_hash = (reader->leak_hash ^ pc) * UINT64_C(0x9e3779b97f4a7c15);
        return;
    }
    if (reader->leak_size)
        add_leak(&finding->leaks, reader->leak_hash, reader->leak_size);
    const char *size = after(line, "irect leak of ");
    reader->leak_size = size ? strtoull(size, NULL, 10) : 0;
    reader->leak_hash = 0;
}

static bool read_line(ct_finding_reader *reader, ct_findings *findings) {
    const char *line = reader->line;
    ct_finding found = {.in_setup = reader->in_setup};
    ct_finding *open = reader->open ? &findings->items[reader->open - 1] : NULL;
    const char *summary = after_tool(after(line, "SUMMARY: "), &(ct_finding){0});
    const char *indented = line + strspn(line, " ");
    if (open && strcmp(open->kind, CT_KIND_LEAK) == 0)
        tally_leaks(reader, indented, open);
    if (summary && open) {
        read_summary(reader, summary, open);
    } else if (open && !reader->is_located && *indented == '#') {
        read_frame(reader, indented + 1, open);
    } else if (parse_headline(line, findings->count == 0, &found)) {
        reader->open = 0;
        if (!is_worth_keeping(findings, &found))
            return true;
        ct_finding *slot = CT_PUSH(findings);
        if (!slot)
            return false;
        *slot = found;
        bool is_one_line = found.location[0] || !found.tool;
        reader->open = is_one_line ? 0 : findings->count;
        reader->is_located = false;
    }
    return true;
}

static bool mentions_a_sanitizer(const char *bytes, size_t size) {
    static const char *const marks[] = {"anitizer", "runtime error: ", MINIMAL_UBSAN};
    for (size_t i = 0; i < CT_COUNT(marks); i++)
        if (memmem(bytes, size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

/* A report may follow a program's own unfinished line, so a long line keeps its end, unless
 * it already holds the start of a headline. */
static void add_to_line(ct_finding_reader *reader, char byte) {
    enum { KEPT = sizeof reader->line / 2 };
    if (reader->size == sizeof reader->line - 1) {
        reader->line[reader->size] = '\0';
        const char *mark = strstr(reader->line, "Sanitizer: ");
        mark = mark ? mark : strstr(reader->line, ": runtime error: ");
        if (mark && mark < reader->line + KEPT + KEPT / 2)
            return;
        memmove(reader->line, reader->line + reader->size - KEPT, KEPT);
        reader->size = KEPT;
    }
    reader->line[reader->size++] = byte;
}

static bool read_bytes(ct_finding_reader *reader, const char *bytes, size_t size,
                       ct_findings *findings) {
    bool kept = true;
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '\n' || *at == '\0') {
            reader->line[reader->size] = '\0';
            if (reader->open || (reader->size && mentions_a_sanitizer(reader->line, reader->size)))
                kept &= read_line(reader, findings);
            reader->size = 0;
            reader->in_escape_code = false;
        } else if (*at == CT_END_OF_SETUP) {
            reader->in_setup = false;
        } else if (*at == ESCAPE || reader->in_escape_code) {
            reader->in_escape_code = !isalpha((unsigned char)*at);
        } else if (*at != '\r') {
            add_to_line(reader, *at);
        }
    }
    return kept;
}

/* Of a piece of ordinary output, only the ends can matter: a headline may cross either. */
bool ct_findings_read(ct_finding_reader *reader, const char *bytes, size_t size,
                      ct_findings *findings) {
    enum { END = sizeof reader->line / 2 };
    size_t head = size < END ? size : END;
    bool kept = read_bytes(reader, bytes, head, findings);
    if (size > 2 * head && !reader->open && !reader->in_setup &&
        !mentions_a_sanitizer(reader->line, reader->size) && !mentions_a_sanitizer(bytes, size)) {
        reader->size = 0;
        reader->in_escape_code = false;
        head = size - END;
    }
    return read_bytes(reader, bytes + head, size - head, findings) && kept;
}

uintptr_t ct_finding_pc(const ct_finding *finding) {
    const char *pc = after(finding->headline, " at pc 0x");
    return pc ? strtoul(pc, NULL, 16) : 0;
}

#include "inspect/findings.h"

#include "inspect/kinds.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>

enum { REPEATED_KIND_LIMIT = 16, FINDING_LIMIT = 128, ESCAPE = 0x1b };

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
};

static const struct {
    const char *kind;
    int signo;
} fatal_signals[] = {
    {"SEGV", SIGSEGV}, {"stack-overflow", SIGSEGV}, {"BUS", SIGBUS},   {"FPE", SIGFPE},
    {"ILL", SIGILL},   {"TRAP", SIGTRAP},           {"ABRT", SIGABRT},
};

const char *ct_tool_name(ct_tool tool) {
    for (size_t i = 0; i < CT_COUNT(tools); i++)
        if (tools[i].tool == tool)
            return tools[i].name;
    return "a sanitizer";
}

static const char *after(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : NULL;
}

/* Reads "AddressSanitizer: ", and returns what follows, or NULL. */
static const char *after_tool(const char *text, ct_tool *tool) {
    for (size_t i = 0; text && i < CT_COUNT(tools); i++) {
        size_t length = strlen(tools[i].name);
        if (strncmp(text, tools[i].name, length) == 0 && strncmp(text + length, ": ", 2) == 0) {
            *tool = tools[i].tool;
            return text + length + 2;
        }
    }
    return NULL;
}

/* TSan's kinds are phrases, such as "thread leak (pid=7)"; the others' are single words. */
static void name_kind_by_headline(ct_finding *finding) {
    bool is_phrase = finding->tool == CT_TOOL_TSAN &&
                     islower((unsigned char)finding->headline[0]) &&
                     strstr(finding->headline, " (");
    size_t size = strcspn(finding->headline, is_phrase ? "(" : " :");
    COPY(finding->kind, finding->headline, is_phrase && size ? size - 1 : size);
    for (char *at = finding->kind; (at = strchr(at, ' '));)
        *at = '-';
    for (size_t i = 0; i < CT_COUNT(fatal_signals); i++)
        if (strcmp(finding->kind, fatal_signals[i].kind) == 0)
            finding->signo = fatal_signals[i].signo;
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

static bool parse_headline(const char *line, ct_finding *finding) {
    const char *headline = after(line, ": runtime error: ");
    if (headline) {
        finding->tool = CT_TOOL_UBSAN;
        COPY(finding->headline, headline, strlen(headline));
        COPY(finding->location, line, strstr(line, ": runtime error: ") - line);
        if (!name_kind_by_phrase(finding))
            strcpy(finding->kind, "undefined-behavior"); /* NOLINT: it fits */
        return true;
    }
    headline = after_tool(after(line, "ERROR: "), &finding->tool);
    headline = headline ? headline : after_tool(after(line, "WARNING: "), &finding->tool);
    if (!headline || strncmp(headline, "memory layout", strlen("memory layout")) == 0)
        return false;
    COPY(finding->headline, headline, strlen(headline));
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
    reader->has_open_finding = false;
    if (strstr(summary, " byte(s) leaked")) {
        finding->leaked_bytes = strtoull(summary, NULL, 10);
        return;
    }
    size_t kind_size = strcspn(summary, " :");
    if (finding->tool == CT_TOOL_ASAN && !finding->signo)
        COPY(finding->kind, summary, kind_size);
    const char *place = summary + strnlen(summary, strlen(finding->kind));
    place += strspn(place, " :");
    if (!reader->is_located)
        COPY(finding->location, place, strlen(place));
}

static bool read_line(ct_finding_reader *reader, ct_findings *findings) {
    const char *line = reader->line;
    ct_finding found = {.in_setup = reader->in_setup};
    ct_finding *open = reader->has_open_finding ? &findings->items[findings->count - 1] : NULL;
    const char *summary = after_tool(after(line, "SUMMARY: "), &found.tool);
    const char *indented = line + strspn(line, " ");
    if (summary && open) {
        read_summary(reader, summary, open);
    } else if (open && !reader->is_located && *indented == '#') {
        read_frame(reader, indented + 1, open);
    } else if (!summary && parse_headline(line, &found)) {
        reader->has_open_finding = false;
        if (!is_worth_keeping(findings, &found))
            return true;
        ct_finding *slot = CT_PUSH(findings);
        if (!slot)
            return false;
        *slot = found;
        reader->has_open_finding = true;
        reader->is_located = found.location[0] != '\0';
    }
    return true;
}

/* A report may follow a program's own unfinished line, so a long line keeps its end. */
static void add_to_line(ct_finding_reader *reader, char byte) {
    enum { KEPT = sizeof reader->line / 2 };
    if (reader->size == sizeof reader->line - 1) {
        reader->line[reader->size] = '\0';
        if (strstr(reader->line, "Sanitizer: ") || strstr(reader->line, ": runtime error: "))
            return;
        memmove(reader->line, reader->line + reader->size - KEPT, KEPT);
        reader->size = KEPT;
    }
    reader->line[reader->size++] = byte;
}

bool ct_findings_read(ct_finding_reader *reader, const char *bytes, size_t size,
                      ct_findings *findings) {
    bool kept = true;
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at == '\n' || *at == '\0') {
            reader->line[reader->size] = '\0';
            kept &= reader->size == 0 || read_line(reader, findings);
            reader->size = 0;
            reader->in_escape_code = false;
        } else if (*at == CT_END_OF_SETUP) {
            reader->in_setup = false;
        } else if (*at == ESCAPE || reader->in_escape_code) {
            reader->in_escape_code = *at != 'm';
        } else if (*at != '\r') {
            add_to_line(reader, *at);
        }
    }
    return kept;
}

#include "judge/transcript.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_ADDRESS = 8 };

void ct_transcript_add(ct_transcript *transcript, const char *bytes, size_t size) {
    size_t added = size < CT_TRANSCRIPT_TAIL ? size : CT_TRANSCRIPT_TAIL;
    size_t room = CT_TRANSCRIPT_TAIL - added;
    size_t kept = transcript->size < room ? transcript->size : room;
    memmove(transcript->text, transcript->text + transcript->size - kept, kept);
    memcpy(transcript->text + kept, bytes + size - added, added);
    transcript->size = kept + added;
}

/* The last line that is not blank, of those that end by `end`. */
static ct_report_line line_before(const ct_transcript *transcript, const char *end) {
    while (end > transcript->text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > transcript->text && start[-1] != '\n')
        start--;
    return (ct_report_line){start, (size_t)(end - start)};
}

static ct_report_line last_line(const ct_transcript *transcript) {
    return line_before(transcript, transcript->text + transcript->size);
}

typedef struct {
    ct_report_line text; /* a word, or one other character */
    bool is_number;      /* it has a digit, or is an address */
    bool is_address;
} token;

static token take_token(ct_report_line *rest) {
    const char *at = rest->start;
    const char *end = at + rest->size;
    while (at < end && isspace((unsigned char)*at))
        at++;
    token taken = {.text.start = at};
    bool is_hex = true;
    for (; at < end && isalnum((unsigned char)*at); at++) {
        taken.is_number |= isdigit((unsigned char)*at) != 0;
        is_hex &= isxdigit((unsigned char)*at) != 0;
    }
    at += at == taken.text.start && at < end;
    size_t size = taken.text.size = (size_t)(at - taken.text.start);
    taken.is_address = (is_hex && size >= SHORTEST_ADDRESS) ||
                       (size > 2 && memcmp(taken.text.start, "0x", 2) == 0);
    taken.is_number |= taken.is_address;
    *rest = (ct_report_line){at, (size_t)(end - at)};
    return taken;
}

static bool is_alike(token one, token other) {
    return (one.is_number && other.is_number) ||
           (one.text.size == other.text.size &&
            memcmp(one.text.start, other.text.start, one.text.size) == 0);
}

/* Whether both have the same form, up to the first number if `only_the_start`. */
static bool has_form_of(ct_report_line one, ct_report_line other, bool only_the_start) {
    for (;;) {
        token next = take_token(&one);
        if (!is_alike(next, take_token(&other)))
            return false;
        if (only_the_start && next.is_number)
            return true;
        if (!next.text.size)
            return !only_the_start;
    }
}

/* What comes before it on a line may be the rest of a frame that was cut off. */
static bool ends_like(ct_report_line line, ct_report_line wanted) {
    for (; line.size; take_token(&line))
        if (has_form_of(line, wanted, false))
            return true;
    return false;
}

static size_t count_like(const ct_transcript *transcript, ct_report_line wanted) {
    size_t count = 0;
    for (ct_report_line line = last_line(transcript); line.size;
         line = line_before(transcript, line.start))
        count += ends_like(line, wanted);
    return count;
}

/* A frame is indented, holds an address, or is numbered as the line before it is. */
static bool is_frame(const ct_transcript *transcript, ct_report_line line) {
    if (isspace((unsigned char)*line.start) || *line.start == '#' ||
        has_form_of(line, line_before(transcript, line.start), true))
        return true;
    while (line.size)
        if (take_token(&line).is_address)
            return true;
    return false;
}

ct_report_line ct_missing_end(const ct_transcript *reference, const ct_transcript *other,
                              ct_likeness likeness) {
    ct_report_line end = last_line(reference);
    bool is_counted = likeness == CT_SAME_LENGTH && reference->size < CT_TRANSCRIPT_TAIL;
    while (end.size && count_like(other, end) < (is_counted ? count_like(reference, end) : 1)) {
        if (likeness != CT_OTHER_FRAMES || !is_frame(reference, end))
            return end;
        end = line_before(reference, end.start);
    }
    return (ct_report_line){0};
}

bool ct_drop_unsteady_end(ct_transcript *reference, const ct_transcript *again) {
    size_t size = reference->size;
    for (ct_report_line end; (end = ct_missing_end(reference, again, CT_SAME_LENGTH)).size;)
        reference->size = (size_t)(end.start - reference->text);
    return reference->size != size;
}

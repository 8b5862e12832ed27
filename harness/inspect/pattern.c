#include "inspect/pattern.h"

#include "base/headroom.h"

#include <errno.h>
#include <locale.h>
#include <regex.h>
#include <string.h>

/* From here on, trying every start, as regexec does, can take minutes. */
enum { LONG_TEXT = 4096 };

enum { HEADROOM_MEBIBYTES = 2 };

static int compile(regex_t *compiled, const char *pattern, int flags) {
    if (!ct_has_headroom(HEADROOM_MEBIBYTES))
        return REG_ESPACE;
    return regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB | flags);
}

/* glibc reports a lack of memory as no match. */
static int execute(const regex_t *compiled, const char *text, int edges) {
    errno = 0;
    int result = regexec(compiled, text, 0, NULL, edges);
    return result != 0 && errno == ENOMEM ? REG_ESPACE : result;
}

static locale_t enter_c_locale(void) {
    /* The C locale is built in: asking for it allocates nothing, and cannot fail. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

bool ct_pattern_is_valid(const char *pattern, ct_text *why) {
    locale_t hosts = enter_c_locale();
    regex_t compiled;
    int error = compile(&compiled, pattern, 0);
    if (error) {
        char message[128];
        regerror(error, &compiled, message, sizeof message);
        ct_text_add(why, "%s", message);
    } else {
        regfree(&compiled);
    }
    uselocale(hosts);
    return !error;
}

static ct_match search_pieces(const char *pattern, bool by_line, const char *bytes, size_t size) {
    regex_t compiled;
    if (compile(&compiled, pattern, by_line ? REG_NEWLINE : 0) != 0)
        return CT_MATCH_FAILED;
    int result = REG_NOMATCH;
    for (size_t at = 0, length; at <= size && result == REG_NOMATCH; at += length + 1) {
        length = strlen(bytes + at);
        /* A final line feed starts no further line, or "^$" would match almost any output. */
        bool ends_a_line = at + length == size && !(size && bytes[size - 1] == '\n' && by_line);
        int edges = (at > 0 ? REG_NOTBOL : 0) | (ends_a_line ? 0 : REG_NOTEOL);
        if (length > 0 || size == 0)
            result = execute(&compiled, bytes + at, edges);
    }
    regfree(&compiled);
    if (result == REG_NOMATCH)
        return CT_NO_MATCH;
    return result == 0 ? CT_MATCH : CT_MATCH_FAILED;
}

/* Parentheses around it would renumber a back-reference, or pair up with a stray one. */
static bool can_be_grouped(const char *pattern) {
    int depth = 0;
    for (; *pattern && depth >= 0; pattern++) {
        if (*pattern == '\\' && pattern[1] >= '1' && pattern[1] <= '9')
            return false;
        if (*pattern == '\\' && pattern[1])
            pattern++;
        else
            depth += (*pattern == '(') - (*pattern == ')');
    }
    return depth == 0;
}

ct_match ct_pattern_search(const char *pattern, const char *bytes, size_t size) {
    ct_text one_pass = {0};
    if (size > LONG_TEXT && can_be_grouped(pattern))
        ct_text_add(&one_pass, "\\`(.|\n)*(%s)", pattern);
    const char *used = one_pass.data ? one_pass.data : pattern;
    locale_t hosts = enter_c_locale();
    ct_match match = search_pieces(used, true, bytes, size);
    if (match == CT_NO_MATCH && memchr(bytes, '\n', size))
        match = search_pieces(used, false, bytes, size);
    uselocale(hosts);
    ct_text_free(&one_pass);
    return match;
}

void ct_pattern_limit(int timeout_ms, const int *cancel_fd) {
    (void)timeout_ms, (void)cancel_fd;
}

#include "inspect/pattern.h"

#include "base/clock.h"
#include "base/headroom.h"
#include "inspect/pattern_syntax.h"
#include "inspect/pattern_tre.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc builds a state for each set of choices that it meets, and cannot be stopped. It gets only
 * the searches that are sure to be brief, which is most, and spares those the loading of TRE. */
enum { SHORT_TEXT = 512, LONG_TEXT = 4 * 1024 * 1024, FEW_CHOICES = 14, MANY_CHOICES = 500 };

enum { HEADROOM_MEBIBYTES = 2, DEFAULT_TIMEOUT_MS = 10000, LEAST_TIMEOUT_MS = 500 };

static _Thread_local struct {
    bool is_set;
    int64_t left;     /* of processor time, between searches */
    int64_t deadline; /* during one */
    const int *cancel_fd;
} limit;

void ct_pattern_limit(int timeout_ms, const int *cancel_fd) {
    limit.is_set = true;
    limit.left = (timeout_ms > LEAST_TIMEOUT_MS ? timeout_ms : LEAST_TIMEOUT_MS) * CT_MILLISECOND;
    limit.cancel_fd = cancel_fd;
}

/* Not the wall's time, so that a busy machine changes no verdict. */
static int64_t processor_time(void) {
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * CT_SECOND + used.tv_nsec;
}

static bool must_stop(void) {
    return processor_time() >= limit.deadline ||
           (limit.cancel_fd && poll(&(struct pollfd){.fd = *limit.cancel_fd}, 1, 0) > 0);
}

static int compile(regex_t *compiled, const char *pattern, bool by_line) {
    if (!ct_has_headroom(HEADROOM_MEBIBYTES))
        return REG_ESPACE;
    return regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB | (by_line ? REG_NEWLINE : 0));
}

/* glibc reports a lack of memory as no match. */
static ct_match execute(const regex_t *compiled, const char *text, bool begins_line,
                        bool ends_line) {
    errno = 0;
    int edges = (begins_line ? 0 : REG_NOTBOL) | (ends_line ? 0 : REG_NOTEOL);
    int result = regexec(compiled, text, 0, NULL, edges);
    if (result == REG_NOMATCH && errno != ENOMEM)
        return CT_NO_MATCH;
    return result == 0 ? CT_MATCH : CT_MATCH_FAILED;
}

static locale_t enter_c_locale(void) {
    /* The C locale is built in: asking for it allocates nothing, and cannot fail. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static bool check(const char *pattern, const ct_pattern_syntax *syntax, ct_text *why) {
    if (syntax->mistake)
        return ct_refuse(why, "%s", syntax->mistake);
    regex_t compiled;
    int error = compile(&compiled, pattern, false);
    if (error) {
        char message[128];
        regerror(error, &compiled, message, sizeof message);
        return ct_refuse(why, "%s", message);
    }
    bool matches_anything =
        syntax->has_empty_alternative && execute(&compiled, "\1", true, true) == CT_MATCH;
    regfree(&compiled);
    return !matches_anything || ct_refuse(why, "its empty alternative matches anything");
}

bool ct_pattern_is_valid(const char *pattern, ct_text *why) {
    locale_t hosts = enter_c_locale();
    ct_pattern_syntax syntax = ct_pattern_scan(pattern, 0);
    bool is_valid = check(pattern, &syntax, why);
    ct_text_free(&syntax.respelled);
    uselocale(hosts);
    return is_valid;
}

bool ct_pattern_is_misleading(const char *pattern) {
    ct_pattern_syntax syntax = ct_pattern_scan(pattern, 0);
    ct_text_free(&syntax.respelled);
    /* Compiling one that is too large is the work that the limit saves. */
    if (syntax.size > CT_LARGEST_PATTERN)
        return true;
    regex_t compiled;
    bool compiles = compile(&compiled, pattern, false) == 0;
    if (compiles)
        regfree(&compiled);
    return compiles;
}

static ct_match search_pieces(const char *pattern, bool by_tre, bool by_line, const char *bytes,
                              size_t size) {
    regex_t compiled;
    void *tre = by_tre ? ct_tre_compile(pattern, by_line) : NULL;
    if (by_tre ? !tre : compile(&compiled, pattern, by_line) != 0)
        return CT_MATCH_FAILED;
    ct_match match = CT_NO_MATCH;
    for (size_t at = 0, length; at <= size && match == CT_NO_MATCH; at += length + 1) {
        length = strlen(bytes + at);
        /* A final line feed starts no further line, or "^$" would match almost any output. */
        bool ends_line = at + length == size && !(size && bytes[size - 1] == '\n' && by_line);
        if (length > 0 || size == 0)
            match = tre ? (ct_match)ct_tre_execute(tre, bytes + at, at == 0, ends_line, must_stop)
                        : execute(&compiled, bytes + at, at == 0, ends_line);
    }
    if (tre)
        ct_tre_free(tre);
    else
        regfree(&compiled);
    return match;
}

static ct_match search_as(const char *pattern, unsigned spelling, bool by_line, const char *bytes,
                          size_t size) {
    bool by_tre = spelling & CT_SPELL_FOR_TRE;
    ct_text respelled = ct_pattern_scan(pattern, spelling).respelled;
    ct_text used = {0};
    /* Left to itself, regexec begins again at each byte. */
    ct_text_add(&used, !by_tre && size > SHORT_TEXT ? "\\`(.|\n)*(%s)" : "%s",
                ct_text_string(&respelled));
    ct_match match = used.failed || respelled.failed
                         ? CT_MATCH_FAILED
                         : search_pieces(ct_text_string(&used), by_tre, by_line, bytes, size);
    ct_text_free(&respelled);
    ct_text_free(&used);
    return match;
}

static ct_match search(const char *pattern, const ct_pattern_syntax *syntax, const char *bytes,
                       size_t size) {
    bool by_tre = size > LONG_TEXT || (size > SHORT_TEXT && syntax->choices > FEW_CHOICES);
    unsigned whole = size > SHORT_TEXT ? CT_SPELL_CARET_AS_START : 0;
    unsigned by_line = 0;
    if (syntax->has_back_reference) {
        ct_match match = search_pieces(pattern, false, true, bytes, size);
        return match == CT_NO_MATCH ? search_pieces(pattern, false, false, bytes, size) : match;
    }
    if (by_tre) {
        whole = CT_SPELL_FOR_TRE;
        /* For glibc, an anchor holds beside a line feed that was matched. TRE has to be told. */
        by_line =
            whole | (syntax->has_inner_anchor ? CT_SPELL_DOT_AS_ANY_BYTE : CT_SPELL_WITHIN_LINE);
    }
    ct_match match = search_as(pattern, whole, false, bytes, size);
    /* Without an anchor, a match within a line is one within the whole. */
    if (match == CT_NO_MATCH && syntax->has_anchor && memchr(bytes, '\n', size))
        match = search_as(pattern, by_line, true, bytes, size);
    return match;
}

/* No handler of the host's may run here, even if glibc overflows the stack. */
static _Noreturn void search_for(pid_t parent, int answer, const char *pattern,
                                 const ct_pattern_syntax *syntax, const char *bytes, size_t size) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ct_match match = getppid() == parent ? search(pattern, syntax, bytes, size) : CT_MATCH_FAILED;
    (void)!write(answer, &match, sizeof match);
    for (;;)
        syscall(SYS_exit_group, 0);
}

/* Nothing bounds the work of a back-reference, or of compiling a vast pattern, but a kill. */
static ct_match search_apart(const char *pattern, const ct_pattern_syntax *syntax,
                             const char *bytes, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return CT_MATCH_FAILED;
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        search_for(parent, ends[1], pattern, syntax, bytes, size);
    close(ends[1]);
    int64_t start = ct_now();
    int64_t deadline = limit.deadline;
    bool has_ended = child < 0;
    while (!has_ended && !must_stop()) {
        has_ended = poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 10) > 0;
        limit.deadline = deadline - (ct_now() - start);
    }
    ct_match match;
    if (!has_ended)
        kill(child, SIGKILL);
    if (!has_ended || read(ends[0], &match, sizeof match) != sizeof match)
        match = CT_MATCH_FAILED;
    close(ends[0]);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return match;
}

ct_match ct_pattern_search(const char *pattern, const char *bytes, size_t size) {
    limit.deadline =
        processor_time() + (limit.is_set ? limit.left : DEFAULT_TIMEOUT_MS * CT_MILLISECOND);
    locale_t hosts = enter_c_locale();
    ct_pattern_syntax syntax = ct_pattern_scan(pattern, 0);
    ct_text_free(&syntax.respelled);
    bool is_unbounded = syntax.has_back_reference || syntax.choices > MANY_CHOICES;
    ct_match match = must_stop()
                         ? CT_MATCH_FAILED
                         : (is_unbounded ? search_apart : search)(pattern, &syntax, bytes, size);
    uselocale(hosts);
    limit.left = limit.deadline - processor_time();
    return match;
}

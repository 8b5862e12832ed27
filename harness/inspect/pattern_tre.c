#include "inspect/pattern_tre.h"

#include "base/lazy.h"

#include <stdlib.h>
#include <tre/tre.h>

#define FUNCTIONS(X) X(tre_regcomp) X(tre_reguexec) X(tre_regfree)
CT_LAZY_LIBRARY(tre, CT_SONAME_TRE, FUNCTIONS);

enum { STEPS_BETWEEN_LOOKS = 1024 };

typedef struct {
    regex_t regex;
    const char *text;
    size_t steps;
    bool (*must_stop)(void);
    bool is_stopped;
} search;

void *ct_tre_compile(const char *pattern, bool by_line) {
    if (!ct_lazy_open(&tre_library))
        return NULL;
    search *self = calloc(1, sizeof *self);
    int flags = REG_EXTENDED | REG_NOSUB | (by_line ? REG_NEWLINE : 0);
    if (self && tre.tre_regcomp(&self->regex, pattern, flags) == REG_OK)
        return self;
    free(self);
    ct_lazy_close(&tre_library);
    return NULL;
}

void ct_tre_free(void *compiled) {
    tre.tre_regfree(compiled);
    free(compiled);
    ct_lazy_close(&tre_library);
}

/* A search is stopped by ending its text. Returns whether the text has ended. */
static int read_byte(tre_char_t *byte, unsigned *width, void *context) {
    search *self = context;
    self->is_stopped |= ++self->steps % STEPS_BETWEEN_LOOKS == 0 && self->must_stop();
    bool has_ended = self->is_stopped || !*self->text;
    *byte = has_ended ? 0 : (unsigned char)*self->text++;
    *width = 1;
    return has_ended;
}

int ct_tre_execute(void *compiled, const char *text, bool begins_line, bool ends_line,
                   bool (*must_stop)(void)) {
    search *self = compiled;
    *self = (search){self->regex, text, self->steps, .must_stop = must_stop};
    const tre_str_source source = {read_byte, .context = self};
    int result = tre.tre_reguexec(&self->regex, &source, 0, NULL,
                                  (begins_line ? 0 : REG_NOTBOL) | (ends_line ? 0 : REG_NOTEOL));
    if (self->is_stopped || (result != REG_OK && result != REG_NOMATCH))
        return -1;
    return result == REG_OK;
}

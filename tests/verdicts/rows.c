#include "verdicts/rows.h"

#include "support/command.h"
#include "support/scratch.h"

#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534, CANNOT_PREPARE = 126 };

/* Shell commands, in the order of the ways' bits. */
#define COMMAND(verb) "exec \"$crashtest\" " verb " --format=json --timeout=60 $options "
#define STEPS "\"$built/program\" $setup $body"
#define NULL_WRITE_CASE "--filter=sigsegv/null-write --verbose"
static const struct {
    const char *name;
    const char *script;
    const char *body;
    const char *options;
} ways[] = {
    {"library", COMMAND("") "\"--handler=$built/library.so:$setup\"", "", NULL_WRITE_CASE},
    {"program", COMMAND("") "--ready=stdout:READY -- " STEPS, "idle", NULL_WRITE_CASE},
    {"injected", COMMAND("run") "--crash=null-write --ready=stdout:READY -- " STEPS, "idle",
     "--expect-death"},
    {"piped", COMMAND("run") "--crash=null-write -- sh -c 'sleep 600 | \"$@\"' sh " STEPS, "idle",
     "--expect-death"},
    {"run", COMMAND("run") "-- " STEPS, "write_null", "--expect-death"},
    {"death test", "exec \"$built/death_test\" $setup $body $options", "write_null",
     "--expect-death"},
};
enum { WAY_COUNT = sizeof ways / sizeof *ways };

typedef struct {
    row row; /* with its defaults filled in */
    size_t way;
    char name[256];
} question;

static void give_up_root(void) {
    if (geteuid() == 0 && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(CANNOT_PREPARE);
}

/* The build folder may be closed to other users. */
static void copy_programs_here(void) {
    process copy = process_run(
        (launch){.argv = WORDS("install", "-m755", CRASHTEST, (BUILT "/program"), ".")});
    assert_exit(&copy, 0);
    process_free(&copy);
    assert_int_equal(chmod(".", 0755), 0);
}

static process ask(const question *asked) {
    const row *self = &asked->row;
    bool is_unprivileged = self->ways & UNPRIVILEGED;
    if (is_unprivileged)
        copy_programs_here();
    char script[512];
    (void)snprintf(script, sizeof script, "crashtest=$1 built=$2 setup=$3 body=$4 options=$5; %s",
                   ways[asked->way].script);
    return process_run((launch){
        .argv = WORDS("sh", "-fc", script, "sh", is_unprivileged ? "./crashtest" : CRASHTEST,
                      is_unprivileged ? "." : BUILT, self->setup, self->body, self->options),
        .environment =
            WORDS(self->ways & RECORDED ? "CRASHTEST_OBSERVER=recorder" : "CRASHTEST_OBSERVER"),
        .prepare = is_unprivileged ? give_up_root : NULL});
}

static void assert_answer(const row *self, const char *verdict, const char *reason) {
    if (!strstr(self->verdicts, verdict))
        fail_msg("expected %s, but saw %s: %s", self->verdicts, verdict, reason);
    assert_matches(reason, self->pattern);
}

static const char *verdict_of_status(const process *run) {
    static const char *const verdicts[256] = {"pass", "fail", [3] = "error", [77] = "skip"};
    if (run->exit_status < 0 || !verdicts[run->exit_status])
        assert_exit(run, 0);
    return verdicts[(unsigned char)run->exit_status];
}

static void assert_report(const row *self, const process *run) {
    json_t *report = report_parse(run->out);
    const json_t *cases = json_object_get(report, "cases");
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *item = json_array_get(cases, i);
        assert_answer(self, string_at(item, "verdict"), string_at(item, "reason"));
    }
    json_decref(report);
}

static void check_question(void **state) {
    const question *asked = *state;
    void *folder = NULL;
    assert_int_equal(scratch_enter(&folder), 0);
    process run = ask(asked);
    assert_int_equal(scratch_leave(&folder), 0);
    if (run.exit_status == CANNOT_PREPARE && (asked->row.ways & UNPRIVILEGED)) {
        process_free(&run);
        skip();
        return;
    }
    const char *verdict = verdict_of_status(&run);
    if (1 << asked->way == DEATH) {
        assert_answer(&asked->row, verdict, run.out);
    } else {
        assert_report(&asked->row, &run);
        assert_matches(verdict, asked->row.verdicts);
    }
    process_free(&run);
}

static void pose(question *asked, row self, size_t way) {
    self.body = self.body ? self.body : ways[way].body;
    self.options = self.options ? self.options : ways[way].options;
    *asked = (question){.row = self, .way = way};
    (void)snprintf(asked->name, sizeof asked->name, "%s%s: %s %s %s", ways[way].name,
                   self.ways & RECORDED ? ", recorded" : "", self.setup, self.body, self.options);
}

int run_rows(const row *rows, size_t count) {
    question questions[count * WAY_COUNT];
    struct CMUnitTest tests[count * WAY_COUNT];
    size_t posed = 0;
    for (size_t i = 0; i < count * WAY_COUNT; i++) {
        if (!(rows[i / WAY_COUNT].ways & 1 << i % WAY_COUNT))
            continue;
        question *asked = &questions[posed];
        pose(asked, rows[i / WAY_COUNT], i % WAY_COUNT);
        tests[posed++] = (struct CMUnitTest){
            .name = asked->name, .test_func = check_question, .initial_state = asked};
    }
    return _cmocka_run_group_tests("verdicts", tests, posed, NULL, NULL) != 0;
}

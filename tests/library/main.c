/* Usage: test_library [CONDITION] [GROUP...]
 * With no group it runs all but those that have to be named. */
#include "library/expect.h"
#include "library/groups.h"

#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SKIPPED = 77, NOBODY = 65534 };

static const struct {
    const char *name;
    int (*run_all)(void);
    bool only_if_named;
} groups[] = {
    {"clauses", test_clauses, false},     {"handlers", test_handlers, false},
    {"jumps", test_jumps, false},         {"steering", test_steering, false},
    {"accessors", test_accessors, false}, {"explanation", test_explanation, false},
    {"misuse", test_misuse, false},       {"escapes", test_escapes, false},
    {"adapter", test_adapter, false},     {"output", test_output, false},
    {"processes", test_processes, false}, {"host", test_host, false},
    {"heavy", test_heavy, true},          {"patience", test_patience, true},
    {"rival", test_rival, true},          {"specimens", run_specimens, true},
};

/* A change of user makes a process undumpable, which one that a user starts is not. */
static bool become_ordinary_user(void) {
    if (geteuid() != 0)
        return true;
    return setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0 &&
           prctl(PR_SET_DUMPABLE, 1) == 0 && access(program_invocation_name, R_OK | X_OK) == 0;
}

static bool forbid_debugging(unsigned answer) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, answer),
    };
    const struct sock_fprog filter = {COUNT(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/* The library first gets used to a harmless filter, as in a container. */
static bool kill_on_ptrace(void) {
    if (!forbid_debugging(SECCOMP_RET_ALLOW))
        return false;
    assert_survives((void)0);
    return forbid_debugging(SECCOMP_RET_KILL_PROCESS);
}

static bool bring_about(const char *condition) {
    if (strcmp(condition, "--as-user") == 0)
        return become_ordinary_user();
    is_recorded = true;
    if (strcmp(condition, "--refuse-ptrace") == 0)
        return forbid_debugging(SECCOMP_RET_ERRNO | EPERM);
    if (strcmp(condition, "--kill-on-ptrace") == 0)
        return kill_on_ptrace();
    if (strcmp(condition, "--under-a-tool") != 0)
        abort();
    return true;
}

static int run_named(const char *name) {
    for (size_t i = 0; i < COUNT(groups); i++)
        if (strcmp(groups[i].name, name) == 0)
            return groups[i].run_all();
    (void)fprintf(stderr, "there is no group %s\n", name);
    return 1;
}

int main(int argc, char **argv) {
    const char *observer = getenv("CRASHTEST_OBSERVER");
    is_recorded = observer && strcmp(observer, "recorder") == 0;
    int first = 1;
    if (first < argc && argv[first][0] == '-' && !bring_about(argv[first++])) {
        (void)fprintf(stderr, "%s is not possible here: %s\n", argv[1], strerror(errno));
        return SKIPPED;
    }
    int failures = 0;
    for (int i = first; i < argc; i++)
        failures += run_named(argv[i]);
    for (size_t i = 0; first == argc && i < COUNT(groups); i++)
        failures += groups[i].only_if_named ? 0 : groups[i].run_all();
    return failures != 0;
}

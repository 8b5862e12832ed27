// A handler whose symbol is mangled, beside one that never runs.
#include <signal.h>
#include <unistd.h>

namespace vm {
void on_fault(int, siginfo_t *, void *) {
    _exit(9);
}

void on_other_fault(int, siginfo_t *, void *) {
    _exit(10);
}
} // namespace vm

extern "C" void installs_in_cxx() {
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = vm::on_fault;
    sigaction(SIGSEGV, &action, nullptr);
    action.sa_sigaction = vm::on_other_fault;
    sigaction(SIGBUS, &action, nullptr);
}

/* What the C++ adapters share. Include one of those, and not this. */
#ifndef CT_DETAIL_ADAPTER_H
#define CT_DETAIL_ADAPTER_H

#include <crashtest/crashtest.h>
#include <crashtest/detail/abi.h>

#include <initializer_list>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace ct_adapter {

/* One run of a statement. */
class run {
  public:
    /* `way` goes with any ct_reexec() among the clauses. */
    void begin(std::vector<ct_clause> clauses, const crashtest_reexec &way) {
        for (ct_clause &clause : clauses)
            if (clause.kind == CT_CLAUSE_REEXEC)
                clause = {CT_CLAUSE_REEXEC, reinterpret_cast<uintptr_t>(&way), sizeof way};
        /* Out of step with stdio, these have buffers that the child would inherit. */
        std::cout.flush();
        std::clog.flush();
        result_.reset(ct_body_begin(clauses.data(), clauses.size()));
        is_child_ = !result_;
    }

    bool is_child() const {
        return is_child_;
    }

    /* A pass in the child, and if it was never begun. */
    ct_verdict verdict() const {
        return result_ ? ct_result_verdict(result_.get()) : CT_PASS;
    }

    std::string explanation() const {
        return std::string(verdict() == CT_ERROR ? "error: " : "") + ct_result_brief(result_.get());
    }

  private:
    std::unique_ptr<ct_result, void (*)(ct_result *)> result_{nullptr, ct_result_free};
    bool is_child_ = false;
};

/* In the child. */
[[noreturn]] inline void escape(const std::string &what, const char *file, size_t line,
                                const std::string &message) {
    ct_body_escape((what + " at " + (file ? file : "an unknown file") + ":" + std::to_string(line) +
                    ": " + message)
                       .c_str());
}

/* In the child, for a framework's handler of a signal that its message begins by naming. That
 * handler stands where the default action would. */
inline void die_by(const std::string &message) {
    const struct {
        const char *name;
        int signo;
    } signals[] = {{"SIGABRT", SIGABRT}, {"SIGFPE", SIGFPE},   {"SIGILL", SIGILL},
                   {"SIGINT", SIGINT},   {"SIGSEGV", SIGSEGV}, {"SIGTERM", SIGTERM}};
    for (const auto &each : signals) {
        if (message.find(each.name) != 0)
            continue;
        sigset_t none;
        sigemptyset(&none);
        (void)signal(each.signo, SIG_DFL);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        (void)raise(each.signo);
    }
}

} // namespace ct_adapter

#endif

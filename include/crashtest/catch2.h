/* Death tests for Catch2, versions 2 and 3.
 *
 *     CHECK_CRASH(vm.divide(1, 0), ct_signal(SIGFPE), ct_code(FPE_INTDIV));
 *     REQUIRE_SURVIVES(vm.divide(1, 0), ct_keep_handlers(), ct_resumes());
 *
 * The statement runs in a child. A failure or an error is reported at the caller's line, and the
 * REQUIRE forms then end the test. After a skip the test goes on; before 3.3 that is a warning. */
#ifndef CT_CATCH2_H
#define CT_CATCH2_H

#include <crashtest/detail/adapter.h>

#include <cstdio>
#include <sstream>

/* CT_CATCH2_V2 is not for direct use. */
#if defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define CT_CATCH2_V2
#elif defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#elif __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_version_macros.hpp>
#include <catch2/internal/catch_test_failure_exception.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#else
#define CT_CATCH2_V2
#include <catch2/catch.hpp>
#endif

/* (statement, clause...). The CRASH forms add ct_dies(), and the SURVIVES forms ct_returns(). */
#define CHECK_CRASH(...) CT_CATCH2_RUN("CHECK_CRASH", false, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define REQUIRE_CRASH(...)                                                                         \
    CT_CATCH2_RUN("REQUIRE_CRASH", true, #__VA_ARGS__, __VA_ARGS__, ct_dies())
#define CHECK_SURVIVES(...)                                                                        \
    CT_CATCH2_RUN("CHECK_SURVIVES", false, #__VA_ARGS__, __VA_ARGS__, ct_returns())
#define REQUIRE_SURVIVES(...)                                                                      \
    CT_CATCH2_RUN("REQUIRE_SURVIVES", true, #__VA_ARGS__, __VA_ARGS__, ct_returns())

/* Not for direct use: the rest of this file serves the macros above, and may change. */

#define CT_CATCH2_RUN(macro, is_required, source, statement, ...)                                  \
    do {                                                                                           \
        ::ct_adapter::run ct_ran;                                                                  \
        ::ct_catch2::begin(ct_ran, {__VA_ARGS__}, __FILE__, __LINE__);                             \
        if (ct_ran.is_child())                                                                     \
            CT_BODY(statement)                                                                     \
        ::ct_catch2::report(ct_ran, macro, is_required, source, __FILE__, __LINE__);               \
    } while (false)

namespace ct_catch2 {

[[noreturn]] inline void fail(const Catch::AssertionInfo &info, const std::string &detail) {
    ct_adapter::escape("a Catch2 " + std::string(info.macroName) + " ended the body",
                       info.lineInfo.file, info.lineInfo.line,
                       std::string(info.capturedExpression) + detail);
}

#ifdef CT_CATCH2_V2

/* In a child it hears of each assertion in place of the run, and ends it at the first failure. A
 * listener would need a macro to be defined before Catch2's header. */
class capture : public Catch::IResultCapture {
  public:
    using info = const Catch::AssertionInfo &;
    using reaction = Catch::AssertionReaction &;

    void handleExpr(info about, const Catch::ITransientExpression &expression, reaction) override {
        passed_ = expression.getResult() != Catch::isFalseTest(about.resultDisposition);
        std::ostringstream values;
        if (!passed_)
            expression.streamReconstructedExpression(values << ", which is ");
        judge(about, passed_, values.str());
    }
    void handleMessage(info about, Catch::ResultWas::OfType kind, const Catch::StringRef &text,
                       reaction) override {
        judge(about, Catch::isOk(kind), std::string(text));
    }
    void handleNonExpr(info about, Catch::ResultWas::OfType kind, reaction) override {
        judge(about, Catch::isOk(kind), "");
    }
    void handleUnexpectedExceptionNotThrown(info about, reaction) override {
        judge(about, false, " did not throw");
    }
    void handleUnexpectedInflightException(info about, const std::string &what, reaction) override {
        judge(about, false, " threw: " + what);
    }
    void handleIncomplete(info about) override {
        judge(about, false, " threw");
    }
    bool lastAssertionPassed() override {
        return passed_;
    }
    bool sectionStarted(const Catch::SectionInfo &, Catch::Counts &) override {
        return true;
    }
    Catch::IGeneratorTracker &acquireGeneratorTracker(Catch::StringRef,
                                                      const Catch::SourceLineInfo &) override {
        ct_body_escape("GENERATE cannot be used in the body");
    }
    std::string getCurrentTestName() const override {
        return run_.getCurrentTestName();
    }
    const Catch::AssertionResult *getLastResult() const override {
        return run_.getLastResult();
    }
    void sectionEnded(const Catch::SectionEndInfo &) override {}
    void sectionEndedEarly(const Catch::SectionEndInfo &) override {}
    void pushScopedMessage(const Catch::MessageInfo &) override {}
    void popScopedMessage(const Catch::MessageInfo &) override {}
    void emplaceUnscopedMessage(const Catch::MessageBuilder &) override {}
    void handleFatalErrorCondition(Catch::StringRef) override {}
    void assertionPassed() override {}
    void exceptionEarlyReported() override {}
#ifdef CATCH_CONFIG_ENABLE_BENCHMARKING
    void benchmarkPreparing(const std::string &) override {}
    void benchmarkStarting(const Catch::BenchmarkInfo &) override {}
    void benchmarkEnded(const Catch::BenchmarkStats<> &) override {}
    void benchmarkFailed(const std::string &) override {}
#endif

  private:
    static void judge(info about, bool is_ok, const std::string &detail) {
        if (!is_ok && !Catch::shouldSuppressFailure(about.resultDisposition))
            fail(about, detail);
    }

    Catch::IResultCapture &run_ = Catch::getResultCapture();
    bool passed_ = true;
};

inline void enter_child() {
    if (!Catch::getCurrentContext().getResultCapture())
        return;
    static capture *const own = new capture;
    Catch::getCurrentMutableContext().setResultCapture(own);
}

inline unsigned seed() {
    return Catch::rngSeed();
}

#else

/* In a child, ends it at the first failure. Catch2 tells listeners before its reporters. */
struct listener : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;

    static bool &in_child() {
        static bool is;
        return is;
    }

    void assertionEnded(const Catch::AssertionStats &stats) override {
        const Catch::AssertionResult &result = stats.assertionResult;
        if (!in_child() || (result.isOk() && result.m_info.macroName != "SKIP"))
            return;
        const std::string message(result.getMessage());
        if (result.getResultType() == Catch::ResultWas::FatalErrorCondition)
            ct_adapter::die_by(message);
        fail(
            result.m_info,
            (result.hasExpandedExpression() ? ", which is " + result.getExpandedExpression() : "") +
                (result.hasExpression() && !message.empty() ? ": " : "") + message);
    }
};

inline void register_once() {
    static const Catch::ListenerRegistrar<listener> registrar("crashtest");
}

__attribute__((constructor)) static void register_listener() {
    register_once();
}

inline void enter_child() {
    listener::in_child() = true;
}

inline unsigned seed() {
    return Catch::getSeed();
}

#endif

/* Catch2's XML and JUnit reporters point the standard streams at strings, which die with the child.
 * This copies what is written there to the real stream. */
class tee : public std::streambuf {
  public:
    static void mend(std::ostream &stream, FILE *real) {
#ifdef __GXX_RTTI
        if (dynamic_cast<std::stringbuf *>(stream.rdbuf()))
            stream.rdbuf(new tee(stream.rdbuf(), real));
#else
        (void)stream, (void)real;
#endif
    }

  private:
    tee(std::streambuf *string, FILE *real) : string_(string), real_(real) {}

    std::streamsize xsputn(const char *text, std::streamsize size) override {
        (void)std::fwrite(text, 1, static_cast<size_t>(size), real_);
        return string_->sputn(text, size);
    }

    int overflow(int code) override {
        const char character = static_cast<char>(code);
        return code == EOF || xsputn(&character, 1) == 1 ? traits_type::not_eof(code) : EOF;
    }

    std::streambuf *string_;
    FILE *real_;
};

} // namespace ct_catch2

/* Not for direct use. The library calls this in each child, if the program has it, so it covers
 * ct_run too. */
extern "C" __attribute__((used, visibility("default"))) inline void ct_catch2_enter_child() {
    ct_catch2::enter_child();
    ct_catch2::tee::mend(std::cout, stdout);
    ct_catch2::tee::mend(std::cerr, stderr);
    ct_catch2::tee::mend(std::clog, stderr);
}

namespace ct_catch2 {

inline void begin(ct_adapter::run &run, std::initializer_list<ct_clause> clauses, const char *file,
                  size_t line) {
    /* A re-executed child must take the tests in the same order, and write no report file. */
    const std::string same_seed = "--rng-seed=" + std::to_string(seed());
    const char *const added[] = {seed() ? same_seed.c_str() : nullptr, nullptr};
    const char *const dropped[] = {
        "--out", "-o", "--reporter", "-r", seed() ? "--rng-seed" : nullptr, nullptr};
    run.begin(clauses, {added, dropped, file, line});
    if (run.is_child())
        ct_catch2_enter_child();
}

inline void report(const ct_adapter::run &run, const char *macro, bool is_required,
                   const char *source, const char *file, size_t line) {
    using Catch::ResultWas;
#if CATCH_VERSION_MAJOR * 100 + CATCH_VERSION_MINOR >= 303 && defined(__EXCEPTIONS)
    const ResultWas::OfType skip = ResultWas::ExplicitSkip;
#else
    const ResultWas::OfType skip = ResultWas::Warning;
#endif
    const ct_verdict verdict = run.verdict();
    Catch::AssertionHandler handler(macro, {file, line}, source,
                                    is_required ? Catch::ResultDisposition::Normal
                                                : Catch::ResultDisposition::ContinueOnFailure);
    if (verdict == CT_PASS)
        handler.handleExceptionNotThrownAsExpected();
    else
        handler.handleMessage(verdict == CT_SKIP ? skip : ResultWas::ExplicitFailure,
                              (verdict == CT_SKIP ? "skipped: " : "") + run.explanation());
#if CATCH_VERSION_MAJOR * 100 + CATCH_VERSION_MINOR >= 303 && defined(__EXCEPTIONS)
    try {
        handler.complete();
    } catch (const Catch::TestSkipException &) {
    }
#else
    handler.complete();
#endif
}

} // namespace ct_catch2

#endif

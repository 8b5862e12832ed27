// Abseil's failure signal handler, with its default options and with chaining asked for.
#include <absl/debugging/failure_signal_handler.h>
#include <absl/debugging/symbolize.h>

#include <cerrno>

static void install_with(bool calls_previous_handler) {
    absl::InitializeSymbolizer(program_invocation_name);
    absl::FailureSignalHandlerOptions options;
    options.call_previous_handler = calls_previous_handler;
    absl::InstallFailureSignalHandler(options);
}

extern "C" void install() {
    install_with(false);
}

extern "C" void install_chaining() {
    install_with(true);
}

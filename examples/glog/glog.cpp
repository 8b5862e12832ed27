// glog's failure signal handler.
#include <glog/logging.h>

extern "C" void install() {
    // glog aborts if it is initialised twice, and the reinstall check calls this twice.
    if (!google::IsGoogleLoggingInitialized())
        google::InitGoogleLogging("subject");
    google::InstallFailureSignalHandler();
}

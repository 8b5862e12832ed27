// backward-cpp's signal handling, with the unwinder and symbolizer that it picks by default.
#include <backward.hpp>

extern "C" void install() {
    static const backward::SignalHandling handling;
}

// The header compiles on its own as C++, and its functions have C linkage.
#include <crashtest/handlers.h>

#include <cerrno>

int main() {
    return ct_div_uninstall() == ENOENT ? 0 : 1;
}

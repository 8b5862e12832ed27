/* A program made of subjects from tests/subjects. Usage: host [LIBRARY SYMBOL]... */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*install)(void) = library ? (void (*)(void))dlsym(library, argv[i + 1]) : NULL;
        if (!install)
            return 1;
        install();
    }
    if (puts("READY") < 0 || fflush(stdout) != 0)
        return 1;
    for (;;)
        pause();
}

/* Takes the steps that it is given. Usage: program STEP... */
#include "verdicts/subjects/steps.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        step_named(argv[i])();
    return 0;
}

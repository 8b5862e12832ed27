/* Only compiled, as strict C11 and as C++14. */
#include <crashtest/cmocka.h>

#include <stdlib.h>

static void plain(int signo) {
    (void)signo;
}

void use_the_macros(int choice);
void use_the_macros(int choice) {
    assert_crash(abort());
    assert_survives((void)0);
    if (choice)
        assert_crash(abort(), ct_signal(SIGABRT), ct_address(NULL), ct_handler(plain));
    else
        assert_survives(plain(0); plain(1), ct_stdout("^$"), ct_timeout_ms(1));
}

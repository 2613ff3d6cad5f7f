/* SPDX-License-Identifier: BSD-3-Clause */
/* The line of progress, on a terminal of our own. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "tests/unit/check.h"

static int terminal;
static char shown[1 << 16];

/* Reads until the text has come, and leaves what came in `shown`. */
static void await(const char *text)
{
    memset(shown, 0, sizeof shown);
    for (size_t length = 0; !strstr(shown, text); length++) {
        assert_true(length + 1 < sizeof shown);
        assert_int_equal(read(terminal, shown + length, 1), 1);
    }
}

static void it_is_drawn_fitted_and_erased(void **state)
{
    (void)state;
    terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || unlockpt(terminal) < 0)
        skip(); /* this system has no pseudo-terminals */
    ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 50});
    int kept = dup(STDERR_FILENO);
    dup2(open(ptsname(terminal), O_WRONLY | O_NOCTTY), STDERR_FILENO);
    setenv("TERM", "xterm", 1);

    progress_step("reading\033[2J", 8);
    progress_advance(2);
    await(" s] 25% reading?[2J\033[K");
    say("a warning");
    await("\r\033[Kprogress_test: a warning\r\n");

    progress_step("a step whose name is far too long for this narrow terminal", 0);
    await(" s] a step");
    await("\033[K");
    assert_null(strstr(shown, "terminal"));
    progress_end();
    await("\r\033[K");
    dup2(kept, STDERR_FILENO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_drawn_fitted_and_erased)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

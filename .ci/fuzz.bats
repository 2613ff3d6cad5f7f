# SPDX-License-Identifier: BSD-3-Clause

load ../tests/helpers

# shellcheck disable=SC2034
BATS_TEST_TIMEOUT=600

@test "a few seconds of fuzzing find nothing in any reader" {
    "$TESTS/fuzz/run" 4
}

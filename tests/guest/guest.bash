# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# An emulated AArch64 machine with a PMU, for tests of behaviour and never of speed:
#
#     load helpers
#     load guest/guest
#     ...
#     guest_compile split.c
#     guest_run split <<<'hpcrun -o m -e cycles ./split'
#     guest_hpcprof -o db m
#
# tests/run prepares the guest for any file that loads this one. To run bats yourself, first run
# tests/guest/prepare, and again whenever hpcrun changes.

GUEST=${PLUMBLINE_BUILD:-$TOP/build}/guest
GUEST_ROOT=$GUEST/system/root

# guest_compile SOURCE [FLAG...]: as `compile`, for AArch64. The arm64 packages in tests/packages
# are there to link with.
guest_compile() {
    CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ compile "$@" --sysroot="$GUEST_ROOT" \
        -Wl,-rpath-link,"$GUEST_ROOT/usr/lib/aarch64-linux-gnu"
}

# guest_hpcprof ARGUMENT...: this machine's hpcprof, with the guest's libraries in reach.
guest_hpcprof() {
    hpcprof -R "/usr/lib=$GUEST_ROOT/usr/lib" -R "/lib=$GUEST_ROOT/lib" "$@"
}

# guest_pack FOLDER FILE...: the guest's first file system, with the script on standard input.
guest_pack() {
    local extra=$1/extra
    mkdir -p "$extra/job/files" "$extra/opt"
    cat >"$extra/job/script"
    ln -s "$PWD" "$extra/job/folder"
    (($# == 1)) || cp -RLp "${@:2}" "$extra/job/files" || return
    cp -R "$GUEST/install" "$extra/opt/plumbline" || return
    cp "$TESTS/guest/init" "$extra"
    chmod -R a+rX "$extra"
    (cat "$GUEST/system/system.cpio" && cd "$extra" && find . | cpio --quiet -o -H newc -R 0:0) \
        >"$1/initrd"
}

# guest_run [--two-nodes] [--cpu MODEL] [--slow] [FILE|FOLDER]... <<<SCRIPT
# Boots the guest, and runs the script under BusyBox's `sh -e`, as root, with hpcrun on PATH and
# perf_event_paranoid at 2; `su user -c COMMAND` runs as an ordinary user. It starts in a folder with
# the path of the current one, which holds copies of the files. What it adds there comes back, and so
# do its output and status.
#
# The guest's clock advances by 1 ns for each instruction, so a busy host does not disturb it, and
# one of its seconds takes several of ours. With --slow it is 8 ns, so timed work ends sooner. Each
# node has one CPU. PAPI knows the default model, cortex-a57;
# $GUEST_SIGNING_CPU has pointer authentication and SVE.
guest_run() {
    local machine=(-M virt -m 1G) cpu=cortex-a57 ns_log=0 node
    while [[ ${1:-} == --* ]]; do
        case $1 in
        --cpu) cpu=$2 && shift ;;
        --slow) ns_log=3 ;;
        --two-nodes)
            machine+=(-smp 2)
            for node in 0 1; do
                machine+=(-object "memory-backend-ram,id=m$node,size=512M"
                    -numa "node,nodeid=$node,cpus=$node,memdev=m$node")
            done
            ;;
        *) fail "guest_run has no option $1" || return ;;
        esac
        shift
    done
    [[ -x $GUEST/install/bin/hpcrun ]] || fail "there is no guest; run tests/guest/prepare" || return

    local boot
    boot=$(mktemp -d "${BATS_FILE_TMPDIR:-${TMPDIR:-/tmp}}/guest.XXXXXX")
    guest_pack "$boot" "$@" || return
    truncate -s 1G "$boot/disk"
    timeout --foreground "${BATS_TEST_TIMEOUT:-180}" env -C "$boot" qemu-system-aarch64 \
        "${machine[@]}" -cpu "$cpu" -icount "shift=$ns_log,sleep=off" -nic none -display none -monitor none \
        -serial file:console -no-reboot -kernel "$(realpath "$GUEST/system/vmlinuz")" -initrd initrd \
        -append 'console=ttyAMA0 quiet panic=-1 cryptomgr.notests mitigations=off' \
        -drive file=disk,format=raw,if=none,id=disk,cache=unsafe -device nvme,drive=disk,serial=1 ||
        true
    rm -rf .guest
    tar -xf "$boot/disk" --skip-old-files --no-same-owner --touch
    [[ -f .guest/status ]] || fail "the guest did not finish: $(tail -n 30 "$boot/console")" || return
    rm -rf "$boot"
    cat .guest/stdout
    cat .guest/stderr >&2
    return "$(<.guest/status)"
}

# shellcheck disable=SC2034
GUEST_SIGNING_CPU=max,pauth-impdef=on,sve256=on,sme=off,lpa2=off

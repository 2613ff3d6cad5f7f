# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Prepares the AArch64 guest: unpacks Debian's arm64 packages, and cross-builds hpcrun against them.
# Nothing of another architecture is installed, and the system's package lists are left alone.
# Downloads are kept in $PLUMBLINE_GUEST_CACHE, which checkouts may share; by default it is
# guest-cache in the build folder. Needs tests/setup.bash.

GUEST_CACHE=$(realpath -m "${PLUMBLINE_GUEST_CACHE:-$PLUMBLINE_BUILD/guest-cache}")

# arm64_apt apt-get|apt-cache ARGUMENT...: as on an arm64 system with nothing installed.
arm64_apt() {
    local state=$GUEST_CACHE/apt
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$state" -o Debug::NoLocking=1 \
        -o APT::Install-Recommends=0 -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none -o Acquire::Retries=3 "${@:2}"
}

# unpack_packages FOLDER PACKAGE...: those and all that they depend on.
unpack_packages() {
    local file link
    arm64_apt apt-get install --download-only -y "${@:2}" || return
    mkdir -p "$1/usr/"{bin,lib,sbin} && ln -sfn usr/{bin,lib,sbin} "$1" || return
    # With no archives to go by, apt names every file.
    arm64_apt apt-get install --print-uris -o Dir::Cache::archives="$1" -y "${@:2}" |
        while read -r _ file _; do
            dpkg-deb --fsys-tarfile "$GUEST_CACHE/apt/archives/$file" |
                tar -x -C "$1" --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} || exit
        done || return
    find "$1" -type l -lname '/*' | while IFS= read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
}

# unpack_kernel FILE: without its modules or the packages that it depends on.
unpack_kernel() {
    local package
    package=$(arm64_apt apt-cache depends linux-image-cloud-arm64 | awk '/Depends:/ { print $2 }')
    (cd "$GUEST_CACHE/apt/archives" && arm64_apt apt-get download "$package") || return
    dpkg-deb --fsys-tarfile "$GUEST_CACHE/apt/archives/${package}_"*.deb |
        tar -xO --wildcards './boot/vmlinuz-*' >"$1"
}

# fetch_guest FOLDER PACKAGE...: makes root/, vmlinuz and last of all system.cpio there.
fetch_guest() {
    rm -rf "$1"
    mkdir -p "$1"
    # One stale source fails the update, though the packages may well come from the others.
    arm64_apt apt-get update || true
    unpack_packages "$1/root" "${@:2}" && unpack_kernel "$1/vmlinuz" || return
    (
        cd "$1/root" || exit
        find . \( -name include -o -name '*.a' -o -name gconv -o -name '*perl*' \) -prune -o -print |
            cpio --quiet -o -H newc -R 0:0
    ) >"$1/unfinished" && mv "$1/unfinished" "$1/system.cpio"
}

# Leaves in $PLUMBLINE_BUILD/guest the link "system" to what was fetched, and hpcrun in "install".
prepare_guest() {
    local packages system
    mapfile -t packages < <(packages_for arm64)
    system=$GUEST_CACHE/system-$(cksum <<<"${packages[*]}" | cut -d ' ' -f 1)
    mkdir -p "$GUEST_CACHE" "$PLUMBLINE_BUILD"
    (
        flock 9
        [[ -f $system/system.cpio ]] && exit
        say "fetching the guest's packages into $GUEST_CACHE"
        logged guest-fetch fetch_guest "$system" "${packages[@]}"
    ) 9>"$GUEST_CACHE/lock" || return

    # The tree is configured afresh when the packages change. Its paths are relative, as the
    # checkout's may have spaces.
    ln -sfn "$system" "$PLUMBLINE_BUILD/guest-${system##*/}"
    local sysroot=../guest-${system##*/}/root
    configure_tree guest --host=aarch64-linux-gnu --disable-analysis --enable-werror \
        CC="aarch64-linux-gnu-gcc --sysroot=$sysroot" CFLAGS="-O2 -g -mbranch-protection=standard" \
        LDFLAGS="-Wl,-rpath-link,$sysroot/usr/lib/aarch64-linux-gnu" PKG_CONFIG=pkg-config \
        PKG_CONFIG_LIBDIR="$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig" PKG_CONFIG_PATH=
    ln -sfn "$system" "$PLUMBLINE_BUILD/guest/system"
    make_tree guest install tests/unit/unwind_test
}

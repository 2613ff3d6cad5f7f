# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Builds the measuring side against glibc 2.28, as on RHEL 8, and programs that run on that library.
# The library, with a libunwind and an hwloc that need no more, comes from conda-forge. Debian's
# Zydis needs no more either. Needs tests/setup.bash, and a build folder with no space in its path.

OLD=$PLUMBLINE_BUILD/glibc-2.28
OLD_ROOT=$OLD/x86_64-conda-linux-gnu/sysroot

# write_compiler NAME FLAG...: $OLD/bin/old-NAME compiles against the old library, and
# $OLD/bin/on-old-NAME also makes the program run on it.
write_compiler() {
    local folder link=(--sysroot="$OLD_ROOT" -B"$OLD_ROOT/usr/lib64" "${@:2}")
    for folder in "$OLD_ROOT/lib64" "$OLD_ROOT/usr/lib64" "$OLD/lib"; do
        link+=(-L"$folder" "-Wl,-rpath-link,$folder")
    done
    printf '#!/bin/bash\nexec %s "$@"\n' "$1 ${link[*]@Q}" >"$OLD/bin/old-$1"
    link+=("-Wl,--dynamic-linker=$OLD_ROOT/lib64/ld-2.28.so")
    link+=("-Wl,--disable-new-dtags,-rpath,$OLD_ROOT/lib64:$OLD/lib")
    printf '#!/bin/bash\nexec %s "$@"\n' "$1 ${link[*]@Q}" >"$OLD/bin/on-old-$1"
    chmod +x "$OLD/bin/old-$1" "$OLD/bin/on-old-$1"
}

fetch_old_glibc() {
    [[ ! -x $OLD/bin/on-old-clang ]] || return 0
    micromamba create -q -y -p "$OLD" --override-channels -c conda-forge \
        sysroot_linux-64=2.28 libunwind=1.8 libhwloc=2 || return
    ln -sf /usr/include/{Zydis,Zycore} "$OLD/include"
    ln -sf "$(gcc -print-file-name=libZydis.so)" "$OLD/lib"
    write_compiler gcc
    write_compiler g++
    write_compiler clang -Qunused-arguments
}

# build_for_old_glibc COMPILER: installs into $PLUMBLINE_BUILD/old-COMPILER/install.
build_for_old_glibc() {
    configure_tree "old-$1" --disable-analysis --enable-werror CC="$OLD/bin/old-$1" CFLAGS=-O2 \
        CPPFLAGS="-isystem $OLD/include" PKG_CONFIG_LIBDIR="$OLD/lib/pkgconfig" PKG_CONFIG_PATH=
    make_tree "old-$1" install
}

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# The structure of a whole binary, on two cores: a large stripped library, and a program with DWARF.

# uncached MEASURE
uncached() {
    rm -rf "$XDG_CACHE_HOME/plumbline" out.hpcstruct
    "$1" hpcstruct -j 2 -o out.hpcstruct "$binary"
}

recover() {
    uncached milliseconds
}

objdump_d() {
    milliseconds objdump -d "$binary"
}

# loops_off EXPECTED: by what percentage the loops found differ from HPCToolkit's count.
loops_off() {
    calc "100 * sqrt(($(grep -o '<L ' out.hpcstruct | wc -l) / $1 - 1) ^ 2)"
}

binary=$(gcc -print-file-name=liblammps.so.0)
ratio 'hpcstruct on liblammps.so.0' 0.2 5 ms recover objdump_d
at_most '  its peak memory' 150 3 MB uncached peak_mb
at_most '  its loops, away from 15,989' 10 1 % loops_off 15989

binary=/usr/bin/python3.11d
ratio 'hpcstruct on python3.11d' 1 5 ms recover objdump_d
at_most '  its peak memory' 150 3 MB uncached peak_mb
at_most '  its loops, away from 3,258' 10 1 % loops_off 3258

# Debian's debug PETSc is 117 MB. It has DWARF, so python3.11d's target is the one in proportion.
mapfile -t packages < <(packages_for petsc)
unpack_here "$PLUMBLINE_BUILD/petsc" "${packages[@]}"
binary=$(find "$PLUMBLINE_BUILD/petsc" -type f -name 'libpetsc_real.so*')
ratio "hpcstruct on PETSc's debug library" 1 1 ms recover objdump_d

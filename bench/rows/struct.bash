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

binary=$(gcc -print-file-name=liblammps.so.0)
ratio 'hpcstruct on liblammps.so.0' 0.2 5 ms recover objdump_d
at_most '  its peak memory' 150 3 MB uncached peak_mb

binary=/usr/bin/python3.11d
ratio 'hpcstruct on python3.11d' 1 5 ms recover objdump_d
at_most '  its peak memory' 150 3 MB uncached peak_mb

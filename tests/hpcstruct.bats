# SPDX-License-Identifier: BSD-3-Clause
# What hpcstruct recovers from programs whose structure is known, however they are built.

bats_require_minimum_version 1.5.0
load helpers
load hpcstruct

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "loops and inlining from gcc and clang, optimised or not, PIE or not" {
    for compiler in gcc clang; do
        for flags in -O0 -O2 '-O2 -fno-pie -no-pie' '-O0 -fno-pie -no-pie'; do
            echo "$compiler $flags"
            # shellcheck disable=SC2086
            CC=$compiler build nests.c $flags
            assert_nests
        done
    done
}

@test "every linker and form of DWARF gives the same" {
    for flags in -fuse-ld=gold -fuse-ld=lld -flto -gdwarf-4 -gdwarf64 -gsplit-dwarf \
        '-gsplit-dwarf -gdwarf-4' -gz=zlib -gz=zlib-gnu -fno-asynchronous-unwind-tables \
        '-ffunction-sections -Wl,--gc-sections,-E'; do
        echo "$flags"
        # shellcheck disable=SC2086
        build nests.c $flags
        assert_nests
    done
    for flags in -gdwarf-4 '-flto -fuse-ld=lld'; do
        # shellcheck disable=SC2086
        CC=clang build nests.c $flags
        assert_nests
    done
    clang -O2 -g -gsplit-dwarf -c "$PROGRAMS/nests.c" && clang nests.o -o app
    assert_nests
}

@test "zstd sections, and no .debug_aranges" {
    build nests.c
    objcopy --remove-section .debug_aranges --compress-debug-sections=zstd app
    assert_contains "$(readelf -tW app)" ZSTD
    assert_nests
}

@test "AArch64 code, with its jump tables and stubs, on any machine" {
    mkdir include
    echo 'extern void *stderr; int fprintf(void *, const char *, ...), puts(const char *);' >include/stdio.h
    echo 'void exit(int);' >include/stdlib.h
    for flags in -O0 '-O2 -mbranch-protection=standard'; do
        # shellcheck disable=SC2086
        clang --target=aarch64-linux-gnu -w -g $flags -Iinclude -fPIC -shared -nostdlib \
            -fuse-ld=lld "$PROGRAMS/nests.c" -o app
        assert_nests
        assert_scopes "$(outline app)" exit@plt fprintf@plt
    done
}

@test "the lines of discarded functions claim no code" {
    {
        echo 'volatile int sink; void unused(void) {'
        printf 'sink++;\n%.0s' {1..2000}
        echo '}'
        echo 'int main(void) { return sink; }'
    } >dropped.c
    compile ./dropped.c -ffunction-sections -Wl,--gc-sections -o app
    outline app >/dev/null
    assert_equal "$(grep -o ' l="[0-9]*"' structure.xml | sort -u | tr -d '\n')" ' l="0" l="2003"'
}

@test "stripped code keeps its bounds, cold parts and loops, and borrows no name" {
    for flags in -fuse-ld=bfd -fuse-ld=lld; do
        build nests.c $flags -Wl,--export-dynamic-symbol=a
        strip app -o stripped
        scopes=$(outline stripped)
        split="<unknown procedure> $(entry_of app split)"
        assert_scopes "$scopes" 'a > loop' "$split > loop > loop" \
            "<unknown procedure> $(entry_of app around) > loop > loop"
        assert_count "$scopes" '^a > ' 1
        if nm app | grep -q split.cold; then
            assert_count "$scopes" " $(entry_of app split.cold)\$" 0
        fi
    done
}

@test "stripped code with no unwind tables is still divided into functions" {
    build nests.c -fno-asynchronous-unwind-tables -fno-unwind-tables -g0
    strip app -o stripped
    assert_scopes "$(outline stripped)" "<unknown procedure> $(entry_of app a) > loop" \
        "<unknown procedure> $(entry_of app around) > loop > loop" \
        "<unknown procedure> $(entry_of app dispatch) > loop > loop"
}

@test "assembly with no sizes or CFI, and calls that do not return" {
    need_x86_64
    build bare.s -g0 -shared -nostartfiles
    scopes=$(outline app)
    assert_scopes "$scopes" 'kernel > loop' checked give_up abort@plt
    assert_count "$scopes" '^<unknown procedure> 0x[0-9a-f]+$' 1
    assert_count "$scopes" loop 1
    assert_count "$scopes" again 0
}

@test "a state machine's loops nest 256 deep at most, and a huge switch is one loop" {
    need_x86_64
    awk 'BEGIN {
        print ".globl machine, choose; machine:"
        for (i = 0; i < 100000; i++) print ".Lstate" i ": dec %edi; jne .Lstate" int(i / 2)
        print "ret; choose: .Ltop: cmp $69999, %edi; ja .Lend; lea .Ltable(%rip), %rdx"
        print "movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax"
        for (i = 0; i < 70000; i++) print ".Lcase" i ": dec %edi; jmp .Ltop"
        print ".Lend: ret; .size choose, . - choose; .section .rodata; .Ltable:"
        for (i = 0; i < 70000; i++) print ".long .Lcase" i " - .Ltable"
    }' >huge.s
    compile ./huge.s -g0 -shared -nostartfiles -Wa,--noexecstack -o app
    scopes=$(outline app)
    assert_count "$scopes" '^machine > loop' 256
    assert_count "$scopes" '^choose > loop' 1
    last=$(($(entry_of app choose) + 0x$(nm -S app | awk '$4 == "choose" { print $2 }') - 1))
    assert_equal "$(xmllint --huge --xpath 'string(//P[@n="choose"]/S/@v)' structure.xml)" \
        "$(printf '{[0x%x-0x%x)}' "$last" $((last + 1)))" 'the code outside the loop'
}

@test "a source's path has no '..', and still leads to it through a symbolic link" {
    mkdir -p disk/build
    ln -s disk/build link
    echo 'int main(void) { return 0; }' | tee disk/far.c >near.c
    (cd link && compile ../far.c -o ../../far && compile ../../near.c -o ../../near)
    assert_contains "$(hpcstruct -o - far)" " n=\"$(realpath disk/far.c)\""
    assert_contains "$(hpcstruct -o - near)" " n=\"$(realpath near.c)\""
}

@test "stubs are named by each linker's layout" {
    need_x86_64
    for flags in '' -fuse-ld=lld -fuse-ld=gold '-fcf-protection -Wl,-z,ibtplt' -Wl,-z,now; do
        # shellcheck disable=SC2086
        build nests.c $flags
        outline app >/dev/null
        stub=$(objdump -d app | sed -n 's/^0*\([0-9a-f]*\) <exit@plt>:$/\1/p')
        assert_contains "$(grep ' n="exit@plt"' structure.xml)" "{[0x$stub-"
    done
}

@test "C++ names, exceptions and OpenMP bodies" {
    for compiler in g++ clang++; do
        CXX=$compiler build names.cc -fopenmp
        scopes=$(outline app)
        body=solve._omp_fn.0
        [[ $compiler == g++ ]] || body=solve.omp_outlined
        assert_scopes "$scopes" label 'physics::twice<int>' 'physics::twice<float>' \
            physics::Grid::touch 'physics::Grid::relax > loop@steps > physics::Grid::touch' \
            physics::file_local 'physics::scale > physics::file_local' \
            'physics::(anonymous namespace)::hidden' \
            'physics::scale > physics::(anonymous namespace)::hidden' \
            'retry > loop@attempts > loop@handler' 'total > loop@values' \
            "$body > loop@shared > loop@inner"
        assert_count "$scopes" '^physics::scale$' 2
        assert_count "$scopes" '^with_lambda.*::operator\(\)$' 1
        assert_count "$scopes" '^enormous<std::integer_sequence<int, 0, 1, .* 399> >$' 1
        assert_count "$(sort -u <<<"$scopes")" '^enormous<(std::pair<.*)?\.\.\.#[0-9a-f]{8}>+$' 2
        assert_scopes "$(outline app --lines)" physics::Grid::relax@relax
        xmllint --noout --valid structure.xml
    done
}

@test "Fortran names and loops" {
    build modules.f90 -fopenmp
    assert_scopes "$(outline app)" external_step simulate._omp_fn.0 heat::touch \
        'heat::sweep > loop@columns > loop@rows > heat::touch' \
        'heat::spread_out._omp_fn.0 > loop@shared'
    strip --strip-debug app
    assert_scopes "$(outline app)" 'heat::sweep > loop > loop' heat::spread_out._omp_fn.0
}

@test "the C library's functions have their public names, on any number of threads" {
    libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
    scopes=$(outline "$libc")
    assert_scopes "$scopes" malloc free printf qsort
    assert_count "$scopes" '__GI_|@GLIBC|\.cold' 0
    assert_contains "$(<structure.xml)" ' n="malloc [libc.so.6]" ln="malloc"'
    hpcstruct --nocache -j 3 -o - "$libc" | cmp - structure.xml
}

@test "the vDSO" {
    python3 - >vdso <<'PYTHON'
import ctypes, sys
span = next(line for line in open("/proc/self/maps") if "[vdso]" in line).split()[0]
start, end = (int(addr, 16) for addr in span.split("-"))
sys.stdout.buffer.write(ctypes.string_at(start, end - start))
PYTHON
    assert_count "$(outline vdso)" '^(__kernel_)?clock_gettime$' 1
}

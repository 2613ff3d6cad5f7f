# SPDX-License-Identifier: BSD-3-Clause
# Debian's builds of real programs: unharmed, with 99.9% of their stacks complete. They are sampled
# at 1 kHz, so that a short run gives enough stacks to tell.

ROUGH_OPTIONS=${ROUGH_OPTIONS:--e CPUTIME@f1000}
load rough/driver

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
export UNSEEN_MS=200 # mpirun's own time

# Ranks that wait for each other are slow on a busy machine.
# shellcheck disable=SC2034
HANG_SECONDS=80

setup_file() {
    build_common
}

enough_samples() {
    assert_between "$(quality db samples)" "$1" 1e9 'the number of samples'
}

# spent PATTERN PERCENT: at least that share is in the stacks that match.
spent() {
    assert_between "$(share db "$1")" "$2" 100 "the percentage in $1"
}

@test "HPC Challenge" {
    sed -E 's/^2( +Ps)/1\1/; s/^1000( +Ns)/1200\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt \
        >hpccinf.txt
    # shellcheck disable=SC2016
    STABLE='^(Success|[A-Za-z_]*(Errors|maxErr|residual|RnormI|Xnorm1))=.*' both 'exit 0' \
        sh -c 'rm -f hpccoutf.txt && mpirun -n 2 "$@" && cat hpccoutf.txt' - HPCRUN hpcc
    grep -x Success=1 measured.stable
    assert_equal "$(ranks)" '0 1'
    enough_samples 1000
    spent ';dgemm_kernel' 0.2 # its true share is 1 or 2%
}

@test "Quantum ESPRESSO" {
    cat >silicon.in <<'END'
&control
  pseudo_dir = '/usr/share/espresso/pseudo', outdir = '.', disk_io = 'none'
/
&system
  ibrav = 2, celldm(1) = 10.2, nat = 2, ntyp = 1, ecutwfc = 40
/
&electrons
  conv_thr = 1e-10
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
6 6 6 1 1 1
END
    STABLE='^! +total energy += +-[0-9]+\.[0-9]{6}|JOB DONE' both 'exit 0' \
        mpirun -n 2 HPCRUN pw.x -npool 2 -in silicon.in
    grep 'total energy' measured.stable
    assert_equal "$(ranks)" '0 1'
    enough_samples 1000
    spent '^main;.*;zgemm_;.*;zgemm_kernel' 0.2
}

@test "Python with NumPy on OpenBLAS, whose kernels have no unwind tables" {
    cat >algebra.py <<'END'
import numpy
assert "openblas" in open("/proc/self/maps").read()
matrix = numpy.random.default_rng(1).standard_normal((700, 700))
for _ in range(12):
    product = matrix @ matrix.T @ matrix
print(product.sum().hex())
for kind in numpy.float32, numpy.float64, numpy.complex64, numpy.complex128:
    part = matrix[:300, :300].astype(kind)
    print(numpy.linalg.solve(part, part @ part).sum(), numpy.linalg.svd(part)[1][0])
    print(abs(numpy.linalg.eigvals(part)).max(), abs(numpy.fft.fft2(part)).sum())
END
    OPENBLAS_NUM_THREADS=2 both 'exit 0' /usr/bin/python3 algebra.py
    enough_samples 500
    spent '^Py_BytesMain;.*;cblas_dgemm;.*;dgemm_kernel' 1
    spent ';dgemm_kernel' 5
}

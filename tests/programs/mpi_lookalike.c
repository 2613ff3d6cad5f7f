/* SPDX-License-Identifier: BSD-3-Clause */
/* Programs that are not what the MPI wrappers expect.
 * -DSTUB    a library with MPI's names and an ABI of its own
 * -DUSER    a caller of it: a program, or a plugin with `run`
 * -DPROBER  a program that looks for MPI, and does without */
#include <dlfcn.h>
#include <stdio.h>

#include "work.h"

#if defined(STUB)
int PMPI_Init(void)
{
    return 0;
}

int MPI_Barrier(double seconds)
{
    burn(seconds);
    return STUB;
}
#elif defined(USER)
int MPI_Barrier(double seconds);

int run(void)
{
    int (*volatile copy)(double) = MPI_Barrier; /* made before anything is bound */
    int first = copy(0);
    return copy(0) == first && MPI_Barrier(0.1) == first ? first : -2;
}

int main(void)
{
    printf("%d\n", run());
}
#elif defined(PROBER)
int MPI_Init(int *, char ***) __attribute__((weak));
void mpi_init_(int *) __attribute__((weak));

int main(void)
{
    printf("%d %d %d\n", !!MPI_Init, !!mpi_init_, !!dlsym(RTLD_DEFAULT, "MPI_Init"));
}
#endif

/* SPDX-License-Identifier: BSD-3-Clause */
/* The wrappers, made from functions.h. Every argument of MPI's is an integer or an address, so each
 * is passed on as a word, and only their number matters. Fortran adds `ierror`, and the length of a
 * string; a word too many is harmless. */
#include "hpcrun/mpi/bursts.h"
#include "hpcrun/mpi/call.h"
#include "hpcrun/mpi/exchange.h"
#include "hpcrun/runtime/late.h"

static struct late_family family = {.adopt = library_adopt};

/* clang-format off */
#define WORDS_0(each) each(a0), each(a1)
#define WORDS_1(each) WORDS_0(each), each(a2)
#define WORDS_2(each) WORDS_1(each), each(a3)
#define WORDS_3(each) WORDS_2(each), each(a4)
#define WORDS_4(each) WORDS_3(each), each(a5)
#define WORDS_5(each) WORDS_4(each), each(a6)
#define WORDS_6(each) WORDS_5(each), each(a7)
#define WORDS_7(each) WORDS_6(each), each(a8)
#define WORDS_8(each) WORDS_7(each), each(a9)
#define WORDS_9(each) WORDS_8(each), each(a10)
#define WORDS_10(each) WORDS_9(each), each(a11)
#define WORDS_11(each) WORDS_10(each), each(a12)
#define WORDS_12(each) WORDS_11(each), each(a13)
#define WORDS_13(each) WORDS_12(each)
/* clang-format on */
#define PARAMETER(name) mpi_word name
#define ARGUMENT(name) name

#define WRAPPER(symbol, Name, binding, count)                                                      \
    LATE_DECLARE(symbol);                                                                          \
    static int wrap_##symbol(WORDS_##count(PARAMETER))                                             \
    {                                                                                              \
        mpi_word arguments[MAX_ARGUMENTS] = {WORDS_##count(ARGUMENT)};                             \
        return call_run(arguments, FUNCTION_##Name, binding, LATE_NEXT(symbol),                    \
                        __builtin_return_address(0));                                              \
    }

#define PLAIN_HOOK(symbol, Name, binding, count)                                                   \
    WRAPPER(symbol, Name, binding, count)                                                          \
    LATE_HOOK_UNSEEN(family, symbol, wrap_##symbol);

/* Some C functions have a quicker wrapper of their own. */
/* clang-format off */
#define C_WRAPPER(Name) ( \
    FUNCTION_##Name == FUNCTION_Send     ? (void *)exchange_send    : \
    FUNCTION_##Name == FUNCTION_Recv     ? (void *)exchange_receive : \
    FUNCTION_##Name == FUNCTION_Test     ? (void *)burst_Test       : \
    FUNCTION_##Name == FUNCTION_Testall  ? (void *)burst_Testall    : \
    FUNCTION_##Name == FUNCTION_Testany  ? (void *)burst_Testany    : \
    FUNCTION_##Name == FUNCTION_Testsome ? (void *)burst_Testsome   : \
    FUNCTION_##Name == FUNCTION_Iprobe   ? (void *)burst_Iprobe     : \
    FUNCTION_##Name == FUNCTION_Improbe  ? (void *)burst_Improbe    : (void *)wrap_MPI_##Name)
/* clang-format on */

/* MPICH's mpi_f08 passes buffers by descriptor, under the name with "ts". */
#define HOOKS(Name, name, kind, count, roles)                                                      \
    _Static_assert(sizeof(roles) == (count) + 1, "one role for each argument");                    \
    WRAPPER(MPI_##Name, Name, BINDING_C, count)                                                    \
    LATE_HOOK_UNSEEN(family, MPI_##Name, C_WRAPPER(Name));                                         \
    PLAIN_HOOK(mpi_##name##_, Name, BINDING_FORTRAN, count)                                        \
    PLAIN_HOOK(mpi_##name##_f08_, Name, BINDING_F08, count)                                        \
    PLAIN_HOOK(mpi_##name##_f08ts_, Name, BINDING_F08, count)

#define HOOKS_WITH_TWIN(Name, name, kind, count, roles)                                            \
    HOOKS(Name, name, kind, count, roles)                                                          \
    PLAIN_HOOK(MPI_##Name##_c, Name, BINDING_C_LARGE, count)

MPI_FUNCTIONS(HOOKS, HOOKS_WITH_TWIN)

/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

#include "hpcrun/mpi/functions.h"
#include "hpcrun/runtime/lock.h"

#define MAX_VERSION_TEXT 8192

struct library library;
struct function functions[FUNCTION_COUNT];

/* The program may hold the live copy of a library's variable. */
static void *find_variable(void *scope, const char *name)
{
    return dlsym(RTLD_DEFAULT, name) ?: dlsym(scope, name);
}

static bool is_in_library(void *scope, const char *name, const Dl_info *wanted)
{
    Dl_info found;
    void *addr = dlsym(scope, name);
    return addr && dladdr(addr, &found) && found.dli_fbase == wanted->dli_fbase;
}

static void describe_open_mpi(void *scope)
{
    library = (struct library){
        .is_open_mpi = true,
        .proc_null = -2,
        .topology_cart = 1,
        .topology_graph = 2,
        .status_ints = 6,
        .comm_world = (mpi_word)find_variable(scope, "ompi_mpi_comm_world"),
        .comm_null = (mpi_word)find_variable(scope, "ompi_mpi_comm_null"),
        .from_fortran = {dlsym(scope, "PMPI_Comm_f2c"), dlsym(scope, "PMPI_Win_f2c"),
                         dlsym(scope, "PMPI_File_f2c"), dlsym(scope, "PMPI_Type_f2c"),
                         dlsym(scope, "PMPI_Request_f2c")},
    };
    for (int is_f08 = 0; is_f08 < 2; is_f08++) {
        library.ignored_in_fortran[is_f08][0] = find_variable(scope, "MPI_F_STATUS_IGNORE");
        library.ignored_in_fortran[is_f08][1] = find_variable(scope, "MPI_F_STATUSES_IGNORE");
    }
}

static void describe_mpich(void *scope)
{
    library = (struct library){
        .proc_null = -1,
        .topology_cart = 2,
        .topology_graph = 1,
        .status_ints = 5,
        .comm_world = 0x44000000,
        .comm_null = 0x04000000,
        .ignored_status = 1,
        .from_fortran[HANDLE_FILE] = dlsym(scope, "PMPI_File_f2c"),
        .ignored_in_fortran = {{find_variable(scope, "MPI_F_STATUS_IGNORE"),
                                find_variable(scope, "MPI_F_STATUSES_IGNORE")},
                               {find_variable(scope, "MPI_F08_STATUS_IGNORE"),
                                find_variable(scope, "MPI_F08_STATUSES_IGNORE")}},
    };
}

/* Intel MPI, MVAPICH and Cray MPICH keep MPICH's ABI. */
static bool says_it_is_mpich(void *scope)
{
    static char version[MAX_VERSION_TEXT + 1];
    int length, (*get_version)(char *, int *) = dlsym(scope, "PMPI_Get_library_version");
    return get_version && get_version(version, &length) == 0 &&
           (strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel"));
}

static void describe_functions(void *scope)
{
#define FUNCTION_ROW(Name, name, kind, count, roles) {"PMPI_" #Name, roles, KIND_##kind},
    /* Arrays, as pointers would cost every process their relocation. */
    static const struct {
        char name[32], roles[14];
        unsigned char kind;
    } rows[] = {MPI_FUNCTIONS(FUNCTION_ROW, FUNCTION_ROW)};
    for (int id = 0; id < FUNCTION_COUNT; id++) {
        functions[id] = (struct function){.name = rows[id].name + 1,
                                          .kind = rows[id].kind,
                                          .addr = dlsym(scope, rows[id].name),
                                          .fortran_code_at = (unsigned char)strlen(rows[id].roles)};
        for (int i = 0; rows[id].roles[i]; i++)
            if (rows[id].roles[i] != '-')
                functions[id].position[rows[id].roles[i] - FIRST_ROLE] = (unsigned char)(i + 1);
    }
}

static bool describe(void *scope, const void *init)
{
    Dl_info info;
    if (!dladdr(init, &info) || strstr(info.dli_fname, "libmpi_abi")) /* MPI 5's own ABI */
        return false;
    if (is_in_library(scope, "ompi_mpi_comm_world", &info))
        describe_open_mpi(scope);
    else if (is_in_library(scope, "MPIR_Dup_fn", &info) && says_it_is_mpich(scope))
        describe_mpich(scope);
    else
        return false;
    bool is_whole = true;
#define LIBRARY_LOOK_UP(name, parameters)                                                          \
    is_whole &= !!(library.name = dlsym(scope, "PMPI_" #name));
    LIBRARY_FUNCTIONS(LIBRARY_LOOK_UP)
    describe_functions(scope);
    return is_whole;
}

bool library_adopt(void *scope)
{
    static struct lock lock;
    static void *adopted;
    void *init = dlsym(scope, "PMPI_Init");
    if (!init || !lock_wait(&lock, LOCK_PATIENCE_NS))
        return false;
    if (!adopted && describe(scope, init))
        adopted = init;
    lock_release(&lock);
    return adopted == init;
}

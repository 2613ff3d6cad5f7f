/* SPDX-License-Identifier: BSD-3-Clause */
/* launchers.h - the variables in which MPI launchers tell a process its rank and their number.
 * The first that is set counts. */
#pragma once

/* The innermost launcher first: mpirun's ranks inherit the SLURM_PROCID of their daemon. */
#define LAUNCHERS_RANK_VARIABLES                                                                   \
    "OMPI_COMM_WORLD_RANK", "PMI_RANK", "JSM_NAMESPACE_RANK", "PALS_RANKID", "FLUX_TASK_RANK",     \
        "SLURM_PROCID"

#define LAUNCHERS_LOCAL_RANK_VARIABLES                                                             \
    "OMPI_COMM_WORLD_LOCAL_RANK", "PMI_LOCAL_RANK", "MPI_LOCALRANKID", "JSM_NAMESPACE_LOCAL_RANK", \
        "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"

#define LAUNCHERS_SIZE_VARIABLES                                                                   \
    "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "JSM_NAMESPACE_SIZE", "FLUX_JOB_SIZE",                     \
        "SLURM_STEP_NUM_TASKS"

/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/launcher/job.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "hpcrun/runtime/sys.h"
#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/hash.h"

/* Each list has the variables that one launcher sets alike for all the ranks of a job; the first
 * tells whether it is in use. Open MPI 4 makes its namespace from a pid, which containers repeat,
 * so its random transport key goes in too. Only the hash is kept. */
static uint64_t job_key(void)
{
    static const char *const launchers[][4] = {
        {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
        {"PALS_APID"},
        {"FLUX_JOB_ID"},
        {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"},
    };
    for (size_t i = 0; environment_rank() >= 0 && i < COUNT_OF(launchers); i++) {
        if (!getenv(launchers[i][0]))
            continue;
        uint64_t key = 0;
        for (const char *const *name = launchers[i]; *name; name++)
            key = hash_text(key, getenv(*name) ?: "");
        return key;
    }
    return 0;
}

void job_identify(struct settings *settings)
{
    struct utsname system;
    uname(&system);
    settings->job_key = job_key();
    settings->launch_pid = (uint32_t)getpid();
    settings->launch_ns = sys_clock_ns(CLOCK_REALTIME);
    settings->launch_key =
        hash_mix(hash_text(settings->launch_pid, system.nodename), settings->launch_ns);
}

char *job_default_directory(const char *program_path)
{
    static const char *const names[] = {"LSB_JOBID", "COBALT_JOBID", "PBS_JOBID", "SLURM_JOB_ID",
                                        "JOB_ID",    "FLUX_JOB_ID",  NULL};
    const char *job = environment_first(names);
    char *name = alloc_format("hpctoolkit-%s-measurements%s%s", path_base(program_path),
                              job ? "-" : "", job ?: "");
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return name;
}

static int make_writable(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? access(path, W_OK | X_OK) : -1;
}

char *job_prepare_directory(const char *path, struct error *err)
{
    char *binaries = alloc_format("%s/" MEASUREMENT_BINARIES, path), *absolute = NULL;
    if ((mkdir(path, 0777) == 0 || errno == EEXIST) && make_writable(binaries) == 0 &&
        make_writable(path) == 0)
        absolute = realpath(path, NULL);
    if (!absolute)
        error_set(err, "cannot write measurements to %s: %m; %s", path,
                  errno == ENOENT ? "create its parent directory first"
                                  : "choose another directory with -o");
    free(binaries);
    return absolute;
}

# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Settings under which plain `mpirun` works on any one machine: as root, in a container, with more
# ranks than cores, and beside another mpirun. Ranks talk through shared memory only.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_osc=^ucx

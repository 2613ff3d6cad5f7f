/* SPDX-License-Identifier: BSD-3-Clause */
/* The least that OMPT can cost: a tool whose callbacks for regions and waits do nothing. */
#include <omp-tools.h>

static void do_nothing(void)
{
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    set(ompt_callback_parallel_begin, do_nothing);
    set(ompt_callback_parallel_end, do_nothing);
    set(ompt_callback_implicit_task, do_nothing);
    set(ompt_callback_sync_region_wait, do_nothing);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    return &tool;
}

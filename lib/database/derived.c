/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/derived.h"

#include <string.h>

#include "lib/database/tables.h"

#define SPACES " \t\r\n"

/* Of those with one name, the last whose metrics are all there stands. */
static const char *const usual_ratios[] = {
    "IPC = PAPI_TOT_INS / PAPI_TOT_CYC",
    "IPC = instructions:uk / cycles:uk",
    "IPC = instructions:u / cycles:u",
    "IPC = instructions / cpu-cycles",
    "IPC = instructions / cycles",
    "L1 miss % = 100 * PAPI_L1_DCM / PAPI_L1_DCA",
    "L1 miss % = 100 * L1-dcache-load-misses / L1-dcache-loads",
    "L2 miss % = 100 * PAPI_L2_TCM / PAPI_L2_TCA",
    "L2 miss % = 100 * PAPI_L2_DCM / PAPI_L2_DCA",
    "LLC miss % = 100 * PAPI_L3_TCM / PAPI_L3_TCA",
    "LLC miss % = 100 * cache-misses / cache-references",
    "LLC miss % = 100 * LLC-load-misses / LLC-loads",
    "br miss % = 100 * PAPI_BR_MSP / PAPI_BR_INS",
    "br miss % = 100 * branch-load-misses / branch-loads",
    "br miss % = 100 * branch-misses / branch-instructions",
    "br miss % = 100 * branch-misses / branches",
    "GFLOP/s = PAPI_SP_OPS / cputime / 1e9",
    "GFLOP/s = PAPI_DP_OPS / cputime / 1e9",
    "GFLOP/s = (PAPI_DP_OPS + PAPI_SP_OPS) / cputime / 1e9",
    "GFLOP/s = RETIRED_SSE_AVX_FLOPS:ANY / cputime / 1e9",
    "GFLOP/s = PAPI_FP_OPS / cputime / 1e9",
};

static int parse(struct formula *out, const struct database *db, const char *text,
                 struct error *err)
{
    const char **names = alloc_zeroed(db->metrics.count, sizeof *names);
    for (size_t i = 0; i < db->metrics.count; i++)
        names[i] = database_text(db, db->metrics.at[i].name);
    int rc = formula_parse(out, text, names, db->metrics.count, err);
    for (size_t i = 0; rc < 0 && i < db->metrics.count; i++) {
        struct error before = *err;
        error_set(err, "%s%s%s", before.text, i ? ", " : "; this run measured ", names[i]);
    }
    free((void *)names);
    return rc;
}

int derived_add(derived_list *list, const struct database *db, const char *definition,
                struct error *err)
{
    struct derived_metric metric;
    const char *name = definition + strspn(definition, SPACES), *equals = strchr(name, '=');
    size_t length = equals ? (size_t)(equals - name) : 0;
    while (length && strchr(SPACES, name[length - 1]))
        length--;
    if (!length || length >= sizeof metric.name)
        return error_set(
            err, "--formula takes NAME=FORMULA, with a name of under %zu characters, not '%s'",
            sizeof metric.name, definition);
    snprintf(metric.name, sizeof metric.name, "%.*s", (int)length, name);
    if (parse(&metric.formula, db, equals + 1, err) < 0)
        return error_prefix(err, "the formula for %s", metric.name);
    for (size_t i = 0; i < list->count; i++)
        if (strcasecmp(list->at[i].name, metric.name) == 0) {
            list->at[i] = metric;
            return 0;
        }
    if (list->count == DERIVED_MAX_COUNT)
        return error_set(err, "more than %d formulas", DERIVED_MAX_COUNT);
    vec_push(list, metric);
    return 0;
}

derived_list derived_of(const struct database *db)
{
    derived_list list = {0};
    struct error ignored;
    for (size_t i = 0; i < COUNT_OF(usual_ratios); i++)
        derived_add(&list, db, usual_ratios[i], &ignored);
    struct table_rows rows = database_table(db, TABLE_FORMULA);
    for (size_t i = 0; i < rows.count; i++) {
        int64_t text = table_cell(rows, i, 0).integer;
        if (text != CELL_NULL)
            derived_add(&list, db, database_text(db, (uint32_t)text), &ignored);
    }
    return list;
}

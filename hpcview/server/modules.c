/* SPDX-License-Identifier: BSD-3-Clause */
/* modules.c - the program and its libraries, for the overview's breakdown and for the other views'
 * colours and menus. */
#include "hpcview/model/modules.h"

#include "hpcview/model/openmp.h"
#include "hpcview/server/endpoints.h"
#include "lib/base/files.h"

static const char *role_of(const struct database *db, uint32_t path)
{
    if (!path)
        return "none";
    if (module_is_program(db, path))
        return "program";
    return path_is_mpi_library(database_text(db, path)) ? "mpi" : "library";
}

static json_t *modules_json(const struct profile *profile)
{
    const struct database *db = profile->db;
    module_costs costs = modules_costs(profile);
    json_t *list = json_array();
    for (const struct module_cost *at = costs.at; at < costs.at + costs.count; at++)
        json_array_append_new(list,
                              json_pack("{sI so ss so}", "id", (json_int_t)at->path, "path",
                                        jsonify_text(database_text(db, at->path)), "role",
                                        role_of(db, at->path), "self", jsonify_number(at->self)));
    vec_free(&costs);
    return json_pack("{so so so}", "total", jsonify_number(profile->total), "waiting",
                     jsonify_number(openmp_waiting_cost(profile)), "modules", list);
}

int endpoint_modules(struct request *request, struct error *err)
{
    return reply_remembered(request, "modules", modules_json, err);
}

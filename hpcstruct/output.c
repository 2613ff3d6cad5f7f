/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/output.h"

#include <string.h>

#include "lib/base/files.h"
#include "lib/base/new_file.h"
#include "lib/base/progress.h"

static int write_file(const char *path, const struct structure *structure, const char *module_path,
                      bool indent, struct error *err)
{
    static char buffer[1 << 18];
    struct new_file file = {.stream = stdout};
    if (strcmp(path, "-") != 0 && new_file_open(&file, path, err) < 0)
        return -1;
    setvbuf(file.stream, buffer, _IOFBF, sizeof buffer);
    structure_write_xml(file.stream, structure, module_path, indent);
    if (file.path)
        return new_file_commit(&file, err);
    return fflush(stdout) || ferror(stdout) ? error_set(err, "cannot write the output: %m") : 0;
}

static void add_totals(struct totals *totals, const struct structure *structure)
{
    for (size_t i = 0; i < structure->scopes.count; i++) {
        const struct scope *scope = &structure->scopes.at[i];
        totals->functions += scope->kind == SCOPE_FUNCTION;
        totals->loops += scope->kind == SCOPE_LOOP;
        totals->inlined_calls += scope->kind == SCOPE_INLINE;
        totals->has_lines |= scope->line != 0;
    }
}

enum output_result output_structure(const char *output_path,
                                    const struct structure_request *request,
                                    const struct options *options, struct totals *totals,
                                    struct error *err)
{
    struct structure structure;
    progress_step(path_base(request->original_path), 0);
    if (structure_recover(&structure, request, err) < 0) {
        progress_end();
        return OUTPUT_BAD_BINARY;
    }
    for (size_t i = 0; i < structure.warnings.count; i++)
        say("warning: %s", structure.warnings.at[i]);
    add_totals(totals, &structure);
    if (strcmp(output_path, "-") == 0) /* which may be the terminal */
        progress_end();
    int rc = write_file(output_path, &structure, request->original_path, options->indent, err);
    progress_end();
    structure_free(&structure);
    return rc < 0 ? OUTPUT_UNWRITABLE : OUTPUT_WRITTEN;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

char *totals_text(const struct totals *totals)
{
    return alloc_format("%zu function%s, %zu loop%s and %zu inlined call%s", totals->functions,
                        plural(totals->functions), totals->loops, plural(totals->loops),
                        totals->inlined_calls, plural(totals->inlined_calls));
}

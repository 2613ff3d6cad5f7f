/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/structure.h"

#include <stdarg.h>
#include <stdio.h>

#include "hpcstruct/span.h"
#include "hpcstruct/warnings.h"

const struct statement *structure_find(const struct structure *structure, uint64_t file_addr)
{
    uint32_t index = vec_find_span(&structure->statements, file_addr);
    return index == NONE ? NULL : &structure->statements.at[index];
}

void structure_warn(struct structure *structure, const char *format, ...)
{
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < structure->warnings.count; i++)
        if (strcmp(structure->warnings.at[i], warning.text) == 0)
            return;
    vec_push(&structure->warnings, alloc_text(warning.text));
}

void structure_free(struct structure *structure)
{
    for (size_t i = 0; i < structure->warnings.count; i++)
        free(structure->warnings.at[i]);
    vec_free(&structure->warnings);
    vec_free(&structure->scopes);
    vec_free(&structure->statements);
    strtab_free(&structure->strings);
    *structure = (struct structure){0};
}

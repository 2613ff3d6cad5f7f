/* SPDX-License-Identifier: BSD-3-Clause */
/* names.h - what data objects, and the code that uses them, are called in the terminal. */
#pragma once

#include "hpcview/data/model.h"
#include "hpcview/label.h"

/* The variable that a line of C, C++ or Fortran allocates, or empty unless there is exactly one. */
struct label data_variable_on_line(const char *line);

/* That of the object's allocating line, or empty. */
struct label data_variable(const struct data *data, const struct data_object *object);

/* By object, whether that is its variable, in any letter case. The caller frees it. */
bool *data_find_variable(const struct data *data, const char *name);

/* "grid in setup", "setup", "table (static)"; for NULL, what is attributed to no object. */
struct label data_object_label(const struct data *data, const struct data_object *object,
                               int width);

/* "loop in solve", or a function's name. */
struct label data_code_label(const struct data *data, uint32_t context, int width);

/* The nearest function to the context that is the program's own, rather than memset, say. */
uint32_t data_program_frame(const struct data *data, uint32_t context);

/* A loop itself, and for a frame the program's. */
uint32_t data_program_code(const struct data *data, uint32_t context);

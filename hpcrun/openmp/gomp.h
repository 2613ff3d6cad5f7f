/* SPDX-License-Identifier: BSD-3-Clause */
/* gomp.h - what the hooks on GCC's OpenMP runtime share. */
#pragma once

#include "hpcrun/runtime/late.h"

extern struct late_family gomp_family;

/* Exports `name`, which goes to wrap_NAME. */
#define GOMP_HOOK(name) LATE_HOOK(gomp_family, name, wrap_##name)

/* libgomp's definition, which has the type of our wrapper. */
#define GOMP_NEXT(name) ((__typeof__(&wrap_##name))LATE_NEXT(name))

/* Takes the parentheses off a list of parameters or arguments. */
#define UNWRAP(...) __VA_ARGS__

/* SPDX-License-Identifier: BSD-3-Clause */
/* jsonify.h - the pieces that the JSON of all commands shares. Each result is a new reference, and
 * never NULL. docs/json.md has the names. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "hpcview/model/profile.h"

#define JSONIFY_VERSION 1
#define JSONIFY_DIGITS JSON_REAL_PRECISION(15)

/* Any bytes, made valid as text_printable does; null for NULL. */
json_t *jsonify_text(const char *text);

/* One of the database's strings; null for the empty one, which means unknown. */
json_t *jsonify_string(const struct database *db, uint32_t offset);

/* Null if it is not finite. A whole number has no fraction. */
json_t *jsonify_number(double value);

/* Adds a field. */
void jsonify_set(json_t *object, const char *key, double value);

/* An object that says what and where the context is; null for DATABASE_NONE. */
json_t *jsonify_code(const struct database *db, uint32_t context);

/* An object with the fields that a result starts with: the version, and what was selected. */
json_t *jsonify_header(const struct profile *profile);

/* Each takes the reference over, and `flags` are Jansson's. The caller frees the text. */
char *jsonify_format(json_t *value, size_t flags);
void jsonify_write(FILE *out, json_t *value, size_t flags);

/* Indented, and with a line end. It takes the reference over. */
void jsonify_print(FILE *out, json_t *root);

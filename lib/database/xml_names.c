/* SPDX-License-Identifier: BSD-3-Clause */
#include "lib/database/xml_names.h"

#include <inttypes.h>

#include "lib/base/text.h"
#include "lib/database/format.h"
#include "lib/database/hpctrace.h"

/* Ids in each table start here, as HPCToolkit's do. Item 0 is the root, which has none. */
#define FIRST_ID 2
#define ITEM_ID(item) ((uint32_t)(item) + FIRST_ID - 1)

struct file_key {
    uint32_t file;
    uint32_t module; /* only if the file is unknown */
};

struct names {
    const struct database *db;
    INTERNED(uint32_t) modules;
    INTERNED(struct file_key) files;
};

static uint32_t module_id(struct names *names, const struct layout_item *item)
{
    return FIRST_ID + intern(&names->modules, names->db->scopes.at[item->scope].module);
}

static uint32_t file_id(struct names *names, const struct layout_item *item)
{
    uint32_t module = item->file ? 0 : names->db->scopes.at[item->scope].module;
    return FIRST_ID + intern(&names->files, (struct file_key){item->file, module});
}

static bool is_in_procedure_table(enum element element)
{
    return element == ELEMENT_FRAME || element == ELEMENT_INLINED_CALL ||
           element == ELEMENT_INLINED || element == ELEMENT_ELSEWHERE;
}

static uint32_t add_attributes(struct names *names, const struct layout_item *item, uint32_t id,
                               struct strtab *attributes)
{
    char rest[96] = "", text[160];
    if (is_in_procedure_table(item->element))
        snprintf(rest, sizeof rest, " lm=\"%u\" f=\"%u\" n=\"%u\"%s", module_id(names, item),
                 file_id(names, item), id, item->element == ELEMENT_FRAME ? "" : " a=\"1\"");
    else if (item->element == ELEMENT_LOOP)
        snprintf(rest, sizeof rest, " f=\"%u\" v=\"0x%" PRIx64 "\"", file_id(names, item),
                 names->db->scopes.at[item->scope].entry_addr);
    snprintf(text, sizeof text, "\" s=\"%u\" l=\"%u\"%s>", id, item->line, rest);
    return strtab_add(attributes, text);
}

static void write_module_suffix(FILE *out, const struct database *db, uint32_t module)
{
    if (!module)
        return;
    char *label = database_module_label(database_text(db, module));
    fputs(" ", out);
    text_write_xml(out, label);
    free(label);
}

static void write_modules(FILE *out, const struct names *names)
{
    fputs("<LoadModuleTable>\n", out);
    for (size_t i = 0; i < names->modules.count; i++) {
        uint32_t path = names->modules.at[i];
        fprintf(out, "<LoadModule i=\"%zu\" n=\"", FIRST_ID + i);
        text_write_xml(out, path ? database_text(names->db, path) : "<unknown load module>");
        fputs("\"/>\n", out);
    }
    fputs("</LoadModuleTable>\n", out);
}

static void write_file_name(FILE *out, const struct database *db, struct file_key key)
{
    const struct db_source *source = database_find_source(db, key.file);
    if (!key.file) {
        text_write_xml(out, "<unknown file>");
        write_module_suffix(out, db, key.module);
    } else if (source && source->copy) {
        fputs("./", out);
        text_write_xml(out, database_text(db, source->copy));
    } else {
        text_write_xml(out, database_text(db, key.file));
        /* Given the bare path, hpcviewer would open the changed file. */
        if (source && source->changed)
            fputs(DATABASE_CHANGED_SOURCE, out);
    }
}

static void write_files(FILE *out, const struct names *names)
{
    fputs("<FileTable>\n", out);
    for (size_t i = 0; i < names->files.count; i++) {
        fprintf(out, "<File i=\"%zu\" n=\"", FIRST_ID + i);
        write_file_name(out, names->db, names->files.at[i]);
        fputs("\"/>\n", out);
    }
    fputs("</FileTable>\n", out);
}

/* 4 keeps a procedure out of the bottom-up and flat views, 3 is for the trace view, and 1 marks
 * any other placeholder. */
static int placeholder_flag(const char *name)
{
    if (database_names_path_root(name))
        return 4;
    return strcmp(name, HPCTRACE_NO_ACTIVITY) == 0 ? 3 : 1;
}

/* From within the name to the end of the attributes. */
static void write_function(FILE *out, const struct database *db, const struct db_scope *scope)
{
    static const char unknown[] = DATABASE_UNKNOWN_PROCEDURE;
    const char *name = scope->name ? database_text(db, scope->name) : unknown;
    text_write_xml(out, name);
    if (!scope->file && !text_starts_with(name, unknown))
        write_module_suffix(out, db, scope->module);
    if (!scope->module)
        fprintf(out, "\" f=\"%d", placeholder_flag(name));
    else if (scope->kind == CONTEXT_FUNCTION)
        fprintf(out, "\" v=\"0x%" PRIx64, scope->entry_addr);
}

static void write_procedures(FILE *out, const struct xml_content *content)
{
    fputs("<ProcedureTable>\n", out);
    for (size_t i = 0; i < content->layout->items.count; i++) {
        const struct layout_item *item = &content->layout->items.at[i];
        if (!is_in_procedure_table(item->element))
            continue;
        fprintf(out, "<Procedure i=\"%u\" n=\"", ITEM_ID(i));
        if (item->element == ELEMENT_ELSEWHERE)
            text_write_xml(out, "<inline>");
        else if (item->element != ELEMENT_INLINED_CALL)
            write_function(out, content->db, &content->db->scopes.at[item->scope]);
        fputs("\"/>\n", out);
    }
    fputs("</ProcedureTable>\n", out);
}

uint32_t *xml_write_name_tables(FILE *out, const struct xml_content *content,
                                struct strtab *attributes)
{
    const struct layout *layout = content->layout;
    struct names names = {.db = content->db};
    uint32_t *offsets = alloc_zeroed(layout->items.count, sizeof *offsets);
    for (size_t i = 1; i < layout->items.count; i++)
        offsets[i] = add_attributes(&names, &layout->items.at[i], ITEM_ID(i), attributes);
    write_modules(out, &names);
    write_files(out, &names);
    write_procedures(out, content);
    intern_free(&names.modules);
    intern_free(&names.files);
    return offsets;
}

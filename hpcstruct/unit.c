/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/unit.h"

#include <dwarf.h>

#include "hpcstruct/die_names.h"
#include "hpcstruct/names.h"

static const char *own_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr(die, attribute, &value));
}

static struct unit_files *open_files(struct unit *unit, Dwarf_Die *root)
{
    struct unit_files files = {.unit = root->cu};
    if (root->cu && dwarf_hasattr(root, DW_AT_stmt_list)) {
        bool shared = dwarf_cu_getdwarf(root->cu) == unit->handle->shared;
        unit->damaged |=
            !line_table_open(&files.table, shared ? &unit->info->shared_image : &unit->info->image,
                             die_number(root, DW_AT_stmt_list), own_text(root, DW_AT_comp_dir));
    }
    files.paths = alloc_resize(NULL, files.table.files.count + 1, sizeof *files.paths);
    memset(files.paths, 0xff, files.table.files.count * sizeof *files.paths);
    vec_push(&unit->files, files);
    return &unit->files.at[unit->files.count - 1];
}

/* A file number counts in the unit that holds the attribute, which LTO and dwz make another one. */
static struct unit_files *files_of(struct unit *unit, Dwarf_CU *owner)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(owner);
    bool split = dwarf != unit->handle->dwarf && dwarf != unit->handle->shared;
    for (size_t i = 0; i < unit->files.count; i++)
        if (split || unit->files.at[i].unit == owner)
            return &unit->files.at[i];
    Dwarf_Die root;
    if (!dwarf_cu_die(owner, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        root = (Dwarf_Die){0};
    return open_files(unit, &root);
}

/* Takes `text` over; it may be NULL. */
static uint32_t keep_text(struct unit *unit, char *text)
{
    uint32_t offset = text ? strtab_add(unit->strings, text) : 0;
    free(text);
    return offset;
}

static uint32_t path_in(struct unit *unit, struct unit_files *files, uint64_t file)
{
    if (file >= files->table.files.count)
        return 0;
    if (files->paths[file] == NONE)
        files->paths[file] = keep_text(unit, line_table_path(&files->table, file));
    return files->paths[file];
}

uint32_t unit_path(struct unit *unit, uint64_t file)
{
    return path_in(unit, &unit->files.at[0], file);
}

static void add_function(struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        vec_push(&unit->functions, (struct unit_function){{start, end}, *die});
    vec_push(&unit->hosts, (struct unit_host){.die = *die});
}

/* Most of a C++ unit is types, and only local ones hold code as a rule. */
static void collect_functions(struct unit *unit, Dwarf_Die *parent, bool into_types, int depth)
{
    Dwarf_Die child;
    FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(&child);
        bool is_body = tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration);
        bool is_type =
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
        unit->damaged |= tag == DW_TAG_invalid;
        if (is_body)
            add_function(unit, &child);
        bool descend = is_body || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                       tag == DW_TAG_lexical_block ||
                       (into_types && (is_type || tag == DW_TAG_subprogram));
        if (descend && depth < DIE_MAX_DEPTH)
            collect_functions(unit, &child, into_types || is_body, depth + 1);
    }
}

static int compare_functions(const void *a, const void *b)
{
    const struct unit_function *x = a, *y = b;
    int order = COMPARE(x->span.start, y->span.start);
    return order ? order : COMPARE((uintptr_t)y->die.addr, (uintptr_t)x->die.addr);
}

static void index_functions(struct unit *unit, bool into_types)
{
    unit->functions.count = unit->hosts.count = 0;
    unit->searched_types = into_types;
    unit->hosts_located = false;
    if (unit->root.cu)
        collect_functions(unit, &unit->root, into_types, 0);
    vec_sort(&unit->functions, compare_functions);
}

/* The id that ties a split unit to its binary leaves addresses out, so it survives a change to the
 * code alone. The sizes of the functions give that away. */
static bool functions_fit(const struct unit *unit)
{
    for (size_t i = 0; i < unit->functions.count; i++) {
        struct span span = unit->functions.at[i].span;
        const struct part *part = span.start ? code_map_find(unit->info->map, span.start) : NULL;
        if (part && span.start < span.end && part->span.end != span.end)
            return false;
    }
    return true;
}

/* `split` is all zeros if libdw did not find it. */
static void enter_split_unit(struct unit *unit, Dwarf_Die split)
{
    Dwarf_Die skeleton = unit->root;
    unit->root = split;
    index_functions(unit, false);
    if (split.cu && functions_fit(unit))
        return;
    unit->root = (Dwarf_Die){0};
    index_functions(unit, false);
    const char *name = own_text(&skeleton, DW_AT_dwo_name);
    unit->missing_file = name ? name : own_text(&skeleton, DW_AT_GNU_dwo_name);
}

void unit_open(struct unit *out, const struct debug_info *info, const struct debug_handle *handle,
               uint64_t offset, struct strtab *strings)
{
    *out = (struct unit){.info = info, .handle = handle, .strings = strings};
    if (!dwarf_offdie(handle->dwarf, offset, &out->root)) {
        out->root = (Dwarf_Die){0};
        out->damaged = true;
    }
    if (!line_table_read_rows(&open_files(out, &out->root)->table))
        out->damaged = true;
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(out->root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton)
        enter_split_unit(out, split);
    else
        index_functions(out, false);
}

void unit_close(struct unit *unit)
{
    for (size_t i = 0; i < unit->files.count; i++) {
        line_table_free(&unit->files.at[i].table);
        free(unit->files.at[i].paths);
    }
    vec_free(&unit->files);
    vec_free(&unit->functions);
    vec_free(&unit->hosts);
    vec_free(&unit->definitions);
    intern_free(&unit->inlined);
    die_tree_free(&unit->tree);
}

bool unit_find_function(struct unit *unit, uint64_t entry_addr, Dwarf_Die *out)
{
    if (vec_find_addr(&unit->functions, entry_addr) == NONE && !unit->searched_types)
        index_functions(unit, true);
    uint32_t index = vec_find_addr(&unit->functions, entry_addr);
    if (index != NONE)
        *out = unit->functions.at[index].die;
    return index != NONE;
}

/* A definition repeats only what differs from its declaration. */
static struct definition locate(struct unit *unit, Dwarf_Die *die)
{
    struct definition definition = {0};
    Dwarf_Attribute value;
    Dwarf_Word number;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &value), &number) == 0)
        definition.file = path_in(unit, files_of(unit, value.cu), number);
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_line, &value), &number) == 0)
        definition.line = number;
    return definition;
}

/* Those that cannot be a host keep line 0. */
static void locate_hosts(struct unit *unit)
{
    for (size_t i = 0; i < unit->hosts.count; i++) {
        struct unit_host *host = &unit->hosts.at[i];
        const char *name = dwarf_diename(&host->die);
        if (!name || symbol_is_anonymous_outlined(name) || strcmp(name, "operator()") == 0)
            continue;
        struct definition place = locate(unit, &host->die);
        host->file = place.file;
        host->line = place.line;
    }
    unit->hosts_located = true;
}

/* clang before 17 leaves the host out of an OpenMP body's name: it is the last function that is
 * defined above the body. */
static char *name_outlined(struct unit *unit, struct definition body, const char *symbol)
{
    if (!unit->hosts_located)
        locate_hosts(unit);
    Dwarf_Die *host = NULL;
    uint32_t host_line = 0;
    for (size_t i = 0; i < unit->hosts.count; i++) {
        struct unit_host *next = &unit->hosts.at[i];
        if (next->file == body.file && next->line > host_line && next->line <= body.line) {
            host = &next->die;
            host_line = next->line;
        }
    }
    char *host_name = host ? die_function_name(&unit->tree, host) : NULL;
    char *suffix = name_from_symbol(symbol);
    char *name = alloc_format("%s%s", host_name ? host_name : "", suffix);
    free(host_name);
    free(suffix);
    return name;
}

struct definition unit_define_function(struct unit *unit, Dwarf_Die *die, const char *symbol)
{
    struct definition definition = locate(unit, die);
    bool outlined = symbol && symbol_is_anonymous_outlined(symbol);
    definition.name = keep_text(unit, outlined ? name_outlined(unit, definition, symbol)
                                               : die_symbol_name(&unit->tree, die, symbol));
    return definition;
}

struct definition unit_define_inlined(struct unit *unit, Dwarf_Die *call)
{
    Dwarf_Die origin;
    if (!die_follow(call, DW_AT_abstract_origin, &origin))
        return (struct definition){0};
    uint32_t id = intern(&unit->inlined, origin.addr);
    if (id < unit->definitions.count)
        return unit->definitions.at[id];

    struct definition definition = locate(unit, &origin);
    const char *link_name = die_linkage_name(&origin);
    definition.name = keep_text(unit, die_function_name(&unit->tree, &origin));
    definition.link_name = link_name ? strtab_add(unit->strings, link_name) : 0;
    vec_push(&unit->definitions, definition);
    return definition;
}

/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/die_names.h"

#include <dwarf.h>
#include <string.h>

#include "hpcstruct/long_names.h"
#include "hpcstruct/names.h"
#include "lib/base/text.h"

enum {
    MAX_QUALIFIERS = 32,
    MAX_LINKS = 8
};

static const char *inherited_text(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute value;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

const char *die_linkage_name(Dwarf_Die *die)
{
    const char *name = inherited_text(die, DW_AT_linkage_name);
    return name ? name : inherited_text(die, DW_AT_MIPS_linkage_name);
}

/* The DIE that stands in the scope where the source declares it. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Die next;
    for (int i = 0; i < MAX_LINKS && (die_follow(&die, DW_AT_abstract_origin, &next) ||
                                      die_follow(&die, DW_AT_specification, &next) ||
                                      die_follow(&die, DW_AT_signature, &next));
         i++)
        die = next;
    return die;
}

static int language_of(Dwarf_Die *die)
{
    Dwarf_Die unit, declaration = declaration_of(*die);
    int language = dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language <= 0 && dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : language;
}

static bool is_fortran(Dwarf_Die *die)
{
    int language = language_of(die);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static uint64_t line_of_first_member(Dwarf_Die *type)
{
    Dwarf_Die member;
    FOR_EACH_CHILD(member, type)
    if (die_number(&member, DW_AT_decl_line))
        return die_number(&member, DW_AT_decl_line);
    return 0;
}

static bool has_call_operator(Dwarf_Die *type)
{
    Dwarf_Die member;
    FOR_EACH_CHILD(member, type)
    {
        const char *name = dwarf_diename(&member);
        if (name && text_starts_with(name, "operator()"))
            return true;
    }
    return false;
}

/* NULL for a scope that adds nothing to a name, such as a block. */
static char *own_name(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    int tag = dwarf_tag(die);
    if (name)
        return alloc_text(name);
    if (tag == DW_TAG_namespace)
        return alloc_text("(anonymous namespace)");
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type && tag != DW_TAG_union_type)
        return NULL;
    if (!has_call_operator(die))
        return alloc_text("{unnamed type}");
    unsigned line = die_number(die, DW_AT_decl_line);
    line = line ? line : line_of_first_member(die);
    return line ? alloc_format("{lambda at line %u}", line) : alloc_text("{lambda}");
}

/* Takes both over; either may be NULL. */
static char *join(char *outer, const char *separator, char *inner)
{
    if (!outer || !inner)
        return outer ? outer : inner;
    char *name = alloc_format("%s%s%s", outer, separator, inner);
    free(outer);
    free(inner);
    return name_limit(name);
}

/* GCC gives no linkage name to a function that other files cannot call. */
static char *qualified_name(struct die_tree *tree, Dwarf_Die *die, int depth)
{
    const char *linkage_name = dwarf_tag(die) == DW_TAG_namespace ? NULL : die_linkage_name(die);
    if (linkage_name && symbol_is_mangled(linkage_name))
        return name_from_symbol(linkage_name);
    Dwarf_Die declaration = declaration_of(*die), parent;
    char *name = own_name(&declaration);
    if (depth == MAX_QUALIFIERS || !die_tree_parent(tree, &declaration, &parent))
        return name ? name_limit(name) : NULL;
    const char *body = name ? strstr(name, "._omp_") : NULL;
    if (!body)
        return join(qualified_name(tree, &parent, depth + 1), "::", name);
    /* An OpenMP body is a child of its host, or of the body around it. */
    char *host = qualified_name(tree, &parent, depth + 1), *suffix = alloc_text(body);
    char *outer_body = host ? strstr(host, "._omp_") : NULL;
    if (outer_body)
        *outer_body = '\0';
    free(name);
    return join(host, "", suffix);
}

char *die_function_name(struct die_tree *tree, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (name && symbol_is_mangled(name)) /* an OpenMP body */
        return name_from_symbol(name);
    return qualified_name(tree, die, 0);
}

/* Of several aliases, or of functions that the linker folded, the symbol has the best name. Where
 * DWARF alone names the inlined copies, it must name this one too. */
char *die_symbol_name(struct die_tree *tree, Dwarf_Die *die, const char *symbol)
{
    bool from_dwarf = !symbol || is_fortran(die) ||
                      (symbol_is_mangled(symbol) && !die_linkage_name(die) && dwarf_diename(die));
    char *name = from_dwarf ? die_function_name(tree, die) : NULL;
    return name || !symbol ? name : name_from_symbol(symbol);
}

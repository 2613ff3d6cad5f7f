/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcstruct/line_table.h"

#include <dwarf.h>

struct header {
    struct cursor bytes;
    const struct debug_image *image;
    size_t offset_size;
};

struct field {
    const char *text;
    uint64_t number;
};

static const char *text_at(struct cursor strings, uint64_t offset)
{
    cursor_take(&strings, offset);
    return cursor_text(&strings);
}

static struct field read_field(struct header *header, uint64_t form)
{
    struct cursor *bytes = &header->bytes;
    struct field field = {.text = ""};
    switch (form) {
    case DW_FORM_string:
        field.text = cursor_text(bytes);
        break;
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        field.text = text_at(form == DW_FORM_strp ? header->image->str : header->image->line_str,
                             cursor_uint(bytes, header->offset_size));
        break;
    case DW_FORM_udata:
        field.number = cursor_uleb(bytes);
        break;
    case DW_FORM_data1:
    case DW_FORM_data2:
        field.number = cursor_uint(bytes, form == DW_FORM_data1 ? 1 : 2);
        break;
    case DW_FORM_data4:
    case DW_FORM_data8:
        field.number = cursor_uint(bytes, form == DW_FORM_data4 ? 4 : 8);
        break;
    case DW_FORM_data16:
        cursor_take(bytes, 16);
        break;
    case DW_FORM_block:
        cursor_take(bytes, cursor_uleb(bytes));
        break;
    default:
        cursor_fail(bytes);
    }
    return field;
}

/* Version 5 describes directories and files alike, so both are read into `files`. */
static void read_entries(struct line_table *table, struct header *header)
{
    uint64_t field_count = cursor_uint(&header->bytes, 1);
    struct cursor formats = header->bytes;
    for (uint64_t i = 0; i < 2 * field_count; i++)
        cursor_uleb(&header->bytes);
    for (uint64_t n = cursor_uleb(&header->bytes); n && field_count && header->bytes.left; n--) {
        struct cursor format = formats;
        struct line_file file = {.name = ""};
        for (uint64_t i = 0; i < field_count; i++) {
            uint64_t content = cursor_uleb(&format);
            struct field field = read_field(header, cursor_uleb(&format));
            if (content == DW_LNCT_path)
                file.name = field.text;
            else if (content == DW_LNCT_directory_index)
                file.directory = field.number;
        }
        vec_push(&table->files, file);
    }
}

static void read_names(struct line_table *table, struct header *header)
{
    read_entries(table, header);
    for (size_t i = 0; i < table->files.count; i++)
        vec_push(&table->directories, table->files.at[i].name);
    table->files.count = 0;
    read_entries(table, header);
}

static void read_old_names(struct line_table *table, struct cursor *bytes,
                           const char *unit_directory)
{
    vec_push(&table->directories, unit_directory ? unit_directory : "");
    for (const char *name; *(name = cursor_text(bytes));)
        vec_push(&table->directories, name);
    vec_push(&table->files, (struct line_file){.name = ""}); /* they count from 1 */
    for (const char *name; *(name = cursor_text(bytes));) {
        vec_push(&table->files, (struct line_file){name, cursor_uleb(bytes)});
        cursor_uleb(bytes); /* time */
        cursor_uleb(bytes); /* size */
    }
}

bool line_table_open(struct line_table *out, const struct debug_image *image, uint64_t offset,
                     const char *unit_directory)
{
    *out = (struct line_table){0};
    struct header header = {.image = image, .offset_size = 4};
    struct cursor section = image->line;
    cursor_take(&section, offset);
    uint64_t length = cursor_uint(&section, 4);
    if (length == UINT32_MAX)
        length = cursor_uint(&section, header.offset_size = 8);
    struct cursor unit = cursor_split(&section, length);
    uint64_t version = cursor_uint(&unit, 2);
    cursor_take(&unit, version >= 5 ? 2 : 0); /* sizes of addresses and segments */
    header.bytes = cursor_split(&unit, cursor_uint(&unit, header.offset_size));
    out->address_step = cursor_uint(&header.bytes, 1);
    cursor_take(&header.bytes, version >= 4 ? 2 : 1); /* VLIW operations, and is_stmt */
    out->line_base = (int8_t)cursor_uint(&header.bytes, 1);
    out->line_range = cursor_uint(&header.bytes, 1);
    out->opcode_base = cursor_uint(&header.bytes, 1);
    if (version < 2 || version > 5 || !out->line_range || !out->opcode_base)
        return false;
    out->operand_counts = cursor_split(&header.bytes, out->opcode_base - 1);
    if (version == 5)
        read_names(out, &header);
    else
        read_old_names(out, &header.bytes, unit_directory);
    if (!header.bytes.failed)
        out->program = unit;
    return !header.bytes.failed;
}

struct machine {
    struct line_table *table;
    struct cursor program;
    struct line_row row;
    size_t sequence_start;
    bool discarded; /* linkers move a discarded function to address 0, or to -1 or -2 */
};

static const struct line_row initial_row = {.file = 1, .line = 1};

/* Of several rows at one address, the last describes the instruction. */
static void emit_row(struct machine *machine)
{
    struct line_table *table = machine->table;
    if (machine->discarded)
        return;
    if (table->rows.count > machine->sequence_start &&
        table->rows.at[table->rows.count - 1].addr == machine->row.addr)
        table->rows.count--;
    vec_push(&table->rows, machine->row);
}

static void run_extended(struct machine *machine)
{
    struct cursor operands = cursor_split(&machine->program, cursor_uleb(&machine->program));
    uint64_t opcode = cursor_uint(&operands, 1);
    if (opcode == DW_LNE_set_address) {
        machine->row.addr = cursor_uint(&operands, 8);
        machine->discarded |= machine->row.addr + 2 <= 2;
    } else if (opcode == DW_LNE_end_sequence) {
        machine->row.file = NONE;
        emit_row(machine);
        machine->row = initial_row;
        machine->discarded = false;
        machine->sequence_start = machine->table->rows.count;
    }
}

static void run_standard(struct machine *machine, unsigned opcode)
{
    const struct line_table *table = machine->table;
    struct cursor *program = &machine->program;
    switch (opcode) {
    case DW_LNS_copy:
        emit_row(machine);
        break;
    case DW_LNS_advance_pc:
        machine->row.addr += cursor_uleb(program) * table->address_step;
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)cursor_sleb(program);
        break;
    case DW_LNS_set_file:
        machine->row.file = cursor_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        machine->row.addr += (255 - table->opcode_base) / table->line_range * table->address_step;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.addr += cursor_uint(program, 2);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts.at[opcode - 1]; i++)
            cursor_uleb(program);
    }
}

/* The end of one sequence goes before the start of the next. */
static int compare_rows(const void *a, const void *b)
{
    const struct line_row *x = a, *y = b;
    return x->addr != y->addr ? COMPARE(x->addr, y->addr) : COMPARE(y->file, x->file);
}

static void order_rows(struct line_table *table)
{
    for (size_t i = 1; i < table->rows.count; i++) {
        if (table->rows.at[i - 1].addr > table->rows.at[i].addr) {
            vec_sort(&table->rows, compare_rows);
            return;
        }
    }
}

bool line_table_read_rows(struct line_table *table)
{
    struct machine machine = {.table = table, .program = table->program, .row = initial_row};
    while (machine.program.left) {
        unsigned opcode = cursor_uint(&machine.program, 1);
        if (opcode >= table->opcode_base) {
            opcode -= table->opcode_base;
            machine.row.addr += opcode / table->line_range * table->address_step;
            machine.row.line += table->line_base + opcode % table->line_range;
            emit_row(&machine);
        } else if (opcode) {
            run_standard(&machine, opcode);
        } else {
            run_extended(&machine);
        }
    }
    bool whole = !machine.program.failed && table->rows.count == machine.sequence_start;
    table->rows.count = machine.sequence_start;
    order_rows(table);
    return whole;
}

/* In place. One header reached by several routes must be one file. */
static void normalise_path(char *path)
{
    char *root = path + (*path == '/'), *floor = root, *out = root;
    for (const char *in = root; *in;) {
        size_t length = strcspn(in, "/");
        const char *next = in + length + (in[length] == '/');
        bool up = length == 2 && in[0] == '.' && in[1] == '.';
        if (up && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (length > 1 || (length == 1 && *in != '.')) {
            memmove(out, in, next - in);
            out += next - in;
            floor = up ? out : floor;
        }
        in = next;
    }
    *out = '\0';
}

/* Takes `given` over. After a symbolic link, ".." leads elsewhere than its letters say. */
static char *plain_path(char *given)
{
    char *path = alloc_text(given), *real_path = NULL;
    normalise_path(path);
    if (*given == '/' && strstr(given, "/../") && !files_are_same(given, path))
        real_path = realpath(given, NULL);
    free(given);
    if (!real_path)
        return path;
    free(path);
    return real_path;
}

char *line_table_path(const struct line_table *table, uint64_t file)
{
    if (file >= table->files.count || !*table->files.at[file].name)
        return NULL;
    struct line_file entry = table->files.at[file];
    const char *directory = "", *top = "";
    if (entry.name[0] != '/' && entry.directory < table->directories.count) {
        directory = table->directories.at[entry.directory];
        if (directory[0] != '/' && entry.directory)
            top = table->directories.at[0];
    }
    return plain_path(alloc_format("%s%s%s%s%s", top, *top ? "/" : "", directory,
                                   *directory ? "/" : "", entry.name));
}

void line_table_free(struct line_table *table)
{
    vec_free(&table->directories);
    vec_free(&table->files);
    vec_free(&table->rows);
}

/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/runtime/references.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "hpcrun/runtime/late.h"
#include "hpcrun/runtime/lock.h"
#include "hpcrun/runtime/signals.h"

struct dynamic {
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Rela *data, *calls;
    size_t data_count, call_count, relative_count;
};

static struct dynamic read_dynamic(const struct dl_phdr_info *object)
{
    struct dynamic out = {0};
    const Elf64_Dyn *entry = NULL;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        uint64_t value = entry->d_un.d_val;
        /* The loader has added the bias, unless the section is read-only. */
        const void *at = (void *)(value < object->dlpi_addr ? value + object->dlpi_addr : value);
        if (entry->d_tag == DT_SYMTAB)
            out.symbols = at;
        else if (entry->d_tag == DT_STRTAB)
            out.names = at;
        else if (entry->d_tag == DT_RELA)
            out.data = at;
        else if (entry->d_tag == DT_JMPREL)
            out.calls = at;
        else if (entry->d_tag == DT_RELASZ)
            out.data_count = value / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_PLTRELSZ)
            out.call_count = value / sizeof(Elf64_Rela);
        else if (entry->d_tag == DT_RELACOUNT)
            out.relative_count = value;
    }
    return out;
}

void references_visit(const struct dl_phdr_info *object,
                      void (*visit)(const struct reference *reference, void *argument),
                      void *argument)
{
    struct dynamic dynamic = read_dynamic(object);
    if (!dynamic.symbols || !dynamic.names)
        return;
    size_t data_count = dynamic.data ? dynamic.data_count : 0;
    size_t count = data_count + (dynamic.calls ? dynamic.call_count : 0);
    for (size_t i = dynamic.relative_count; i < count; i++) {
        const Elf64_Rela *entry =
            i < data_count ? &dynamic.data[i] : &dynamic.calls[i - data_count];
        uint32_t type = ELF64_R_TYPE(entry->r_info);
        if (type != ARCH_RELOCATION_CALL && type != ARCH_RELOCATION_GOT &&
            type != ARCH_RELOCATION_POINTER)
            continue;
        const Elf64_Sym *symbol = &dynamic.symbols[ELF64_R_SYM(entry->r_info)];
        struct reference reference = {
            .object = object,
            .name = dynamic.names + symbol->st_name,
            .slot = (void **)(object->dlpi_addr + entry->r_offset),
            .is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF,
            .is_for_call = type == ARCH_RELOCATION_CALL,
        };
        visit(&reference, argument);
    }
}

const Elf64_Phdr *object_segment_at(const struct dl_phdr_info *object, uint32_t type,
                                    const void *addr)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == type &&
            (uint64_t)addr - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static void set_protected(void **slot, void *value, uint64_t page, uint64_t page_size)
{
    static struct lock lock; /* or another thread could protect the page before our store */
    uint64_t mask = signals_block_all();
    if (lock_wait(&lock, LOCK_PATIENCE_NS)) {
        if (sys(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) == 0) {
            __atomic_store_n(slot, value, __ATOMIC_RELEASE);
            sys(SYS_mprotect, page, page_size, PROT_READ);
        }
        lock_release(&lock);
    }
    signals_restore(mask);
}

void reference_set(const struct reference *reference, void *value)
{
    const struct dl_phdr_info *object = reference->object;
    const Elf64_Phdr *segment = object_segment_at(object, PT_LOAD, reference->slot);
    if (!segment || !(segment->p_flags & PF_W) || *reference->slot == value)
        return;
    uint64_t page_size = getauxval(AT_PAGESZ), page = (uint64_t)reference->slot & -page_size;
    /* The loader protects only the pages that the segment fills to their end. */
    const Elf64_Phdr *relro = object_segment_at(object, PT_GNU_RELRO, reference->slot);
    if (relro && page + page_size <= object->dlpi_addr + relro->p_vaddr + relro->p_memsz)
        set_protected(reference->slot, value, page, page_size);
    else
        __atomic_store_n(reference->slot, value, __ATOMIC_RELEASE);
}

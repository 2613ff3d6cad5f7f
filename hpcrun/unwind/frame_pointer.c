/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/frame_pointer.h"

#include "hpcrun/runtime/cct.h"
#include "hpcrun/unwind/decode.h"
#include "lib/base/hash.h"

#define ANSWER_COUNT 512
#define MAX_SEARCHED_BYTES (8 << 20)

/* For a frame whose size varies. Its return address follows a call to its function, but so does one
 * that an earlier call left behind, so the answer counts only if the stack holds no second. */
static uint64_t find_only_call(const struct site *site, uint64_t function_start, struct span stack)
{
    const struct module *module = module_by_id(frame_module(site->frame));
    if (site->return_addr.kind != LOCATION_SAVED || site->return_addr.base != REG_FP ||
        stack.end - stack.start > MAX_SEARCHED_BYTES)
        return 0;
    uint64_t found = 0;
    for (uint64_t slot = stack.start; slot + sizeof slot <= stack.end; slot += sizeof slot) {
        uint64_t addr = arch_strip_return_addr(*(const volatile uint64_t *)slot);
        if (!module_can_read(module, addr - ARCH_CODE_BEFORE, ARCH_CODE_BEFORE) ||
            arch_called_before((const unsigned char *)addr) != function_start)
            continue;
        if (found)
            return 0;
        found = slot - (uint64_t)site->return_addr.offset;
    }
    return found;
}

uint64_t frame_pointer_from_sp(const struct site *site, uint64_t pc, uint64_t sp, struct span stack)
{
    static struct answer {
        uint64_t frame;
        int32_t offset;
        bool is_known;
    } answers[ANSWER_COUNT];
    if (!site->function)
        return 0;
    uint64_t start = site->addr - (uint32_t)((uint32_t)site->addr - site->function);
    struct answer *answer = &answers[(hash_mix(0, site->frame) >> 32) % ANSWER_COUNT];
    if (answer->frame != site->frame) {
        answer->frame = site->frame;
        answer->is_known = decode_frame_pointer(&answer->offset, start, pc);
    }
    if (answer->is_known)
        return sp + (uint64_t)answer->offset;
    return span_holds(stack, sp) ? find_only_call(site, start, (struct span){sp, stack.end}) : 0;
}

/* SPDX-License-Identifier: BSD-3-Clause */
#include "hpcrun/unwind/frame_pointer.h"

#include "hpcrun/unwind/decode.h"
#include "lib/base/hash.h"

#define ANSWER_COUNT 512

uint64_t frame_pointer_from_sp(const struct site *site, uint64_t pc, uint64_t sp)
{
    static struct answer {
        uint64_t frame;
        int32_t offset;
        bool is_known;
    } answers[ANSWER_COUNT];
    struct answer *answer = &answers[(hash_mix(0, site->frame) >> 32) % ANSWER_COUNT];
    if (answer->frame != site->frame) {
        uint64_t start = site->addr - (uint32_t)((uint32_t)site->addr - site->function);
        answer->frame = site->frame;
        answer->is_known = site->function && decode_frame_pointer(&answer->offset, start, pc);
    }
    return answer->is_known ? sp + (uint64_t)answer->offset : 0;
}

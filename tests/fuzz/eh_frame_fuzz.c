/* SPDX-License-Identifier: BSD-3-Clause */
/* The reader of unwind tables and their index. */
#include <assert.h>

#include "lib/elf/eh_frame.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int is_debug_frame = 0; is_debug_frame < 2; is_debug_frame++) {
        struct eh_frame section = {data, size, 0x1000, is_debug_frame};
        struct fde fde;
        for (size_t offset = 0; eh_frame_next(&section, &offset, &fde);)
            assert(offset <= size);
    }
    struct eh_frame_index index;
    if (eh_frame_read_index(data, size, &index)) {
        assert(index.offset + 8 * index.count <= size);
        eh_frame_search_index(data, &index, (int64_t)size);
    }
    return 0;
}

/* SPDX-License-Identifier: BSD-3-Clause */
/* A plug-in with operators of its own, and with -DHELPER, a library that it links. The helper knows
 * nothing of those operators, but the loader binds it to them. */
#include <cstdlib>

int *make_number();

#ifdef HELPER
int *make_number()
{
    return new int(42);
}
#else
static int pool[16], used;

void *operator new(std::size_t)
{
    return &pool[used++];
}

void operator delete(void *block) noexcept
{
    if (block != &pool[--used])
        abort();
}

void operator delete(void *block, std::size_t) noexcept
{
    operator delete(block);
}

extern "C" int answer()
{
    int *number = make_number(), result = *number;
    delete number;
    return result;
}
#endif

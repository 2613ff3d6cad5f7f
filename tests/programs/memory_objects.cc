// SPDX-License-Identifier: BSD-3-Clause
// C++'s ways to allocate, with known sizes.
#include <cstdint>
#include <new>
#include <vector>

struct alignas(256) Line {
    char bytes[256];
};

static void *volatile sink;

__attribute__((noinline)) static void with_vector()
{
    std::vector<double> samples(100000); // the vector's line
    sink = samples.data();
}

__attribute__((noinline)) static bool with_new()
{
    sink = new int[250];
    sink = new (std::nothrow) char[24];
    delete static_cast<long *>(sink = new long);
    delete[] static_cast<Line *>(sink = new Line[4]);
    sink = new Line;
    return reinterpret_cast<std::uintptr_t>(sink) % alignof(Line) == 0;
}

static bool throws()
{
    volatile std::size_t too_much = SIZE_MAX / 4;
    try {
        sink = new char[too_much];
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

int main()
{
    bool threw = throws();
    with_vector();
    return with_new() && threw ? 0 : 1;
}

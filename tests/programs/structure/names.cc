// SPDX-License-Identifier: BSD-3-Clause
// C++ names and exceptions. It is analysed, never run. Tags name the lines.
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#define KEPT __attribute__((noinline, used))
#define INLINED inline __attribute__((always_inline, used))

volatile int sink;

namespace physics
{
struct Grid {
    void relax(int steps);
    INLINED void touch(int i)
    {
        sink += i;
    }
};

KEPT void Grid::relax(int steps) // @relax
{
    for (int i = 0; i < steps; i++) // @steps
        touch(i);
}

namespace
{
INLINED void hidden(int i)
{
    sink ^= i;
}
} // namespace

static INLINED void file_local(int i)
{
    sink -= i;
}

KEPT void scale(int by)
{
    hidden(by);
    file_local(by);
}

KEPT void scale(double by)
{
    sink = static_cast<int>(by);
}

template <typename T> KEPT T twice(T value)
{
    return value + value;
}
template int twice(int);
template float twice(float);
} // namespace physics

KEPT std::string label()
{
    return "label";
}

KEPT void may_throw(int i)
{
    if (sink == i)
        throw std::runtime_error("no");
}

KEPT void retry(int n)
{
    for (int i = 0; i < n; i++) { // @attempts
        try {
            may_throw(i);
        } catch (const std::exception &) {
            while (sink > 3) // @handler
                sink = sink - 2;
        }
    }
}

KEPT double total(const std::vector<double> &values)
{
    double sum = 0;
    for (double value : values) // @values
        sum += value;
    return sum;
}

KEPT void solve(int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {   // @shared
        for (int j = 0; j < i; j++) // @inner
            sink = j;
        sink = i;
    }
}

KEPT void with_lambda(int n)
{
    auto body = [n](int i) __attribute__((noinline))
    {
        sink = i + n;
    };
    body(sink);
    body(n);
}

template <typename T> KEPT void enormous()
{
    sink = sizeof(T);
}

template <int depth> struct Doubling {
    using Type = std::pair<typename Doubling<depth - 1>::Type, typename Doubling<depth - 1>::Type>;
};
template <> struct Doubling<0> {
    using Type = char;
};

int main()
{
    enormous<std::make_integer_sequence<int, 400>>();
    enormous<Doubling<10>::Type>();
    enormous<Doubling<11>::Type>();
}

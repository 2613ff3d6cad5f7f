// SPDX-License-Identifier: BSD-3-Clause
// All the time is in a function with a very long name, below 200 calls of ping and pong in turn.
#include "work.h"

namespace expression_templates
{
template <class Left, class Right> struct Sum {
    APART static void evaluate()
    {
        burn(0.2);
        STAY();
    }
};
struct Vector;
using Two = Sum<Vector, Vector>;
using Four = Sum<Two, Two>;
using Eight = Sum<Four, Four>;
} // namespace expression_templates

APART void ping(int turns);

APART void pong(int turns)
{
    if (turns)
        ping(turns);
    else
        expression_templates::Eight::evaluate();
    STAY();
}

APART void ping(int turns)
{
    pong(turns - 1);
    STAY();
}

int main()
{
    ping(100);
    return 0;
}

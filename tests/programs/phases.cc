/* SPDX-License-Identifier: BSD-3-Clause */
#include <plumbline.h>

#include <stdexcept>
#include <string>

int main()
{
    try {
        plumbline::scope phase((std::string("thrown ") + "out").c_str());
        throw std::runtime_error("early");
    } catch (const std::exception &) {
        plumbline_mark("caught");
    }
    return 0;
}

/* SPDX-License-Identifier: BSD-3-Clause */
/* Copies the numbers on standard input to a file, and from there to standard output. */
#include <fstream>
#include <iostream>

int main()
{
    std::ofstream out("numbers.dat");
    for (long number; std::cin >> number;)
        out << number << '\n';
    out.close();
    std::ifstream in("numbers.dat");
    for (long number; in >> number;)
        std::cout << number << '\n';
}

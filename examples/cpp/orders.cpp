// Parses orders, a tenth of them bad. weft.h leaves the set-up out, and the tree shows what the
// exceptions cost.
//
//   c++ -O2 -I../../include orders.cpp -o orders && weft record --paused ./orders
//   weft report --view top-down
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>
#include <weft.h>

namespace shop
{

[[gnu::noinline]] long parse_quantity(const std::string &line)
{
    long quantity = std::stol(line.substr(line.find(',') + 1));
    if (quantity == 0)
        throw std::invalid_argument("an order for nothing");
    return quantity;
}

[[gnu::noinline]] long total_of(const std::vector<std::string> &lines, int &rejected)
{
    long total = 0;
    for (const std::string &line : lines) {
        try {
            total += parse_quantity(line);
        } catch (const std::invalid_argument &) {
            rejected++;
        }
    }
    return total;
}

} // namespace shop

int main()
{
    std::vector<std::string> lines;
    for (int i = 0; i < 100000; i++)
        lines.push_back("widget," + std::to_string(i % 10));

    weft_start();
    int rejected = 0;
    long total = shop::total_of(lines, rejected);
    weft_stop();
    std::cout << total << " widgets, " << rejected << " orders rejected\n";
}

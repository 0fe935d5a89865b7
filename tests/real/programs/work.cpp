// Work for a compiler. SCALE 0 is nothing, 1 is a small file and 2 is a large one.
#if SCALE >= 1
#include <algorithm>
#include <vector>

int median(std::vector<int> numbers)
{
    std::sort(numbers.begin(), numbers.end());
    return numbers[numbers.size() / 2];
}
#endif

#if SCALE >= 2
#include <map>
#include <regex>
#include <sstream>

std::string tally(const std::string &text, const std::string &pattern)
{
    std::map<std::string, int> counts;
    std::regex word(pattern);
    for (std::sregex_iterator found(text.begin(), text.end(), word), end; found != end; ++found)
        counts[found->str()]++;
    std::ostringstream out;
    for (const auto &[name, count] : counts)
        out << name << ' ' << count << '\n';
    return out.str();
}
#endif

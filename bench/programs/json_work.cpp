// Usage: json_work SCALE. Builds, writes, parses and compares documents with nlohmann's library.
#include <nlohmann/json.hpp>
#include <print>

int main(int, char **argv)
{
    using nlohmann::json;
    size_t check = 0;
    for (int round = std::stoi(argv[1]); round > 0; round--) {
        json orders;
        for (int i = 0; i < 1000; i++)
            orders.push_back(
                {{"id", i * round},
                 {"price", i / 7.0},
                 {"customer", {{"name", "c" + std::to_string(i % 89)}, {"new", i % 3 == 0}}},
                 {"tags", {"a", "bb", "ccc"}}});
        json parsed = json::parse(orders.dump(2));
        std::vector<uint8_t> packed = json::to_cbor(parsed);
        check += packed.size() + (json::from_cbor(packed) == orders);
    }
    std::println("{}", check);
}

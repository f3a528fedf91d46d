// Template-heavy work, most of which is inlined at -O2. usage: templates ROUNDS
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

template <int Depth> struct Stage {
    template <typename Work> static size_t run(size_t seed, Work work) {
        return Stage<Depth - 1>::run(seed * 31 + Depth, work) + (seed % 3 ? 0 : work(seed));
    }
};

template <> struct Stage<0> {
    template <typename Work> static size_t run(size_t seed, Work work) {
        return work(seed);
    }
};

std::vector<std::string> words(size_t seed) {
    std::mt19937_64 random(seed);
    std::vector<std::string> all(300);
    std::generate(all.begin(), all.end(), [&] { return "word" + std::to_string(random() % 5000); });
    return all;
}

template <typename Map> size_t tally(size_t seed) {
    auto all = words(seed);
    std::stable_sort(all.begin(), all.end(), std::greater<>());
    Map counts;
    for (const auto &word : all)
        counts[word]++;
    return std::accumulate(counts.begin(), counts.end(), size_t{0},
                           [](size_t sum, const auto &entry) { return sum + entry.first.size(); });
}

size_t match(size_t seed) {
    static const std::regex pattern("w[a-z]+(1|2)\\d*5");
    std::ostringstream out;
    for (const auto &word : words(seed))
        if (std::regex_match(word, pattern))
            out << word << ' ' << seed;
    return out.str().size();
}

} // namespace

int main(int, char **argv) {
    const std::vector<std::function<size_t(size_t)>> works = {
        tally<std::map<std::string, int>>, tally<std::unordered_map<std::string, int>>, match};
    size_t sum = 0;
    for (size_t round = std::stoul(argv[1]); round > 0; round--)
        for (const auto &work : works)
            sum += Stage<6>::run(round, std::cref(work));
    std::printf("%zu\n", sum);
}

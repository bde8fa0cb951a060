/* libstdc++ fills, searches and sorts its containers. */
#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

int main() {
    std::mt19937 random(1);
    std::vector<std::string> words(180000);
    for (auto &word : words)
        word = "a_rather_long_key_" + std::to_string(random() % 100000);
    std::map<std::string, int> ordered;
    std::unordered_map<std::string, int> hashed;
    for (auto &word : words)
        ordered[word]++;
    for (auto &word : words)
        hashed[word] += ordered.find(word)->second;
    std::sort(words.begin(), words.end());

    std::vector<unsigned> numbers(1000000);
    std::generate(numbers.begin(), numbers.end(), random);
    std::sort(numbers.begin(), numbers.end());
    return numbers.front() > numbers.back() || hashed.size() != ordered.size();
}

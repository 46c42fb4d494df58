// Counts the words of text files, and writes a line `word: count` for each.
//
//   wordcount --input 'docs/*.md' --output counts.txt

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "joist/io/files.h"
#include "joist/joist.h"

using namespace joist;

/// ASCII letters, the apostrophe, and every character beyond ASCII.
constexpr auto kInWord = [] {
  std::array<bool, 256> table{};
  for (int byte = 'a'; byte <= 'z'; ++byte) table[byte] = table[byte - 'a' + 'A'] = true;
  for (int byte = 0x80; byte <= 0xFF; ++byte) table[byte] = true;
  table['\''] = true;
  return table;
}();

struct SplitWords {
  void Process(std::string_view line, Output<std::string>& words) {
    // Finds where words start and end without a branch, which text would keep mispredicting.
    edges.resize(line.size() + 1);
    std::size_t count = 0;
    bool inside = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
      edges[count] = i;
      const bool in_word = kInWord[static_cast<unsigned char>(line[i])];
      count += in_word != std::exchange(inside, in_word);
    }
    edges[count] = line.size();
    for (std::size_t i = 0; i < count; i += 2) {
      words.Emit(line.substr(edges[i], edges[i + 1] - edges[i]));
    }
  }

  std::vector<std::size_t> edges;  // each thread has its own copy of a DoFn
};

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    const auto input = p.options().Require("input", "Text files to read");
    const auto output = p.options().Get("output", "-", "File to write");

    p | ReadText({.path = input})                                                                //
        | ParDo(SplitWords())                                                                    //
        | CountPerElement()                                                                      //
        | Map([](const auto& count) { return count.key + ": " + std::to_string(count.value); })  //
        | WriteText({.path = output});
    return p.Run();
  });
}

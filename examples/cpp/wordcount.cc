// Counts the words of text files, and writes a line `word: count` for each.
//
//   wordcount --input 'docs/*.md' --output counts.txt

#include <string>
#include <string_view>

#include "joist/io/files.h"
#include "joist/joist.h"

using namespace joist;

/// ASCII letters, the apostrophe, and every character beyond ASCII.
bool InWord(unsigned char byte) {
  return static_cast<unsigned char>((byte | 0x20) - 'a') < 26 || byte == '\'' || byte >= 0x80;
}

void SplitWords(std::string_view line, Output<std::string>& words) {
  for (std::size_t end = 0; end < line.size(); ++end) {
    const std::size_t begin = end;
    while (end < line.size() && InWord(line[end])) ++end;
    if (end > begin) words.Emit(line.substr(begin, end - begin));
  }
}

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    const auto input = p.options().Require("input", "Text files to read");
    const auto output = p.options().Get("output", "-", "File to write");

    p | ReadText({.path = input})  //
        | FlatMap(SplitWords)      //
        | CountPerElement()        //
        | Map([](const auto& count) { return count.key + ": " + std::to_string(count.value); })  //
        | WriteText({.path = output});
    return p.Run();
  });
}

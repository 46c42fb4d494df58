// Groups generated records of 200 bytes, and reads every one of them back.

#include <string>

#include "cpp/digest.h"
#include "joist/model/library/sequences.h"

using namespace joist;
using namespace joist::bench;

struct Record {
  std::int64_t id;
  std::string payload;
};

int main(int argc, char** argv) {
  return Main(argc, argv, [](Pipeline& p) {
    const auto records = p.options().Require<std::int64_t>("records", "How many records");
    const auto keys = p.options().Require<std::int64_t>("keys", "How many distinct keys, at most");

    const auto make = [keys](std::int64_t id) {
      return KV{Scramble(id) % keys,
                Record{id, std::string(184, static_cast<char>('a' + id % 26))}};
    };
    const auto sum = [](const KV<std::int64_t, Iterable<Record>>& group) {
      Result result{group.key, 0};
      for (const Record& record : group.value) result.value += record.id + record.payload.back();
      return result;
    };
    p | GenerateSequence({.to = records}) | Map(make) | GroupByKey() | Map(sum) | Digest();
    return RunAndPrintDigest(p);
  });
}

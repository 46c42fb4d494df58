#include "yaml/transforms/standard.h"

namespace joist::yaml {

Registry Registry::Standard() {
  Registry registry;
  AddCreate(registry);
  AddMapToFields(registry);
  AddFilter(registry);
  AddExplode(registry);
  AddPartition(registry);
  AddCombine(registry);
  AddJoin(registry);
  AddSql(registry);
  AddFlatten(registry);
  AddAssignTimestamps(registry);
  AddWindowInto(registry);
  AddExtractWindowingInfo(registry);
  AddValidateWithSchema(registry);
  AddStripErrorMetadata(registry);
  AddLogForTesting(registry);
  AddAssertEqual(registry);

  AddBigQuery(registry);

  AddCsv(registry);
  AddJson(registry);
  AddXml(registry);

  AddParquet(registry);
  AddAvro(registry);

  AddTextFiles(registry);

  AddKafka(registry);
  AddPubSub(registry);
  AddWatchFiles(registry);
  return registry;
}

Key InputPathKey() {
  return {.name = "path", .help = "A file, or a pattern such as `in/*`.", .required = true};
}

Key OutputPathKey() {
  return {.name = "path",
          .help = "The one file to make, with no shard suffix. `-` is standard output.",
          .required = true};
}

}  // namespace joist::yaml

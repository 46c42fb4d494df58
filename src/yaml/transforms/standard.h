#pragma once

#include "joist/yaml/transform.h"

// Each file of transforms adds its own to the registry. The reference lists them in this order.
namespace joist::yaml {

void AddCreate(Registry& registry);
void AddMapToFields(Registry& registry);
void AddFilter(Registry& registry);
void AddExplode(Registry& registry);
void AddPartition(Registry& registry);
void AddCombine(Registry& registry);
void AddJoin(Registry& registry);
void AddSql(Registry& registry);
void AddFlatten(Registry& registry);
void AddAssignTimestamps(Registry& registry);
void AddWindowInto(Registry& registry);
void AddExtractWindowingInfo(Registry& registry);
void AddValidateWithSchema(Registry& registry);
void AddStripErrorMetadata(Registry& registry);
void AddLogForTesting(Registry& registry);
void AddAssertEqual(Registry& registry);

void AddBigQuery(Registry& registry);

void AddCsv(Registry& registry);
void AddJson(Registry& registry);
void AddXml(Registry& registry);

void AddParquet(Registry& registry);
void AddAvro(Registry& registry);

void AddTextFiles(Registry& registry);

void AddKafka(Registry& registry);
void AddPubSub(Registry& registry);
void AddWatchFiles(Registry& registry);

/// The `path` of a transform that reads files, and of one that writes a file.
Key InputPathKey();
Key OutputPathKey();

}  // namespace joist::yaml

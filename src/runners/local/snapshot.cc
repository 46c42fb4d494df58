#include "runners/local/snapshot.h"

#include <map>
#include <string>
#include <vector>

namespace joist {

class Snapshot {
 public:
  struct OfStage {
    Instant input_watermark;
    Instant output_watermark;
    std::vector<std::shared_ptr<const internal::Page>> pages;  // of its driver's records
  };

  std::map<std::string, OfStage> stages;  // by the name of the root step
  Instant processing_time;
};

namespace local {

std::shared_ptr<const Snapshot> TakeSnapshot(Stages& stages, Storage& storage, const Clock& clock) {
  constexpr std::size_t kPageBytes = 1 << 20;
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->processing_time = clock.Now();
  for (Stage& stage : stages.all()) {
    Snapshot::OfStage& saved = snapshot->stages[stage.root().name];
    saved = {stage.input_watermark, stage.output_watermark};
    Encoder page;
    const auto flush = [&] {
      if (page.size() > 0) saved.pages.push_back(storage.Write(page.view()));
      page.Truncate(0);
    };
    stage.driver->Snapshot([&](std::string_view record) {
      page.Sized(record);
      if (page.size() >= kPageBytes) flush();
    });
    flush();
  }
  return snapshot;
}

void Restore(const Snapshot& snapshot, Stages& stages, Scheduler& scheduler, Clock& clock) {
  if (clock.is_scripted()) clock.Script(snapshot.processing_time);
  for (Stage& stage : stages.all()) {
    const auto found = snapshot.stages.find(stage.root().name);
    if (found == snapshot.stages.end())
      throw Error("the snapshot has no step " + stage.root().name);
    stage.input_watermark = found->second.input_watermark;
    stage.output_watermark = found->second.output_watermark;
    for (const auto& page : found->second.pages) {
      exec::StageRunner& runner = scheduler.AnyRunnerOf(stage);
      const std::string records = page->Read();
      runner.AsRoot([&] {
        for (Decoder in(records); !in.done();) stage.driver->Restore(in.Sized(), runner);
      });
    }
  }
  if (snapshot.stages.size() != stages.all().size()) {
    throw Error("the snapshot has steps that this pipeline lacks");
  }
}

}  // namespace local
}  // namespace joist

// The input is a snapshot's data.manifest, with the table's descriptor in it. It also stands in for
// the .snapshotinfo.
#include <ranges>

#include "base/cell.h"
#include "base/fuzzing.h"
#include "base/testing.h"
#include "fs/local.h"
#include "schema/schema.h"
#include "snapshot/manifest.h"
#include "snapshot/manifest.pb.h"

using namespace hbulk;
using namespace hbulk::snapshot;

namespace {

// Two regions and that of MOB files, each with a file, a link and a reference.
wire::SnapshotManifest Seed(const FamilySettings& family) {
  const TableName table{"ns", "t"};
  wire::SnapshotManifest manifest;
  *manifest.mutable_schema() = ToWire(TableDescriptor{table, {family}});
  for (const auto& [start, stop, id] : {std::tuple("", "m", 7), {"m", "", 7}, {".mob", "", 0}}) {
    auto& region = *manifest.add_regions();
    *region.mutable_info()->mutable_table() = ToWire(table);
    region.mutable_info()->set_id(id);
    region.mutable_info()->set_start_row(start);
    region.mutable_info()->set_end_row(stop);
    auto& store = *region.add_stores();
    store.set_family(family.name);
    for (const char* name : {"f1.0dad", "f2", "ns=t=0bed-f3"}) store.add_files()->set_name(name);
    wire::Reference& reference = *store.mutable_files(0)->mutable_reference();
    reference.set_split_key(CellKey{.row = "m"}.Serialize());
    reference.set_side(id % 2);
  }
  return manifest;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  fuzzing::AddSeed(Seed({.name = "f"}).SerializeAsString());
  wire::SnapshotManifest unusual = Seed({.name = "f", .bloom = BloomType::kRowPrefix, .mob = true});
  for (const char* key : {"TTL", "MIN_VERSIONS", "KEEP_DELETED_CELLS", "NEW_VERSION_BEHAVIOR"}) {
    auto& setting = *unusual.mutable_schema()->mutable_families(0)->add_attributes();
    setting.set_key(key);
    setting.set_value("2147483647");
    fuzzing::AddSeed(unusual.SerializeAsString());
  }
  fuzzing::AddSeed(
      ToWire(SnapshotInfo{.name = "s", .table = "t", .ttl_seconds = 9}).SerializeAsString());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const TempDir folder;
  const Location root{LocalFileSystem(), folder.path()};
  for (const char* path : {".hbase-snapshot/s/.snapshotinfo", ".hbase-snapshot/s/data.manifest"}) {
    std::filesystem::remove(folder / path);  // Overwriting a file waits for the disk.
    folder.Write(path, fuzzing::Input(data, size));
  }
  if (const auto info = ReadSnapshotInfo(root, "s")) std::ignore = info->HasExpired();

  const auto table = ReadSnapshot(root, {.name = "s"}, JobMonitor());
  if (!table) return 0;
  for (const RegionFiles& region : table->regions) {
    for (const StoreFile& file : std::views::join(region.stores)) {
      const std::string& path = file.places.front().path;
      fuzzing::Require(path.starts_with(root.path + "/data/") && !path.contains("/../"),
                       "files lie under the root");
    }
  }
  return 0;
}

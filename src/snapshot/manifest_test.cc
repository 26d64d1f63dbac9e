#include "snapshot/manifest.h"

#include <map>

#include "base/cell.h"
#include "base/delimited.h"
#include "base/testing.h"
#include "fs/local.h"
#include "schema/schema.h"
#include "schema/tiling.h"
#include "snapshot/manifest.pb.h"
#include "snapshot/root_layout.h"

namespace hbulk::snapshot {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Region = wire::SnapshotManifest::Region;

wire::Reference ReferenceAt(std::string_view row, uint32_t side) {
  wire::Reference reference;
  reference.set_split_key(CellKey{.row = row}.Serialize());
  reference.set_side(side);
  return reference;
}

// Builds a snapshot, in either format, of a table with families "a" and "b".
class ManifestTest : public testing::TestWithParam<SnapshotInfo::Format> {
 protected:
  ManifestTest() {
    *manifest_.mutable_schema() =
        ToWire(TableDescriptor{table_, {{.name = "b", .mob = true}, {.name = "a"}}});
  }

  Region& AddRegion(std::string_view start, std::string_view end, int64_t id = 7) {
    Region& region = *manifest_.add_regions();
    wire::RegionInfo& info = *region.mutable_info();
    info.set_id(id);
    *info.mutable_table() = ToWire(table_);
    info.set_start_row(start);
    info.set_end_row(end);
    return region;
  }

  static void AddFile(Region& region, std::string_view family, std::string_view name,
                      const std::optional<wire::Reference>& reference = {}) {
    auto& store = *region.add_stores();
    store.set_family(family);
    auto& file = *store.add_files();
    file.set_name(name);
    if (reference) *file.mutable_reference() = *reference;
  }

  void AddEveryKindOfFile() {
    Region& top = AddRegion("m", "");
    AddFile(top, "a", "f1.0dad", ReferenceAt("m", 0));
    AddFile(top, "b", "other=x-1.y=0bed-f2_SeqId_4_");
    Region& bottom = AddRegion("", "m");
    AddFile(bottom, "a", "old.t-2=0bed-f3.0dad", ReferenceAt("m", 1));
    AddFile(bottom, "b", "f4");
    Region& parent = AddRegion("", "", 6);
    parent.mutable_info()->set_was_split(true);
    AddFile(parent, "a", "f1");
    AddRegion("", "m", 8).mutable_info()->set_replica(1);
    AddFile(AddRegion(".mob", "", 0), "b", "f5");
  }

  // By path, below the snapshot's directory.
  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    files[".snapshotinfo"] =
        ToWire(SnapshotInfo{.name = "s", .table = "ns:t", .format = GetParam()})
            .SerializeAsString();
    if (GetParam() == SnapshotInfo::kManifest) {
      files["data.manifest"] = manifest_.SerializeAsString();
      return files;
    }
    files[".tabledesc/.tableinfo.0000000002.9"] = "PBUF" + manifest_.schema().SerializeAsString();
    for (const Region& region : manifest_.regions()) {
      const std::string name =
          EncodeRegionName(table_, region.info().start_row(), region.info().id());
      files[name + "/.regioninfo"] = Delimited("PBUF", region.info());
      for (const auto& store : region.stores()) {
        const auto& file = store.files(0);
        files[fmt::format("{}/{}/{}", name, store.family(), file.name())] =
            file.has_reference() ? "PBUF" + file.reference().SerializeAsString() : "";
      }
    }
    return files;
  }

  Result<TableFiles> Read(const std::map<std::string, std::string>& files) const {
    for (const auto& [path, bytes] : files) folder_.Write(".hbase-snapshot/s/" + path, bytes);
    return ReadSnapshot(root_, TRY(ReadSnapshotInfo(root_, "s")), JobMonitor());
  }

  // "PATH", "PATH from ROW" or "PATH before ROW".
  std::string Show(const StoreFile& file) const {
    std::string path = file.places.front().path.substr(root_.path.size());
    if (file.half == StoreFile::Half::kWhole) return path;
    return path + (file.half == StoreFile::Half::kTop ? " from " : " before ") + file.split_row;
  }

  const TempDir folder_;
  const Location root_{LocalFileSystem(), folder_.path()};
  const TableName table_{"ns", "t"};
  wire::SnapshotManifest manifest_;
};

TEST_P(ManifestTest, FollowsLinksAndReferencesAndSkipsRegionsWithoutRows) {
  AddEveryKindOfFile();
  const TableFiles table = Must(Read(Files()));
  EXPECT_EQ(table.descriptor.name, table_);
  std::vector<std::string> shown;
  for (const RegionFiles& region : table.regions) {
    for (const auto& store : region.stores) shown.push_back(Show(store.at(0)));
  }
  EXPECT_THAT(shown,
              ElementsAre("/data/default/old.t-2/0bed/a/f3 before m",
                          "/data/ns/t/" + table.regions.at(0).name + "/b/f4",
                          "/data/ns/t/0dad/a/f1 from m", "/data/other/x-1.y/0bed/b/f2_SeqId_4_"));
  EXPECT_EQ(Show(table.mob_files.at(0)), Show(Must(FindMobFile(table, "b", "", "f5"))));
}

TEST_P(ManifestTest, RefusesRegionsThatLoseOrDoubleRows) {
  AddRegion("", "g");
  AddRegion("p", "");
  EXPECT_THAT(ErrorText(Read(Files())), HasSubstr("a hole or an overlap at row \"g\""));
  AddRegion("g", "q");
  EXPECT_THAT(ErrorText(Read(Files())), HasSubstr("a hole or an overlap at row \"q\""));
}

TEST_P(ManifestTest, NeverTakesAReferenceForAWholeFile) {
  Region& region = AddRegion("", "");
  AddFile(region, "a", "f1.0dad");
  EXPECT_THAT(ErrorText(Read(Files())), HasSubstr("f1.0dad"));
  if (GetParam() != SnapshotInfo::kManifest) return;
  folder_.Write("archive/data/ns/t/" + EncodeRegionName(table_, "", 7) + "/a/f1.0dad",
                "PBUF" + ReferenceAt("", 0).SerializeAsString());
  EXPECT_EQ(Show(Must(Read(Files())).regions.at(0).stores.at(0).at(0)),
            "/data/ns/t/0dad/a/f1 from ");
}

TEST_P(ManifestTest, NamesCannotLeadOutOfTheRoot) {
  AddFile(AddRegion("", ""), "a", "x=..=..-f1");
  EXPECT_THAT(ErrorText(Read(Files())), HasSubstr("cannot be part of a store file's path"));
}

TEST_P(ManifestTest, AnUnknownSnapshotListsTheKnownOnes) {
  EXPECT_THAT(ErrorText(ReadSnapshotInfo(root_, "x")), HasSubstr("It has none"));
  folder_.Write(".hbase-snapshot/.tmp/unfinished/.snapshotinfo", "");
  folder_.Write(".hbase-snapshot/nightly/data.manifest", "");
  EXPECT_THAT(ErrorText(ReadSnapshotInfo(root_, "x")),
              AllOf(HasSubstr("no snapshot x"), HasSubstr("It has nightly.")));
  EXPECT_THAT(ErrorText(ReadSnapshotInfo(root_, "nightly")), HasSubstr("hidden files"));
  EXPECT_THAT(ErrorText(ReadSnapshotInfo(root_, "..")), HasSubstr("cannot name a snapshot"));
}

TEST_P(ManifestTest, DamageGivesAnErrorOrATableThatKeepsItsPromises) {
  AddEveryKindOfFile();
  const auto intact = Files();
  Must(Read(intact));
  ForEachSeed(1000, [&](Random& random) {
    auto [path, bytes] = *std::next(intact.begin(), random.Between(0, intact.size() - 1));
    for (size_t left = random.Between(1, 3); left > 0; --left) {
      const size_t cut = random.OneIn(8) ? std::string::npos : random.Between(0, 2);
      bytes.replace(random.Between(0, bytes.size()), cut, random.Bytes(random.Between(0, 2)));
    }
    const Result<TableFiles> table = Read({{path, bytes}});
    folder_.Write(".hbase-snapshot/s/" + path, intact.at(path));
    if (!table) {
      EXPECT_THAT(table.error().message, HasSubstr(folder_.path()));
      return;
    }
    EXPECT_FALSE(FindUntiledRow(table->regions, &RegionFiles::stop_row));
    for (const RegionFiles& region : table->regions) {
      EXPECT_EQ(region.stores.size(), table->descriptor.families.size());
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Formats, ManifestTest,
                         testing::Values(SnapshotInfo::kDirectories, SnapshotInfo::kManifest));

}  // namespace
}  // namespace hbulk::snapshot

#include "job/source.h"

#include "hfile/testing.h"
#include "schema/schema.h"
#include "schema/snapshot_info.h"
#include "snapshot/manifest.pb.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

class SourceTest : public testing::Test {
 protected:
  Result<std::unique_ptr<Source>> Open(const SourceOptions& options) {
    return Source::Open(options, resolver_, monitor_);
  }

  // Of an empty table.
  Result<std::unique_ptr<Source>> OpenSnapshot(const SnapshotInfo& info, std::string_view cipher) {
    wire::SnapshotManifest manifest;
    *manifest.mutable_schema() = ToWire(TableDescriptor{{"default", "t"}, {{.name = "f"}}});
    wire::Setting& setting = *manifest.mutable_schema()->mutable_families(0)->add_attributes();
    setting.set_key("ENCRYPTION");
    setting.set_value(cipher);
    manifest.add_regions();
    folder_.Write(".hbase-snapshot/s/.snapshotinfo", ToWire(info).SerializeAsString());
    folder_.Write(".hbase-snapshot/s/data.manifest", manifest.SerializeAsString());
    return Open({.name = "@s", .root = folder_.path()});
  }

  const TempDir folder_;
  Resolver resolver_{Configuration()};
  JobMonitor monitor_;
};

TEST_F(SourceTest, CellsTellTheFamilyOfFilesOutsideFamilyDirectories) {
  folder_.Write("1_SeqId_3_",
                hfile::MemoryFile::Of(hfile::SmallBlocks(), hfile::EvenRows(5)).bytes);
  const auto source = Must(Open({.name = folder_.path()}));
  EXPECT_EQ(source->files().descriptor.families.at(0).name, "cf");
  EXPECT_EQ(source->files().regions.at(0).stores.at(0).at(0).name, "1_SeqId_3_");
}

TEST_F(SourceTest, AnEncryptedFamilyIsRefusedByName) {
  EXPECT_THAT(ErrorText(OpenSnapshot({}, "AES")), HasSubstr("family \"f\" of t is encrypted"));
}

TEST_F(SourceTest, AnExpiredSnapshotIsReadAndCalledSo) {
  EXPECT_THAT(Must(OpenSnapshot({.created_millis = 1, .ttl_seconds = 1}, ""))->Describe(),
              HasSubstr("expired"));
}

TEST_F(SourceTest, OptionsThatWouldDoNothingAreRefused) {
  EXPECT_THAT(ErrorText(Open({.name = "./x", .root = "/"})), HasSubstr("is for snapshots"));
  EXPECT_THAT(ErrorText(Open({.name = "./x", .keep_snapshot = "s"})), HasSubstr("live tables"));
}

}  // namespace
}  // namespace hbulk

#include "schema/schema.h"

#include "base/testing.h"
#include "conf/configuration.h"
#include "schema/schema.pb.h"
#include "schema/snapshot_info.h"

namespace hbulk {
namespace {

void Set(wire::Setting* setting, std::string_view key, std::string_view value) {
  setting->set_key(key);
  setting->set_value(value);
}

// A family with one attribute, in a table whose own attributes must not reach it.
Result<FamilySettings> FamilyWith(std::string_view key, std::string_view value) {
  wire::Schema schema;
  Set(schema.add_attributes(), "TTL", "5");
  Set(schema.add_families()->add_attributes(), key, value);
  return TRY(FromWire(schema, Configuration())).descriptor.families.at(0);
}

TEST(Schema, SettingsSurviveTheWireAndAreInheritedFromTheTable) {
  const FamilySettings family{
      "f", Compression::kZstd, BlockEncoding::kDiff, BloomType::kRowPrefix, 4, 4096, 3};
  wire::Schema schema = ToWire(TableDescriptor{{"ns", "t"}, {family}, 1 << 30});
  schema.mutable_configuration()->Swap(schema.mutable_families(0)->mutable_configuration());
  const TableSchema read = Must(FromWire(schema, Configuration()));
  EXPECT_EQ(read.descriptor.max_file_size, 1 << 30);
  EXPECT_EQ(read.descriptor.families.at(0).bloom_prefix_size, 4);
  TableDescriptor expected{{"ns", "t"}, {family}, 1 << 30};
  expected.stored.configuration = {{"RowPrefixBloomFilter.prefix_length", "4"}};
  EXPECT_EQ(ToWire(read.descriptor).SerializeAsString(), ToWire(expected).SerializeAsString());
  EXPECT_FALSE(read.descriptor.phoenix || read.tracks_files);
}

TEST(Schema, ReadSettingsSurviveTheWire) {
  const FamilySettings family{.name = "f",
                              .min_versions = 2,
                              .ttl_millis = 60'000,
                              .keep_deleted = KeepDeleted::kUntilTtl,
                              .new_version_behavior = true,
                              .mob = true};
  const FamilySettings read =
      Must(FromWire(ToWire(TableDescriptor{.families = {family}}), Configuration()))
          .descriptor.families.at(0);
  EXPECT_EQ(read.min_versions, 2);
  EXPECT_EQ(read.ttl_millis, 60'000);
  EXPECT_EQ(read.keep_deleted, KeepDeleted::kUntilTtl);
  EXPECT_TRUE(read.new_version_behavior && read.mob);
}

TEST(Schema, OnlyAFamilysOwnFiniteTtlCounts) {
  EXPECT_FALSE(Must(FamilyWith("TTL", "2147483647")).ttl_millis);
  EXPECT_FALSE(Must(FamilyWith("TTL", "-1")).ttl_millis);
  EXPECT_FALSE(Must(FamilyWith("VERSIONS", "1")).ttl_millis);
  EXPECT_EQ(Must(FamilyWith("TTL", "2147483646")).ttl_millis, 2'147'483'646'000);
}

TEST(Schema, UnknownSettingsAreRefusedOnlyIfTheyDecideWhatIsVisible) {
  EXPECT_EQ(Must(FamilyWith("DATA_BLOCK_ENCODING", "PREFIX_TREE")).encoding, BlockEncoding::kNone);
  EXPECT_EQ(Must(FamilyWith("BLOOMFILTER", "false")).bloom, BloomType::kNone);
  EXPECT_THAT(ErrorText(FamilyWith("KEEP_DELETED_CELLS", "maybe")), testing::HasSubstr("maybe"));
  EXPECT_THAT(ErrorText(FamilyWith("TTL", "soon")), testing::HasSubstr("not a number"));
}

TEST(SnapshotInfo, ExpiresOnlyWithATtlThatFits) {
  const auto expiry = [](int64_t ttl) {
    return SnapshotInfo{.created_millis = 500, .ttl_seconds = ttl}.ExpiresMillis();
  };
  EXPECT_EQ(expiry(2), 2500);
  EXPECT_FALSE(expiry(0) || expiry(-1) || expiry(INT64_MAX));
}

}  // namespace
}  // namespace hbulk

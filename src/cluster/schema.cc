#include "cluster/schema.h"

#include <algorithm>
#include <map>

#include "base/escape.h"
#include "base/strings.h"
#include "cluster/hbase.pb.h"
#include "conf/configuration.h"

namespace hbulk {
namespace {

constexpr std::string_view kCompression = "COMPRESSION";
constexpr std::string_view kEncoding = "DATA_BLOCK_ENCODING";
constexpr std::string_view kBloom = "BLOOMFILTER";
constexpr std::string_view kBloomPrefix = "RowPrefixBloomFilter.prefix_length";
constexpr std::string_view kBlockSize = "BLOCKSIZE";
constexpr std::string_view kVersions = "VERSIONS";
constexpr std::string_view kMaxFileSize = "MAX_FILESIZE";
constexpr std::string_view kTracker = "hbase.store.file-tracker.impl";

// The settings of a table or family, over those that it inherits.
class Settings {
 public:
  explicit Settings(const Configuration& conf) {
    for (const std::string_view key : {kBloomPrefix, kTracker}) values_[key] = conf.Get(key);
  }

  template <typename Owner>
  Settings With(const Owner& owner) const {
    Settings inner = *this;
    for (const auto* list : {&owner.configuration(), &owner.attributes()}) {
      for (const wire::Setting& setting : *list) inner.values_[setting.key()] = setting.value();
    }
    return inner;
  }

  std::string_view Get(std::string_view key, std::string_view fallback = "") const {
    const auto found = values_.find(key);
    return found == values_.end() || found->second.empty() ? fallback : Trim(found->second);
  }

  // Leaves `number` alone if the key is unset.
  template <typename T>
  Status Read(std::string_view key, T& number) const {
    if (Get(key).empty()) return {};
    const auto value = ParseInteger<T>(Get(key));
    if (!value) return Fail(ErrorCode::kCorrupt, "{} is {}, not a number", key, Quoted(Get(key)));
    number = *value;
    return {};
  }

 private:
  std::map<std::string_view, std::string> values_;
};

Result<FamilySettings> ReadFamily(const std::string& name, const Settings& settings) {
  FamilySettings family{
      .name = name,
      .compression = TRY(ParseCompression(settings.Get(kCompression, "NONE"))),
      .encoding = TRY(ParseBlockEncoding(settings.Get(kEncoding, "NONE"))),
      .bloom = TRY(ParseBloomType(settings.Get(kBloom, "ROW"))),
      .encrypted = !settings.Get("ENCRYPTION").empty(),
  };
  if (family.bloom == BloomType::kRowPrefix) {
    TRY(settings.Read(kBloomPrefix, family.bloom_prefix_size));
  }
  TRY(settings.Read(kBlockSize, family.block_size));
  TRY(settings.Read(kVersions, family.max_versions));
  return family;
}

// Phoenix puts its coprocessors on data, index and SYSTEM tables alike.
bool IsPhoenixCoprocessor(const wire::Setting& setting) {
  return EqualIgnoringCase(setting.key().substr(0, 12), "coprocessor$") &&
         setting.value().contains("org.apache.phoenix.");
}

template <typename Value>
void Fill(wire::Setting* setting, std::string_view key, const Value& value) {
  setting->set_key(key);
  setting->set_value(fmt::to_string(value));
}

}  // namespace

Result<TableSchema> FromWire(const wire::Schema& schema, const Configuration& conf) {
  TableSchema result;
  TableDescriptor& table = result.descriptor;
  table.name = {schema.table().name_space(), schema.table().qualifier()};
  table.phoenix = std::ranges::any_of(schema.attributes(), IsPhoenixCoprocessor);
  const Settings table_settings = Settings(conf).With(schema);
  for (const std::string_view key :
       {std::string_view("hbase.hregion.max.filesize"), kMaxFileSize}) {
    const auto size = ParseInteger<uint64_t>(table_settings.Get(key));
    if (size > 0U) table.max_file_size = *size;
  }
  for (const auto& family : schema.families()) {
    const Settings settings = table_settings.With(family);
    auto read = ReadFamily(family.name(), settings);
    if (!read) {
      return Fail(ErrorCode::kUnsupported, "family {} of {}: {}", Quoted(family.name()),
                  Printable(table.name.ToString()), read.error().message);
    }
    table.families.push_back(std::move(*read));
    result.tracks_files |= !EqualIgnoringCase(settings.Get(kTracker, "DEFAULT"), "DEFAULT");
  }
  std::ranges::sort(table.families, {}, &FamilySettings::name);
  return result;
}

wire::Schema ToWire(const TableDescriptor& table) {
  wire::Schema schema;
  *schema.mutable_table() = ToWire(table.name);
  if (table.max_file_size != 0) Fill(schema.add_attributes(), kMaxFileSize, table.max_file_size);
  for (const FamilySettings& settings : table.families) {
    auto& family = *schema.add_families();
    family.set_name(settings.name);
    Fill(family.add_attributes(), kCompression, NameOf(settings.compression));
    Fill(family.add_attributes(), kEncoding, NameOf(settings.encoding));
    Fill(family.add_attributes(), kBloom, NameOf(settings.bloom));
    Fill(family.add_attributes(), kBlockSize, settings.block_size);
    Fill(family.add_attributes(), kVersions, settings.max_versions);
    if (settings.bloom == BloomType::kRowPrefix) {
      Fill(family.add_configuration(), kBloomPrefix, settings.bloom_prefix_size);
    }
  }
  return schema;
}

wire::Table ToWire(const TableName& name) {
  wire::Table table;
  table.set_name_space(name.name_space);
  table.set_qualifier(name.qualifier);
  return table;
}

}  // namespace hbulk

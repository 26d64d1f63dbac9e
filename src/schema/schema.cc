#include "schema/schema.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "base/escape.h"
#include "base/strings.h"
#include "conf/configuration.h"
#include "schema/schema.pb.h"

namespace hbulk {
namespace {

constexpr std::string_view kCompression = "COMPRESSION";
constexpr std::string_view kEncoding = "DATA_BLOCK_ENCODING";
constexpr std::string_view kBloom = "BLOOMFILTER";
constexpr std::string_view kBloomPrefix = "RowPrefixBloomFilter.prefix_length";
constexpr std::string_view kBlockSize = "BLOCKSIZE";
constexpr std::string_view kVersions = "VERSIONS";
constexpr std::string_view kMinVersions = "MIN_VERSIONS";
constexpr std::string_view kTtl = "TTL";
constexpr std::string_view kKeepDeleted = "KEEP_DELETED_CELLS";
constexpr std::string_view kNewVersionBehavior = "NEW_VERSION_BEHAVIOR";
constexpr std::string_view kMob = "IS_MOB";
constexpr std::string_view kMaxFileSize = "MAX_FILESIZE";
constexpr std::string_view kTracker = "hbase.store.file-tracker.impl";

constexpr int32_t kForever = std::numeric_limits<int32_t>::max();
constexpr std::string_view kKeepDeletedNames[] = {"FALSE", "TRUE", "TTL"};

// The settings of a table or family, over those that it inherits.
class Settings {
 public:
  explicit Settings(const wire::Schema::Family& family) { Add(family.attributes()); }
  explicit Settings(const Configuration& conf) {
    for (const std::string_view key : {kBloomPrefix, kTracker}) values_[key] = conf.Get(key);
  }

  template <typename Owner>
  Settings With(const Owner& owner) const {
    Settings inner = *this;
    inner.Add(owner.configuration());
    inner.Add(owner.attributes());
    return inner;
  }

  std::string_view Get(std::string_view key, std::string_view fallback = "") const {
    const auto found = values_.find(key);
    return found == values_.end() || found->second.empty() ? fallback : Trim(found->second);
  }

  bool IsOn(std::string_view key) const { return EqualIgnoringCase(Get(key), "true"); }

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
  void Add(const auto& list) {
    for (const wire::Setting& setting : list) values_[setting.key()] = setting.value();
  }

  std::map<std::string_view, std::string> values_;
};

std::string_view NameOf(KeepDeleted keep) { return kKeepDeletedNames[std::to_underlying(keep)]; }

Result<KeepDeleted> ParseKeepDeleted(std::string_view name) {
  for (const KeepDeleted keep : {KeepDeleted::kNo, KeepDeleted::kYes, KeepDeleted::kUntilTtl}) {
    if (EqualIgnoringCase(name, NameOf(keep))) return keep;
  }
  return Fail(ErrorCode::kCorrupt, "{} is {}", kKeepDeleted, Quoted(name));
}

// Leaves out what belongs to one table, and not to another like it.
StoredSettings StoredBy(const auto& owner) {
  const auto read = [](const auto& list) {
    std::map<std::string, std::string> settings;
    for (const wire::Setting& setting : list) {
      if (setting.key() != kTracker && setting.key() != "READONLY")
        settings[setting.key()] = setting.value();
    }
    return settings;
  };
  return {read(owner.attributes()), read(owner.configuration())};
}

Result<FamilySettings> ReadFamily(const wire::Schema::Family& stored, const Settings& inherited) {
  // A table's attribute of the same name, such as TTL, means nothing to HBase.
  const Settings own(stored);
  // Each file tells its own encoding and filter, and any table takes files with neither.
  FamilySettings family{
      .name = stored.name(),
      .compression = TRY(ParseCompression(own.Get(kCompression, "NONE"))),
      .encoding = ParseBlockEncoding(own.Get(kEncoding)).value_or(BlockEncoding::kNone),
      .bloom = ParseBloomType(own.Get(kBloom, "ROW")).value_or(BloomType::kNone),
      .encrypted = !own.Get("ENCRYPTION").empty(),
      .keep_deleted = TRY(ParseKeepDeleted(own.Get(kKeepDeleted, "FALSE"))),
      .new_version_behavior = own.IsOn(kNewVersionBehavior),
      .mob = own.IsOn(kMob),
      .stored = StoredBy(stored),
  };
  if (family.bloom == BloomType::kRowPrefix) {
    TRY(inherited.Read(kBloomPrefix, family.bloom_prefix_size));
  }
  TRY(own.Read(kBlockSize, family.block_size));
  TRY(own.Read(kVersions, family.max_versions));
  TRY(own.Read(kMinVersions, family.min_versions));
  int32_t ttl_seconds = kForever;
  TRY(own.Read(kTtl, ttl_seconds));
  if (ttl_seconds != kForever && ttl_seconds != -1) family.ttl_millis = int64_t{ttl_seconds} * 1000;
  return family;
}

bool HasCoprocessor(const wire::Schema& schema, std::string_view name) {
  return std::ranges::any_of(schema.attributes(), [name](const wire::Setting& setting) {
    return EqualIgnoringCase(setting.key().substr(0, 12), "coprocessor$") &&
           setting.value().contains(name);
  });
}

void Store(const StoredSettings& settings, auto& owner) {
  const auto fill = [](wire::Setting* setting, const auto& entry) {
    setting->set_key(entry.first);
    setting->set_value(entry.second);
  };
  for (const auto& entry : settings.attributes) fill(owner.add_attributes(), entry);
  for (const auto& entry : settings.configuration) fill(owner.add_configuration(), entry);
}

}  // namespace

Result<TableSchema> FromWire(const wire::Schema& schema, const Configuration& conf) {
  TableSchema result;
  TableDescriptor& table = result.descriptor;
  table.name = FromWire(schema.table());
  // Phoenix puts its coprocessors on data, index and SYSTEM tables alike.
  table.phoenix = HasCoprocessor(schema, "org.apache.phoenix.");
  result.repairs_on_read = HasCoprocessor(schema, "org.apache.phoenix.index.GlobalIndexChecker");
  if (!table.phoenix) table.stored = StoredBy(schema);
  const Settings table_settings = Settings(conf).With(schema);
  for (const std::string_view key :
       {std::string_view("hbase.hregion.max.filesize"), kMaxFileSize}) {
    const auto size = ParseInteger<uint64_t>(table_settings.Get(key));
    if (size > 0U) table.max_file_size = *size;
  }
  for (const auto& family : schema.families()) {
    const Settings settings = table_settings.With(family);
    auto read = ReadFamily(family, settings);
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

TableName FromWire(const wire::Table& table) { return {table.name_space(), table.qualifier()}; }

std::vector<FamilyAttribute> AttributesOf(const FamilySettings& family) {
  std::vector<FamilyAttribute> attributes;
  const auto add = [&](std::string_view key, const auto& value) {
    attributes.push_back({key, fmt::to_string(value)});
  };
  add(kVersions, family.max_versions);
  add(kCompression, NameOf(family.compression));
  add(kEncoding, NameOf(family.encoding));
  add(kBloom, NameOf(family.bloom));
  add(kBlockSize, family.block_size);
  if (family.ttl_millis) add(kTtl, *family.ttl_millis / 1000);
  if (family.min_versions > 0) add(kMinVersions, family.min_versions);
  if (family.keep_deleted != KeepDeleted::kNo) add(kKeepDeleted, NameOf(family.keep_deleted));
  if (family.new_version_behavior) add(kNewVersionBehavior, true);
  if (family.mob) add(kMob, true);
  return attributes;
}

wire::Schema ToWire(const TableDescriptor& table) {
  wire::Schema schema;
  *schema.mutable_table() = ToWire(table.name);
  StoredSettings own = table.stored;
  if (table.max_file_size != 0)
    own.attributes[std::string(kMaxFileSize)] = fmt::to_string(table.max_file_size);
  Store(own, schema);
  for (const FamilySettings& settings : table.families) {
    StoredSettings stored = settings.stored;
    for (const auto& [key, value] : AttributesOf(settings))
      stored.attributes[std::string(key)] = value;
    if (settings.bloom == BloomType::kRowPrefix) {
      stored.configuration[std::string(kBloomPrefix)] = fmt::to_string(settings.bloom_prefix_size);
    }
    auto& family = *schema.add_families();
    family.set_name(settings.name);
    Store(stored, family);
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

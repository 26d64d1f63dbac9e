#include "conf/configuration.h"

#include <filesystem>
#include <vector>

#include "base/escape.h"
#include "base/strings.h"
#include "conf/endpoint.h"
#include "conf/environment.h"
#include "conf/site_file.h"

namespace hbulk {
namespace {

// In the order in which they are searched for each site file.
std::vector<std::string> DefaultFolders() {
  const auto hbase = EnvironmentVariable("HBASE_CONF_DIR");
  const auto hadoop = EnvironmentVariable("HADOOP_CONF_DIR");
  std::vector<std::string> folders;
  if (hbase) folders.push_back(*hbase);
  if (hadoop) folders.push_back(*hadoop);
  if (!hbase) folders.emplace_back("/etc/hbase/conf");
  if (!hadoop) folders.emplace_back("/etc/hadoop/conf");
  return folders;
}

// Later files override earlier ones.
std::vector<std::string> FindSiteFiles(const std::vector<std::string>& folders) {
  std::vector<std::string> files;
  for (const char* name : {"core-site.xml", "hdfs-site.xml", "hbase-site.xml"}) {
    for (const std::filesystem::path folder : folders) {
      // A file that cannot even be examined is kept, so that reading it reports why.
      std::error_code error;
      if (!std::filesystem::exists(folder / name, error) && !error) continue;
      files.push_back(folder / name);
      break;
    }
  }
  return files;
}

}  // namespace

Result<Configuration> Configuration::Load(const ClusterOptions& options) {
  Configuration conf;
  if (options.default_conf || !options.conf_dir.empty()) {
    conf.complete_ = conf.AddSiteFiles(options.conf_dir);
  }
  if (!options.conf_dir.empty()) TRY(conf.CheckComplete());
  for (const std::string& property : options.properties) {
    const size_t equals = property.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return Fail(ErrorCode::kUsage, "-D needs KEY=VALUE, not {}", Quoted(property));
    }
    conf.Set(property.substr(0, equals), property.substr(equals + 1), "-D");
  }
  if (!options.zookeeper.empty()) TRY(conf.SetZooKeeper(options.zookeeper));
  return conf;
}

Status Configuration::AddSiteFiles(const std::string& chosen_folder) {
  const auto files =
      FindSiteFiles(chosen_folder.empty() ? DefaultFolders() : std::vector{chosen_folder});
  if (files.empty() && !chosen_folder.empty()) {
    return Fail(ErrorCode::kUsage, "no site files in {}", Printable(chosen_folder))
        .Advise("Give --conf the folder that holds hbase-site.xml.");
  }
  for (const std::string& file : files) {
    for (auto settings = TRY(ReadSiteFile(file)); SiteSetting& setting : settings) {
      Property& property = properties_[setting.key];
      if (!property.is_final) property = {std::move(setting.value), file, setting.is_final};
    }
  }
  return {};
}

Status Configuration::SetZooKeeper(std::string_view address) {
  const std::string_view hosts = address.substr(0, address.find('/'));
  std::string_view znode = address.substr(hosts.size());
  // HBase's own cluster keys put a colon before the znode.
  const std::string_view quorum = hosts.substr(0, hosts.size() - (hosts.ends_with(':') ? 1 : 0));
  const auto servers = ParseEndpoints(quorum, 0);
  if (!servers) {
    return Failure(servers.error()).At("--zk").Advise("Write it as HOST[,HOST...]:PORT[/znode].");
  }
  const auto set = [this](const char* key, std::string_view value) {
    Set(key, std::string(value), "--zk");
  };
  set("hbase.client.registry.impl", "ZKConnectionRegistry");
  set("hbase.client.zookeeper.quorum", "");
  set("hbase.zookeeper.quorum", quorum);
  if (const uint16_t port = servers->back().port; port != 0) {
    set("hbase.zookeeper.property.clientPort", std::to_string(port));
  }
  if (!znode.empty()) set("zookeeper.znode.parent", znode);
  return {};
}

Status Configuration::Refuse(std::string_view feature, std::string_view key,
                             std::string_view value) const {
  if (!EqualIgnoringCase(Get(key), value)) return {};
  return Fail(ErrorCode::kUnsupported, "the cluster uses {} ({}), which hbulk does not support",
              feature, Origin(key))
      .Advise("Write the HFiles to a local directory, and load them with HBase's own tools.");
}

void Configuration::Set(std::string key, std::string value, std::string source) {
  properties_[std::move(key)] = {std::move(value), std::move(source)};
}

const Configuration::Property* Configuration::Find(std::string_view key) const {
  const auto found = properties_.find(key);
  return found == properties_.end() || found->second.value.empty() ? nullptr : &found->second;
}

std::optional<std::string> Configuration::Variable(std::string_view name) const {
  if (name.starts_with("env.")) {
    // env.NAME, env.NAME-DEFAULT or env.NAME:-DEFAULT.
    name.remove_prefix(4);
    auto value = EnvironmentVariable(std::string(name.substr(0, name.find_first_of(":-"))));
    if (value || !name.contains('-')) return value;
    return std::string(name.substr(name.find('-') + 1));
  }
  if (const auto found = properties_.find(name); found != properties_.end()) {
    return found->second.value;
  }
  // The Java system properties that site files use.
  if (name == "user.name") return UserName();
  if (name == "user.home") return EnvironmentVariable("HOME");
  if (name == "java.io.tmpdir") return "/tmp";
  return std::nullopt;
}

std::string Configuration::Get(std::string_view key, std::string_view fallback) const {
  const Property* property = Find(key);
  std::string text(property != nullptr ? property->value : fallback);
  // Going from the right expands inner names first. As in Hadoop, an unknown name stays as it is,
  // and a limit ends cycles.
  constexpr int kMaxExpansions = 20;
  size_t open = text.rfind("${");
  for (int count = 0; open != std::string::npos && count < kMaxExpansions;) {
    const size_t close = text.find('}', open);
    const auto value = close == std::string::npos
                           ? std::nullopt
                           : Variable(std::string_view(text).substr(open + 2, close - open - 2));
    if (value) {
      text.replace(open, close + 1 - open, *value);
      open = text.rfind("${");
      ++count;
    } else {
      open = std::string_view(text).substr(0, open).rfind("${");
    }
  }
  return text;
}

Result<int64_t> Configuration::GetInteger(std::string_view key, int64_t fallback) const {
  const std::string text = Get(key);
  if (text.empty()) return fallback;
  if (const auto value = ParseInteger<int64_t>(Trim(text))) return *value;
  return Fail(ErrorCode::kUsage, "{} is not an integer ({})", Quoted(text), Origin(key));
}

std::string Configuration::Origin(std::string_view key) const {
  const Property* property = Find(key);
  if (property == nullptr) return fmt::format("the default for {}", key);
  return fmt::format("{}, set by {}", key, Printable(property->source));
}

}  // namespace hbulk

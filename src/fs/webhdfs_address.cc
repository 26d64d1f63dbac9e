#include "fs/webhdfs_address.h"

#include "fs/url.h"

namespace hbulk {
namespace {

constexpr uint16_t kRpcPort = 8020;
constexpr uint16_t kHttpPort = 9870;
constexpr std::string_view kHttpAddressKey = "dfs.namenode.http-address";

// The NameNode that the site files describe. Empty if they name none.
std::string ConfiguredAuthority(const Configuration& conf) {
  for (const char* key : {"fs.defaultFS", "fs.default.name", "hbase.rootdir"}) {
    const auto url = UrlParts::Parse(conf.Get(key));
    if (url && url->scheme == "hdfs" && !url->authority.empty()) return url->authority;
  }
  return conf.Get("dfs.namenode.rpc-address");
}

Result<WebHdfsAddress> AddressFromKey(std::string_view authority, std::string_view key,
                                      const Configuration& conf) {
  auto http = Endpoint::Parse(conf.Get(key, "0.0.0.0"), kHttpPort);
  if (!http) return Failure(http.error()).At("{}", conf.Origin(key));
  // The server's own setting, to listen on every interface.
  if (http->host == "0.0.0.0" || http->host == "::") {
    http->host = TRY(Endpoint::Parse(authority, kRpcPort)).host;
  }
  return WebHdfsAddress{fmt::format("hdfs://{}", authority), *http, conf.Origin(key)};
}

Result<WebHdfsAddress> AddressOfHdfs(std::string_view authority, const Configuration& conf) {
  const std::string configured = ConfiguredAuthority(conf);
  if (authority.empty()) authority = configured;
  if (authority.empty()) {
    return Fail(ErrorCode::kUsage, "the URL names no NameNode, and nor does fs.defaultFS")
        .Advise("Write hdfs://HOST:PORT/path, or pass --conf with the cluster's site files.");
  }
  const Endpoint name_node = TRY(Endpoint::Parse(authority, kRpcPort));
  if (const auto key = "dfs.ha.namenodes." + name_node.host; !conf.Get(key).empty()) {
    return Fail(ErrorCode::kUnsupported,
                "the cluster uses HDFS high availability ({}), which hbulk does not support",
                conf.Origin(key))
        .Advise("Name the active NameNode, as in webhdfs://HOST:{}/path.", kHttpPort);
  }
  // A federation has one such key for each name service.
  if (const auto key = fmt::format("{}.{}", kHttpAddressKey, name_node.host);
      !conf.Get(key).empty()) {
    return AddressFromKey(authority, key, conf);
  }
  if (configured.empty()) return AddressFromKey(authority, kHttpAddressKey, conf);
  auto home = TRY(AddressFromKey(configured, kHttpAddressKey, conf));
  if (IsSameServer(name_node, TRY(Endpoint::Parse(configured, kRpcPort)))) return home;

  // HTTP requests do not say which cluster they mean, so a wrong guess would be obeyed.
  const Endpoint guess{name_node.host, kHttpPort};
  if (IsSameServer(guess, home.http)) {
    return Fail(ErrorCode::kUsage, "the site files describe {}, not this NameNode", home.root_url)
        .Advise("Correct the port, or give the HTTP address, as in webhdfs://HOST:PORT/path.");
  }
  return WebHdfsAddress{fmt::format("hdfs://{}", authority), guess,
                        fmt::format("the usual port; the site files describe {}", home.root_url)};
}

}  // namespace

Result<WebHdfsAddress> FindWebHdfs(std::string_view scheme, std::string_view authority,
                                   const Configuration& conf) {
  TRY(conf.CheckComplete());
  TRY(conf.Refuse("Kerberos", "hadoop.security.authentication", "kerberos"));
  if (scheme == "hdfs") {
    TRY(conf.Refuse("TLS", "dfs.http.policy", "HTTPS_ONLY"));
    return AddressOfHdfs(authority, conf);
  }
  const Endpoint http = TRY(Endpoint::Parse(authority, kHttpPort));
  return WebHdfsAddress{"webhdfs://" + http.ToString(), http, "the URL"};
}

}  // namespace hbulk

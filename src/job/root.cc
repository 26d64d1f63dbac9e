#include "job/root.h"

#include <tuple>

#include "fs/url.h"

namespace hbulk {
namespace {

// To Hadoop, a path without a scheme is on the default file system.
Result<Location> ResolveAsHadoop(Resolver& resolver, const std::string& path) {
  if (UrlParts::Parse(path)) return resolver.Resolve(path);
  const Location top = TRY(resolver.Resolve(resolver.conf().Get("fs.defaultFS", "file:///")));
  return resolver.Resolve(top.fs->Url(path.starts_with('/') ? path : "/" + path));
}

}  // namespace

Result<std::optional<Location>> ConfiguredRoot(Resolver& resolver) {
  TRY(resolver.conf().CheckComplete());
  const std::string root = resolver.conf().Get("hbase.rootdir");
  if (root.empty()) return std::nullopt;
  return TRY(ResolveAsHadoop(resolver, root));
}

Result<Location> FindRoot(Resolver& resolver, Cluster& cluster, const TableName& table) {
  if (const std::optional<Location> root = TRY(ConfiguredRoot(resolver))) return *root;
  // No call asks for the root, but a bulk load's token is ROOT/staging/NAME.
  const std::string token = TRY(cluster.PrepareBulkLoad(table, cluster.Brief()));
  std::ignore =
      cluster.CleanupBulkLoad(table, token, {.reply_seconds = cluster.Brief().reply_seconds});
  return TRY(ResolveAsHadoop(resolver, token)).Parent().Parent();
}

}  // namespace hbulk

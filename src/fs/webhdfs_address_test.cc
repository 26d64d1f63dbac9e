#include "fs/webhdfs_address.h"

#include "base/testing.h"
#include "fs/local.h"
#include "fs/location.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

// Addresses are numeric, so that nothing is looked up. None is connected to.
Configuration Site(std::initializer_list<std::pair<const char*, const char*>> more = {}) {
  Configuration conf;
  conf.Set("fs.defaultFS", "hdfs://127.0.0.1:8020");
  for (const auto& [key, value] : more) conf.Set(key, value);
  return conf;
}

std::string HttpOf(std::string_view authority, const Configuration& conf) {
  const auto address = FindWebHdfs("hdfs", authority, conf);
  return address ? address->http.ToString() : ErrorText(address);
}

TEST(WebHdfsAddress, TheConfiguredAddressServesOnlyTheConfiguredCluster) {
  const auto conf = Site({{"dfs.namenode.http-address", "127.0.0.2:50070"}});
  EXPECT_EQ(HttpOf("", conf), "127.0.0.2:50070");
  EXPECT_EQ(HttpOf("127.0.0.1", conf), "127.0.0.2:50070");
  EXPECT_EQ(HttpOf("127.0.0.3:8020", conf), "127.0.0.3:9870");
  EXPECT_THAT(HttpOf("127.0.0.1:9000", Site()), HasSubstr("not this NameNode"));
}

TEST(WebHdfsAddress, AWildcardMeansTheUrlsHost) {
  EXPECT_EQ(HttpOf("", Site({{"dfs.namenode.http-address", "0.0.0.0:1234"}})), "127.0.0.1:1234");
  EXPECT_EQ(HttpOf("127.0.0.3", Configuration()), "127.0.0.3:9870");
  EXPECT_THAT(HttpOf("", Configuration()), HasSubstr("names no NameNode"));
}

TEST(WebHdfsAddress, RefusesByNameWhatItCannotSpeak) {
  EXPECT_THAT(HttpOf("", Site({{"hadoop.security.authentication", "kerberos"}})),
              HasSubstr("Kerberos"));
  EXPECT_THAT(HttpOf("", Site({{"dfs.http.policy", "HTTPS_ONLY"}})), HasSubstr("TLS"));
  EXPECT_THAT(HttpOf("prod", Site({{"dfs.ha.namenodes.prod", "a,b"}})), HasSubstr("availability"));
  EXPECT_THAT(ErrorText(Resolver(Site()).Resolve("s3a://bucket/x")), HasSubstr("s3a://"));
}

TEST(Resolver, EverySpellingOfOneClusterSharesAFileSystem) {
  Resolver resolver(Site());
  const Location first = Must(resolver.Resolve("hdfs:///a//b/../c%20/"));
  EXPECT_EQ(first.Url(), "hdfs://127.0.0.1:8020/a/c%20");
  for (const char* url : {"HDFS://127.0.0.1", "hdfs:/x", "hdfs://localhost:8020/x"}) {
    EXPECT_EQ(Must(resolver.Resolve(url)).fs, first.fs) << url;
  }
}

TEST(Resolver, PathsAndFileUrlsAreLocal) {
  Resolver resolver(Site());
  for (const char* url : {"/a/b:/c", "file:/a/b:/c", "file:///a/b:/c", "file://localhost/a/b:/c"}) {
    EXPECT_EQ(Must(resolver.Resolve(url)).Url(), "file:///a/b:/c");
  }
  EXPECT_EQ(Must(resolver.Resolve("12:00.csv")).fs, LocalFileSystem());
  EXPECT_THAT(ErrorText(resolver.Resolve("file://out/x")), HasSubstr("file:///path"));
  EXPECT_THAT(ErrorText(resolver.Resolve("")), HasSubstr("empty"));
}

}  // namespace
}  // namespace hbulk

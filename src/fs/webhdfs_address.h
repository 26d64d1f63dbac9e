// Which NameNode a URL means, and where its HTTP server is.
#pragma once

#include <string>
#include <string_view>

#include "conf/configuration.h"
#include "conf/endpoint.h"

namespace hbulk {

struct WebHdfsAddress {
  std::string root_url;  // Such as "hdfs://namenode:8020"; the same for every alias of the host.
  Endpoint http;
  std::string origin;  // Where `http` came from, for messages.
};

// `scheme` is "hdfs" or "webhdfs". Refuses a cluster that needs Kerberos, TLS or failover.
Result<WebHdfsAddress> FindWebHdfs(std::string_view scheme, std::string_view authority,
                                   const Configuration& conf);

}  // namespace hbulk

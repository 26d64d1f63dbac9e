#pragma once

#include <memory>

#include "conf/configuration.h"
#include "fs/file_system.h"
#include "fs/webhdfs_address.h"

namespace hbulk {

// HDFS through its REST interface. Connects on first use. Open() does not touch the file, so that
// it is missing is reported by the first read.
Result<std::shared_ptr<FileSystem>> WebHdfsFileSystem(WebHdfsAddress address,
                                                      const Configuration& conf);

}  // namespace hbulk

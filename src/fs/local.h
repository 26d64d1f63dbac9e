#pragma once

#include <memory>

#include "fs/file_system.h"

namespace hbulk {

std::shared_ptr<FileSystem> LocalFileSystem();

}  // namespace hbulk

#include "cli/arrow_module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/status.h"

namespace hbulk {

Result<ColumnarFactory> LoadArrowModule() {
  std::error_code ignored;  // Loading then fails, and says so.
  const auto path =
      std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename("hbulk-arrow.so");
  void* module = ::dlopen(path.c_str(), RTLD_LAZY);
  const void* factory = module != nullptr ? ::dlsym(module, "hbulk_columnar_factory") : nullptr;
  if (factory == nullptr) {
    return Fail(ErrorCode::kIo, "cannot load the writer of Parquet and Arrow: {}", ::dlerror())
        .Advise("Keep hbulk-arrow.so in the same folder as hbulk, or choose a text format.");
  }
  return *static_cast<const ColumnarFactory*>(factory);
}

}  // namespace hbulk

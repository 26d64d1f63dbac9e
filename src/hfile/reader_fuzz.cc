// The input is an HFile.
#include "hfile/fuzz_seeds.h"

using namespace hbulk;
using namespace hbulk::hfile;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  AddHFileSeeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  MemoryFile file{.bytes = std::string(fuzzing::Input(data, size))};
  const bool readable = ReadAll(file).has_value();
  const bool sound = file.Check().has_value();
  fuzzing::Require(readable || !sound, "a file that passes the check can be read");
  fuzzing::Require(!testing::Test::HasFailure(), "reads stay inside the file");
  return 0;
}

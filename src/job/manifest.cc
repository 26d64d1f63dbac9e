#include "job/manifest.h"

#include <nlohmann/json.hpp>

#include "base/escape.h"
#include "base/table.h"

namespace hbulk {
namespace {

constexpr int kFormat = 1;
constexpr size_t kMaxManifestSize = 256 * kMiB;

}  // namespace

Status WriteManifest(const Location& directory, const Manifest& manifest) {
  auto files = nlohmann::ordered_json::array();
  for (const StagedFile& file : manifest) {
    files.push_back({{"family", ToBinary(file.family)},
                     {"name", ToBinary(file.name)},
                     {"size", file.size},
                     {"cells", file.cells},
                     {"first_row", ToBinary(file.first_row)},
                     {"last_row", ToBinary(file.last_row)}});
  }
  const nlohmann::ordered_json document = {{"format", kFormat}, {"files", std::move(files)}};
  return WriteWholeFile(directory / kManifestName, document.dump(1) + "\n");
}

Result<std::optional<Manifest>> ReadManifest(const Location& directory) {
  const Location location = directory / kManifestName;
  const Result<std::string> text = ReadWholeFile(location, kMaxManifestSize);
  if (!text && text.error().code == ErrorCode::kNotFound) return std::nullopt;
  try {
    const auto document = nlohmann::ordered_json::parse(TRY(text));
    if (document.at("format") != kFormat) {
      return Fail(ErrorCode::kUnsupported, "{} was written by a newer hbulk", location.Url())
          .Advise("Upgrade hbulk to read it.");
    }
    Manifest manifest;
    for (const auto& entry : document.at("files")) {
      const auto bytes = [&](const char* key) {
        return FromBinary(entry.at(key).get<std::string>());
      };
      const StagedFile& file = manifest.emplace_back(
          bytes("family"), bytes("name"), entry.at("size").get<uint64_t>(),
          entry.at("cells").get<uint64_t>(), bytes("first_row"), bytes("last_row"));
      // These become paths, which must stay inside the directory.
      if (!CheckFamilyName(file.family) || !CheckFamilyName(file.name)) {
        return Fail(ErrorCode::kCorrupt, "{} names the file {}, which cannot be an HFile's path",
                    location.Url(), Quoted(file.family + "/" + file.name));
      }
    }
    return manifest;
  } catch (const nlohmann::json::exception& error) {
    return Fail(ErrorCode::kCorrupt, "{} is damaged: {}", location.Url(), Printable(error.what()))
        .Advise("Run the job that wrote this directory again.");
  }
}

}  // namespace hbulk

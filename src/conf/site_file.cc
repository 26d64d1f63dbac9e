#include "conf/site_file.h"

#include <pugixml.hpp>

#include "base/escape.h"
#include "base/strings.h"

namespace hbulk {
namespace {

// Hadoop takes a field as a child element or as an attribute.
std::string Field(const pugi::xml_node& property, const char* name) {
  return std::string(
      Trim(property.child(name).text().as_string(property.attribute(name).as_string())));
}

}  // namespace

Result<std::vector<SiteSetting>> ReadSiteFile(const std::string& path) {
  pugi::xml_document document;
  const auto parsed = document.load_file(path.c_str(), pugi::parse_default | pugi::parse_doctype);
  if (parsed.status == pugi::status_file_not_found) return FailWithErrno("open", Printable(path));
  if (!parsed) {
    return Fail(ErrorCode::kCorrupt, "{}: bad XML at byte {}: {}", Printable(path), parsed.offset,
                parsed.description());
  }
  const auto is_inclusion = [](const pugi::xml_node& node) {
    const std::string_view name = node.name();
    return name == "include" || name.ends_with(":include") ||
           (node.type() == pugi::node_doctype && std::string_view(node.value()).contains("ENTITY"));
  };
  if (!document.find_node(is_inclusion).empty()) {
    return Fail(ErrorCode::kUnsupported,
                "{} uses XInclude or XML entities, which hbulk does not support", Printable(path))
        .Advise("Expand it with `xmllint --xinclude --noent`, and give the folder to --conf.");
  }
  std::vector<SiteSetting> settings;
  for (const pugi::xpath_node& found : document.select_nodes("//configuration/property")) {
    const pugi::xml_node property = found.node();
    settings.push_back(
        {Field(property, "name"), Field(property, "value"), Field(property, "final") == "true"});
  }
  return settings;
}

}  // namespace hbulk

#include "job/declared_type.h"

#include "base/escape.h"

namespace hbulk {

bool DeclaredType::IsFor(std::string_view family, std::string_view qualifier) const {
  const bool names_key = name == kKeyName || name == "HBASE_ROW_KEY";
  if (family.empty() || names_key) return family.empty() && names_key;
  return name.contains(':') ? name == fmt::format("{}:{}", family, qualifier) : name == qualifier;
}

output::ValueType DeclaredTypeOf(std::span<const DeclaredType> types, std::string_view family,
                                 std::string_view qualifier) {
  output::ValueType type = output::ValueType::kUndeclared;
  for (const DeclaredType& declared : types) {
    if (declared.IsFor(family, qualifier)) type = declared.type;
  }
  return type;
}

Result<std::vector<DeclaredType>> ParseDeclaredTypes(std::span<const std::string> texts) {
  std::vector<DeclaredType> types;
  for (const std::string_view text : texts) {
    const size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) {
      return Fail(ErrorCode::kUsage, "--type {} is not NAME=TYPE", Quoted(text))
          .Advise("Write it as cf:total=long.");
    }
    types.push_back(
        {FromBinary(text.substr(0, equals)), TRY(output::ParseValueType(text.substr(equals + 1)))});
  }
  return types;
}

}  // namespace hbulk

#include "job/phoenix_text.h"

#include "phoenix/testing.h"

namespace hbulk {
namespace {

using phoenix::FakeCatalog;
using testing::HasSubstr;

class PhoenixTextTest : public testing::Test {
 protected:
  Result<FieldMapping> Map(std::vector<std::string> names) {
    return TRY(PhoenixText::Make(table_, options_, {0, OnDuplicate::kError}))
        .MapNames(std::move(names));
  }

  phoenix::Table table_ = FakeCatalog()
                              .Header("T", "u")
                              .Key("ID", "INTEGER")
                              .Key("PART", "VARCHAR")
                              .Key("KIND", "VARCHAR", phoenix::Default("'k'"))
                              .Value("0", "CITY", "VARCHAR", 11)
                              .Get("T");
  ImportOptions options_;
};

TEST_F(PhoenixTextTest, NamesMatchInAnyOrderAndCase) {
  const FieldMapping mapping = Must(Map({" city", "Part", "id", ""}));
  std::vector<uint32_t> columns;
  columns.reserve(mapping.typed_fields.size());
  for (const auto [field, column] : mapping.typed_fields) columns.push_back(column);
  EXPECT_THAT(columns, testing::ElementsAre(3, 1, 0));
  EXPECT_THAT(mapping.unnamed_fields, testing::ElementsAre(3));
}

TEST_F(PhoenixTextTest, NamesEveryPartOfTheKeyThatIsMissingAndHasNoDefault) {
  EXPECT_THAT(ErrorText(Map({"CITY"})),
              HasSubstr(R"(no field is "ID" or "PART", which S.T needs)"));
}

TEST_F(PhoenixTextTest, ADashSkipsAFieldOnlyInColumns) {
  EXPECT_THAT(ErrorText(Map({"ID", "-", "PART"})), HasSubstr(R"(no column "-")"));
  options_.mapping.columns = "ID,-,PART";
  EXPECT_EQ(Must(Map({"ID", "-", "PART"})).typed_fields.size(), 2U);
}

TEST_F(PhoenixTextTest, RefusesOptionsThatItCannotFollow) {
  options_.text.binary_encoding = "rot13";
  EXPECT_THAT(ErrorText(Map({})), HasSubstr("unknown --binary-encoding"));
  options_.mapping.nulls = Nulls::kSkip;
  EXPECT_THAT(ErrorText(Map({})), HasSubstr("--nulls does not apply to S.T"));
}

}  // namespace
}  // namespace hbulk

// The cells expected here are those that Phoenix 5.2.1 wrote for the same tables and rows.
#include "phoenix/index_encoder.h"
#include "phoenix/row_encoder.h"
#include "phoenix/row_reader.h"
#include "phoenix/testing.h"

namespace hbulk::phoenix {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

FakeCatalog Salted() {
  const std::string three = FakeCatalog::Integer(3);
  FakeCatalog catalog;
  catalog.Header("T", "u", {{"SALT_BUCKETS", three}})
      .Key("K", "VARCHAR", Descending())
      .Key("N", "DECIMAL");
  catalog.Value("0", "A", "INTEGER", 11)
      .Value("F", "B", "CHAR(3)", 12)
      .Value("0", "D", "VARCHAR", 13, Default("'d'"));
  catalog.LinkTo("GLOBAL", Link::kIndex).LinkTo("LOCAL", Link::kIndex);
  catalog.Header("GLOBAL", "i", {{"SALT_BUCKETS", three}})
      .Key("0:A", "DECIMAL", Descending())
      .Key("0:D", "VARCHAR");
  catalog.Key(":K", "VARCHAR", Descending()).Key(":N", "DECIMAL").Value("F", "F:B", "CHAR(3)", 11);
  catalog.Header("LOCAL", "i", {{"INDEX_TYPE", "\2"}, {"VIEW_INDEX_ID", std::string(3, '\0')}});
  catalog.Key("_INDEX_ID", "SMALLINT")
      .Key("F:B", "VARCHAR")
      .Key(":K", "VARCHAR", Descending())
      .Key(":N", "DECIMAL");
  catalog.Header("V", "v",
                 {{"VIEW_STATEMENT", R"(SELECT * FROM "S"."T" WHERE (K = 'k' AND A = 7))"}});
  return catalog.LinkTo("S.T", Link::kPhysical);
}

Table SingleCell() {
  const FakeCatalog::Cells storage = {{"IMMUTABLE_ROWS", "\1"},
                                      {"IMMUTABLE_STORAGE_SCHEME", "\x82"}};
  FakeCatalog catalog;
  catalog.Header("T", "u", storage)
      .Key("K", "INTEGER")
      .Value("0", "A", "VARCHAR", 11)
      .Value("0", "B", "VARCHAR", 12);
  catalog.Value("0", "D", "VARCHAR", 13, Default("'d'"))
      .Value("F", "C", "INTEGER", 11)
      .LinkTo("I", Link::kIndex);
  catalog.Header("I", "i", storage).Key("F:C", "DECIMAL").Key(":K", "INTEGER");
  return catalog.Value("0", "0:A", "VARCHAR", 11)
      .Value("0", "0:D", "VARCHAR", 12, Default("'d'"))
      .Get("T");
}

// The key, then "FAMILY QUALIFIER VALUE" for each cell.
Lines Show(PaddedView key, const std::vector<StoredColumn>& columns,
           std::span<const StoredCell> cells) {
  Lines lines = {Hex(key)};
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].action == Action::kNothing) continue;
    lines.push_back(fmt::format("{} {} {}", columns[i].family, Hex(columns[i].qualifier),
                                cells[i].action == Action::kPut ? Hex(cells[i].value) : "delete"));
  }
  return lines;
}

Lines Upsert(const Table& table, std::string_view assignments) {
  Row row = RowOf(table, assignments);
  RowEncoder encoder(table, 0);
  if (const RowFault fault = encoder.Encode(row)) return {fault.why};
  return Show(encoder.key(), encoder.columns(), encoder.cells());
}

Lines IndexRow(const Table& table, size_t index, std::string_view assignments,
               std::string_view prefix = {}) {
  const Row row = RowOf(table, assignments);
  IndexEncoder encoder(table, table.indexes[index]);
  if (const RowFault fault = encoder.EncodeKey(row, prefix)) return {fault.why};
  return Show(encoder.key(), encoder.columns(), encoder.EncodeCells(row, Trust::kVerified));
}

// Takes lines as Show() gives them, each perhaps with a timestamp after it.
std::string Select(const Table& table, const Lines& lines, const ReadOptions& options = {}) {
  const auto bytes = [](std::string_view hex) {
    Buffer out;
    TextCodec({.binary = BinaryText::kHex}).Parse(Type::Of(kVarbinaryId), Buffer(hex).view(), out);
    return out;
  };
  RowReader reader(table, options);
  reader.Start(bytes(lines[0]).view());
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> words = Split(line, ' ');
    const Buffer parts[] = {Buffer(words[0]), bytes(words[1]), bytes(words[2])};
    Cell cell{{.qualifier = parts[1].view(), .value = parts[2].view()}, {}, parts[0].view()};
    if (words.size() > 3) cell.timestamp = ParseInteger<int64_t>(words[3]).value();
    reader.Add(cell);
  }
  if (const RowFault fault = reader.Finish()) {
    return table.columns[fault.column].name + " " + fault.why;
  }
  if (!reader.visible()) return "no row";
  std::string text;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    text += TextOf(table.columns[i].type, reader.row()[i]) + "|";
  }
  return text;
}

TEST(RowEncoder, WritesWhatUpsertDoes) {
  const Table table = Salted().Get("T");
  EXPECT_THAT(Upsert(table, "K=k,N=1.5,A=7,B=ab,D=e"),
              ElementsAre("0194FFC10233", "0 00000000 78", "0 800B 80000007", "0 800D 65",
                          "F 800C 616220"));
  EXPECT_THAT(Upsert(table, "K=m,A=,D="),
              ElementsAre("0292FF", "0 00000000 78", "0 800B delete", "0 800D "));
  EXPECT_THAT(
      Upsert(SingleCell(), "K=1,A=a,B=,D="),
      ElementsAre("80000001", "0 00000000 78", "0 31 786100000001FFFE0002000000020000000403",
                  "F 31 780000FFFF000000010000000203"));
}

TEST(RowEncoder, StoredNullsArePadded) {
  FakeCatalog catalog = FakeCatalog().Header("T", "u", {{"STORE_NULLS", "\1"}}).Key("K", "VARCHAR");
  catalog.Value("0", "A", "BINARY(2)", 11)
      .Value("0", "B", "CHAR(1)", 12)
      .Value("0", "C", "DATE", 13);
  EXPECT_THAT(Upsert(catalog.Get("T"), "K=k,A=,B=,C="),
              ElementsAre("6B", "0 00000000 78", "0 800B 0000", "0 800C 20", "0 800D "));
}

TEST(RowEncoder, AViewWritesItsConstants) {
  EXPECT_EQ(Upsert(Salted().Get("V"), "N=1"), Upsert(Salted().Get("T"), "K=k,N=1,A=7"));
  EXPECT_THAT(Upsert(Salted().Get("V"), "N=1,A=8"), ElementsAre(HasSubstr("view's WHERE")));
}

TEST(RowEncoder, TakesTheRowTimestampFromItsColumnOrTheJob) {
  const Table table =
      FakeCatalog().Header("T", "u").Key("AT", "BIGINT", {{"IS_ROW_TIMESTAMP", "\1"}}).Get("T");
  RowEncoder encoder(table, 9);
  for (const auto& [assignments, timestamp] : {std::pair("AT=5", 5), std::pair("", 9)}) {
    Row row = RowOf(table, assignments);
    ASSERT_FALSE(encoder.Encode(row));
    EXPECT_EQ(encoder.timestamp(), timestamp);
    EXPECT_EQ(encoder.key().back(), timestamp);
  }
  EXPECT_THAT(Upsert(table, "AT=-1"), ElementsAre(HasSubstr("ROW_TIMESTAMP")));
}

TEST(IndexEncoder, WritesWhatUpsertDoes) {
  const Table table = Salted().Get("T");
  EXPECT_THAT(IndexRow(table, 0, "K=k,N=1.5,A=7,B=ab,D=e"),
              ElementsAre("003EF7FF650094FFC10233", "F 00000000 01", "F 800B 616220"));
  EXPECT_THAT(IndexRow(table, 0, "K=m,A=,D="), ElementsAre("01000092FF", "F 00000000 01"));
  EXPECT_THAT(IndexRow(table, 0, "K=n,A=1"), ElementsAre("013EFDFF640091FF", "F 00000000 01"));
  EXPECT_THAT(IndexRow(table, 1, "K=n,A=1", LocalIndexPrefix("", "\1ab")),
              ElementsAre("00000000000091FF", "L#0 00000000 78"));
  EXPECT_THAT(
      IndexRow(SingleCell(), 0, "K=2,B=b,C=5,D="),
      ElementsAre("C1060080000002", "0 00000000 01", "0 31 78000000010001000000010000000303"));
}

TEST(IndexEncoder, UncoveredRowsAreVerifiedOnlyIfImmutable) {
  for (const auto& [immutable, value] : {std::pair("", "02"), std::pair("\1", "01")}) {
    FakeCatalog catalog = FakeCatalog().Header("T", "u", {{"IMMUTABLE_ROWS", immutable}});
    catalog.Key("K", "VARCHAR").LinkTo("I", Link::kIndex).Header("I", "i", {{"INDEX_TYPE", "\3"}});
    EXPECT_THAT(IndexRow(catalog.Key(":K", "VARCHAR").Get("T"), 0, "K=k"),
                ElementsAre("6B", testing::EndsWith(value)));
  }
}

TEST(RowReader, ShowsWhatSelectDoes) {
  const Table table = Salted().Get("T");
  EXPECT_EQ(Select(table, Upsert(table, "K=k,N=1.5,A=7,B=ab")), "k|1.5|7|ab|d|");
  EXPECT_EQ(Select(table, Upsert(table, "K=k,D="), {.defaults = Defaults::kApply}), "k|||||");
  EXPECT_EQ(Select(table, Upsert(table, "K=k"), {.defaults = Defaults::kLeaveAbsent}), "k|||||");
  EXPECT_EQ(Select(SingleCell(), Upsert(SingleCell(), "K=2,B=b,C=5")), "2||b|d|5|");
  EXPECT_EQ(Select(SingleCell(), Upsert(SingleCell(), "K=1,A=a,D=")), "1|a||||");
  EXPECT_EQ(Select(Salted().Get("V"), Upsert(table, "K=k,A=7")), "k||7||d|");
  EXPECT_EQ(Select(Salted().Get("V"), Upsert(table, "K=k,A=8")), "no row");
}

TEST(RowReader, SkipsWhatIsNoColumnAndNamesWhatIsDamaged) {
  const Table table = Salted().Get("T");
  EXPECT_EQ(Select(table, {"0194FF", "0 41 00", "0 800B 80000002", "0 800B 80000001", "0 800C 00",
                           "F 800C 61"}),
            "k||2|a|d|");
  EXPECT_EQ(Select(table, {"0194FF", "0 41 00", "L#0 00000000 78"}), "no row");
  EXPECT_EQ(Select(table, {"0194FF", "0 800B 31"}), "A is not encoded as its type");
  EXPECT_THAT(Select(SingleCell(), {"80000001", "F 31 31"}),
              HasSubstr("C is in a cell that is not"));
}

TEST(RowReader, ExpiresWholeRowsAndWhatCameBeforeAPause) {
  const Table table = Salted().Get("T");
  const Lines paused = {"0194FF", "0 00000000 78 125", "0 00000000 78 110", "0 800B 80000001 110"};
  Lines steady = paused;
  steady.insert(steady.begin() + 2, "0 00000000 78 118");
  EXPECT_EQ(Select(table, steady, {.ttl_millis = 10, .now = 130}), "k||1||d|");
  EXPECT_EQ(Select(table, paused, {.ttl_millis = 10, .now = 130}), "k||||d|");
  EXPECT_EQ(Select(table, steady, {.ttl_millis = 10, .now = 136}), "no row");
}

}  // namespace
}  // namespace hbulk::phoenix

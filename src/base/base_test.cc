#include <atomic>
#include <map>

#include "base/budget.h"
#include "base/buffer.h"
#include "base/byte_reader.h"
#include "base/cell.h"
#include "base/escape.h"
#include "base/table.h"
#include "base/testing.h"
#include "base/threads.h"
#include "base/timestamp.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

TEST(Try, ReturnsTheErrorFromInsideARangeFor) {
  const auto names = [](bool ok) -> Result<std::vector<std::string>> {
    if (ok) return std::vector<std::string>(3, std::string(40, 'x'));
    return Fail(ErrorCode::kIo, "a message too long for a small string").At("place");
  };
  const auto total = [&](bool ok) -> Result<size_t> {
    size_t size = 0;
    for (const std::string& name : TRY(names(ok))) size += name.size();
    return size;
  };
  EXPECT_EQ(Must(total(true)), 120);
  EXPECT_EQ(total(false).error().message, "place: a message too long for a small string");
}

TEST(PaddedView, ComparesAndCopiesAsPlainStringsDo) {
  ForEachSeed(2000, [](Random& random) {
    const std::string_view alphabet("\0a\xFF", 3);
    const std::string shared = random.Bytes(random.Between(0, 90));
    const std::string a = shared + random.Bytes(random.Between(0, 3), alphabet);
    const std::string b = shared + random.Bytes(random.Between(0, 3), alphabet);
    const Buffer left(a + random.Bytes(9));
    const Buffer right(b + random.Bytes(9));
    const PaddedView x = left.view().First(a.size());
    const PaddedView y = right.view().First(b.size());
    EXPECT_EQ(CommonPrefix(x, y), std::ranges::mismatch(a, b).in1 - a.begin());
    EXPECT_EQ(Compare(x, y) <=> 0, a <=> b);
    EXPECT_EQ(Equal(x, y), a == b);
    Buffer joined;
    joined.Append(x);
    joined.Append(y);
    EXPECT_EQ(joined.view(), a + b);
  });
}

TEST(Varints, MatchProtobufAndHadoop) {
  Buffer out;
  out.AppendVarint(300);
  out.AppendHadoopVarint(127);
  out.AppendHadoopVarint(128);
  out.AppendHadoopVarint(0x1234);
  EXPECT_EQ(out.view(), "\xAC\x02\x7F\x8F\x80\x8E\x12\x34");
  ByteReader in(out.view());
  EXPECT_EQ(in.Varint(), 300);
  EXPECT_EQ(in.HadoopVarint(), 127);
  EXPECT_EQ(in.HadoopVarint(), 128);
  EXPECT_EQ(in.HadoopVarint(), 0x1234);
  EXPECT_TRUE(in.ok());
  EXPECT_EQ(in.Big<uint32_t>(), 0);
  EXPECT_FALSE(in.ok());
}

TEST(CellKey, OrdersNewerVersionsAndDeletesFirst) {
  const std::vector<CellKey> keys = {
      {"a", "f", "", 1, CellType::kDeleteFamily}, {"a", "f", "q", 2, CellType::kDeleteColumn},
      {"a", "f", "q", 2, CellType::kPut},         {"a", "f", "q", 1, CellType::kPut},
      {"a", "g", "", 9, CellType::kPut},          {"\x80", "f", "", 9, CellType::kPut}};
  EXPECT_TRUE(std::ranges::is_sorted(keys));
  for (const CellKey& key : keys) EXPECT_EQ(CellKey::Parse(key.Serialize()), key);
  EXPECT_EQ(CellKey::Parse(keys[0].Serialize().substr(0, 12)), std::nullopt);
}

TEST(Escape, BinaryNotationRoundTrips) {
  EXPECT_EQ(ToBinary("a \\\t\x7F\xFF"), "a \\x5C\\x09\\x7F\\xFF");
  EXPECT_EQ(FromBinary("\\x4a\\xZZ\\x4"), "J\\xZZ\\x4");
  ForEachSeed(100, [](Random& random) {
    const std::string bytes = random.Bytes(random.Between(0, 200));
    EXPECT_EQ(FromBinary(ToBinary(bytes)), bytes);
  });
}

TEST(Escape, PrintableKeepsLettersAndDisarmsControls) {
  EXPECT_EQ(Printable("Zoë 東京"), "Zoë 東京");
  EXPECT_EQ(Printable("\x1B[2J\n\xC2\x9B\xE6"), "\\x1B[2J\\x0A\\xC2\\x9B\\xE6");
  EXPECT_EQ(Excerpt(std::string(500, 'x')), std::string(200, 'x') + "...");
}

TEST(ParseTimestamp, ReadsMillisecondsAndIso8601) {
  const std::map<std::string_view, int64_t> times = {
      {"0", 0},
      {"+6", 6},
      {"9223372036854775806", kLatestTimestamp - 1},
      {"2020-06-01", 1590969600000},
      {"2020-06-01 10:00", 1591005600000},
      {"2020-06-01T10:00:03Z", 1591005603000},
      {"2020-06-01T10:00:03.25", 1591005603250},
      {"2020-06-01T10:00:03.123999999Z", 1591005603123},
      {"2020-06-01T12:00:03+02:00", 1591005603000},
      {"2020-06-01 04:30:03-0530", 1591005603000},
      {"2020-06-01 12:00:03+02", 1591005603000},
      {"2024-02-29", 1709164800000}};
  for (const auto& [text, millis] : times) EXPECT_EQ(ParseTimestamp(text), millis) << text;
}

TEST(ParseTimestamp, RefusesWhatItWouldHaveToGuess) {
  for (const std::string_view text :
       {"", " 5", "-1", "1.5", "1e9", "9223372036854775807", "01/02/2024", "2023-02-29",
        "1969-12-31", "2020-6-1", "2020-06-01T", "2020-06-01T24:00", "2020-06-01T10:00:03.",
        "2020-06-01T10:00:03 PST", "2020-06-01T10:00:03+2", "2020-06-01T10:00:03Zx"}) {
    EXPECT_EQ(ParseTimestamp(text), std::nullopt) << text;
  }
}

TEST(Names, FollowHBasesRules) {
  EXPECT_EQ(Must(TableName::Parse("sales:orders.v2")), (TableName{"sales", "orders.v2"}));
  EXPECT_EQ(Must(TableName::Parse("default:t")).ToString(), "t");
  for (const char* name : {"", "a:", ":a", "a:b:c", ".a", "a b"}) {
    EXPECT_FALSE(TableName::Parse(name)) << name;
  }
  for (const char* name : {"", "..", "a/b", "a:b", "a\n"}) EXPECT_FALSE(CheckFamilyName(name));
  EXPECT_EQ(Must(ParseBlockEncoding("fast_diff")), BlockEncoding::kFastDiff);
  EXPECT_THAT(ErrorText(ParseCompression("zip")), HasSubstr("SNAPPY"));
}

TEST(Budget, SharesNeverExceedTheWhole) {
  ForEachSeed(200, [](Random& random) {
    const uint64_t memory = (64 * kMiB << random.Between(0, 12)) + random.Between(0, kGiB) / 9;
    const size_t threads = random.Between(1, 256);
    const Budget budget = Must(Budget::Make(memory, threads));
    EXPECT_THAT(budget.threads, testing::AllOf(testing::Ge(1), testing::Le(threads)));
    EXPECT_LT(budget.index_size + budget.threads * (budget.sort_size + budget.work_size), memory);
    EXPECT_GE(budget.max_record_size, kMiB);
  });
  EXPECT_THAT(ErrorText(Budget::Make(kMiB, 1)), HasSubstr("at least 64M"));
}

TEST(RunWorkers, ReportsTheCauseRatherThanThoseItStopped) {
  const Status status = RunWorkers(4, [](size_t worker) -> Status {
    return worker == 2 ? Fail(ErrorCode::kIo, "the cause") : PeerFailed();
  });
  EXPECT_EQ(status.error().message, "the cause");
}

TEST(ParallelFor, VisitsEachItemOnce) {
  std::vector<std::atomic<int>> visits(100);
  Must(ParallelFor(visits.size(), 3, [&](size_t item) {
    ++visits[item];
    return Status();
  }));
  for (const auto& count : visits) EXPECT_EQ(count, 1);
}

TEST(Strings, FormatCountsAndSizes) {
  EXPECT_EQ(Counted(1, "file"), "1 file");
  EXPECT_EQ(Counted(1204, "file"), "1,204 files");
  EXPECT_EQ(FormatSize(512), "512 B");
  EXPECT_EQ(FormatSize(3 * kGiB / 2), "1.5 GB");
}

}  // namespace
}  // namespace hbulk

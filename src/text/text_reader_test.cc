#include "text/text_reader.h"

#include "fs/local.h"
#include "text/text_testing.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

class TextReaderTest : public testing::Test {
 protected:
  void AddFile(std::string_view text, const Dialect& dialect = {}) {
    const std::string name = fmt::format("{}.csv", files_.size());
    files_.push_back({.name = name,
                      .location = {LocalFileSystem(), folder_.Write(name, text)},
                      .size = text.size(),
                      .dialect = dialect});
  }

  // Appending with no lock is safe only if turns work.
  Result<std::vector<Parsed>> Read() {
    JobMonitor monitor;
    TextReader reader(files_, options_, monitor);
    std::vector<Parsed> records;
    TRY(reader.Run([&](size_t worker, size_t file, const TextPiece& piece) -> Status {
      TRY(reader.AwaitTurn(worker));
      records.append_range(
          ParseAll(piece.text, files_[file].dialect, piece.first_line, options_.max_record_size));
      return {};
    }));
    return records;
  }

  TempDir folder_;
  std::vector<TextFile> files_;
  TextReader::Options options_{.threads = 3, .max_chunk_size = 16, .max_record_size = kMiB};
};

TEST_F(TextReaderTest, AnyChunkSizeAndThreadCountGivesTheSameRecords) {
  ForEachSeed(300, [&](Random& random) {
    files_.clear();
    std::vector<Parsed> expected;
    for (size_t i = random.Between(1, 3); i > 0; --i) {
      const Dialect dialect = RandomDialect(random);
      const std::string text =
          random.Bytes(random.Between(0, 400), random.OneIn(3) ? "abcdef,\r\n" : kAwkwardBytes);
      AddFile(text, dialect);
      expected.append_range(ParseAll(text, dialect));
    }
    options_.threads = random.Between(1, 4);
    options_.max_chunk_size = random.Between(1, 64);
    EXPECT_EQ(Must(Read()), expected);
  });
}

TEST_F(TextReaderTest, FindsTheHeaderPastAByteOrderMarkAndSkippedLines) {
  AddFile("\xEF\xBB\xBF\"A title\r\nmore\r\n\r\n\"k\ney\",b\r\n1,2\r\n");
  options_.skip_lines = 2;
  for (options_.max_chunk_size = 1; options_.max_chunk_size < 40; ++options_.max_chunk_size) {
    std::vector<Parsed> headers;
    options_.header = [&](size_t, const Record& record, uint64_t line) {
      headers.push_back(Parsed::Of(record, line));
      return Status();
    };
    EXPECT_EQ(Must(Read()), (std::vector<Parsed>{{6, "1,2", {"1", "2"}}}));
    EXPECT_EQ(headers, (std::vector<Parsed>{{4, "\"k\ney\",b", {"k\ney", "b"}}}));
  }
}

TEST_F(TextReaderTest, QuoteLeftOpenPastTheLimitIsReportedAtItsLine) {
  std::string text = "a,b\nc,\"d\n";
  for (int i = 0; i < 200; ++i) text += "e,f\n";
  AddFile(text + "g\"\n");
  options_.max_record_size = 100;
  const std::vector<Parsed> records = Must(Read());
  ASSERT_EQ(records.size(), 203);
  EXPECT_EQ(records[1], (Parsed{2, "c,\"d", {}, Record::Fault::kUnclosedQuote}));
}

TEST_F(TextReaderTest, RefusesALineLongerThanTheLimit) {
  AddFile("a\nb\n" + std::string(1000, 'x'));
  options_.max_record_size = 100;
  EXPECT_THAT(ErrorText(Read()),
              HasSubstr("0.csv:3: the record is longer than the limit of 100 B"));
}

TEST_F(TextReaderTest, DecodesCharactersThatSpanChunks) {
  std::string text = "\xFF\xFE";
  for (int i = 0; i < 9; ++i) text += std::string_view("=\xD8\0\xDE,\0\xEB\0\n\0", 10);
  AddFile(text);
  options_.encoding = "utf-16";
  for (options_.max_chunk_size = 8; options_.max_chunk_size < 20; ++options_.max_chunk_size) {
    const std::vector<Parsed> records = Must(Read());
    ASSERT_EQ(records.size(), 9);
    for (const Parsed& record : records) EXPECT_EQ(record.text, "😀,ë");
  }
  files_.clear();
  AddFile(text + "a");
  EXPECT_THAT(ErrorText(Read()), HasSubstr("byte 92 is not valid utf-16"));
}

TEST_F(TextReaderTest, RefusesAFileThatGrowsMeanwhile) {
  AddFile("a,b\nc,");
  folder_.Write("0.csv", "a,b\nc,d\n");
  EXPECT_THAT(ErrorText(Read()), HasSubstr("0.csv changed while it was being read"));
}

}  // namespace
}  // namespace hbulk

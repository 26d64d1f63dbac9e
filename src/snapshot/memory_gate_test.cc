#include "snapshot/memory_gate.h"

#include <sys/resource.h>

#include <atomic>
#include <cstring>

#include "base/threads.h"
#include "snapshot/scan_testing.h"

namespace hbulk::snapshot {
namespace {

using testing::HasSubstr;

// Each thread claims a few slices at a time and then waits for its turn, as a scan's writers do.
TEST(MemoryGate, ClaimsThatRunAtOnceFitAndNoneWaitsForALaterOne) {
  ForEachSeed(30, [](Random& random) {
    const auto gate = std::make_shared<MemoryGate>(1200, 4);
    std::mutex mutex;
    size_t stretches = 0;
    std::atomic<size_t> turn = 0;
    std::atomic<uint64_t> in_use = 0;
    Must(RunWorkers(4, [&](size_t) -> Status {
      for (int round = 0; round < 10; ++round) {
        std::vector<std::pair<uint64_t, std::shared_ptr<const MemoryGate::Ticket>>> claims(3);
        std::unique_lock lock(mutex);
        const size_t stretch = stretches++;
        for (auto& [need, ticket] : claims) {
          ticket = gate->Issue(need = random.Pick({10, 10, 10, 400, 1200}));
        }
        lock.unlock();
        for (auto& [need, ticket] : claims) {
          ticket->Wait();
          EXPECT_LE(in_use += gate->Grant(need), 1200);
          for (size_t now; (now = turn) != stretch;) turn.wait(now);
          in_use -= gate->Grant(need);
          ticket.reset();
        }
        ++turn;
        turn.notify_all();
      }
      return {};
    }));
  });
}

// Deals out `cells` to that many files, so that they all overlap.
void Deal(TestTable& table, const OwnedCells& cells, size_t files) {
  std::vector<OwnedCells> hands(files);
  for (size_t i = 0; i < cells.size(); ++i) hands[i % files].push_back(cells[i]);
  for (const OwnedCells& hand : hands) table.Load(hand);
}

TEST(ScanMemory, TooManyOverlappingFilesAreRefusedWithAdviceThatWorks) {
  TestTable table({{.name = "cf", .compression = Compression::kSnappy}});
  const OwnedCells cells = hfile::EvenRows(1000);
  Deal(table, cells, 100);
  const std::string refusal = ErrorText(table.Read({}, {.memory = kMiB, .threads = 4}));
  ASSERT_THAT(refusal, HasSubstr("100 files that overlap"));
  const uint64_t times =
      std::stoul(refusal.substr(refusal.rfind("--memory ") + std::strlen("--memory ")));
  EXPECT_LT(times, 10);
  EXPECT_EQ(Must(table.Read({}, {.memory = times * kMiB, .threads = 4})), cells);
}

TEST(ScanMemory, FilesThatDoNotOverlapNeedLittle) {
  TestTable table({{.name = "cf"}});
  const OwnedCells cells = hfile::EvenRows(100);
  for (const OwnedCell& cell : cells) table.Load({cell});
  EXPECT_EQ(Must(table.Read({}, {.memory = 100 * kKiB})), cells);
}

TEST(ScanMemory, ABlockFarLargerThanItsFileSuggestsIsRefusedByName) {
  TestTable table({{.name = "cf", .compression = Compression::kZstd}});
  OwnedCells cells = hfile::EvenRows(20);
  for (OwnedCell& cell : cells) cell.value = Random(1).Bytes(70'000);
  cells[10].value.assign(2 * kMiB, 'v');
  table.Load(cells);
  EXPECT_THAT(ErrorText(table.Read({}, {.memory = kMiB})), HasSubstr("_SeqId_2_: at byte 70"));
  EXPECT_EQ(Must(table.Read({}, {.memory = 3 * kMiB})), cells);
}

TEST(ScanMemory, TheListOfFilesCounts) {
  TestTable table({{.name = "cf"}});
  table.files.mob_files.resize(10, {.name = std::string(kMiB, 'n')});
  EXPECT_THAT(ErrorText(table.Read({}, {.memory = kMiB})), HasSubstr("the list of"));
}

TEST(ScanMemory, BlocksOfManyOverlappingFilesAreNotReadOverAndOver) {
  TestTable table({{.name = "cf"}});
  Deal(table, hfile::EvenRows(2000), 200);
  Must(table.Read());
  EXPECT_LE(table.slices, 6);
}

TEST(ScanMemory, MoreFilesOverlapThanMayBeOpen) {
  TestTable table({{.name = "cf", .block_size = 64}});
  const OwnedCells cells = hfile::EvenRows(1000);
  Deal(table, cells, 100);
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit low{48, usual.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &low);
  const Result<OwnedCells> found = table.Read();
  ::setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_EQ(Must(found), cells);
}

}  // namespace
}  // namespace hbulk::snapshot

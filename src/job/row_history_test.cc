#include "job/row_history.h"

#include "base/testing.h"

namespace hbulk {
namespace {

using enum RowHistory::Origin;
using testing::ElementsAre;
using testing::IsEmpty;

class RowHistoryTest : public testing::Test {
 protected:
  void Add(RowHistory::Origin origin, std::string_view column, int64_t timestamp,
           std::string_view value, CellType type = CellType::kPut) {
    const Buffer name(column);
    const Buffer bytes(value);
    history_.Add(origin, name.view().First(1),
                 {name.view().Skip(2), timestamp, type, bytes.view()});
  }

  std::string Shown(RowHistory::State state) {
    std::string values;
    history_.Show(state, [&](const Cell& cell) { values += cell.value; });
    return values;
  }

  RowHistory history_{std::vector<ColumnName>{{"a", "x"}, {"a", "y"}, {"b", "x"}}};
};

TEST_F(RowHistoryTest, ShowsTheNewestCellFirstAndTheLoadsOnATie) {
  Add(kLoad, "a:x", 5, "1");
  Add(kLoad, "a:y", 5, "4");
  Add(kBefore, "a:other", 9, "?");
  Add(kBefore, "a:x", 5, "2");
  Add(kBefore, "a:y", 6, "3");
  Add(kBefore, "b:x", 1, "5");
  history_.Finish();
  EXPECT_EQ(Shown({kBefore | kLoad}), "12345");
  EXPECT_EQ(Shown({kBefore}), "235");
  EXPECT_EQ(history_.Newest(kBefore), 6);
}

TEST_F(RowHistoryTest, MarkersHideCellsOfEitherOriginButOnlyInTheirFamily) {
  Add(kLoad, "a:x", 5, "hidden");
  Add(kLoad, "b:x", 5, "", CellType::kDeleteColumn);
  Add(kBefore, "a:", 7, "", CellType::kDeleteFamily);
  Add(kBefore, "a:y", 8, "1");
  Add(kBefore, "b:x", 2, "2");
  history_.Finish();
  EXPECT_EQ(Shown({kBefore | kLoad}), "1");
  EXPECT_EQ(Shown({kBefore}), "12");
}

TEST_F(RowHistoryTest, TellsWhatOthersWroteFromWhatWasThereOrLoaded) {
  Add(kLoad, "a:x", 5, "L");
  Add(kBefore, "a:y", 1, "B");
  Add(kAfter, "a:x", 5, "L");
  Add(kAfter, "a:y", 7, "7");
  Add(kAfter, "a:y", 6, "6");
  Add(kAfter, "a:y", 1, "B");
  history_.Finish();
  EXPECT_THAT(history_.TimesOfOthers(), ElementsAre(6, 7));
  EXPECT_EQ(Shown({kBefore, 6}), "6B");
  EXPECT_FALSE(history_.HasLostCells());

  history_.Clear();
  Add(kLoad, "a:x", 5, "L");
  Add(kBefore, "a:y", 1, "B");
  Add(kAfter, "a:y", 1, "B");
  history_.Finish();
  EXPECT_THAT(history_.TimesOfOthers(), IsEmpty());
  EXPECT_TRUE(history_.HasLostCells());
}

}  // namespace
}  // namespace hbulk

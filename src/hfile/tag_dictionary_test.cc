#include "hfile/tag_dictionary.h"

#include "base/testing.h"

namespace hbulk::hfile {
namespace {

using namespace std::string_literals;

TEST(TagDictionary, ReplacesTheEntryUnusedForLongest) {
  std::string stored;
  for (char tag = 0; tag < 127; ++tag) stored += "\xFF\1"s + tag;
  stored += "\0\0"s + "\xFF\1\x7F" + "\0\1\0\0\0\2"s;
  ByteReader in(stored);
  std::string tags(3 * 132, '\0');
  ASSERT_TRUE(TagDictionary().Expand(in, tags));
  EXPECT_EQ(tags.substr(3 * 127), "\0\1\0\0\1\x7F\0\1\x7F\0\1\0\0\1\2"s);
}

TEST(TagDictionary, RefusesUnknownEntriesAndTagsThatDoNotFit) {
  for (const std::string& stored : {"\0\0"s, "\xFF\2xy"s, "\xFF\1"s}) {
    ByteReader in(stored);
    std::string tags(3, '\0');
    EXPECT_FALSE(TagDictionary().Expand(in, tags));
  }
}

}  // namespace
}  // namespace hbulk::hfile

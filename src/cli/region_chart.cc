#include "cli/region_chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "base/strings.h"

namespace hbulk {
namespace {

using Region = InspectedTable::Region;
using Regions = std::span<const Region>;

constexpr size_t kMostLines = 50;
constexpr size_t kBarWidth = 36;
constexpr size_t kWidestRow = 32;

uint64_t Sum(Regions regions, uint64_t Region::* field) {
  return std::ranges::fold_left(regions | std::views::transform(field), uint64_t{0}, std::plus());
}

const Region& Largest(Regions regions) {
  return *std::ranges::max_element(regions, {}, &Region::size);
}

double Ratio(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// Long rows tend to share their beginning, so the cut is in the middle.
std::string Label(const std::string& row) {
  if (row.empty()) return "(first)";
  if (row.size() <= kWidestRow) return row;
  constexpr size_t kHead = 10;
  return row.substr(0, kHead) + ".." + row.substr(row.size() - (kWidestRow - kHead - 2));
}

// A dot tells a small region from an empty one.
std::string Bar(uint64_t size, uint64_t largest) {
  if (size == 0) return "";
  const auto width = static_cast<size_t>(std::lround(Ratio(size, largest) * kBarWidth));
  return "  " + (width == 0 ? "." : std::string(width, '#'));
}

std::string SkewLines(Regions regions) {
  const uint64_t total = Sum(regions, &Region::size);
  if (regions.size() < 2 || total == 0) return "";
  auto sizes = regions | std::views::transform(&Region::size) | std::ranges::to<std::vector>();
  std::ranges::sort(sizes);
  const Region& largest = Largest(regions);
  const double share = Ratio(largest.size, total);
  return fmt::format(
      "\n  Sizes run from {} to {}, with a median of {}; {} empty.\n"
      "  The largest holds {:.1f}% of the bytes, {:.1f} times the mean: region {}, from \"{}\".\n",
      FormatSize(sizes.front()), FormatSize(sizes.back()), FormatSize(sizes[sizes.size() / 2]),
      std::ranges::count(sizes, 0), 100 * share, share * static_cast<double>(regions.size()),
      largest.name, largest.start_row);
}

}  // namespace

std::string RegionChart(Regions regions) {
  if (regions.empty()) return "";
  const size_t per_line = (regions.size() + kMostLines - 1) / kMostLines;
  const auto lines = regions | std::views::chunk(per_line);
  constexpr std::string_view kTitle = "start row";
  size_t width = kTitle.size();
  for (const Regions line : lines) width = std::max(width, Label(line.front().start_row).size());

  std::string text = fmt::format("  {:<{}}  {:>6}  {:>9}", kTitle, width, "files", "size");
  if (per_line > 1) text += fmt::format("  {:>9}  ({} regions a line)", "largest", per_line);
  const uint64_t scale = Largest(regions).size;
  for (const Regions line : lines) {
    text += fmt::format("\n  {:<{}}  {:>6}  {:>9}", Label(line.front().start_row), width,
                        Sum(line, &Region::files), FormatSize(Sum(line, &Region::size)));
    if (per_line > 1) text += fmt::format("  {:>9}", FormatSize(Largest(line).size));
    text += Bar(Largest(line).size, scale);
  }
  return text + "\n" + SkewLines(regions);
}

}  // namespace hbulk

#include "cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include "base/strings.h"

namespace hbulk {
namespace {

using namespace std::chrono_literals;

constexpr size_t kWidthOfText = 64;
constexpr size_t kMaxBarWidth = 30;

size_t TerminalWidth() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Show(const std::stop_token& stop, const JobMonitor& monitor) {
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  std::mutex mutex;
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex);
  bool drawn = false;
  while (!sleeper.wait_for(lock, stop, terminal ? 200ms : 10s,
                           [&] { return stop.stop_requested(); })) {
    const auto phases = monitor.Phases();
    if (phases.empty()) continue;
    if (!terminal) {
      std::fputs((ProgressLine(phases.back(), 0) + "\n").c_str(), stderr);
      continue;
    }
    const size_t width = TerminalWidth() - 1;
    const size_t bar_width = std::min(kMaxBarWidth, width - std::min(width, kWidthOfText));
    const std::string line = ProgressLine(phases.back(), bar_width).substr(0, width);
    std::fputs(("\r" + line + "\x1B[K").c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs("\r\x1B[K", stderr);
}

}  // namespace

std::string FormatDuration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string ProgressLine(const JobMonitor::Phase& phase, size_t bar_width) {
  const bool bytes = phase.unit == JobMonitor::Unit::kBytes;
  const auto amount = [&](uint64_t n) { return bytes ? FormatSize(n) : Counted(n, "file"); };
  const auto done = static_cast<double>(phase.done);
  const double fraction = std::min(1.0, done / static_cast<double>(std::max(phase.total, 1UL)));

  std::string line = phase.name;
  if (phase.total > 0) {
    const auto filled = static_cast<size_t>(fraction * static_cast<double>(bar_width));
    if (bar_width > 0) line += fmt::format("  [{:<{}}]", std::string(filled, '#'), bar_width);
    line +=
        fmt::format("  {:.0f}%  {} of {}", std::floor(100 * fraction),
                    bytes ? amount(phase.done) : fmt::to_string(phase.done), amount(phase.total));
  } else {
    line += "  " + (phase.done > 0 ? amount(phase.done) : FormatDuration(phase.seconds));
  }
  if (phase.done > 0 && phase.seconds > 0) {
    line += fmt::format("  {}/s", amount(static_cast<uint64_t>(done / phase.seconds)));
    if (phase.total > 0) {
      line += fmt::format("  {} left", FormatDuration(phase.seconds * (1 - fraction) / fraction));
    }
  }
  return line;
}

ProgressDisplay::ProgressDisplay(const JobMonitor& monitor) : thread_(Show, std::cref(monitor)) {}

}  // namespace hbulk

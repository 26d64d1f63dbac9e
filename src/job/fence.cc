#include "job/fence.h"

#include "base/escape.h"
#include "base/strings.h"

namespace hbulk {
namespace {

// False if nothing is at `from`.
Result<bool> Take(const Location& from, const Location& to) {
  const Status status = from.fs->Rename(from.path, to.path);
  if (!status && status.error().code != ErrorCode::kNotFound) return Failure(status.error());
  return status.has_value();
}

Fate FateOfCopy(const Location& passing, Handover handover, const CallOutcome& call) {
  if (call.unanswered) return Fate::kMaybeLoaded;
  // The call was turned away, or never sent.
  const Error& error = call.status.error();
  if (MayPass(error) || error.code == ErrorCode::kCancelled) return Fate::kNotLoaded;
  if (handover == Handover::kLocalCopy) {
    const auto copy = passing.fs->Stat(passing.path);
    if (copy && !copy->has_value()) return Fate::kNotLoaded;
  }
  return Fate::kMaybeLoaded;
}

}  // namespace

Result<Fate> Fence(StagedFile& file, const Location& staging, const BulkToken& token,
                   const CallOutcome& call) {
  const std::string name = RandomId();
  const Location family = staging / file.family;
  const Location source = family / file.name;
  const Location passing = Location{staging.fs, token.path} / file.family / file.name;
  const Location safe = family / name;

  if (token.handover != Handover::kMove) {
    TRY(staging.fs->Rename(source.path, safe.path));
    file.name = name;
    return FateOfCopy(passing, token.handover, call);
  }
  // The server moves a file out and back at most once, so three looks cannot all miss it.
  if (TRY(Take(source, safe)) || TRY(Take(passing, safe)) || TRY(Take(source, safe))) {
    file.name = name;
    return Fate::kNotLoaded;
  }
  // They would also miss if someone had removed the directory.
  if (!TRY(staging.fs->Stat(family.path))) {
    return Fail(ErrorCode::kNotFound, "{} has disappeared", Printable(family.Url()));
  }
  return Fate::kLoaded;
}

}  // namespace hbulk

#include "expr/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/strings.h"
#include "expr/casts.h"
#include "expr/characters.h"
#include "expr/encodings.h"
#include "expr/mistake.h"

namespace hbulk::expr {
namespace {

using enum Type;

bool IsNumber(Type type) { return type != kBoolean && !IsBytes(type); }

std::optional<Type> Wider(Type a, Type b) {
  if (a > b) std::swap(a, b);
  if (a == b || IsBytes(a)) return b;
  if (IsBytes(b)) return a == kInt ? kBigint : a;
  if (a == kBoolean) return std::nullopt;
  return b;
}

}  // namespace

Result<Term> Builder::Literal(const Node& node) {
  if (node.syntax == Syntax::kNumber) return Number(node);
  if (node.syntax == Syntax::kNull) {
    return Term{
        .type = kString, .place = node.place, .constant = {{State::kNull}}, .untyped = true};
  }
  if (node.syntax == Syntax::kTrue || node.syntax == Syntax::kFalse) {
    return Term{kBoolean, node.place, Constant{.integer = node.syntax == Syntax::kTrue}};
  }
  char* kept = program_.constants.Allocate(node.text.size());
  if (kept == nullptr) return Mistake(text_, node.place, "{}", kTooLarge.format);
  return Term{node.syntax == Syntax::kString ? kString : kBinary, node.place,
              Constant{.bytes = {kept, node.text.copy(kept, node.text.size())}}};
}

Result<Term> Builder::Number(const Node& node) const {
  const std::string text = InLowerCase(node.text);
  const bool is_long = text.ends_with('l');
  if (const auto integer = ParseInteger<int64_t>(text.substr(0, text.size() - is_long))) {
    const Type type = !is_long && std::in_range<int32_t>(*integer) ? kInt : kBigint;
    return Term{type, node.place, Constant{.integer = *integer}};
  }
  const auto real =
      text.find_first_of("fx") == std::string::npos ? ParseDouble(text) : std::nullopt;
  if (!real || std::isinf(*real)) {
    return Mistake(text_, node.place, "this is not an INT, a BIGINT or a DOUBLE")
        .Advise(
            "Write numbers as 1, 1L or 1.5D, and put a name that starts with a digit in "
            "backticks.");
  }
  return Term{.type = kDouble,
              .place = node.place,
              .constant = Constant{.real = *real},
              .decimal = text.find_first_of("de") == std::string::npos};
}

Result<Term> Builder::Load(Input input, Place place) {
  const std::pair key(input.slot, input.stored);
  if (!loaded_.contains(key)) {
    const Decoder decoder = DecoderOf(input.stored);
    Term term{.type = decoder.kernel != nullptr ? kBinary : decoder.type};
    term.step = TRY(Add({.type = term.type, .slot = input.slot}, place));
    if (decoder.kernel != nullptr)
      term = TRY(Apply(decoder.kernel, decoder.type, {&term, 1}, place));
    loaded_.emplace(key, term);
  }
  Term term = loaded_.at(key);
  term.place = place;
  return term;
}

Result<size_t> Builder::Add(Step step, Place place) {
  if (program_.steps.size() == kMaxSteps) {
    return Mistake(text_, place, "the expression has more than {}", Counted(kMaxSteps, "term"))
        .Advise("A list of constants after IN counts as one.");
  }
  program_.steps.push_back(std::move(step));
  return program_.steps.size() - 1;
}

Result<size_t> Builder::StepOf(const Term& term) {
  if (!term.constant) return term.step;
  return Add({.type = term.type, .constant = term.constant}, term.place);
}

// Empty if it fails inside a branch.
Result<std::optional<Constant>> Builder::Fold(const Step& step, std::span<const Term> arguments,
                                              Place place) {
  std::vector<Register> registers(arguments.size());
  std::vector<const Register*> pointers;
  for (size_t i = 0; i < arguments.size(); ++i) {
    registers[i].type = arguments[i].type;
    registers[i].Resize(1);
    arguments[i].constant->Fill(registers[i]);
    pointers.push_back(&registers[i]);
  }
  Register out;
  out.type = step.type;
  out.Resize(1);
  program_.constants.LeaveGap();
  step.kernel({pointers, out, program_.constants, step.set, 0});

  if (out.states[0] != State::kFailed) return Constant::In(out);
  if (branches_ > 0) return std::nullopt;
  return Mistake(text_, place, "{}", Explain(out.causes[0].format, step.type, pointers, 0));
}

Result<Term> Builder::Apply(Kernel kernel, Type type, std::span<const Term> arguments, Place place,
                            Values set) {
  Step step{.type = type, .kernel = kernel, .set = std::move(set)};
  if (std::ranges::all_of(arguments, [](const Term& one) { return one.constant.has_value(); })) {
    if (const auto folded = TRY(Fold(step, arguments, place))) return Term{type, place, folded};
  }
  for (const Term& argument : arguments) step.arguments.push_back(TRY(StepOf(argument)));
  const size_t index = TRY(Add(std::move(step), place));
  return Term{.type = type, .place = place, .step = index};
}

Status Builder::RefuseDecimal(const Term& term) const {
  if (!term.decimal) return {};
  return Mistake(text_, term.place,
                 "this number is a DECIMAL, which is only supported in comparisons")
      .Advise("Put D after it to make it a DOUBLE, or put it in quotes to make it text.");
}

Result<Term> Builder::Cast(Term term, Type type) {
  if (type != kDouble) TRY(RefuseDecimal(term));
  if (term.untyped || term.type == type || (IsBytes(term.type) && IsBytes(type))) {
    return Term{type, term.place, term.constant, term.step};
  }
  const Kernel kernel = CastKernel(term.type, type);
  if (kernel == nullptr) {
    return Mistake(text_, term.place, "{} cannot be cast to {}", NameOf(term.type), NameOf(type))
        .Advise("Use CAST(... AS STRING) for its digits, or int32 or int64 for its bytes.");
  }
  return Apply(kernel, type, {&term, 1}, term.place);
}

bool Builder::Coerces(const Term& term, Type type) {
  return term.type == type || IsBytes(term.type) || type == kString ||
         (IsNumber(term.type) && IsNumber(type));
}

Result<Term> Builder::Coerce(const Term& term, Type type) {
  if (!Coerces(term, type) && type != kBinary) {
    return Mistake(text_, term.place, "expected {}, but this is {}", NameOf(type),
                   NameOf(term.type));
  }
  return Cast(term, type);
}

Status Builder::Widen(std::span<Term> terms, bool compares) {
  std::optional<Type> widest;
  bool has_double = false;
  for (const Term& term : terms) {
    if (term.untyped) continue;
    const auto wider = Wider(widest.value_or(term.type), term.type);
    if (!wider) {
      return Mistake(text_, term.place, "this is {}, which does not go with {}", NameOf(term.type),
                     NameOf(*widest));
    }
    widest = wider;
    has_double |= !term.decimal && term.type >= kDouble;
  }
  if (!widest) return {};
  for (Term& term : terms) {
    // Up to 15 digits, a DECIMAL compares with an integer as its DOUBLE does.
    constexpr size_t kLongestExact = 16;
    const bool exact = compares && term.place.end - term.place.begin <= kLongestExact;
    if (!has_double && !exact) TRY(RefuseDecimal(term));
    term = TRY(Cast(term, *widest));
  }
  return {};
}

Result<Program> Builder::Finish(const Term& result) && {
  TRY(RefuseDecimal(result));
  program_.result = TRY(StepOf(result));
  program_.type = result.type;
  return std::move(program_);
}

}  // namespace hbulk::expr

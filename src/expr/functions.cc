#include "expr/functions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <set>

#include "base/escape.h"
#include "expr/logic.h"
#include "expr/mistake.h"
#include "expr/overload.h"

namespace hbulk::expr {
namespace {

using enum Type;

const std::vector<Overload>& AllOverloads() {
  static const auto kAll =
      std::array{ArithmeticOverloads(), StringOverloads(), EncodingOverloads(), HashOverloads()} |
      std::views::join | std::ranges::to<std::vector>();
  return kAll;
}

Result<Term> ApplyConcat(Builder& builder, std::vector<Term> parts, Place place) {
  const bool binary = std::ranges::all_of(parts, [](auto& part) { return part.type == kBinary; });
  for (Term& part : parts) part = TRY(builder.Cast(part, kString));
  return builder.Apply(Concat, binary ? kBinary : kString, parts, place);
}

Result<Term> ApplyXxHash64(Builder& builder, std::vector<Term> arguments, Place place) {
  for (const Term& argument : arguments) TRY(builder.RefuseDecimal(argument));
  return builder.Apply(XxHash64, kBigint, arguments, place);
}

Result<Term> ApplyCoalesce(Builder& builder, std::vector<Term> choices, Place place) {
  TRY(builder.Widen(choices, false));
  Term result = TRY(builder.Apply(Coalesce, choices[0].type, choices, place));
  result.untyped = choices[0].untyped;
  return result;
}

// A function that has no fixed parameters.
struct Generic {
  std::string_view name;
  Result<Term> (*apply)(Builder&, std::vector<Term>, Place);
  size_t arguments = 0;  // Zero for one or more.
};

constexpr auto kGenerics = std::to_array<Generic>({{"||", ApplyConcat},
                                                   {"concat", ApplyConcat},
                                                   {"xxhash64", ApplyXxHash64},
                                                   {"coalesce", ApplyCoalesce},
                                                   {"nvl", ApplyCoalesce, 2},
                                                   {"ifnull", ApplyCoalesce, 2},
                                                   {"if", ApplyCase, 3}});

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> costs(b.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char letter : a) {
    size_t diagonal = costs[0]++;
    for (size_t i = 1; i <= b.size(); ++i) {
      const size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({replaced, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return costs.back();
}

Failure NoSuchFunction(std::string_view text, const Node& call) {
  constexpr size_t kFarthest = 2;
  std::set<std::string_view> names;
  for (const Overload& overload : AllOverloads()) names.insert(overload.name);
  for (const Generic& generic : kGenerics) names.insert(generic.name);
  std::erase_if(names, [](auto name) { return name[0] < 'a' || name == "||" || name == "div"; });

  const auto distance = [&](std::string_view name) {
    return EditDistance(Excerpt(call.text), name);
  };
  const std::string_view nearest = std::ranges::min(names, {}, distance);
  Failure failure = Mistake(text, {call.place.begin, call.place.begin + call.text.size()},
                            "there is no function {}", Quoted(call.column.name));
  if (distance(nearest) <= kFarthest) return std::move(failure).Advise("Did you mean {}?", nearest);
  return std::move(failure).Advise("There are {}.", fmt::join(names, ", "));
}

// Spark does arithmetic on text only beside a number, which says what kind of number it is.
Status CheckOperands(const Builder& builder, const Node& call, const Term& first) {
  if (IsBytes(first.type) && !first.untyped) {
    return Mistake(builder.text(), call.place, "{} needs a number on at least one side", call.text)
        .Advise("Use CAST(... AS BIGINT) or CAST(... AS DOUBLE) for text, or || to join it.");
  }
  if (call.text == "div" && first.type == kDouble) {
    return Mistake(builder.text(), call.place, "div takes integers, not DOUBLE");
  }
  return {};
}

}  // namespace

Status CheckCall(std::string_view text, const Node& call) {
  std::set<size_t> counts;
  for (const Overload& overload : AllOverloads()) {
    if (overload.name == call.text) counts.insert(overload.parameters.size());
  }
  for (const Generic& generic : kGenerics) {
    if (generic.name == call.text) counts.insert(generic.arguments);
  }
  if (counts.empty()) return NoSuchFunction(text, call);
  const size_t given = call.operands.size();
  if (given > 0 && (counts.contains(0) || counts.contains(given))) return {};
  if (counts.contains(0)) return Mistake(text, call.place, "{} needs an argument", call.text);
  return Mistake(text, call.place, "{} takes {} argument{}, not {}", call.text,
                 fmt::join(counts, " or "), *counts.rbegin() == 1 ? "" : "s", given);
}

Result<Term> ApplyFunction(Builder& builder, const Node& call, std::vector<Term> arguments) {
  for (const Generic& generic : kGenerics) {
    if (generic.name == call.text) return generic.apply(builder, std::move(arguments), call.place);
  }
  auto candidates = AllOverloads() | std::views::filter([&](const Overload& one) {
                      return one.name == call.text && one.parameters.size() == arguments.size();
                    });
  if (candidates.front().widens) {
    TRY(builder.Widen(arguments, false));
    TRY(CheckOperands(builder, call, arguments[0]));
  }
  TRY(builder.RefuseDecimal(arguments[0]));
  const Overload& chosen = *std::ranges::max_element(candidates, {}, [&](const Overload& one) {
    return std::pair(arguments[0].type == one.parameters[0],
                     Builder::Coerces(arguments[0], one.parameters[0]));
  });
  for (auto&& [argument, type] : std::views::zip(arguments, chosen.parameters)) {
    argument = TRY(builder.Coerce(argument, type));
  }

  if (arguments.size() > 1 && arguments[1].constant) {
    const Constant& second = *arguments[1].constant;
    if (second.state == State::kValue &&
        (second.integer < chosen.least || second.integer > chosen.most)) {
      const bool low = second.integer < chosen.least;
      return Mistake(builder.text(), arguments[1].place, "{} takes at {} {} here", call.text,
                     low ? "least" : "most", low ? chosen.least : chosen.most);
    }
  }
  return builder.Apply(chosen.kernel, chosen.result, arguments, call.place);
}

Result<Term> ApplyCase(Builder& builder, std::vector<Term> arguments, Place place) {
  const auto is_result = [&](size_t i) { return i % 2 == 1 || i + 1 == arguments.size(); };
  std::vector<Term> results;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (is_result(i)) results.push_back(arguments[i]);
  }
  TRY(builder.Widen(results, false));
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = is_result(i) ? results[i / 2] : TRY(builder.Coerce(arguments[i], kBoolean));
  }
  Term result = TRY(builder.Apply(Case, results[0].type, arguments, place));
  result.untyped = results[0].untyped;
  return result;
}

}  // namespace hbulk::expr

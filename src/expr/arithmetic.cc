#include <cmath>
#include <limits>

#include "expr/overload.h"

namespace hbulk::expr {
namespace {

constexpr NoValue kByZero = {"{0} cannot be divided by zero"};

// T is the integer whose range the result must fit, or double.
template <typename T>
struct Arithmetic {
  static constexpr bool kExact = std::is_integral_v<T>;
  using Number = std::conditional_t<kExact, int64_t, double>;

  static Maybe<Number> Add(Number a, Number b) {
    if constexpr (T sum; kExact) {
      if (__builtin_add_overflow(a, b, &sum)) return NoValue{"{0} + {1} overflows {type}"};
    }
    return a + b;
  }

  static Maybe<Number> Subtract(Number a, Number b) {
    if constexpr (T rest; kExact) {
      if (__builtin_sub_overflow(a, b, &rest)) return NoValue{"{0} - {1} overflows {type}"};
    }
    return a - b;
  }

  static Maybe<Number> Multiply(Number a, Number b) {
    if constexpr (T product; kExact) {
      if (__builtin_mul_overflow(a, b, &product)) return NoValue{"{0} * {1} overflows {type}"};
    }
    return a * b;
  }

  static Maybe<Number> Divide(Number a, Number b) {
    if (b == 0) return kByZero;
    if (IsLeast(a) && b == -1) return NoValue{"{0} div {1} overflows {type}"};
    return a / b;
  }

  static Maybe<Number> Remainder(Number a, Number b) {
    if (b == 0) return kByZero;
    if constexpr (kExact) {
      return b == -1 ? 0 : a % b;
    } else {
      return std::fmod(a, b);
    }
  }

  static Maybe<Number> Pmod(Number a, Number b) {
    const Maybe<Number> rest = Remainder(a, b);
    if (!rest.has_value || rest.value >= 0) return rest;
    if constexpr (kExact) {
      // Spark lets this sum wrap.
      return Remainder(static_cast<T>(static_cast<uint64_t>(rest.value) + b), b);
    } else {
      return Remainder(rest.value + b, b);
    }
  }

  static Maybe<Number> Negate(Number a) {
    if (IsLeast(a)) return NoValue{"the negative of {0} overflows {type}"};
    return -a;
  }

  static Maybe<Number> Abs(Number a) { return std::signbit(a) ? Negate(a) : a; }
  static Number Keep(Number a) { return a; }
  static bool IsLeast(Number a) { return kExact && a == std::numeric_limits<T>::min(); }

  static std::vector<Overload> Overloads(Type type) {
    return {
        {"+", {type, type}, type, Map<Add>, true},
        {"-", {type, type}, type, Map<Subtract>, true},
        {"*", {type, type}, type, Map<Multiply>, true},
        {"%", {type, type}, type, Map<Remainder, Order::kRightFirst>, true},
        {"mod", {type, type}, type, Map<Remainder, Order::kRightFirst>, true},
        {"pmod", {type, type}, type, Map<Pmod, Order::kRightFirst>, true},
        {"+", {type}, type, Map<Keep>},
        {"-", {type}, type, Map<Negate>},
        {"abs", {type}, type, Map<Abs>},
    };
  }
};

}  // namespace

std::vector<Overload> ArithmeticOverloads() {
  using enum Type;
  using enum Order;
  std::vector<Overload> all = {
      {"/", {kDouble, kDouble}, kDouble, Map<Arithmetic<double>::Divide, kRightFirst>, true},
      {"div", {kBigint, kBigint}, kBigint, Map<Arithmetic<int64_t>::Divide, kRightFirst>, true},
  };
  all.append_range(Arithmetic<double>::Overloads(kDouble));
  all.append_range(Arithmetic<int64_t>::Overloads(kBigint));
  all.append_range(Arithmetic<int32_t>::Overloads(kInt));
  return all;
}

}  // namespace hbulk::expr

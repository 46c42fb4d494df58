#pragma once

#include <memory>
#include <optional>
#include <string>

#include "joist/model/basics.h"
#include "joist/model/group_by_key.h"
#include "joist/model/internal/pre_combine.h"

// A CombineFn folds values of type T, in any order and grouping, and is called from many threads:
//
//     A Create() const;
//     void Add(A& accumulator, const T& value) const;
//     void Merge(A& accumulator, const A& other) const;
//     R Extract(const A& accumulator) const;
//     static constexpr bool kNeedsInput = true;  // optional: with no values there is no result
//
// In its place these take an associative and commutative `T(const T&, const T&)`, or one of
// combine_fns.h.
namespace joist {
namespace internal {

template <class T, class F>
struct ReduceFn {
  static constexpr bool kNeedsInput = true;

  std::optional<T> Create() const { return {}; }
  void Add(std::optional<T>& result, const T& value) const {
    result = result ? T(function(std::as_const(*result), value)) : value;
  }
  void Merge(std::optional<T>& result, const std::optional<T>& other) const {
    if (other) Add(result, *other);
  }
  T Extract(const std::optional<T>& result) const { return result.value(); }

  F function;
};

/// The CombineFn that `fn` means for values of type T.
template <class T, class Fn>
auto CombineFnFor(const Fn& fn) {
  if constexpr (requires { fn.template For<T>(); }) {
    return fn.template For<T>();
  } else if constexpr (requires {
                         requires Preserves<Fn, T, T> &&
                                      Takes<T, std::invoke_result_t<const Fn&, const T&, const T&>>;
                       }) {
    return ReduceFn<T, Fn>{fn};
  } else {
    return fn;
  }
}

template <class Fn, class T>
consteval bool Combines() {
  constexpr bool kFits = requires(const Fn& fn, decltype(fn.Create()) held, const T& value) {
    fn.Add(held, value);
    fn.Merge(held, std::as_const(held));
    fn.Extract(std::as_const(held));
    requires Codable<decltype(held)>;
    requires !requires { &Fn::Add; } ||
                 Takes<typename ParamsOf<decltype(&Fn::Add)>::template At<1>, const T&>;
  };
  static_assert(kFits,
                "joist: the combining function does not take these values, or its accumulator "
                "has no coder. combine.h says what a CombineFn needs");
  return kFits;
}

struct PairParts {
  static const auto& Key(const auto& pair) { return pair.key; }
  static const auto& Value(const auto& pair) { return pair.value; }
};

struct ElementAsKey {
  static const auto& Key(const auto& element) { return element; }
  static Unit Value(const auto& /*element*/) { return {}; }
};

struct ElementAsValue {
  static Unit Key(const auto& /*element*/) { return {}; }
  static const auto& Value(const auto& element) { return element; }
  static std::string Value(std::string_view text) { return std::string(text); }
};

template <class K, class Parts, class In, class Fn>
auto PreCombined(PCollection<In> input, const std::shared_ptr<const Fn>& fn) {
  using Op = PreCombine<In, K, Fn, Parts>;
  const Pipeline::Scope scope(input.pipeline(), "PreCombine");
  Step& step = AddParDoStep(input, Step::Kind::kParDo, {}, [fn](StepContext& context) {
    return std::unique_ptr<Operator>(new Op(*fn, context));
  });
  return AddOutput<typename Op::Out>(input.pipeline(), step);
}

template <class Fn>
struct MergePartials {
  template <class A>
  void operator()(Partial<A>& into, const Partial<A>& from) const {
    fn->Merge(into.value, from.value);
    into.count += from.count;
  }

  std::shared_ptr<const Fn> fn;
};

template <class K, class A, class Fn>
auto GroupPartials(PCollection<KV<K, Partial<A>>> partials, const std::shared_ptr<const Fn>& fn) {
  const Pipeline::Scope scope(partials.pipeline(), "GroupByKey");
  return GroupMerging(partials, MergePartials<Fn>{fn});
}

/// Emits the result for each key, or if `kGlobal` the result alone.
template <class K, class A, class Fn, bool kGlobal>
struct ExtractResult {
  using Result = Owned<decltype(std::declval<const Fn&>().Extract(std::declval<const A&>()))>;
  using Out = std::conditional_t<kGlobal, Result, KV<K, Result>>;

  void Process(KV<K, Iterable<Partial<A>>>&& group, Output<Out>& out) const {
    if (group.value.size() == 1) return Emit(group.key, *group.value.begin(), out);
    Partial<A> all{fn->Create()};
    for (const Partial<A>& partial : group.value) MergePartials<Fn>{fn}(all, partial);
    Emit(group.key, all, out);
  }

  void Emit(K& key, const Partial<A>& partial, Output<Out>& out) const {
    if constexpr (requires { requires Fn::kNeedsInput; }) {
      if (partial.count == 0) return;
    }
    if constexpr (kGlobal) {
      out.Emit(fn->Extract(partial.value));
    } else {
      out.Emit({std::move(key), Result(fn->Extract(partial.value))});
    }
  }

  std::shared_ptr<const Fn> fn;
};

template <bool kGlobal = false, class K, class A, class Fn>
auto FinishCombine(PCollection<KV<K, Partial<A>>> partials, const std::shared_ptr<const Fn>& fn) {
  return GroupPartials(partials, fn) |
         Named("Extract", ParDo(ExtractResult<K, A, Fn, kGlobal>{fn}));
}

template <class T, class Fn>
auto SharedCombineFn(const Fn& fn) {
  return std::make_shared<const decltype(CombineFnFor<T>(fn))>(CombineFnFor<T>(fn));
}

/// Whether a global combine of `input` has a result even if it is empty.
bool CombinesEmptyInput(const AnyCollection& input);

}  // namespace internal

/// Turns KV<K, V> into a KV<K, result> for each key, window and firing.
template <class Fn>
class CombinePerKey {
 public:
  explicit CombinePerKey(Fn fn) : fn_(std::move(fn)) {}

  template <class In>
  auto Expand(PCollection<In> input) const {
    using namespace internal;
    if constexpr (IsKeyed<In>()) {
      const auto fn = SharedCombineFn<typename In::Value>(fn_);
      if constexpr (Combines<std::remove_cvref_t<decltype(*fn)>, typename In::Value>()) {
        return FinishCombine(PreCombined<typename In::Key, PairParts>(input, fn), fn);
      } else {
        return Invalid();
      }
    } else {
      return Invalid();
    }
  }

 private:
  Fn fn_;
};

/// One result for each window and firing. A bounded collection in the global window has one even
/// if it is empty, unless the function needs input.
template <class Fn>
class CombineGlobally {
 public:
  explicit CombineGlobally(Fn fn) : fn_(std::move(fn)) {}

  template <class In>
  auto Expand(PCollection<In> input) const {
    using namespace internal;
    const auto fn = SharedCombineFn<In>(fn_);
    if constexpr (Combines<std::remove_cvref_t<decltype(*fn)>, In>()) {
      auto partials = PreCombined<Unit, ElementAsValue>(input, fn);
      if (CombinesEmptyInput(input)) {
        using Pair = typename decltype(partials)::Element;
        // Its timestamp is one that the combiner never prefers.
        const bool earliest = input.windowing().timestamps == TimestampCombiner::kEarliest;
        const auto nothing =
            input.pipeline() | Impulse() | FlatMap([fn, earliest](Unit, Output<Pair>& out) {
              out.EmitAt({{}, {fn->Create()}}, earliest ? Window().max_timestamp() : kMinInstant);
            });
        nothing.node().windowing = input.windowing();
        partials = Flatten(partials, nothing);
      }
      return FinishCombine<true>(partials, fn);
    } else {
      return Invalid();
    }
  }

 private:
  Fn fn_;
};

/// The CombineFn that counts values of any type.
struct Count {
  std::int64_t Create() const { return 0; }
  void Add(std::int64_t& count, const auto& /*value*/) const { ++count; }
  void Merge(std::int64_t& count, std::int64_t other) const { count += other; }
  std::int64_t Extract(std::int64_t count) const { return count; }
};

/// A KV<T, std::int64_t> for each distinct element.
struct CountPerElement {
  template <class In>
  auto Expand(PCollection<In> input) const {
    using namespace internal;
    if constexpr (IsKeyed<KV<In, Unit>>()) {
      const auto fn = SharedCombineFn<Unit>(Count());
      return FinishCombine(PreCombined<In, ElementAsKey>(input, fn), fn);
    } else {
      return Invalid();
    }
  }
};

}  // namespace joist

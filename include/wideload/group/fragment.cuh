// A row of any length and alignment in a group's registers, so that a kernel reads it once however many
// passes it makes. Every thread of the group makes the same calls, and only wl::reduce has a barrier.
#pragma once

#include "../detail/group/deal.cuh"
#include "reduce.cuh"

namespace wl {

// A thread's share of the row. `Deal` says which elements those are. Places that hold none are neither
// reduced nor stored.
template <class T, class Deal>
struct fragment {
  using value_type = T;

  Deal deal;
  detail::packed<T, Deal::lanes> vectors[Deal::vectors > 0 ? Deal::vectors : 1];
  detail::packed<T, 1> edges[Deal::edges];

  WL_HOST_DEVICE explicit fragment(const Deal& its_deal) : deal(its_deal), vectors{}, edges{} {}

  // Of the whole row.
  WL_HOST_DEVICE int size() const { return deal.split.count; }
};

namespace detail {

template <class Deal, class Operand>
inline constexpr bool is_one_access = have_vectors<vec<typename Operand::element, Deal::lanes>>;

template <class Deal, class Operand>
WL_HOST_DEVICE bool is_dealt_aligned(const Deal& deal, const Operand& array) {
  return is_one_access<Deal, Operand> &&
         array.template phase<Deal::lanes * Operand::element_bytes>(deal.split.head) == 0;
}

// All vectors have one phase, so the branch on it stands outside their loads, which are then in flight
// together.
template <int Phase = 0, class T, class Deal, class Operand>
WL_HOST_DEVICE void load_by_words(fragment<T, Deal>& loaded, const Operand& from) {
  constexpr int next = Phase + Operand::grain;
  if (next >= 4 || from.template phase<4>(loaded.deal.split.head) == Phase) {
    loaded.deal.for_each_vector([&](int i, int index) {
      loaded.vectors[i].bits = from.template load_by_words<Deal::lanes, Phase>(index);
    });
  } else if constexpr (next < 4) {
    load_by_words<next>(loaded, from);
  }
}

template <class Deal, class Operand>
WL_HOST_DEVICE fragment<typename Operand::element, Deal> load_dealt(const Deal& deal, const Operand& from) {
  fragment<typename Operand::element, Deal> loaded(deal);
  if constexpr (Deal::vectors > 0) {
    if (!is_dealt_aligned(deal, from)) {
      load_by_words(loaded, from);
    } else if constexpr (is_one_access<Deal, Operand>) {
      deal.for_each_vector([&](int i, int index) {
        loaded.vectors[i].bits = from.template load_vector<Deal::lanes>(index, 0).bits();
      });
    }
  }
  deal.for_each_edge(
      [&](int i, typename Deal::index index) { loaded.edges[i].bits = from.load_element(index).bits(); });
  return loaded;
}

template <class Deal>
WL_HOST_DEVICE fragment<int, Deal> load_dealt(const Deal& deal, counting_operand) {
  fragment<int, Deal> numbers(deal);
  if constexpr (Deal::vectors > 0) {
    WL_UNROLL
    for (int i = 0; i < Deal::vectors; ++i) {
      const auto own = convert<int>(counting_operand::numbers<Deal::lanes>{deal.vector_start(i)}.value());
      numbers.vectors[i].set(deal.has_vector(i) ? own : decltype(own){});
    }
  }
  deal.for_each_edge(
      [&](int i, typename Deal::index index) { numbers.edges[i].set(vec<int, 1>(static_cast<int>(index))); });
  return numbers;
}

template <class First, class... Rest>
WL_HOST_DEVICE const First& first_of(const First& first, const Rest&...) {
  return first;
}

template <class Function>
struct fragment_mapper {
  Function& function;

  template <class Deal, class... T>
  WL_HOST_DEVICE auto operator()(const fragment<T, Deal>&... inputs) const {
    const Deal deal = first_of(inputs...).deal;
    WL_EXPECT((inputs.deal.is_like(deal) && ...),
              "these fragments are dealt differently: load all but the first with wl::load_like");
    if constexpr (takes_elements<Function, T...>()) {
      const lane_mapper<Function> map_lanes{function};
      fragment<result_of<Function, T...>, Deal> results(deal);
      // Empty places too: behind a branch, each step's results would all be kept in registers for the next.
      WL_UNROLL
      for (int i = 0; i != Deal::vectors; ++i) results.vectors[i].set(map_lanes(inputs.vectors[i].get()...));
      WL_UNROLL
      for (int i = 0; i < Deal::edges; ++i) results.edges[i].set(map_lanes(inputs.edges[i].get()...));
      return results;
    } else {
      return first_of(inputs...);
    }
  }
};

template <class To>
struct converter {
  template <class From>
  WL_HOST_DEVICE To operator()(const From& value) const {
    return convert_lane<To>(value);
  }
};

// This thread's elements, joined to `identity`.
template <class T, class Deal, class Operation, class Result>
WL_HOST_DEVICE Result reduce_share(const fragment<T, Deal>& x, const Operation& operation, Result result) {
  if constexpr (Deal::vectors > 0) {
    WL_UNROLL
    for (int i = 0; i < Deal::vectors; ++i) {
      Result joined = result;
      WL_UNROLL
      for (int lane = 0; lane < Deal::lanes; ++lane)
        joined = operation(joined, convert_lane<Result>(x.vectors[i].get()[lane]));
      result = x.deal.has_vector(i) ? joined : result;
    }
  }
  WL_UNROLL
  for (int i = 0; i < Deal::edges; ++i) {
    const Result joined = operation(result, convert_lane<Result>(x.edges[i].get()[0]));
    result = x.deal.has_edge(i) ? joined : result;
  }
  return result;
}

}  // namespace detail

// `count` elements, of which each thread holds at most `Capacity`. More than the group can hold stop the
// program.
template <int Capacity, class Group, class From, detail::hint... Hints>
WL_HOST_DEVICE auto load_fragment(const Group& group, From from, index_t count, option<Hints>...) {
  static_assert(Capacity >= 1 && Capacity <= 256,
                "a fragment's capacity is what one thread holds: divide the longest row by the group's size");
  const auto source = detail::source_at<Hints...>(from);
  using deal = detail::deal_for<Group, typename decltype(source)::element, Capacity>;
  WL_EXPECT(count <= index_t{Capacity} * detail::group_member<index_t>(group).threads,
            "the row is longer than the fragment: raise its capacity, or use a larger group");
  const deal dealt(group, source, count);
  WL_EXPECT(dealt.holds_the_ends(),
            "the group is too small for the ends of a fragment: use 16 threads or more, or wl::lanes");
  return detail::load_dealt(dealt, source);
}

// As many elements of another array, of any type and alignment, in the same threads and lanes.
template <class T, class Deal, class From, detail::hint... Hints>
WL_HOST_DEVICE auto load_like(const fragment<T, Deal>& like, From from, option<Hints>...) {
  return detail::load_dealt(like.deal, detail::source_at<Hints...>(from));
}

// Converts to the destination's type. It is fastest where that is aligned as the row was.
template <class To, class T, class Deal, detail::hint... Hints>
WL_HOST_DEVICE void store_fragment(To to, const fragment<T, Deal>& x, option<Hints>...) {
  const auto destination = detail::destination_at<Hints...>(to);
  using element = typename decltype(destination)::element;
  using bits = detail::words<sizeof(element) * Deal::lanes>;
  [[maybe_unused]] const auto bits_of = [&](int i) {
    return detail::copy_bits<bits>(convert<element>(x.vectors[i].get()));
  };
  if constexpr (Deal::vectors > 0) {
    if (!detail::is_dealt_aligned(x.deal, destination)) {
      x.deal.for_each_vector([&](int i, int index) { destination.store_anywhere(index, bits_of(i)); });
    } else if constexpr (detail::is_one_access<Deal, detail::remove_const<decltype(destination)>>) {
      x.deal.for_each_vector([&](int i, int index) { destination.store_vector(index, bits_of(i)); });
    }
  }
  x.deal.for_each_edge([&](int i, typename Deal::index index) {
    destination.store_element(
        index, detail::copy_bits<detail::words<sizeof(element)>>(convert<element>(x.edges[i].get())));
  });
}

// function(x[i]) for each element i, or with a wl::zip of fragments, function(x[i], y[i]...). The
// function is called for empty places too, which hold zeros or other elements, so it must have no side
// effects.
template <class T, class Deal, class Function>
WL_HOST_DEVICE auto map(const fragment<T, Deal>& x, Function&& function) {
  return detail::fragment_mapper<Function>{function}(x);
}

template <class Deal, class... T, class Function>
WL_HOST_DEVICE auto map(const detail::zipped<fragment<T, Deal>...>& inputs, Function&& function) {
  return inputs.apply(detail::fragment_mapper<Function>{function});
}

template <class To, class T, class Deal>
WL_HOST_DEVICE fragment<To, Deal> convert(const fragment<T, Deal>& x) {
  return wl::map(x, detail::converter<To>{});
}

#ifdef __CUDACC__

// Synchronises the group, and gives each thread the same result: all elements, joined in no set order by
// `operation`, which `identity` leaves unchanged.
template <class Group, class T, class Deal, class Operation, class Result>
WL_DEVICE Result reduce(const Group& group, const fragment<T, Deal>& x, const Operation& operation,
                        Result identity) {
  return wl::reduce(group, detail::reduce_share(x, operation, identity), operation);
}

// For wl::plus, wl::minimum and wl::maximum, in at least 32 bits.
template <class Group, class T, class Deal, class Operation>
WL_DEVICE auto reduce(const Group& group, const fragment<T, Deal>& x, const Operation& operation) {
  constexpr bool is_known =
      detail::is_one_of<Operation, plus, minimum, maximum> && (detail::is_number<T> || detail::is_float8<T>);
  static_assert(
      is_known,
      "some threads hold no element: give the value that the operation ignores as a fourth argument");
  if constexpr (is_known)
    return wl::reduce(group, x, operation, Operation::template identity<detail::widened<T>>());
}

#endif

}  // namespace wl

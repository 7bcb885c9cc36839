// The three walks: one shows the elements to the user, one maps them, and one copies them.
#pragma once

#include "../../math.cuh"
#include "walk.cuh"

namespace wl::detail {

template <class Visit>
struct shower {
  Visit& visit;

  template <class Place, class... Loaded>
  WL_HOST_DEVICE void operator()(Place, index_t index, const Loaded&... loaded) const {
    visit(index, loaded.value()...);
  }
};

template <class Group, class Visit, class Lead, class... Others>
WL_HOST_DEVICE void show_elements(const Group& group, index_t count, Visit& visit, Lead lead,
                                  Others... others) {
  constexpr int lanes = common_lanes<typename Lead::element, typename Others::element...>();
  const auto split = split_range<lanes>(range_length<Group, Lead, Others...>(count), lead, others...);
  constexpr bool takes_vectors =
      is_callable<Visit, index_t, vec<typename Lead::shown, lanes>, vec<typename Others::shown, lanes>...> &&
      is_callable<Visit, index_t, vec<typename Lead::shown, 1>, vec<typename Others::shown, 1>...>;
  static_assert(
      takes_vectors,
      "the function must take an index and then a vector of each array, which has one lane at the edges: "
      "write [&](wl::index_t first, auto values)");
  if constexpr (takes_vectors) {
    walk<batch_for(1 + sizeof...(Others))>(group, split, shower<Visit>{visit}, reader<Lead>{lead, 0},
                                           shifted(others, split)...);
  }
}

template <class To, class Function>
struct mapper {
  using result = typename To::element;

  To to;
  Function& function;

  template <int Lanes, class Index, class... Loaded>
  WL_HOST_DEVICE void operator()(in_body<Lanes>, [[maybe_unused]] Index index,
                                 [[maybe_unused]] const Loaded&... loaded) const {
    if constexpr (have_vectors<result>) {
      to.store_vector(index, map_lanes<result, Lanes>(function, 0, Lanes, loaded.value()...));
    }
  }
  template <class Index, class... Loaded>
  WL_HOST_DEVICE void operator()(at_edge, Index index, const Loaded&... loaded) const {
    to.store_element(index, map_lanes<result, 1>(function, 0, 1, loaded.value()...));
  }
};

template <class Group, class Function, class To, class... From>
WL_HOST_DEVICE void map_elements(const Group& group, index_t count, Function& function, To to, From... from) {
  constexpr int lanes = common_lanes<typename To::element, typename From::element...>();
  const auto split = split_range<lanes>(range_length<Group, To, From...>(count), to, from...);
  if constexpr (takes_elements<Function, typename From::shown...>())
    walk<batch_for(sizeof...(From))>(group, split, mapper<To, Function>{to, function},
                                     shifted(from, split)...);
}

template <class Results>
inline constexpr int parts_of = 0;
template <class... Parts>
inline constexpr int parts_of<zipped<Parts...>> = sizeof...(Parts);

// Stores one part of each lane's results to each destination. The vectors are aligned in the first.
template <bool IsFirst, class Index, int Lanes, class To, class... Rest, class Result, class... Others>
WL_HOST_DEVICE void store_parts(const zipped<To, Rest...>& to, Index index,
                                const vec<zipped<Result, Others...>, Lanes>& results) {
  using element = typename To::element;
  auto own = copy_bits<vec<element, Lanes>>(u8{});
  auto rest = copy_bits<vec<zipped<Others...>, Lanes>>(u8{});
  WL_UNROLL
  for (int i = 0; i < Lanes; ++i) {
    own[i] = convert_lane<element>(results[i].first);
    rest[i] = results[i].rest;
  }
  const auto bits = copy_bits<words<sizeof(element) * Lanes>>(own);
  if constexpr (Lanes == 1) {
    to.first.store_element(index, bits);
  } else if constexpr (IsFirst) {
    to.first.store_vector(index, bits);
  } else {
    to.first.store_anywhere(index, bits);
  }
  if constexpr (sizeof...(Rest) > 0) store_parts<false>(to.rest, index, rest);
}

template <class Function, class... To>
struct zip_mapper {
  zipped<To...> to;
  Function& function;

  template <class Place, class Index, class... Loaded>
  WL_HOST_DEVICE void operator()(Place, Index index, const Loaded&... loaded) const {
    store_parts<true>(to, index, lane_mapper<Function>{function}(loaded.value()...));
  }
};

template <class Group, class Function, class Lead, class... To, class... From>
WL_HOST_DEVICE void map_elements(const Group& group, index_t count, Function& function,
                                 zipped<Lead, To...> to, From... from) {
  if constexpr (takes_elements<Function, typename From::shown...>()) {
    constexpr bool returns_all = parts_of<result_of<Function, typename From::shown...>> == 1 + sizeof...(To);
    static_assert(returns_all,
                  "the function must give one value for each destination: return wl::zip(first, second)");
    constexpr int lanes =
        common_lanes<typename Lead::element, typename To::element..., typename From::element...>();
    const auto length = range_length<Group, Lead, To..., From...>(count);
    if constexpr (returns_all) {
      auto split = split_range<lanes>(length, to.first, from...);
      if constexpr (!have_vectors<typename To::element...>) split.vectors = 0;
      walk<batch_for(sizeof...(From))>(group, split, zip_mapper<Function, Lead, To...>{to, function},
                                       shifted(from, split)...);
    }
  }
}

template <hint... Hints, class... To>
WL_HOST_DEVICE auto destination_at(zipped<To...> to) {
  return to.apply([](To... arrays) { return wl::zip(destination_at<Hints...>(arrays)...); });
}

template <class To>
struct copier {
  To to;

  template <int Lanes, class Index, class Loaded>
  WL_HOST_DEVICE void operator()(in_body<Lanes>, Index index, const Loaded& loaded) const {
    to.store_vector(index, loaded.bits());
  }
  template <class Index, class Loaded>
  WL_HOST_DEVICE void operator()(at_edge, Index index, const Loaded& loaded) const {
    to.store_element(index, loaded.bits());
  }
};

template <class Group, class To, class From, class Index>
WL_HOST_DEVICE void copy_elements(const Group& group, To to, From from, Index count) {
  const auto split = split_range<common_lanes<typename To::element>()>(count, to, from);
  walk<batch_for(1)>(group, split, copier<To>{to}, shifted(from, split));
}

// A copy needs no element whole, so it cuts them into the units that are aligned on both sides.
template <class Group, class To, class From>
struct unit_range {
  static_assert(is_same<typename To::element, typename From::element>,
                "a copy moves bytes and converts nothing: give both sides one element type, or use "
                "wl::transform_range");
  static constexpr int unit = To::grain < From::grain ? To::grain : From::grain;

  WL_HOST_DEVICE unit_range(To destination, From source, index_t elements)
      : to(in_units<unit>(destination)),
        from(in_units<unit>(source)),
        count(range_length<Group, To, From>(elements) * (To::element_bytes / unit)) {}

  decltype(in_units<unit>(To{})) to;
  decltype(in_units<unit>(From{})) from;
  decltype(range_length<Group, To, From>(0)) count;
};

template <class Group, class To, class From>
WL_HOST_DEVICE unit_range<Group, To, From> cut_into_units(To to, From from, index_t count) {
  return {to, from, count};
}

}  // namespace wl::detail

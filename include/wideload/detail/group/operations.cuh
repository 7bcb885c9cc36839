// The three walks: one shows the elements to the user, one maps them, and one copies them.
#pragma once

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
  walk<batch_for(1 + sizeof...(Others))>(group, split, shower<Visit>{visit}, reader<Lead>{lead, 0},
                                         shifted(others, split)...);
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
  walk<batch_for(sizeof...(From))>(group, split, mapper<To, Function>{to, function}, shifted(from, split)...);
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

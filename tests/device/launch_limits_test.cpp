// Plans for arrays too large to move on the CPU. Each must be a launch that a GPU accepts.
#include <gtest/gtest.h>

#include "copy_case.h"
#include "wideload/detail/move/batch.cuh"
#include "wideload/detail/move/lookup.cuh"

namespace {

using namespace support;
using namespace wl::detail;

struct checking_launcher {
  device_profile card;

  const device_profile& profile() const { return card; }

  template <class Body>
  static bool launch(const Body& body) {
    static_assert(sizeof(Body) <= 32764);
    EXPECT_GT(body.blocks(), 0U);
    EXPECT_LT(body.blocks(), 1U << 31);
    return true;
  }

  template <class Body>
  static bool launch_staged(const Body& body) {
    EXPECT_LE(body.shared_bytes(), most_shared_bytes);
    return launch(body);
  }
};

// Arrays of [planes, rows, columns] with up to 64 GiB, at addresses that are never followed.
class LaunchLimits : public testing::Test {
 protected:
  index_t up_to_power(int most) { return random_.between(1, index_t{1} << random_.between(0, most)); }

  void draw_outer_extents(index_t columns) {
    element_ = index_t{1} << random_.between(0, 4);
    const int room = 33 - log2_of(columns * element_ + 64);
    rows_ = up_to_power(room);
    planes_ = up_to_power(room - log2_of(rows_));
  }

  // Its first `used` columns. Rows and planes may have gaps between them.
  wl::dynamic_view array(index_t columns, index_t used) {
    const index_t pitch = (columns + (random_.one_in(2) ? 0 : up_to_power(6))) * element_;
    const index_t plane = (rows_ + random_.between(0, 1)) * pitch;
    next_address_ += u64{1} << 40;
    auto* data = reinterpret_cast<char*>(next_address_ + random_.between(0, 3) * element_);
    return wl::dynamic_view(data, element_)
        .append(used, element_)
        .append(planes_, plane)
        .append(rows_, pitch);
  }

  case_generator random_{10};
  checking_launcher launcher_;
  u64 next_address_ = 0;
  index_t element_ = 1, planes_ = 1, rows_ = 1;
};

TEST_F(LaunchLimits, Concatenations) {
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const index_t pieces = 1 + up_to_power(trial % 20 == 0 ? 11 : 5), width = up_to_power(12);
    draw_outer_extents(pieces * width);
    const request<2> first = request_copy(array(pieces * width, width), array(width, width));
    ASSERT_STREQ(first.error, nullptr);
    std::vector<strided_layout<2>> copies(pieces, first.layout);
    for (index_t i = 0; i < pieces; ++i) copies[i].origin[0] += i * width * element_;
    launch_copies(copies, launcher_);
  }
}

TEST_F(LaunchLimits, GathersAlongTheLastAxis) {
  for (int trial = 0; trial < 3000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const index_t count = up_to_power(16), columns = up_to_power(12);
    draw_outer_extents(std::max(count, columns));
    const lookup_request request =
        request_lookup(source_side, array(count, count), array(columns, columns),
                       reinterpret_cast<const int*>(4096), wl::negative_indices::refused);
    ASSERT_STREQ(request.copy.error, nullptr);
    launch_lookup(request, launcher_);
  }
}

}  // namespace

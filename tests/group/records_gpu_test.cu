#include <random>
#include <wideload/wideload.cuh>

#include "core/trap_test.cuh"

namespace {

using support::device_array;
using RecordsOnGpu = support::gpu_test;
using RecordsTrap = support::trap_test;

template <class Word, int Words>
struct record {
  Word word[Words];
};

// Each thread rotates its record's words and adds its rank, so no record can pass through the wrong thread.
// `last_words` shows what the threads past the end were given.
template <class Word, int Words, class... Options>
__global__ void rotate(record<Word, Words>* to, const record<Word, Words>* from, int count, bool return_early,
                       Word* last_words) {
  __shared__ wl::record_buffer<record<Word, Words>, 128> buffer;
  const int i = static_cast<int>(wl::grid::rank());
  if (return_early && i >= count) return;
  const auto loaded = wl::load_record(wl::grid{}, wl::global(from), count, buffer, Options{}...);
  last_words[i] = loaded.word[Words - 1];
  record<Word, Words> rotated;
  WL_UNROLL
  for (int w = 0; w < Words; ++w) rotated.word[w] = loaded.word[(w + 1) % Words] + i;
  const int first = i - wl::block::rank();
  wl::store_record(wl::block{}, wl::global(to) + first, rotated, count - first, buffer, Options{}...);
}

template <class Word, int Words, class... Options>
void check_records(Options...) {
  using T = record<Word, Words>;
  std::mt19937 random(Words);
  for (int trial = 0; trial < support::trials(24); ++trial) {
    const dim3 threads = trial % 3 == 0   ? dim3(128)
                         : trial % 3 == 1 ? dim3(7, 3, 5)
                                          : dim3(1 + random() % 70);
    const int block = threads.x * threads.y * threads.z;
    const int count = random() % 400, blocks = count / block + 2;
    const int skip_from = trial < 4 ? 32 : 1 + random() % 32, skip_to = trial < 4 ? 32 : 1 + random() % 32;
    std::vector<Word> source(skip_from + count * Words);
    for (Word& word : source) word = static_cast<Word>(random());
    std::vector<Word> expected(skip_to + count * Words + 32, 77), expected_last(blocks * block, 1);
    const device_array<Word> from(source), to(expected), last_words(expected_last);
    const bool return_early = trial % 2 == 1;

    rotate<Word, Words, Options...><<<blocks, threads>>>(reinterpret_cast<T*>(to.data() + skip_to),
                                                         reinterpret_cast<const T*>(from.data() + skip_from),
                                                         count, return_early, last_words.data());

    if (!return_early) expected_last.assign(expected_last.size(), 0);
    for (int i = 0; i < count; ++i) {
      const Word* own = &source[skip_from + i * Words];
      for (int w = 0; w < Words; ++w) expected[skip_to + i * Words + w] = own[(w + 1) % Words] + i;
      expected_last[i] = own[Words - 1];
    }
    ASSERT_EQ(to.to_host(), expected) << sizeof(T) << " bytes, trial " << trial;
    ASSERT_EQ(last_words.to_host(), expected_last) << sizeof(T) << " bytes, trial " << trial;
  }
}

TEST_F(RecordsOnGpu, SmallOnesMoveDirectly) {
  check_records<unsigned char, 3>(wl::streaming);
  check_records<unsigned, 3>();
  check_records<unsigned, 4>();
}

TEST_F(RecordsOnGpu, WholeWords) {
  check_records<unsigned, 8>();
  check_records<unsigned, 13>(wl::streaming);
  check_records<unsigned long long, 12>();
  check_records<unsigned, 32>();
}

TEST_F(RecordsOnGpu, SizesThatAreNoMultipleOfFour) {
  check_records<unsigned char, 7>();
  check_records<unsigned short, 11>();
}

TEST_F(RecordsOnGpu, PaddedOnesAtOddAddresses) { check_records<unsigned short, 16>(); }

TEST_F(RecordsOnGpu, LargeOnesTakeSeveralRounds) { check_records<unsigned, 66>(); }

__global__ void sum_ends(int* memory, int absent_thread) {
  __shared__ wl::record_buffer<record<int, 8>, 32> buffer;
  if (wl::block::rank() == absent_thread) return;
  const auto own = wl::load_record(wl::block{}, wl::global(memory).as<record<int, 8>>(), 64, buffer);
  memory[512 + threadIdx.x] = own.word[0] + own.word[7];
}

TEST_F(RecordsTrap, ABlockLargerThanTheBuffer) {
  expect_failure([](int* memory) { sum_ends<<<1, 64>>>(memory, -1); });
}

TEST_F(RecordsTrap, AThreadMissingFromTheMiddleOfAWarp) {
  expect_failure([](int* memory) { sum_ends<<<1, 32>>>(memory, 5); });
}

}  // namespace

// wl::ptr<T, Space, Align>: a pointer whose type says which memory it points into, and how many bytes divide
// its address.
#pragma once

#include "detail/arch/memory.cuh"
#include "detail/promise.cuh"
#include "detail/traits.cuh"

namespace wl {

template <class T, space Space, int Align = alignof(T)>
class ptr;

namespace detail {

// The one way to make a ptr from a raw pointer, for code that has proved the space and the alignment.
template <space Space, int Align, class T>
WL_HOST_DEVICE ptr<T, Space, Align> proved(T* raw);

template <space Space, class T>
WL_HOST_DEVICE auto checked(T* raw) {
  if constexpr (is_same<const T, const void>) {
    static_assert(never<T>,
                  "a wl::ptr cannot point to void: cast the pointer to its element type, or to char*");
  } else if constexpr (is_same<T, volatile T>) {
    static_assert(never<T>,
                  "wl::load and wl::store are not volatile: use the raw pointer, or cuda::atomic_ref");
  } else {
    trap_outside<Space>(raw);
    return proved<Space, alignof(T)>(raw);
  }
}

// With `auto`, this is instantiated at once, and the error names the line of the call.
template <class T>
WL_HOST_DEVICE auto refuse_raw_pointer() {
  static_assert(never<T>,
                "a raw pointer has no memory space: wrap it in wl::global, wl::shared or wl::constant");
}

}  // namespace detail

// An offset that is known to be a multiple of K elements. It comes from `i * wl::step<K>`.
template <index_t K>
struct multiple_of {
  index_t elements;
};

// An offset of K elements, known at compile time.
template <index_t K>
struct step_type {
  friend WL_HOST_DEVICE constexpr multiple_of<K> operator*(index_t i, step_type) { return {i * K}; }
  friend WL_HOST_DEVICE constexpr multiple_of<K> operator*(step_type, index_t i) { return {i * K}; }
};
template <index_t K>
inline constexpr step_type<K> step{};

template <class T, space Space, int Align>
class ptr {
  static_assert(Align > 0 && detail::is_power_of_two(Align),
                "an alignment is a number of bytes and a power of two: use 1, 2, 4, 8, 16 and so on");

  template <index_t K>
  using moved = ptr<T, Space, detail::common_alignment(Align, static_cast<detail::u64>(K) * sizeof(T))>;

 public:
  using element_type = T;
  static constexpr wl::space space = Space;
  static constexpr int alignment = Align;

  ptr() = default;

  // Alignment can be forgotten, and const added.
  template <class U, int From,
            detail::require<(From >= Align) && (detail::is_same<U, T> || detail::is_same<const U, T>)> = 0>
  WL_HOST_DEVICE ptr(ptr<U, Space, From> other) : raw_(other.get()) {}

  WL_HOST_DEVICE T* get() const { return raw_; }
  WL_HOST_DEVICE explicit operator bool() const { return raw_ != nullptr; }

  // The same address, space and alignment, with another element type.
  template <class U>
  WL_HOST_DEVICE auto as() const {
    using element = detail::conditional<detail::is_const<T>, const U, U>;
    return detail::proved<Space, Align>(reinterpret_cast<element*>(raw_));
  }

  // Plain C++ accesses, whose width is the compiler's choice.
  WL_HOST_DEVICE T* operator->() const {
    static_assert(Align >= alignof(T),
                  "this pointer is less aligned than its element type: promise more with wl::aligned, or use "
                  "wl::load_n");
    return raw_;
  }
  WL_HOST_DEVICE T& operator*() const { return *operator->(); }
  WL_HOST_DEVICE T& operator[](index_t i) const { return operator->()[i]; }

  // A sum keeps the alignment that the pointer and the offset have in common.
  template <index_t K>
  WL_HOST_DEVICE moved<K> operator+(multiple_of<K> offset) const {
    return detail::proved<Space, moved<K>::alignment>(raw_ + offset.elements);
  }
  template <index_t K>
  WL_HOST_DEVICE moved<K> operator-(multiple_of<K> offset) const {
    return *this + multiple_of<K>{-offset.elements};
  }
  template <index_t K>
  WL_HOST_DEVICE moved<K> operator+(step_type<K>) const {
    return *this + multiple_of<K>{K};
  }
  template <index_t K>
  WL_HOST_DEVICE moved<K> operator-(step_type<K>) const {
    return *this + multiple_of<K>{-K};
  }
  WL_HOST_DEVICE moved<1> operator+(index_t offset) const { return *this + multiple_of<1>{offset}; }
  WL_HOST_DEVICE moved<1> operator-(index_t offset) const { return *this + multiple_of<1>{-offset}; }
  friend WL_HOST_DEVICE moved<1> operator+(index_t offset, ptr p) { return p + offset; }

  template <class Offset>
  WL_HOST_DEVICE ptr& operator+=(Offset offset) {
    return move_to(*this + offset);
  }
  template <class Offset>
  WL_HOST_DEVICE ptr& operator-=(Offset offset) {
    return move_to(*this - offset);
  }
  WL_HOST_DEVICE ptr& operator++() { return *this += 1; }
  WL_HOST_DEVICE ptr& operator--() { return *this -= 1; }

  // clang-format off
  template <class U, int A> WL_HOST_DEVICE index_t operator-(ptr<U, Space, A> p) const { return raw_ - p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator==(ptr<U, Space, A> p) const { return raw_ == p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator!=(ptr<U, Space, A> p) const { return raw_ != p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator<(ptr<U, Space, A> p) const { return raw_ < p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator<=(ptr<U, Space, A> p) const { return raw_ <= p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator>(ptr<U, Space, A> p) const { return raw_ > p.get(); }
  template <class U, int A> WL_HOST_DEVICE bool operator>=(ptr<U, Space, A> p) const { return raw_ >= p.get(); }
  // clang-format on

 private:
  template <wl::space S, int A, class U>
  friend WL_HOST_DEVICE ptr<U, S, A> detail::proved(U* raw);

  template <int Kept>
  WL_HOST_DEVICE ptr& move_to(ptr<T, Space, Kept> target) {
    static_assert(
        Kept >= Align,
        "this offset would break the pointer's alignment: move it by a multiple of wl::step, or use + "
        "and keep the result in a new variable");
    raw_ = target.get();
    return *this;
  }

  T* raw_;
};

template <space Space, int Align, class T>
WL_HOST_DEVICE ptr<T, Space, Align> detail::proved(T* raw) {
  ptr<T, Space, Align> p;
  p.raw_ = raw;
  return p;
}

// In a kernel, each of these traps on a pointer into another space. A global pointer can also be made on the
// host and passed to a kernel.
template <class T>
WL_HOST_DEVICE auto global(T* raw) {
  return detail::checked<space::global>(raw);
}

template <class T>
WL_HOST_DEVICE auto shared(T* raw) {
  return detail::checked<space::shared>(raw);
}

template <class T>
WL_HOST_DEVICE auto constant(const T* raw) {
  return detail::checked<space::constant>(raw);
}

template <int Bytes, class T, space Space, int Align>
WL_HOST_DEVICE bool is_aligned(ptr<T, Space, Align> p) {
  static_assert(ptr<T, Space, Bytes>::alignment == Bytes);  // Instantiated for its check of Bytes.
  return Align >= Bytes || detail::address_in<Space>(p.get()) % Bytes == 0;
}

// The promise that the address is a multiple of `Bytes`. A broken one stops the program.
template <int Bytes, class T, space Space, int Align>
WL_HOST_DEVICE ptr<T, Space, (Bytes > Align ? Bytes : Align)> aligned(ptr<T, Space, Align> p) {
  WL_EXPECT(is_aligned<Bytes>(p),
            "wl::aligned was given a misaligned pointer: use wl::load_n and wl::store_n");
  return detail::proved<Space, (Bytes > Align ? Bytes : Align)>(p.get());
}

template <int Bytes, class T>
WL_HOST_DEVICE auto aligned(T* raw) {
  detail::refuse_raw_pointer<T>();
  return aligned<Bytes>(global(raw));
}

}  // namespace wl

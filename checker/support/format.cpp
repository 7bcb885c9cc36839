// The body of {fmt}, compiled once. As headers alone it would be most of the time that each file takes.
#ifndef FMT_HEADER_ONLY
#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
#endif

// A product through aligned, padded copies of the matrices that need them, a panel of C at a time. Panels
// never cut k, so each sum is rounded once.
#pragma once

#include "../move/engine.cuh"
#include "packing.cuh"
#include "scratch.cuh"

namespace wl::detail {

// What stands between a product and cuBLAS's fast kernels. They need each matrix's address, leading dimension
// and contiguous extent to be multiples of 16 bytes.
struct repairs {
  bool pads_m, pads_n, pads_k;
  bool packs_a, packs_b, packs_c;

  explicit repairs(const product& p)
      : pads_m((p.m() & (p.chunk_elements() - 1)) != 0),
        pads_n(p.b.transposed && (p.n() & (p.chunk_elements() - 1)) != 0),
        pads_k((p.a.transposed || !p.b.transposed) && (p.k() & (p.chunk_elements() - 1)) != 0),
        packs_a(!p.is_aligned(p.a) || ((pads_m || pads_k) && !p.a.padded)),
        packs_b(!p.is_aligned(p.b) || ((pads_n || pads_k) && !p.b.padded)),
        packs_c(!p.is_aligned(p.c) || pads_m || pads_n) {}

  bool any() const { return pads_k || packs_a || packs_b || packs_c; }
};

// The copy of every batch of `from` to the corner of `to`. Either may be stored transposed.
inline strided_layout<2> copy_between(const stored_matrix& to, const stored_matrix& from, index_t batches,
                                      int element) {
  const auto down = [&](const stored_matrix& x) { return (x.transposed ? x.ld : 1) * element; };
  const auto across = [&](const stored_matrix& x) { return (x.transposed ? 1 : x.ld) * element; };
  strided_layout<2> layout{{to.data, from.data}, {element, element}};
  layout.append({std::min(to.height(), from.height()), {down(to), down(from)}});
  layout.append({std::min(to.width(), from.width()), {across(to), across(from)}});
  layout.append({batches, {to.stride * element, from.stride * element}});
  return simplified(layout);
}

// In whole elements, so that a unit compiles only their kernels.
template <class T, class Launcher>
bool copy_matrices(const stored_matrix& to, const stored_matrix& from, index_t batches, Launcher& launcher) {
  return launch_move(copy_between(to, from, batches, sizeof(T)), copy_job<sizeof(T)>{}, launcher);
}

class panel_plan {
 public:
  // The largest panels that fit the budget, or the smallest that are worth a launch.
  panel_plan(const product& p, index_t budget)
      : whole_(p), repairs_(p), m_(p.m()), n_(p.n()), batches_(p.batches) {
    while (workspace_bytes() > budget) {
      if (batches_ > 1) {
        batches_ = divide_up(batches_, 2);
        continue;
      }
      const auto halved = [&](index_t panel_plan::* extent) {
        panel_plan smaller = *this;
        smaller.*extent = std::min(this->*extent, round_up(divide_up(this->*extent, 2), least_panel));
        return smaller;
      };
      const panel_plan by_m = halved(&panel_plan::m_);
      const panel_plan by_n = halved(&panel_plan::n_);
      const panel_plan& best = by_m.workspace_bytes() < by_n.workspace_bytes() ? by_m : by_n;
      if (best.workspace_bytes() == workspace_bytes()) break;
      *this = best;
    }
  }

  index_t workspace_bytes() const {
    scratch space(0);
    aligned_form(whole_.block(0, 0, m_, n_).some_batches(0, batches_), space);
    return space.bytes();
  }

  // Bytes that are packed or unpacked.
  double moved_bytes() const {
    const auto size = [&](const stored_matrix& x) {
      const index_t copies = x.stride == 0 ? divide_up(whole_.batches, batches_) : whole_.batches;
      return static_cast<double>(padded(x.rows)) * static_cast<double>(x.columns) *
             static_cast<double>(copies * whole_.element);
    };
    const index_t b_passes = n_ < whole_.n() ? divide_up(whole_.m(), m_) : 1;
    return (repairs_.packs_a ? size(whole_.a) : 0) +
           (repairs_.packs_b ? size(whole_.b) * static_cast<double>(b_passes) : 0) +
           (repairs_.packs_c ? size(whole_.c) * (whole_.beta == 0 ? 1 : 2) : 0);
  }

  index_t panels() const {
    return divide_up(whole_.batches, batches_) * divide_up(whole_.m(), m_) * divide_up(whole_.n(), n_);
  }

  template <class T, class Backend>
  bool run(u64 workspace, Backend& backend) const {
    for (index_t batch = 0; batch < whole_.batches; batch += batches_) {
      const product some = whole_.some_batches(batch, std::min(batches_, whole_.batches - batch));
      for (index_t top = 0; top < some.m(); top += m_) {
        for (index_t left = 0; left < some.n(); left += n_) {
          const product panel =
              some.block(top, left, std::min(m_, some.m() - top), std::min(n_, some.n() - left));
          const bool keeps_b = top > 0 && n_ == some.n();
          if (!run_panel<T>(panel, left > 0, keeps_b, workspace, backend)) return false;
        }
      }
    }
    return true;
  }

 private:
  static constexpr index_t least_panel = 4 * padding_unit;

  // The panel as cuBLAS gets it. Room is taken for a whole panel, so an operand stays put while the other
  // moves on.
  product aligned_form(const product& panel, scratch& space) const {
    const auto sized = [](bool pads, index_t extent) { return pads ? padded(extent) : extent; };
    const auto place = [&](const stored_matrix& x, index_t height, index_t width) {
      return space.take(x.transposed, height, width, x.stride == 0 ? 1 : batches_, panel.element);
    };
    const index_t k = sized(repairs_.pads_k, panel.k());
    const index_t most_m = sized(repairs_.pads_m, m_), most_n = sized(repairs_.pads_n, n_);
    product form = panel;
    if (repairs_.packs_a) form.a = place(panel.a, most_m, k);
    if (repairs_.packs_b) form.b = place(panel.b, k, most_n);
    if (repairs_.packs_c) form.c = place(panel.c, most_m, most_n);
    form.a = form.a.block(0, 0, most_m, k, panel.element);
    return form.block(0, 0, sized(repairs_.pads_m, panel.m()), sized(repairs_.pads_n, panel.n()));
  }

  template <class T, class Backend>
  bool run_panel(const product& panel, bool keeps_a, bool keeps_b, u64 workspace, Backend& backend) const {
    scratch space(workspace);
    const product form = aligned_form(panel, space);
    packing jobs;
    const auto pack = [&](const stored_matrix& to, const stored_matrix& from) {
      jobs.add(to, from, to.stride == 0 ? 1 : panel.batches, panel.element);
    };
    if (repairs_.packs_a && !keeps_a) pack(form.a, panel.a);
    if (repairs_.packs_b && !keeps_b) pack(form.b, panel.b);
    if (repairs_.packs_c && panel.beta != 0) pack(form.c, panel.c);
    return (jobs.blocks() == 0 || backend.launch(jobs)) && backend.multiply(form) &&
           (!repairs_.packs_c || copy_matrices<T>(panel.c, form.c, panel.batches, backend));
  }

  product whole_;
  repairs repairs_;
  index_t m_;
  index_t n_;
  index_t batches_;
};

}  // namespace wl::detail

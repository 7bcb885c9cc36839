// Seeded PTX kernels `k(char* arg0, unsigned arg1, unsigned arg2)` that compute addresses, from loaded
// data too, and access global memory and a shared array there.
#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

class RandomKernel {
 public:
  static constexpr unsigned tile_bytes = 512;

  explicit RandomKernel(unsigned seed) : dice_(seed) {
    text_ =
        ".version 8.0\n.target sm_90\n.address_size 64\n"
        ".entry _Z1kPcjj(.param .u64 arg0, .param .u32 arg1, .param .u32 arg2) {\n"
        ".shared .align 16 .b8 tile[512];\n"
        ".reg .b32 r<8>, s, t, i<99>, n<99>; .reg .b64 base, a, w; .reg .pred p, q;\n"
        "ld.param.u64 base, [arg0]; ld.param.u32 r0, [arg1]; ld.param.u32 r1, [arg2];\n"
        "mov.u32 r2, %tid.x; mov.u32 r3, %ctaid.x; cvt.u32.u64 r4, base; and.b32 r4, r4, 15;\n"
        "mul.lo.u32 r5, r2, 4; shl.b32 r6, r0, 2; mov.u32 r7, 16;\n";
    statements(0);
    access();
    text_ += "ret;\n}\n";
  }

  const std::string& text() const { return text_; }

 private:
  unsigned below(std::size_t count) { return dice_() % count; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  std::string reg() { return fmt::format("r{}", below(8)); }
  std::string literal() {
    return pick(
        {"0", "1", "2", "3", "4", "4", "7", "8", "12", "15", "16", "32", "-1", "-4", "-16", "2147483647"});
  }
  std::string operand() { return below(2) == 0 ? reg() : literal(); }

  // Braces evaluate from left to right, so every compiler makes the same kernels.
  void emit(const std::string& name, const std::vector<std::string>& operands) {
    text_ += name;
    for (const std::string& operand : operands) text_ += (&operand == operands.data() ? " " : ", ") + operand;
    text_ += ";\n";
  }
  void emit_any(const std::vector<std::string>& names, const std::vector<std::string>& operands) {
    emit(pick(names), operands);
  }

  void test(const std::string& predicate) {
    if (below(3) == 0)
      return emit_any({"setp.lt.u32", "setp.ge.s32", "setp.eq.u32", "setp.gt.s32", "setp.le.u32"},
                      {predicate, reg(), operand()});
    emit_any({"add.u32", "or.b32", "xor.b32", "sub.u32"}, {"t", reg(), below(2) == 0 ? "0" : reg()});
    if (below(3) == 0) {
      emit_any({"rem.u32", "rem.s32"}, {"t", "t", pick({"2", "4", "12", "16"})});
    } else {
      emit("and.b32", {"t", "t", pick({"1", "3", "3", "6", "15"})});
    }
    emit_any({"setp.eq.u32", "setp.ne.u32"}, {predicate, "t", pick({"0", "0", "0", "1", "2"})});
  }

  void condition() {
    test("p");
    if (below(4) != 0) return;
    test("q");
    emit_any({"and.pred", "or.pred", "xor.pred"}, {"p", "p", "q"});
  }

  // A remainder as the compiler spells it, or a near miss.
  void reciprocal() {
    const std::string x = reg();
    if (below(2) == 0) {
      emit("mul.hi.s32", {"t", x, pick({"1431655766", "715827883", "715827882", "-1840700269"})});
      if (below(3) == 0) emit("add.s32", {"t", "t", x});
      emit("shr.u32", {"s", "t", "31"});
      emit("shr.s32", {"t", "t", pick({"0", "0", "1", "2"})});
      emit("add.s32", {"t", "t", "s"});
      return emit("mad.lo.s32", {reg(), "t", pick({"-3", "-6", "-7", "-12"}), x});
    }
    emit("mul.hi.u32", {"t", x, pick({"-1431655765", "-1431655765", "-1431655763", "-858993459"})});
    emit("shr.u32", {"t", "t", pick({"1", "1", "2", "3"})});
    emit("mad.lo.s32", {reg(), "t", pick({"-3", "-3", "-5", "-12"}), x});
  }

  void arithmetic() {
    switch (below(8)) {
      case 4:
        return reciprocal();
      case 0:
        return emit_any({"shl.b32", "shr.u32", "shr.s32"},
                        {reg(), reg(), below(5) == 0 ? reg() : pick({"1", "2", "4", "30", "31"})});
      case 1:
        return emit_any({"div.u32", "div.s32", "rem.u32", "rem.s32"},
                        {reg(), reg(), pick({"2", "3", "4", "12"})});
      case 2:
        return emit("mad.lo.s32", {reg(), reg(), operand(), operand()});
      case 3:
        return emit_any({"min.s32", "max.u32", "mul.hi.u32", "xor.b32", "or.b32"}, {reg(), reg(), operand()});
      default:
        return emit_any({"add.u32", "sub.u32", "mul.lo.u32", "and.b32"}, {reg(), reg(), operand()});
    }
  }

  // An index that a test, a mask or a clamp keeps near the size of the tile, or that nothing does.
  void shared_access() {
    const std::string index = below(3) == 0 ? "r2" : reg(),
                      limit = pick({"31", "63", "126", "127", "128", "200"});
    const unsigned kind = below(5);
    emit("mov.b32", {"t", index});
    if (kind == 0) emit_any({"and.b32", "min.u32", "min.s32", "rem.u32", "rem.s32"}, {"t", index, limit});
    const bool is_tested = kind == 1 || kind == 2;
    if (is_tested)
      emit_any({"setp.lt.u32", "setp.le.u32", "setp.lt.s32"}, {"q", index, kind == 1 ? limit : reg()});
    emit("mov.u32", {"s", "tile"});
    emit("mad.lo.s32", {"s", "t", pick({"4", "4", "4", "8", "-4"}), "s"});
    emit(is_tested ? "@q st.shared.b32" : "st.shared.b32",
         {pick({"[s]", "[s]", "[s+4]", "[s+-4]", "[s+256]"}), "t"});
  }

  void access() {
    if (below(4) == 0) return shared_access();
    emit_any({"mul.wide.s32", "mul.wide.u32"}, {"w", reg(), pick({"1", "2", "4", "4", "8"})});
    emit("add.u64", {"a", "base", "w"});
    if (below(8) == 0) emit("and.b64", {"a", "a", pick({"-4", "-16"})});
    const std::string address = pick({"[a]", "[a]", "[a+16]", "[a+4]"});
    if (below(4) == 0) return emit("ld.global.v2.b32", {fmt::format("{{{}, t}}", reg()), address});
    if (below(2) == 0) return emit("st.global.v4.b32", {address, "{t, t, t, t}"});
    emit("st.global.v2.b32", {address, "{t, t}"});
  }

  void branch(int depth, const std::string& label) {
    condition();
    emit("@p bra", {"else" + label});
    statements(depth + 1);
    emit("bra", {"end" + label});
    text_ += "else" + label + ":\n";
    if (below(2) == 0) statements(depth + 1);
    text_ += "end" + label + ":\n";
  }

  void loop(int depth, const std::string& label) {
    const std::string counter = "i" + label, stepped = reg();
    emit("and.b32", {counter, operand(), "3"});
    text_ += "loop" + label + ":\n";
    statements(depth + 1);
    if (below(3) == 0) {
      condition();
      emit("@p bra", {"end" + label});
    }
    emit("add.u32", {stepped, stepped, operand()});
    emit("sub.s32", {counter, counter, "1"});
    emit("setp.ge.s32", {"p", counter, "0"});
    emit("@p bra", {"loop" + label});
    text_ += "end" + label + ":\n";
  }

  // `for (i = start; i < limit; i += step)`, or with `!=`, in which the body may use i.
  void counted_loop(int depth, const std::string& label) {
    const std::string index = "i" + label, limit = "n" + label, step = pick({"8", "32", "32", "48"});
    const bool ends_exactly = below(4) == 0;
    emit("and.b32", {index, below(2) == 0 ? "r2" : operand(), "31"});
    if (ends_exactly) {
      emit("mad.lo.s32", {limit, step, pick({"1", "3", "5"}), index});
    } else {
      emit_any({"and.b32", "min.u32"}, {limit, below(4) == 0 ? "255" : reg(), pick({"127", "128", "255"})});
      emit("setp.ge.s32", {"p", index, limit});
      if (below(4) != 0) emit("@p bra", {"end" + label});
    }
    text_ += "loop" + label + ":\n";
    emit("mov.b32", {below(2) == 0 ? "r2" : reg(), index});
    access();
    if (below(2) == 0) statements(depth + 1);
    emit("add.s32", {index, index, step});
    emit(ends_exactly ? "setp.ne.s32" : pick({"setp.lt.s32", "setp.lt.u32", "setp.le.s32"}),
         {"p", index, limit});
    emit("@p bra", {"loop" + label});
    text_ += "end" + label + ":\n";
  }

  void statements(int depth) {
    for (unsigned count = 1 + below(depth == 0 ? 8 : 3); count > 0; --count) {
      const unsigned kind = below(depth < 2 && labels_ < 99 ? 13 : 9);
      if (kind < 4) {
        arithmetic();
      } else if (kind < 6) {
        access();
      } else if (kind < 9) {
        condition();
        if (kind == 6) emit("selp.b32", {reg(), operand(), operand(), "p"});
        if (kind == 7) emit("@!p add.u32", {reg(), reg(), operand()});
        if (kind == 8) emit("@p ret", {});
      } else if (kind < 11) {
        branch(depth, std::to_string(labels_++));
      } else if (kind < 12) {
        counted_loop(depth, std::to_string(labels_++));
      } else {
        loop(depth, std::to_string(labels_++));
      }
    }
  }

  std::mt19937 dice_;
  std::string text_;
  int labels_ = 0;
};

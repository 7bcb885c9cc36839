#include <gmock/gmock.h>

#include "ptx/memory_operand.h"
#include "ptx/parser.h"
#include "support/error.h"

namespace wideload::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Module parse_body(const std::string& body) {
  return parse(
      ".version 8.0\n.target sm_90\n.entry k() { .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred p;\n" + body +
      "\n}");
}

std::string parse_error(const std::string& body) {
  try {
    parse_body(body);
  } catch (const Error& error) {
    return error.what();
  }
  return "parsed";
}

TEST(PtxParser, ReadsDeclarations) {
  const Module module = parse(R"(.version 8.0
    .target sm_80, debug
    .extern .shared .align 16 .b8 dynamic[];
    .const .align 4 .f32 table[2][3] = {{0f00000000}, {1.5}};
    .extern .func (.param .b32 r) declared(.param .b64 a);
    .visible .entry k(.param .u64 .ptr .global .align 8 p, .param .align 8 .b8 s[24]) .maxntid 32, 4 { ret; })");
  EXPECT_EQ(module.target, "sm_80");
  EXPECT_TRUE(module.is_debug);
  EXPECT_EQ(module.variables[0].bytes, 0);
  EXPECT_EQ(module.variables[0].alignment, 16);
  EXPECT_EQ(module.variables[1].bytes, 24);
  ASSERT_EQ(module.functions.size(), 1);
  const Function& kernel = module.functions[0];
  EXPECT_EQ(kernel.largest_block->volume(), 128);
  EXPECT_EQ(module.variables[kernel.parameters[0]].pointee_alignment, 8);
  EXPECT_EQ(module.variables[kernel.parameters[1]].bytes, 24);
}

TEST(PtxParser, ReadsOperands) {
  const Module module =
      parse_body("@!p ld.global.v2.u32 {%r1, _}, [%rd1+-4*2]; new.op %r1|p, 0x10, 010, ~0;");
  const auto& body = module.functions[0].body;
  EXPECT_TRUE(body[0].guard_negated);
  EXPECT_EQ(body[0].operands[0].items.size(), 2);
  EXPECT_EQ(body[0].operands[1].items[0].value, -8);
  EXPECT_EQ(body[1].operands[0].items.size(), 2);
  EXPECT_THAT((std::vector{body[1].operands[1].value, body[1].operands[2].value, body[1].operands[3].value}),
              ElementsAre(16, 8, -1));
}

TEST(PtxParser, ComputesConstantExpressions) {
  const auto value_of = [](const std::string& expression) {
    return parse_body(".global .b32 table[2 * 4]; op " + expression + ";").functions[0].body[0].operands[0];
  };
  const std::vector<std::pair<std::string, std::int64_t>> cases{
      {"(1 << 4)", 16},    {"1 + 2 * 3 << 1", 14},    {"7 / 2 - 9 % 4", 2},
      {"-8 >> 1", -4},     {"-8U >> 62", 3},          {"(.u64)-1 > 0", 1},
      {"-1 > 0", 0},       {"1 | 2 ^ 3 & 6", 1},      {"2 <= 2 == 1", 1},
      {"0 || 3 && !0", 1}, {"0 ? 1 : 2 ? 3 : 4", 3},  {"10 - 3 - 2", 5},
      {"WARP_SZ / 2", 16}, {"4 * 3 + table - 2", 10}, {"(.s64)~0 / 2", 0},
      {"2 != 3", 1}};
  for (const auto& [expression, value] : cases) EXPECT_EQ(value_of(expression).value, value) << expression;
  EXPECT_EQ(value_of("table[1 + 2]").items[0].value, 12);
  EXPECT_EQ(value_of("(1.5 * 2.0)").kind, Operand::Kind::floating);
  EXPECT_THAT(parse_error("op 1 / 0;"), HasSubstr("divided by zero"));
  EXPECT_THAT(parse_error("op %r1 * 2;"), HasSubstr("takes constants"));
}

TEST(PtxParser, KeepsTheNamesOfEachScopeApart) {
  const Module module =
      parse_body("{ .reg .b32 t; L: mov.b32 t, 1; bra L; } { .reg .b32 t; L: mov.b32 t, 2; bra L; }");
  const auto& body = module.functions[0].body;
  EXPECT_NE(body[0].operands[0].id, body[2].operands[0].id);
  EXPECT_EQ(body[1].operands[0].id, 0);
  EXPECT_EQ(body[3].operands[0].id, 2);
}

TEST(PtxParser, FollowsInliningThroughSeveralLevels) {
  const Module module = parse_body(R"(.file 1 "a.cu";
    .loc 1 30 1
    .loc 1 20 1, function_name f, inlined_at 1 30 1
    .loc 1 10 1, function_name g, inlined_at 1 20 1
    ret;)");
  std::vector<int> lines;
  for (const SourceLine& at : module.lines.trace(module.functions[0].body[0].source))
    lines.push_back(at.line);
  EXPECT_THAT(lines, ElementsAre(10, 20, 30));
}

TEST(PtxParser, NamesTheLineAndTheCause) {
  EXPECT_EQ(parse_error("bra nowhere;"), "PTX line 4: there is no label nowhere");
  EXPECT_THAT(parse_error("mov.b32 %r1, 99999999999999999999;"), HasSubstr("at most 64 bits"));
  EXPECT_THAT(parse_error("/* open"), HasSubstr("ends inside a comment"));
  EXPECT_THAT(parse_error("{"), HasSubstr("truncated"));
  EXPECT_THAT(parse_error(std::string(100, '{')), HasSubstr("limit of 64"));
  EXPECT_THAT(parse_error("mov.b32 %r1, " + std::string(100, '(')), HasSubstr("limit of 64"));
}

TEST(PtxMemoryOperands, KnowWidthAndAlignment) {
  const auto shapes = [](const std::string& instruction) {
    const Module module = parse_body(instruction);
    std::vector<std::string> described;
    for (const MemoryOperand& operand : memory_operands(module.functions[0].body[0])) {
      described.push_back(fmt::format("{} {} {}/{}", name_of(operand.space), name_of(operand.direction),
                                      operand.bytes, operand.alignment));
    }
    return described;
  };
  EXPECT_THAT(shapes("ld.global.nc.v2.f64 {%rd1, %rd2}, [%rd3];"), ElementsAre("global load 16/16"));
  EXPECT_THAT(shapes("atom.add.u32 %r1, [%rd1], 1;"), ElementsAre("generic store 4/4"));
  EXPECT_THAT(shapes("cp.async.ca.shared.global [%r1], [%rd1], 8;"),
              ElementsAre("global load 8/8", "shared store 8/8"));
  EXPECT_THAT(shapes("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%r2];"),
              ElementsAre("shared load 4/16"));
  EXPECT_THAT(shapes("ld.param.u32 %r1, [%rd1];"), ElementsAre("parameter load 4/4"));
  EXPECT_THAT(shapes(".param .b32 a; st.param.u32 [a], %r1;"), ElementsAre());
  EXPECT_THAT(shapes("multimem.ld_reduce.global.add.acc::f16.v4.e4m3x2 {%r1, %r2, %r3, %r4}, [%rd1];"),
              ElementsAre("global load 8/8"));
  EXPECT_THAT(
      shapes("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%r1], {%rd1, %rd2}, [%r2];"),
      ElementsAre("shared store 16/16", "shared store 8/8"));
  EXPECT_THAT(shapes("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%rd1], [%r1], %r2;"),
              ElementsAre("shared load 0/16", "global store 0/16", "parameter load 0/16"));
  EXPECT_THAT(shapes("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd1, {%r1}], [%r2];"),
              ElementsAre("global store 0/1", "generic load 0/64", "shared load 0/128"));
  EXPECT_THAT(shapes("tcgen05.mma.cta_group::1.kind::f16 [%r1], %rd1, %rd2, %r2, p;"),
              ElementsAre("tensor store 0/1", "shared load 0/1"));
  EXPECT_THAT(shapes("cp.async.bulk.wait_group 0;"), ElementsAre());
  EXPECT_THAT(shapes("teleport.global [%rd1];"), ElementsAre("global load 0/1"));
}

}  // namespace
}  // namespace wideload::ptx

#include "compiler/codegen/a64/a64_assembler.h"
#include "tests/compiler/a64/disassembly.h"

// Every form of instruction that the back end emits. An emulator would run many wrong ones without complaint,
// the barriers above all.
namespace demi::codegen::a64 {
namespace {

using enum MachineType;
using enum MemoryOrder;

constexpr Reg r0 = lir::generalRegister(0);
constexpr Reg r1 = lir::generalRegister(1);
constexpr Reg r2 = lir::generalRegister(2);
constexpr Reg r3 = lir::generalRegister(3);
constexpr Reg f0 = lir::floatingRegister(0);
constexpr Reg f1 = lir::floatingRegister(1);
constexpr Reg f2 = lir::floatingRegister(2);
constexpr Address kAtR1{.base = r1};

std::string listing(FunctionRef<void(Assembler&, CodeLabel)> body, bool hasAtomics = true,
                    Reach reach = Reach::Near) {
  A64Assembler as(hasAtomics, reach);
  const CodeLabel start = as.newLabel();
  as.bind(start);
  body(as, start);
  const uint32_t size = as.offset();
  as.finish();
  return disassemble(std::span<const uint8_t>(as.takeCode().bytes).first(size));
}

#define EMITS(expected, code, ...)                                                                           \
  CHECK(listing([](Assembler& as, [[maybe_unused]] CodeLabel start) { code; } __VA_OPT__(, ) __VA_ARGS__) == \
        (expected))

Source modified(Reg reg, Op modifier, int64_t amount) {
  Source source = reg;
  source.modifier = modifier;
  source.bits = amount;
  return source;
}

constexpr std::array kWidths{JavaType::Boolean, JavaType::Byte, JavaType::Char,
                             JavaType::Short,   JavaType::Int,  JavaType::Long};
constexpr std::array kSizes{JavaType::Boolean, JavaType::Char, JavaType::Int, JavaType::Long};

// clang-format off
TEST_CASE("AArch64 moves and constants") {
  EMITS("mov w0, w1; mov x0, x1; fmov s0, s1; fmov d0, d1; fmov s0, w1; fmov x0, d1",
        as.move(Int32, r0, r1); as.move(Int64, r0, r1); as.move(Float32, f0, f1); as.move(Float64, f0, f1);
        as.move(Float32, f0, r1); as.move(Float64, r0, f1));
  EMITS("mov w0, #0x0; mov w0, #0xfffffffe; mov w0, #0x5678; movk w0, #0x1234, lsl #16; "
        "mov x0, #0xfffffffffffffffe; mov x0, #0x5678; movk x0, #0x1234, lsl #16; "
        "movk x0, #0x7f00, lsl #32; mov x0, #0xff00ff00ff00ff",
        as.loadConstant(Int32, r0, 0); as.loadConstant(Int32, r0, -2); as.loadConstant(Int32, r0, 0x12345678);
        as.loadConstant(Int64, r0, -2); as.loadConstant(Int64, r0, 0x7f0012345678);
        as.loadConstant(Int64, r0, 0x00ff00ff00ff00ff));
  EMITS("fmov d0, xzr; fmov s0, #1.000000000000000000e+00; fmov d0, #-2.500000000000000000e+00; "
        "ldr d0, 0x10",
        as.loadConstant(Float64, f0, 0); as.loadConstant(Float32, f0, 0x3f800000);
        as.loadConstant(Float64, f0, std::bit_cast<int64_t>(-2.5)); as.loadConstant(Float64, f0, 1));
  EMITS("ldr w0, 0x0; adr x0, 0x0",
        as.loadOop(r0, 0); as.loadLabel(r0, start));
  EMITS("b 0x8; udf #0; adr x16, 0x8; ldrsw x0, 0x4; ldr w0, [x16, x0]; mov w17, #0x1; fmov s0, w17",
        as.loadOop(r0, 0); as.loadConstant(Float32, f0, 1), true, Reach::Far);
}

TEST_CASE("AArch64 vectors") {
  using enum JavaType;
  EMITS("ldr h0, [x1]; ldr s0, [x1]; ldr d0, [x1]; ldr q0, [x1, #16]; add x16, x1, x2, lsl #2; "
        "stur q0, [x16, #20]; str q0, [x1, x2]; mov v0.16b, v1.16b",
        for (const uint32_t size : {2, 4, 8}) as.loadVector(size, f0, kAtR1);
        as.loadVector(16, f0, kAtR1 + 16); as.storeVector(16, {r1, 20, r2, 2}, f0);
        as.storeVector(16, {r1, 0, r2, 0}, f0); as.moveVector(f0, f1));
  EMITS("dup v0.16b, w1; dup v0.2d, x1; dup v0.4s, v1.s[0]; ext v0.16b, v1.16b, v1.16b, #8",
        as.broadcast({Byte, 16}, f0, r1); as.broadcast({Long, 2}, f0, r1); as.broadcast({Float, 4}, f0, f1);
        as.upperHalf(16, f0, f1));
  EMITS("umin v0.8h, v1.8h, v1.8h; fmax v0.2d, v1.2d, v1.2d; eor v0.16b, v1.16b, v1.16b; sshr v0.4s, v1.4s, #3; "
        "neg v2.2d, v1.2d; ushl v0.2d, v1.2d, v2.2d",
        as.lanewise({Char, 8, Op::Minimum}, f0, {f1, f1}, f2); as.lanewise({Double, 2, Op::Maximum}, f0, {f1, f1}, f2);
        as.lanewise({Int, 4, Op::Xor}, f0, {f1, f1}, f2); as.lanewise({Int, 4, Op::ShiftRight}, f0, {f1, 3}, f2);
        as.lanewise({Long, 2, Op::ShiftRightUnsigned}, f0, {f1, f1}, f2));
  EMITS("uxtl v0.8h, v1.8b; uxtl v0.4s, v0.4h; fcvtzs v0.2d, v1.2d; sqxtn v0.2s, v0.2d",
        as.lanewise({Int, 4, Op::Convert, Boolean}, f0, {f1}, f2);
        as.lanewise({Int, 2, Op::Convert, Double}, f0, {f1}, f2));
}

TEST_CASE("AArch64 addresses") {
  EMITS("ldrb w0, [x1, #16]; ldrsb w0, [x1, #16]; ldrh w0, [x1, #16]; ldrsh w0, [x1, #16]; "
        "ldr w0, [x1, #16]; ldr x0, [x1, #16]",
        for (const JavaType type : kWidths) as.load(type, r0, kAtR1 + 16, Plain));
  EMITS("strb w0, [x1, #16]; strh w0, [x1, #16]; str w0, [x1, #16]; str x0, [x1, #16]",
        for (const JavaType type : kSizes) as.store(type, kAtR1 + 16, r0, Plain));
  EMITS("ldr s0, [x1]; str d0, [x1]; str wzr, [x1]; mov x17, #0x7; str x17, [x1]; "
        "ldur x0, [x1, #-8]; stur w0, [x1, #3]",
        as.load(JavaType::Float, f0, kAtR1, Plain); as.store(JavaType::Double, kAtR1, f0, Plain);
        as.storeInt(kAtR1, 0); as.storeWord(kAtR1, 7); as.loadWord(r0, {r1, -8}); as.storeInt({r1, 3}, r0));
  EMITS("ldr w0, [x1, x2, lsl #2]; ldr w0, [x1, x2]; add x16, x1, x2, lsl #2; ldr w0, [x16, #16]; "
        "strb w0, [x1, x2]",
        as.loadInt(r0, {r1, 0, r2, 2}); as.loadInt(r0, {r1, 0, r2, 0}); as.loadInt(r0, {r1, 16, r2, 2});
        as.store(JavaType::Byte, {r1, 0, r2, 0}, r0, Plain));
  EMITS("add x16, x1, #0x5, lsl #12; add x16, x16, #0x4; ldr w0, [x16]; mov x16, #0x5678; "
        "movk w16, #0x1234, lsl #16; sub x16, x1, x16; ldr x0, [x16, x2, lsl #3]",
        as.loadInt(r0, {r1, 0x5004}); as.loadWord(r0, {r1, -0x12345678, r2, 3}));
  EMITS("add x0, x27, x1, lsl #3; lsl x0, x1, #3; add x0, x0, #0xc; mov sp, x1; "
        "add x0, sp, x1, lsl #3",
        as.loadAddress(r0, {kHeapBase, 0, r1, 3}); as.loadAddress(r0, {Reg::None, 12, r1, 3});
        as.loadAddress(kStackPointer, kAtR1); as.loadAddress(r0, {kStackPointer, 0, r1, 3}));
  EMITS("ldr w17, [x2, #8]; str x17, [x1]; ldr w17, [x1, #4]; add w17, w17, #0x1; str w17, [x1, #4]; "
        "ldrb w17, [x1]; cbz w17, 0x0",
        as.copy(Int32, kAtR1, {r2, 8}); as.increment(kAtR1 + 4); as.branchIfByteIsZero(kAtR1, start));
}

TEST_CASE("AArch64 pairs neighbouring accesses, unless the first changes the second or a label comes between") {
  EMITS("stp x2, x3, [x1, #8]; ldp w3, w2, [x1]; ldp d0, d1, [x1]; stp d0, d1, [x1]",
        as.storeWord(kAtR1 + 8, r2); as.storeWord(kAtR1 + 16, r3); as.loadInt(r2, kAtR1 + 4);
        as.loadInt(r3, kAtR1);
        as.loadWord(f0, kAtR1); as.loadWord(f1, kAtR1 + 8); as.storeWord(kAtR1, f0);
        as.storeWord(kAtR1 + 8, f1));
  EMITS("ldr x1, [x1]; ldr x2, [x1, #8]; ldr x3, [x1, #16]",
        as.loadWord(r1, kAtR1); as.loadWord(r2, kAtR1 + 8); as.bind(as.newLabel());
        as.loadWord(r3, kAtR1 + 16));
}

TEST_CASE("AArch64 orders memory") {
  EMITS("ldarb w0, [x1]; ldarb w0, [x1]; sxtb w0, w0; ldarh w0, [x1]; ldarh w0, [x1]; sxth w0, w0; "
        "ldar w0, [x1]; ldar x0, [x1]",
        for (const JavaType type : kWidths) as.load(type, r0, kAtR1, Volatile));
  EMITS("stlrb w0, [x1]; stlrh w0, [x1]; stlr w0, [x1]; stlr x0, [x1]",
        for (const JavaType type : kSizes) as.store(type, kAtR1, r0, Volatile));
  EMITS("add x16, x1, #0x8; ldar x17, [x16]; fmov d0, x17; fmov w17, s0; stlr w17, [x1]; "
        "stlr wzr, [x1]",
        as.load(JavaType::Double, f0, kAtR1 + 8, Acquire); as.store(JavaType::Float, kAtR1, f0, Release);
        as.store(JavaType::Int, kAtR1, 0, Release));
  EMITS("dmb ishst; dmb ishld; dmb ish; dmb ish",
        for (const MemoryOrder order : {StoreStore, Acquire, Release, Volatile}) as.fence(order));
}

TEST_CASE("AArch64 atomics, with the instructions of ARMv8.1 and without") {
  EMITS("mov w0, w2; casalb w0, w3, [x1]; mov w0, w2; casalh w0, w3, [x1]; mov w0, w2; "
        "casal w0, w3, [x1]; mov x0, x2; casal x0, x3, [x1]",
        for (const JavaType type : kSizes) as.compareAndExchange(type, r0, kAtR1, r2, r3));
  EMITS("swpalb w3, w0, [x1]; swpalh w3, w0, [x1]; swpal w3, w0, [x1]; swpal x3, x0, [x1]",
        for (const JavaType type : kSizes) as.exchange(type, r0, kAtR1, r3));
  EMITS("ldaddalb w3, w0, [x1]; ldaddalh w3, w0, [x1]; ldaddal w3, w0, [x1]; ldaddal x3, x0, [x1]",
        for (const JavaType type : kSizes) as.fetchAndAdd(type, r0, kAtR1, r3));
  EMITS("mov w17, w2; casal w17, w3, [x1]; cmp w17, w2; b.ne 0x0; mov w17, w2; casl w17, w3, [x1]; "
        "cmp w17, w2; b.ne 0x0",
        as.compareAndSwap(kAtR1, r2, r3, Acquire, start); as.compareAndSwap(kAtR1, r2, r3, Release, start));
  EMITS("ldaxrb w0, [x1]; cmp w0, w2, uxtb; b.ne 0x14; stlxrb w17, w3, [x1]; cbnz w17, 0x0; "
        "ldaxrh w0, [x1]; cmp w0, w2, uxth; b.ne 0x28; stlxrh w17, w3, [x1]; cbnz w17, 0x14; "
        "ldaxr w0, [x1]; cmp w0, w2; b.ne 0x3c; stlxr w17, w3, [x1]; cbnz w17, 0x28; ldaxr x0, [x1]; "
        "cmp x0, x2; b.ne 0x50; stlxr w17, x3, [x1]; cbnz w17, 0x3c",
        for (const JavaType type : kSizes) as.compareAndExchange(type, r0, kAtR1, r2, r3), false);
  EMITS("ldaxr w0, [x1]; stlxr w17, w3, [x1]; cbnz w17, 0x0; ldaxr x0, [x1]; add x15, x0, x3; "
        "stlxr w17, x15, [x1]; cbnz w17, 0xc",
        as.exchange(JavaType::Int, r0, kAtR1, r3); as.fetchAndAdd(JavaType::Long, r0, kAtR1, r3), false);
  EMITS("ldaxr w17, [x1]; cmp w17, w2; b.ne 0x0; stlxr w17, w3, [x1]; cbnz w17, 0x0",
        as.compareAndSwap(kAtR1, r2, r3, Acquire, start), false);
}

TEST_CASE("AArch64 arithmetic") {
  EMITS("add x0, x1, x2; sub x0, x1, x2; mul x0, x1, x2; smulh x0, x1, x2; sdiv x0, x1, x2; "
        "sdiv x16, x1, x2; msub x0, x16, x2, x1; and x0, x1, x2; orr x0, x1, x2; eor x0, x1, x2; "
        "lsl x0, x1, x2; asr x0, x1, x2; lsr x0, x1, x2; ror x0, x1, x2",
        for (auto op = Op::Add; op <= Op::RotateRight; op = Op(std::to_underlying(op) + 1))
          as.binary(op, Int64, r0, r1, r2));
  EMITS("and w0, w1, #0xfffffffc; orr w0, w1, #0xfffffffc; eor w0, w1, #0xfffffffc; lsl w0, w1, #28; "
        "asr w0, w1, #28; lsr w0, w1, #28; ror w0, w1, #28",
        for (auto op = Op::And; op <= Op::RotateRight; op = Op(std::to_underlying(op) + 1))
          as.binary(op, Int32, r0, r1, -4));
  EMITS("sub w0, w1, #0x1; sub x0, x1, #0x5, lsl #12; mvn w0, w1; add w0, w1, w1, lsl #3; "
        "mov w17, #0x1001; add w0, w1, w17",
        as.binary(Op::Add, Int32, r0, r1, -1); as.binary(Op::Subtract, Int64, r0, r1, 0x5000);
        as.binary(Op::Xor, Int32, r0, r1, -1); as.binary(Op::Multiply, Int32, r0, r1, 9);
        as.binary(Op::Add, Int32, r0, r1, 0x1001));
  EMITS("add x0, x1, w2, sxtw; sub w0, w1, w2, asr #31; eor x0, x1, x2, lsr #33; "
        "orr w0, w1, w2, lsl #8",
        as.binary(Op::Add, Int64, r0, r1, modified(r2, Op::Convert, 0));
        as.binary(Op::Subtract, Int32, r0, r1, modified(r2, Op::ShiftRight, 31));
        as.binary(Op::Xor, Int64, r0, r1, modified(r2, Op::ShiftRightUnsigned, 33));
        as.binary(Op::Or, Int32, r0, r1, modified(r2, Op::ShiftLeft, 8)));
  EMITS("madd w0, w1, w2, w3; msub x0, x1, x2, x3; fmadd d0, d1, d2, d0",
        as.multiplyAdd(Op::Add, Int32, r0, r1, r2, r3); as.multiplyAdd(Op::Subtract, Int64, r0, r1, r2, r3);
        as.multiplyAdd(Op::Add, Float64, f0, f1, f2, f0));
  EMITS("neg x0, x1; fmov d31, x1; cnt v31.8b, v31.8b; addv b31, v31.8b; fmov w0, s31; clz x0, x1; "
        "rbit x0, x1; clz x0, x0; rev x0, x1",
        for (const Op op : {Op::Negate, Op::BitCount, Op::LeadingZeros, Op::TrailingZeros, Op::ReverseBytes}) as.unary(op, Int64, r0, r1));
  EMITS("fadd d0, d1, d2; fsub d0, d1, d2; fmul d0, d1, d2; fdiv d0, d1, d2",
        for (const Op op : {Op::Add, Op::Subtract, Op::Multiply, Op::Divide})
          as.binary(op, Float64, f0, f1, f2));
  EMITS("fneg s0, s1; fabs s0, s1; fsqrt s0, s1; frintm s0, s1; frintp s0, s1; frintn s0, s1",
        for (auto op = Op::Negate; op <= Op::RoundToEven; op = Op(std::to_underlying(op) + 1))
          as.unary(op, Float32, f0, f1));
  EMITS("sxtw x0, w1; mov w0, w0; scvtf d0, w1; fcvtzs x0, s1; fcvt s0, d1",
        as.convert(Int64, r0, Int32, r1); as.convert(Int32, r0, Int64, r0);
        as.convert(Float64, f0, Int32, r1);
        as.convert(Int64, r0, Float32, f1); as.convert(Float32, f0, Float64, f1));
  EMITS("uxtb w0, w1; sxtb w0, w1; uxth w0, w1; sxth w0, w1",
        for (const JavaType type : std::span(kWidths).first(4)) as.narrow(type, r0, r1));
}

TEST_CASE("AArch64 comparisons and control") {
  using enum ConditionCode;
  EMITS("cmp w1, #0x5; cset w0, cc; cmn x1, #0x5; csel x0, x2, x3, lt; tst w1, #0xf0; cset w0, eq; "
        "tst x1, x2; cset w0, ne",
        as.setIf({Below, Int32, r1, 5}, r0); as.select({Less, Int64, r1, -5}, Int64, r0, r2, r3);
        as.setIf({Equal, Int32, r1, 0xf0, true}, r0); as.setIf({NotEqual, Int64, r1, r2, true}, r0));
  EMITS("fcmp d1, d2; cset w0, ne; cneg w0, w0, lt; fcmp s1, #0.0; cset w0, mi",
        as.compareThreeWay(Float64, r0, f1, f2, -1); as.setIf({Less, Float32, f1, 0}, r0));
  EMITS("cbz w0, 0x0; cbnz x0, 0x0; tbnz w0, #31, 0x0; tbz x0, #40, 0x0; ldr x17, [x1]; cmp sp, x17; "
        "b.cc 0x0",
        as.branchOnInts(Equal, r0, 0, start); as.branchOnWords(NotEqual, r0, 0, start);
        as.branchOnInts(Less, r0, 0, start);
        as.branch({Equal, Int64, r0, int64_t{1} << 40, true}, start);
        as.branchOnWords(Below, kStackPointer, kAtR1, start));
  EMITS("cmp w0, #0x0; b.lt 0x0",
        as.branchOnInts(Less, r0, 0, start), true, Reach::Medium);
  EMITS("cmp w0, w1; b.le 0xc; b 0x0; adr x15, 0x18; add x15, x15, x0, lsl #2; br x15; b 0x0",
        as.branchOnInts(Greater, r0, r1, start);
        as.jumpThroughTable(r0, std::array{start}), true, Reach::Far);
  EMITS("adr x15, 0x20; ldrsw x0, [x15, x0, lsl #2]; add x15, x15, x0; br x15; br x0; blr x0; "
        "ldr x16, [x1]; blr x16",
        as.jumpThroughTable(r0, std::array{start}); as.jump(r0); as.call(r0); as.call(kAtR1));
  EMITS("bl 0x8; b 0x8",
        as.callStub(std::bit_cast<const void*>(0x1000L)); as.jumpToStub(std::bit_cast<const void*>(0x1000L)));
  EMITS("sub sp, sp, #0x20; str x30, [sp, #24]; ldr x30, [sp, #24]; add sp, sp, #0x20; mov x30, x0; "
        "ret",
        as.enterFrame(32); as.leaveFrame(32); as.setReturnAddress(r0); as.ret());
  EMITS("sub sp, sp, #0x3, lsl #12; sub sp, sp, #0xff0; str x30, [sp, #16360]",
        as.enterFrame(0x3ff0));
}
// clang-format on

#undef EMITS

}  // namespace
}  // namespace demi::codegen::a64

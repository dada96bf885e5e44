#include "compiler/codegen/assembler.h"

#include <doctest/doctest.h>
#include <sys/mman.h>

#include <cmath>

#include "compiler/codegen/cpu.h"
#include "compiler/codegen/target.h"
#include "core/base/flags.h"
#include "core/model/arithmetic.h"
#include "core/model/slot.h"

// Runs what this CPU's assembler emits, with its operands in every arrangement, against Java's arithmetic.
namespace demi::codegen {
namespace {

// This machine's, and one with none of the extensions that code may use.
std::array<Cpu, 2> testedCpus() {
  return {Cpu(Flags{}), Cpu(Flags{.UseAVX = 0, .UseBMI2Instructions = false, .UseLSE = false})};
}

// A function of a block of words, which is in the thread's register.
class Snippet : Pinned {
 public:
  std::array<Slot, 8> words{};

  explicit Snippet(FunctionRef<void(Assembler&)> body, const Cpu& cpu = Cpu(Flags{})) {
    constexpr uint32_t kFrame = 32;
    const TargetMachine& target = hostTarget();
    for (std::unique_ptr<Assembler> as = cpu.newAssembler(); as != nullptr;) {
      as->enterFrame(kFrame);
      as->storeWord(target.onStack(0), target.thread);
      as->moveWord(target.thread, target.generalArguments[0]);
      body(*as);
      as->loadWord(target.thread, target.onStack(0));
      as->leaveFrame(kFrame);
      as->ret();
      as->finish();
      std::unique_ptr<Assembler> better = as->secondPass(true);
      if (better == nullptr) install(as->takeCode().bytes);
      as = std::move(better);
    }
  }
  ~Snippet() { munmap(code_, size_); }

  static Address word(size_t index) { return hostTarget().inThread(index * sizeof(Slot)); }

  // The inputs go to words 1 and up, and the result comes from word 0.
  template <class Result, class... Inputs>
  Result run(Inputs... inputs) {
    size_t next = 1;
    ((words[next++] = Slot::of(inputs)), ...);
    std::bit_cast<void (*)(Slot*)>(code_)(words.data());
    if constexpr (std::is_same_v<Result, int32_t>) REQUIRE(words[0].bits <= UINT32_MAX);
    return words[0].as<Result>();
  }

 private:
  void install(const std::vector<uint8_t>& bytes) {
    size_ = bytes.size();
    code_ =
        static_cast<char*>(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::memcpy(code_, bytes.data(), size_);
    REQUIRE(mprotect(code_, size_, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(code_, code_ + size_);
  }

  char* code_ = nullptr;
  size_t size_ = 0;
};

template <class T>
constexpr MachineType kMachineType =
    std::is_integral_v<T> ? (sizeof(T) == 4 ? MachineType::Int32 : MachineType::Int64)
                          : (sizeof(T) == 4 ? MachineType::Float32 : MachineType::Float64);

template <class T>
std::vector<T> edgeCases() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    return {0,
            1,
            -1,
            3,
            -9,
            33,
            255,
            0xffff,
            0x5000,
            0x12345,
            T(0xffffffff),
            T(0x123456789abcdef),
            Limits::min(),
            Limits::max()};
  } else {
    return {0, -T{0}, 1, T(-2.5), T(0.1), T(3e9), T(-1e19), Limits::infinity(), Limits::quiet_NaN()};
  }
}

template <class T>
int64_t constantBits(T value) {
  return sizeof(T) == 4 ? Slot::of(value).template as<int32_t>() : Slot::of(value).template as<int64_t>();
}

template <class T>
bool isSameValue(T a, T b) {
  return constantBits(a) == constantBits(b) || (std::isnan(a) && std::isnan(b));
}

// On x86-64 these are the three that some instructions insist on.
template <class T>
Reg testRegister(uint32_t number) {
  return std::is_integral_v<T> ? lir::generalRegister(number) : lir::floatingRegister(number);
}

template <class T>
void loadInput(Assembler& as, Reg to, size_t word) {
  as.load(storageOf(kMachineType<T>), to, Snippet::word(word), MemoryOrder::Plain);
}

template <class T>
T expectedOf(Op op, T a, T b) {
  if (op == Op::Add) return java::add(a, b);
  if (op == Op::Subtract) return java::subtract(a, b);
  if (op == Op::Multiply) return java::multiply(a, b);
  if (op == Op::Divide) return java::divide(a, b);
  if constexpr (std::is_integral_v<T>) {
    const auto count = static_cast<int32_t>(b);
    if (op == Op::MultiplyHigh) return static_cast<T>(__int128_t{a} * b >> 64);
    if (op == Op::Remainder) return java::remainder(a, b);
    if (op == Op::And) return a & b;
    if (op == Op::Or) return a | b;
    if (op == Op::Xor) return a ^ b;
    if (op == Op::ShiftLeft) return java::shiftLeft(a, count);
    if (op == Op::ShiftRight) return java::shiftRight(a, count);
    if (op == Op::ShiftRightUnsigned) return java::shiftRightUnsigned(a, count);
    return std::rotr(std::make_unsigned_t<T>(a), java::shiftCount<T>(count));
  }
  return 0;
}

template <class T>
void checkBinary(Op op, Reg to, Source right, const std::vector<T>& rights) {
  const Reg left = testRegister<T>(0);
  for (const Cpu& cpu : testedCpus()) {
    Snippet code(
        [&](Assembler& as) {
          loadInput<T>(as, left, 1);
          if (right.isRegister()) loadInput<T>(as, right.reg, 2);
          as.binary(op, kMachineType<T>, to, left, right);
          as.storeWord(Snippet::word(0), to);
        },
        cpu);
    for (const T b : rights) {
      if (std::is_integral_v<T> && b == 0 && (op == Op::Divide || op == Op::Remainder)) continue;
      const T operand = right.isModified() ? expectedOf<T>(right.modifier, b, right.bits) : b;
      for (const T a : edgeCases<T>()) {
        if (!isSameValue(code.run<T>(a, b), expectedOf(op, a, operand)))
          FAIL(ir::infoOf(op).name, " ", a, " ", b);
      }
    }
  }
}

TEST_CASE_TEMPLATE("binary operations", T, int32_t, int64_t, float, double) {
  const TargetMachine& target = hostTarget();
  for (auto op = Op::Add; op <= Op::RotateRight; op = Op(std::to_underlying(op) + 1)) {
    if (op == Op::MultiplyHigh ? !std::is_same_v<T, int64_t> : !std::is_integral_v<T> && op > Op::Divide)
      continue;
    for (const Reg to : {testRegister<T>(0), testRegister<T>(1), testRegister<T>(2)}) {
      checkBinary<T>(op, to, testRegister<T>(1), edgeCases<T>());
      checkBinary<T>(op, to, testRegister<T>(2), edgeCases<T>());
      const bool takesMemory =
          !std::is_integral_v<T> || (op <= Op::Xor && (op <= Op::Multiply || op >= Op::And));
      if (takesMemory) checkBinary<T>(op, to, Snippet::word(2), edgeCases<T>());
      for (const T b : edgeCases<T>()) {
        if (takesMemory || op >= Op::ShiftLeft) checkBinary<T>(op, to, constantBits(b), {b});
      }
      for (const Op shift : {Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightUnsigned}) {
        Source shifted = testRegister<T>(1);
        shifted.modifier = shift;
        shifted.bits = 3;
        if (std::is_integral_v<T> && target.canModify(op, shift, 3))
          checkBinary<T>(op, to, shifted, edgeCases<T>());
      }
    }
  }
}

template <class T>
bool holds(ConditionCode condition, T a, T b) {
  using enum ConditionCode;
  if (condition >= Below) {
    if constexpr (std::is_integral_v<T>) {
      a ^= std::numeric_limits<T>::min();
      b ^= std::numeric_limits<T>::min();
    }
    if (std::isnan(a) || std::isnan(b)) return true;
    condition = ConditionCode(std::to_underlying(condition) - 4);
  }
  const std::array answers{a == b, a != b, a<b, a >= b, a> b, a <= b};
  return answers[std::to_underlying(condition)];
}

// Word 0 gets the answers of a branch, of setIf and of select, in three bits.
template <class T>
void checkComparison(const Comparison& comparison, const std::vector<T>& rights) {
  const Reg answers = hostTarget().generalArguments[4];
  const Reg bit = hostTarget().generalArguments[5];
  for (const Cpu& cpu : testedCpus()) {
    Snippet code(
        [&](Assembler& as) {
          const CodeLabel taken = as.newLabel();
          loadInput<T>(as, comparison.left.reg, 1);
          if (comparison.right.isRegister()) loadInput<T>(as, comparison.right.reg, 2);
          as.setIf(comparison, answers);
          as.branch(!comparison, taken);
          as.binary(Op::Or, MachineType::Int32, answers, answers, 2);
          as.bind(taken);
          as.binary(Op::Or, MachineType::Int32, bit, answers, 4);
          as.select(comparison, MachineType::Int32, bit, bit, answers);
          as.storeWord(Snippet::word(0), bit);
        },
        cpu);
    for (const T b : rights) {
      for (const T a : edgeCases<T>()) {
        const bool expected = comparison.isMask ? holds<T>(comparison.condition, expectedOf(Op::And, a, b), 0)
                                                : holds(comparison.condition, a, b);
        if (code.run<int32_t>(a, b) != (expected ? 7 : 0)) FAIL(int(comparison.condition), " ", a, " ", b);
      }
    }
  }
}

TEST_CASE_TEMPLATE("comparisons", T, int32_t, int64_t, float, double) {
  const Reg left = testRegister<T>(0);
  const Reg right = testRegister<T>(1);
  for (int code = 0; code <= std::to_underlying(ConditionCode::BelowEqual); ++code) {
    for (const bool isMask : {false, true}) {
      if (isMask && (!std::is_integral_v<T> || ConditionCode(code) > ConditionCode::NotEqual)) continue;
      const auto with = [&](Source other) {
        return Comparison{ConditionCode(code), kMachineType<T>, left, other, isMask};
      };
      checkComparison<T>(with(right), edgeCases<T>());
      checkComparison<T>(with(Snippet::word(2)), edgeCases<T>());
      for (const T b : edgeCases<T>()) checkComparison<T>(with(constantBits(b)), {b});
    }
  }
  for (const int32_t ifUnordered : {-1, 1}) {
    Snippet code([&](Assembler& as) {
      loadInput<T>(as, left, 1);
      loadInput<T>(as, right, 2);
      as.compareThreeWay(kMachineType<T>, testRegister<int>(0), left, right, ifUnordered);
      as.storeWord(Snippet::word(0), testRegister<int>(0));
    });
    for (const T a : edgeCases<T>()) {
      for (const T b : edgeCases<T>()) REQUIRE(code.run<int32_t>(a, b) == java::compare(a, b, ifUnordered));
    }
  }
}

template <class To, class From>
void checkUnary(FunctionRef<void(Assembler&, Reg, Reg)> emit, FunctionRef<To(From)> expected) {
  for (const Cpu& cpu : testedCpus()) {
    for (const Reg to : {testRegister<To>(0), testRegister<To>(1)}) {
      Snippet code(
          [&](Assembler& as) {
            loadInput<From>(as, testRegister<From>(0), 1);
            emit(as, to, testRegister<From>(0));
            as.storeWord(Snippet::word(0), to);
          },
          cpu);
      for (const From a : edgeCases<From>()) {
        if (!isSameValue(code.run<To>(a), expected(a))) FAIL("wrong for ", a);
      }
    }
  }
}

template <class To, class From>
void checkConversion() {
  if constexpr (!std::is_same_v<To, From>) {
    checkUnary<To, From>(
        [](Assembler& as, Reg to, Reg from) { as.convert(kMachineType<To>, to, kMachineType<From>, from); },
        [](From a) { return java::convert<To>(a); });
  }
}

TEST_CASE_TEMPLATE("unary operations, conversions and constants", T, int32_t, int64_t, float, double) {
  const auto check = [](Op op, auto expected) {
    CAPTURE(ir::infoOf(op).name);
    if (!Cpu(Flags{}).supports(op)) return;
    checkUnary<decltype(expected(T{})), T>(
        [&](Assembler& as, Reg to, Reg from) { as.unary(op, kMachineType<T>, to, from); }, expected);
  };
  check(Op::Negate, [](T a) { return java::negate(a); });
  if constexpr (std::is_integral_v<T>) {
    using Bits = std::make_unsigned_t<T>;
    check(Op::BitCount, [](T a) { return std::popcount(Bits(a)); });
    check(Op::LeadingZeros, [](T a) { return std::countl_zero(Bits(a)); });
    check(Op::TrailingZeros, [](T a) { return std::countr_zero(Bits(a)); });
    check(Op::ReverseBytes, [](T a) { return std::byteswap(a); });
  } else {
    check(Op::Abs, [](T a) { return std::fabs(a); });
    check(Op::SquareRoot, [](T a) { return std::sqrt(a); });
    check(Op::Floor, [](T a) { return std::floor(a); });
    check(Op::Ceiling, [](T a) { return std::ceil(a); });
    check(Op::RoundToEven, [](T a) { return std::nearbyint(a); });
  }
  checkConversion<int32_t, T>();
  checkConversion<int64_t, T>();
  checkConversion<float, T>();
  checkConversion<double, T>();
  for (const T value : edgeCases<T>()) {
    checkUnary<T, T>([&](Assembler& as, Reg to,
                         Reg /*from*/) { as.loadConstant(kMachineType<T>, to, constantBits(value)); },
                     [&](T /*a*/) { return value; });
  }
}

TEST_CASE("a constant is loaded whole, whichever of its quarters are all zeros or all ones") {
  constexpr std::array<uint64_t, 3> kQuarters{0, 0xffff, 0x9234};
  for (uint32_t choice = 0; choice < 81; ++choice) {
    uint64_t bits = 0;
    for (uint32_t rest = choice, i = 0; i < 4; ++i, rest /= 3) bits = bits << 16 | kQuarters[rest % 3];
    Snippet code([&](Assembler& as) {
      as.loadConstant(MachineType::Int64, testRegister<int>(0), static_cast<int64_t>(bits));
      as.storeWord(Snippet::word(0), testRegister<int>(0));
    });
    REQUIRE(code.run<uint64_t>() == bits);
  }
}

TEST_CASE("loads and stores of every width and order reach any address") {
  constexpr int64_t kPattern = static_cast<int64_t>(0x8182838485868788);
  const std::array<std::pair<JavaType, uint64_t>, 6> kLoaded{{{JavaType::Boolean, 0x88},
                                                              {JavaType::Byte, 0xffffff88},
                                                              {JavaType::Char, 0x8788},
                                                              {JavaType::Short, 0xffff8788},
                                                              {JavaType::Int, 0x85868788},
                                                              {JavaType::Long, kPattern}}};
  const Reg base = testRegister<int>(0);
  const Reg index = testRegister<int>(1);
  const Reg value = testRegister<int>(2);
  for (const auto& [type, expected] : kLoaded) {
    for (const int32_t offset : {0, 3, 16, -8, -300, 4096, 40000, 0x12345678, -0x7ffff000}) {
      for (const int shift : {-1, 0, 2, 3}) {
        for (const MemoryOrder order : {MemoryOrder::Plain, MemoryOrder::Volatile}) {
          const Address address{base, offset, shift < 0 ? Reg::None : index, uint8_t(std::max(shift, 0))};
          Snippet code([&](Assembler& as) {
            as.loadWord(base, Snippet::word(1));
            as.loadConstant(MachineType::Int64, index, 5);
            as.loadConstant(MachineType::Int64, value, kPattern);
            as.store(type, address, shift == 2 ? Source(kPattern) : value, order);
            as.load(type, value, address, order);
            as.storeWord(Snippet::word(0), value);
          });
          const int64_t start =
              std::bit_cast<int64_t>(&code.words[4]) - offset - (shift < 0 ? 0 : 5 << shift);
          REQUIRE(code.run<uint64_t>(start) == expected);
          REQUIRE(code.words[4].bits == (kPattern & (UINT64_MAX >> (64 - (8 << sizeShiftOf(type))))));
        }
      }
    }
  }
}

TEST_CASE("atomic updates give the old value, widened") {
  const Reg result = testRegister<int>(1);
  const Reg value = testRegister<int>(2);
  const Reg expected = hostTarget().generalArguments[4];
  for (const JavaType type : {JavaType::Byte, JavaType::Short, JavaType::Int, JavaType::Long}) {
    const auto run = [&](Op op, int64_t guess) {
      Snippet code([&](Assembler& as) {
        as.loadConstant(machineTypeOf(type), value, 5);
        as.loadConstant(machineTypeOf(type), expected, guess);
        if (op == Op::Exchange) as.exchange(type, result, Snippet::word(1), value);
        if (op == Op::FetchAndAdd) as.fetchAndAdd(type, result, Snippet::word(1), value);
        if (op == Op::CompareAndExchange)
          as.compareAndExchange(type, result, Snippet::word(1), expected, value);
        as.storeWord(Snippet::word(0), result);
      });
      CHECK(code.run<uint64_t>(int64_t{-2}) == (type == JavaType::Long ? uint64_t(-2) : uint32_t(-2)));
      return code.words[1].as<int8_t>();
    };
    CHECK(run(Op::Exchange, 0) == 5);
    CHECK(run(Op::FetchAndAdd, 0) == 3);
    CHECK(run(Op::CompareAndExchange, -2) == 5);
    CHECK(run(Op::CompareAndExchange, 7) == -2);
  }
}

TEST_CASE("branches and jump tables reach near and far") {
  const Reg key = testRegister<int>(0);
  const Reg sum = testRegister<int>(1);
  for (const int32_t filler : {1, 30, 50, 10'000, 300'000}) {
    Snippet code([&](Assembler& as) {
      const std::array targets{as.newLabel(), as.newLabel()};
      const CodeLabel done = as.newLabel();
      as.loadInt(key, Snippet::word(1));
      as.loadConstant(MachineType::Int64, sum, 0);
      as.branch({ConditionCode::NotEqual, MachineType::Int32, key, 2, true}, done);
      as.branchOnInts(ConditionCode::Greater, key, 2, done);
      as.jumpThroughTable(key, targets);
      as.alignLoop();
      as.bind(targets[0]);
      for (int32_t i = 0; i < filler; ++i) as.binary(Op::Add, MachineType::Int32, sum, sum, 1);
      as.bind(targets[1]);
      as.binary(Op::Add, MachineType::Int32, sum, sum, 7);
      as.bind(done);
      as.storeWord(Snippet::word(0), sum);
    });
    CHECK(code.run<int32_t>(0) == filler + 7);
    CHECK(code.run<int32_t>(1) == 7);
    CHECK(code.run<int32_t>(2) == 0);
    CHECK(code.run<int32_t>(4) == 0);
  }
}

}  // namespace
}  // namespace demi::codegen

#include "runtime/interpreter/interpreter.h"

#include <doctest/doctest.h>

#include "runtime/interpreter/frame_maps.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "tests/runtime/loader/unbooted_vm.h"

namespace demi {
namespace {

// Runs the methods of a class T in the interpreter. There is no JIT: it only notes what one would be told.
class InterpretingVm final : public UnbootedVm, HotCodeListener {
 public:
  explicit InterpretingVm(const std::string& members) : loader_(newLoader(toyClass("T") + members)) {
    parts_.hotCodeListener = this;
    initializeClass(thread(), load(loader_, "T"));
  }

  template <class Result = void, class... Arguments>
  Result run(std::string_view name, const Arguments&... arguments) {
    Method& method = *std::ranges::find(load(loader_, "T").methods, name, &Method::name);
    return demi::call<Result>(thread(), method, arguments...);
  }

  static constexpr uint32_t kNoticeInterval = 100;
  std::vector<uint32_t> noticedCalls;
  std::vector<uint32_t> noticedLoops;  // by their bci

 private:
  Slot runOwnMethod(Method& method, const Slot* arguments) override {
    Slot* slots = freeSlots(thread());
    std::copy_n(arguments, method.argumentSlots, slots);
    return interpret(thread(), method, slots);
  }
  void visitStack(ExecutionStack& stack, const RootScanner& scan) override {
    const auto visit = [&](Ref& root) { scan(root); };
    std::vector<bool> mapped;
    InterpreterRoots roots(stack.interpreterBase, mapped, visit);
    for (InterpreterFrame* frame = stack.topFrame; frame != nullptr; frame = frame->caller) roots.add(*frame);
    roots.finish();
    UnbootedVm::visitStack(stack, scan);
  }

  void onInvocations(JavaThread& /*thread*/, Method& method) noexcept override {
    EventCounter& counter = method.body().invocations;
    noticedCalls.push_back(counter.count.get());
    counter.notifyAt.set(counter.count.get() + kNoticeInterval);
  }
  NMethod* onBackEdges(JavaThread& /*thread*/, InterpreterFrame& frame) noexcept override {
    noticedLoops.push_back(frame.bci());
    frame.body->backEdges.notifyAt.set(frame.body->backEdges.count.get() + kNoticeInterval);
    return nullptr;
  }
  std::optional<Slot> enterOsr(JavaThread& /*thread*/, InterpreterFrame& /*frame*/,
                               NMethod& /*code*/) noexcept override {
    DEMI_UNREACHABLE("no code was offered");
  }

  Handle loader_;
};

std::string sumBelow() {
  return toyMethod("static sum(I)J",
                   "lconst_0|lstore_1|Loop:|iinc 0 -1|iload_0|iflt "
                   "End|lload_1|iload_0|i2l|ladd|lstore_1|goto Loop|End:|lload_1|lreturn");
}

TEST_CASE("arithmetic follows Java's rules where C++ has none") {
  InterpretingVm vm(toyMethod("static divide(II)I", "iload_0|iload_1|idiv|ireturn") +
                    toyMethod("static shift(JI)J", "lload_0|iload_2|lshl|lreturn") +
                    toyMethod("static truncate(D)I", "dload_0|d2i|ireturn"));
  CHECK(vm.run<int32_t>("divide", INT32_MIN, -1) == INT32_MIN);
  CHECK(vm.thrownBy([&] { vm.run<int32_t>("divide", 1, 0); }) == "java.lang.ArithmeticException: / by zero");
  CHECK(vm.run<int64_t>("shift", int64_t{1}, 65) == 2);
  CHECK(vm.run<int32_t>("truncate", 1e300) == INT32_MAX);
  CHECK(vm.run<int32_t>("truncate", std::numeric_limits<double>::quiet_NaN()) == 0);
}

TEST_CASE("the listener hears of calls and of loops at the counts that it asks for") {
  InterpretingVm vm(sumBelow());
  for (int i = 0; i < 250; ++i) vm.run<int64_t>("sum", 0);
  CHECK(vm.noticedCalls == std::vector<uint32_t>{1, 101, 201});
  CHECK(vm.noticedLoops.empty());
  CHECK(vm.run<int64_t>("sum", 250) == 250 * 249 / 2);
  CHECK(vm.noticedLoops == std::vector<uint32_t>{2, 2, 2});
}

TEST_CASE("a quickened call site still dispatches on each receiver") {
  const auto subclass = [](std::string_view name, int answer) {
    return toyClass(name, "T") + toyMethod("public answer()I", fmt::format("bipush {}|ireturn", answer)) +
           toyMethod("public <init>()V", "aload_0|invokespecial T/<init>()V|return");
  };
  InterpretingVm vm(toyMethod("public <init>()V", "aload_0|invokespecial java/lang/Object/<init>()V|return") +
                    toyMethod("public answer()I", "iconst_0|ireturn") +
                    toyMethod("static ask(LT;)I", "aload_0|invokevirtual T/answer()I|ireturn") +
                    toyMethod("static both()I",
                              "new A|dup|invokespecial A/<init>()V|invokestatic T/ask(LT;)I|new "
                              "B|dup|invokespecial B/<init>()V|invokestatic T/ask(LT;)I|isub|ireturn") +
                    subclass("A", 50) + subclass("B", 8));
  CHECK(vm.run<int32_t>("both") == 42);
  CHECK(vm.run<int32_t>("both") == 42);
  CHECK(vm.thrownBy([&] { vm.run<int32_t>("ask", Handle()); }) == "java.lang.NullPointerException");
}

TEST_CASE("an exception pops frames and their locks until a handler's class matches") {
  InterpretingVm vm(
      toyMethod("static synchronized index(I)I", "iconst_1|newarray int|iload_0|iaload|ireturn") +
      toyMethod("static guard(I)I",
                ".catch java/lang/ArithmeticException from Try to Wrong using Wrong|.catch "
                "java/lang/IndexOutOfBoundsException from Try to Wrong using Right|Try:|iload_0|invokestatic "
                "T/index(I)I|ireturn|Wrong:|iconst_1|ireturn|Right:|iconst_2|ireturn"));
  CHECK(vm.run<int32_t>("guard", 0) == 0);
  CHECK(vm.run<int32_t>("guard", 5) == 2);
  CHECK(vm.thrownBy([&] { vm.run<int32_t>("index", 5); }) ==
        "java.lang.ArrayIndexOutOfBoundsException: Index 5 out of bounds for length 1");
  CHECK(vm.thread().stack.heldLocks().empty());
  CHECK(vm.thread().stack.topFrame == nullptr);
}

TEST_CASE("endless recursion overflows the interpreter's own stack, and leaves it empty") {
  InterpretingVm vm(toyMethod("static down()V", "invokestatic T/down()V|return"));
  CHECK(vm.thrownBy([&] { vm.run("down"); }) == "java.lang.StackOverflowError");
  CHECK(freeSlots(vm.thread()) == vm.thread().stack.interpreterBase);
}

TEST_CASE("a collection moves the references in locals and operands, and leaves numbers alone") {
  // It keeps one array in a local and one among the operands. Its argument could pass for a reference.
  InterpretingVm vm(".method static native collect()V|.end method" +
                    toyMethod("static keep(I)I",
                              "iconst_3|newarray int|astore_1|iconst_4|newarray int|invokestatic "
                              "T/collect()V|arraylength|aload_1|arraylength|imul|iload_0|iadd|ireturn"));
  CHECK(vm.thrownBy([&] { vm.run<int32_t>("keep", 0); }) ==
        "java.lang.UnsatisfiedLinkError: 'void T.collect()'");
  vm.natives["collect"] = [](JavaThread& thread, const Slot* /*arguments*/) {
    thread.vm.heap().collectYoung(thread);
    return Slot{};
  };
  const Handle young = newPrimitiveArray(vm.thread(), JavaType::Int, 1);
  const auto number = Slot::of(young.ref()).as<int32_t>();
  CHECK(vm.run<int32_t>("keep", number) == number + 12);
  CHECK(Slot::of(young.ref()).as<int32_t>() != number);
}

TEST_CASE("termination ends a loop, and runs no handler") {
  InterpretingVm vm(".method static native stop()V|.end method" +
                    toyMethod("static spin()V",
                              ".catch all from Loop to Caught using Caught|invokestatic T/stop()V|Loop:|goto "
                              "Loop|Caught:|return"));
  vm.natives["stop"] = [](JavaThread& thread, const Slot* /*arguments*/) {
    thread.vm.terminate();
    return Slot{};
  };
  CHECK(vm.thrownBy([&] { vm.run("spin"); }) == "termination");
}

}  // namespace
}  // namespace demi

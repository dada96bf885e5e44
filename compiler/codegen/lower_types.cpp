#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"
#include "compiler/codegen/stubs.h"
#include "core/model/class.h"
#include "core/model/heap_access.h"

namespace demi::codegen {
namespace {

// Class::isSubtypeOf. The two classes stay in their registers.
class SubtypeTest {
 public:
  SubtypeTest(Reg type, Reg other, const Class* known, Reg temporary)
      : type_(type), other_(other), known_(known), temporary_(temporary) {}

  static const Class* knownSupertypeOf(const ir::Node& test) {
    return test.input(1)->isConstant() ? std::bit_cast<const Class*>(test.input(1)->bits) : nullptr;
  }
  // Whether a look at one word settles it.
  static bool isSimple(const Class* known) {
    return known != nullptr && (known->displayIndex != Class::kNotInDisplay || known->isInterface());
  }

  // Emits all but the last comparison, which holds for a subtype.
  Comparison prepare(CodeEmitter& e) const {
    const Reg scratch = e.target().scratch;
    if (!isSimple(known_)) {
      findAnswer(e);
      return {ConditionCode::NotEqual, MachineType::Int64, scratch, 0};
    }
    if (known_->displayIndex != Class::kNotInDisplay) {
      return isOther(
          e, Address::of(e(type_), offsetof(Class, display) + (known_->displayIndex * sizeof(Class*))));
    }
    e.as().loadInt(scratch, Address::of(e(type_), offsetof(Class, interfaceMask)));
    e.as().binary(Op::And, MachineType::Int32, scratch, scratch, static_cast<int32_t>(known_->interfaceId));
    return isOther(e, interfaceInSlot(e));
  }

 private:
  Comparison isOther(CodeEmitter& e, Address word) const {
    return {ConditionCode::Equal, MachineType::Int64, e(other_), word};
  }

  // Scratch has the slot's index.
  Address interfaceInSlot(CodeEmitter& e) const {
    const Reg table = e(temporary_);
    e.as().loadWord(table, Address::of(e(type_), offsetof(Class, interfaceSlots)));
    e.as().loadWord(table, {.base = table, .index = e.target().scratch, .shift = 3});
    return Address::of(table, offsetof(InterfaceTable, interface));
  }

  // Leaves scratch zero for no, and not zero for yes.
  void findAnswer(CodeEmitter& e) const {
    Assembler& as = e.as();
    const Reg answer = e.target().scratch;
    const CodeLabel done = as.newLabel();
    as.load(JavaType::Boolean, answer, Address::of(e(other_), offsetof(Class, displayIndex)),
            MemoryOrder::Plain);
    as.branchOnInts(ConditionCode::Equal, answer, Class::kNotInDisplay,
                    e.defer([*this, done](CodeEmitter& slow) { searchOutsideDisplay(slow, done); }));
    as.setIf(isOther(e, {.base = e(type_), .offset = offsetof(Class, display), .index = answer, .shift = 3}),
             answer);
    as.bind(done);
  }

  void searchOutsideDisplay(CodeEmitter& e, CodeLabel done) const {
    Assembler& as = e.as();
    const Reg answer = e.target().scratch;
    as.branchOnWords(ConditionCode::Equal, e(type_), e(other_), done);
    as.loadInt(answer, Address::of(e(type_), offsetof(Class, interfaceMask)));
    as.binary(Op::And, MachineType::Int32, answer, answer,
              Address::of(e(other_), offsetof(Class, interfaceId)));
    const Comparison implements = isOther(e, interfaceInSlot(e));
    as.loadConstant(MachineType::Int64, answer, 1);
    as.branch(implements, done);
    as.storeWord(e.stackWord(0), e(type_));
    as.storeWord(e.stackWord(1), e(other_));
    as.callStub(e.stubs().isSubtype);
    as.jump(done);
  }

  Reg type_;
  Reg other_;
  const Class* known_;
  Reg temporary_;
};

}  // namespace

void Lowering::lowerClassIdOf(const Node& node) {
  const Address header = inObject(node.input(0), Object::kClassWordOffset, Role::Input);
  emit([=, id = output(node)](CodeEmitter& e) {
    e.as().loadInt(e(id), e(header));
    e.as().binary(Op::ShiftRightUnsigned, MachineType::Int32, e(id), e(id), Object::kClassIdShift);
  });
}

void Lowering::lowerClassWithId(const Node& node) {
  const Reg id = input(node.input(0));
  emit([=, type = output(node)](CodeEmitter& e) {
    e.as().loadWord(e(type), e.inTable(e.heap().classes, e(id), 3));
  });
}

// For its value if `user` is the test itself, or else for the Branch or Guard that compares it with zero.
void Lowering::lowerSubtypeTest(const Node& user, const Node& node) {
  const Class* known = SubtypeTest::knownSupertypeOf(node);
  const Reg type = input(node.input(0));
  const Reg other = input(node.input(1));
  const bool isInDisplay = known != nullptr && known->displayIndex != Class::kNotInDisplay;
  const SubtypeTest test(type, other, known, isInDisplay ? Reg::None : temporary());
  if (!SubtypeTest::isSimple(known)) reserveOutgoing(2);

  if (&user == &node) {
    emit([=, answer = output(node)](CodeEmitter& e) { e.as().setIf(test.prepare(e), e(answer)); });
    return;
  }
  const auto code = [=, decision = &user](CodeEmitter& e) {
    const Comparison isSubtype = test.prepare(e);
    e.decide(*decision, decision->condition == ConditionCode::NotEqual ? isSubtype : !isSubtype);
  };
  emit(code, {.state = user.state});
}

}  // namespace demi::codegen

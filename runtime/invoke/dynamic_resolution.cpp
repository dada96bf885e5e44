#include "runtime/invoke/dynamic_resolution.h"

#include "core/classfile/instruction.h"
#include "runtime/invoke/invoke.h"
#include "runtime/loader/resolution.h"
#include "runtime/loader/settlement.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

LinkedCall linkSite(JavaThread& thread, Class& from, const Instruction& instruction) {
  const uint16_t index = instruction.constantIndex();
  if (instruction.bytecode() == Bytecode::Invokedynamic) return linkInvokeDynamic(thread, from, index);
  return linkPolymorphicCall(thread, from, index, resolveMethod(thread, from, instruction.bytecode(), index));
}

}  // namespace

const Ref* resolveObject(JavaThread& thread, Class& from, uint16_t index) {
  notePossibleSafepoint();
  if (from.pool.tag(index) == ConstantTag::String) return resolveString(thread, from, index);
  return resolveToObject(thread, from, index, [&] {
    // A dynamic constant may be its own bootstrap argument.
    thread.checkNativeStack();
    return createInvokeConstant(thread, from, index);
  });
}

const DynamicLink& linkDynamicSite(JavaThread& thread, Method& caller, uint32_t bci) {
  notePossibleSafepoint();
  MethodBody& body = caller.body();
  if (const DynamicLink* link = body.dynamicLinkAt(bci)) return *link;
  const Instruction instruction(body.code.bytecode, bci);
  // Each invokedynamic is a site of its own.
  const uint16_t shared = instruction.bytecode() == Bytecode::Invokedynamic ? 0 : instruction.constantIndex();
  const Settlement settlement(thread, caller, bci, shared);
  LinkedCall call;
  if (settlement.attempt([&] { call = linkSite(thread, *caller.holder, instruction); })) {
    GroupState& group = GroupState::of(*caller.holder);
    // Until the group depends on the target's class, a collection could unload that.
    const SafepointStamp stamp;
    if (shared != 0) settlement.succeedWithoutValue();
    stamp.check();
    if (call.target != nullptr) group.dependOn(*call.target->holder);
    settlement.succeed([&] {
      body.dynamicLinks.set(group.arena.make<DynamicLink>(
          DynamicLink{.kind = call.kind,
                      .bci = bci,
                      .target = call.target,
                      .appendix = call.appendix ? group.addRoot(call.appendix.ref()) : nullptr,
                      .next = body.dynamicLinks.get()}));
    });
  }
  return *body.dynamicLinkAt(bci);
}

}  // namespace demi

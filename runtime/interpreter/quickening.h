#pragma once

#include "core/model/class.h"
#include "runtime/interpreter/operations.h"

namespace demi {

class SnapshotWriter;
struct MethodBody;

// A method's quickened code, made on first use.
uint32_t* quickenedCode(Method& method);

// Each of these rewrites a Slow instruction of `method`, if there is a faster operation for it.
void quickenField(Method& method, uint32_t* pc, const Field& field, bool isWrite);
void quickenWithPointer(Method& method, uint32_t* pc, Operation operation, int32_t operand,
                        const void* pointer);
void quickenConstant(uint32_t* pc, Operation operation, uint16_t index);

void relocateQuickenedCode(SnapshotWriter& out, const MethodBody& body);
// In the snapshot alone, makes each instruction that would initialize that class Slow again.
void restoreInitializationChecks(const SnapshotWriter& out, Method& method, std::string_view className);

}  // namespace demi

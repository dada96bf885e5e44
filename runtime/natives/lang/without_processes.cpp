// Stands in for runtime/natives/process/ in a build that leaves that out.
#include "runtime/natives/lang/process_table.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"

namespace demi {
namespace {

int32_t refuseChildProcess(JavaThread& thread) {
  throwNew(thread, errors::kIo, "This build of Demi has no child processes: DEMI_PROCESSES is off");
}

}  // namespace

DEMI_NATIVES(NoProcesses, "java/lang/ProcessImpl") = {
    {"init", "()V", kDoNothing},
    {"forkAndExec", "(I[B[B[BI[BI[B[IZ)I", kNative<refuseChildProcess>},
};

DEMI_NATIVES(NoChildren, "java/lang/ProcessHandleImpl") = {
    {"waitForProcessExit0", "(JZ)I", kReturn<kNotAChild>},
};

}  // namespace demi

// Figures and reports. All but the threads' stacks and the loaders' shares need no attached thread, and so
// serve a finished VM too.
#include "codecache/code_cache.h"
#include "core/base/clock.h"
#include "gc/heap.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/api/loader_shares.h"
#include "runtime/loader/class_registry.h"
#include "runtime/thread_protocol/thread_dump.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

uint64_t figureOf(Vm& vm, uint32_t figure) {
  const CodeCache& cache = vm.codeCache();
  switch (figure) {
    case DEMI_FIGURE_HEAP_USED_BYTES: return vm.heap().usedBytes();
    case DEMI_FIGURE_HEAP_COMMITTED_BYTES: return vm.heap().committedBytes();
    case DEMI_FIGURE_HEAP_MAX_BYTES: return vm.heap().maxBytes();
    case DEMI_FIGURE_COLLECTIONS: return vm.heap().collectionCount();
    case DEMI_FIGURE_COLLECTION_NANOS: return vm.heap().collectionNanos();
    case DEMI_FIGURE_CODE_CACHE_USED_BYTES: return cache.usage().used;
    case DEMI_FIGURE_CODE_CACHE_MAX_BYTES: return cache.usage().capacity;
    case DEMI_FIGURE_NMETHODS: return cache.nmethods().size();
    case DEMI_FIGURE_METADATA_BYTES: return vm.classes().metadata.used();
    default: refuse("There is no such figure");
  }
}

std::string describeHeap(Vm& vm) {
  const auto kilobytes = [&](demi_figure figure) { return figureOf(vm, figure) / kKB; };
  return fmt::format("Heap: used={}Kb committed={}Kb max={}Kb collections={} paused={:.3f}ms metadata={}Kb\n",
                     kilobytes(DEMI_FIGURE_HEAP_USED_BYTES), kilobytes(DEMI_FIGURE_HEAP_COMMITTED_BYTES),
                     kilobytes(DEMI_FIGURE_HEAP_MAX_BYTES), vm.heap().collectionCount(),
                     static_cast<double>(vm.heap().collectionNanos()) / kNanosPerMilli,
                     kilobytes(DEMI_FIGURE_METADATA_BYTES));
}

std::string reportOf(Vm& vm, uint32_t report) {
  const CodeCache& cache = vm.codeCache();
  switch (report) {
    case DEMI_REPORT_HEAP: return describeHeap(vm);
    case DEMI_REPORT_CODE_CACHE: return cache.summary();
    case DEMI_REPORT_CODE_CACHE_DETAILS: return cache.summary() + cache.details();
    case DEMI_REPORT_CODE_CACHE_JSON:
    case DEMI_REPORT_CODE_CACHE_HTML: return vm.tiering().report(report == DEMI_REPORT_CODE_CACHE_HTML);
    default: refuse("There is no such report");
  }
}

demi_error* inspectVm(demi_vm* vm, FunctionRef<void()> action) noexcept try {
  required(vm, "vm").idleThread();
  const demi_vm::Visit visit(*vm);
  vm->vm.safepoints().withoutPauses(action);
  return nullptr;
} catch (...) {
  return errorFromCaught();
}

}  // namespace
}  // namespace demi

demi_error* demi_get_figure(demi_vm* vm, demi_figure figure, uint64_t* value) {
  using namespace demi;
  return inspectVm(vm,
                   [&] { required(value, "value") = figureOf(vm->vm, loadUnaligned<uint32_t>(&figure)); });
}

demi_error* demi_get_report(demi_vm* vm, demi_report report, char** text) {
  using namespace demi;
  const auto which = loadUnaligned<uint32_t>(&report);
  const auto give = [&](const std::string& result) {
    required(text, "text");
    *text = exportText(result);
  };
  if (which == DEMI_REPORT_THREADS)
    return enterVm(vm, [&](JavaThread& thread) { give(describeThreads(thread)); });
  if (which == DEMI_REPORT_LOADERS)
    return enterVm(vm, [&](JavaThread& thread) { give(describeLoaderShares(thread)); });
  return inspectVm(vm, [&] { give(reportOf(vm->vm, which)); });
}

demi_error* demi_collect(demi_vm* vm) {
  return demi::enterVm(vm, [](demi::JavaThread& thread) { thread.vm.heap().collect(thread); });
}

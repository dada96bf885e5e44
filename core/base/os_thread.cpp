#include "core/base/os_thread.h"

#include <link.h>

#include <cerrno>
#include <csignal>
#include <span>

#include "core/base/clock.h"
#include "core/base/os_memory.h"

namespace demi {
namespace {

// The C library takes the thread-local variables of the host and its libraries out of each new stack, and
// those may be megabytes. Their room is fixed when the process starts.
size_t threadLocalBytes() {
  static const size_t kBytes = [] {
    const auto addModule = [](dl_phdr_info* module, size_t /*size*/, void* sum) {
      for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        if (segment.p_type == PT_TLS) *static_cast<size_t*>(sum) += segment.p_memsz + segment.p_align;
      }
      return 0;
    };
    size_t sum = 0;
    dl_iterate_phdr(addModule, &sum);
    return alignUp(sum, pageSize());
  }();
  return kBytes;
}

// Returns 0, or the number of an error.
int applyDescription(pthread_attr_t& attributes, const OsThread::Description& description) {
  const int error = pthread_attr_setstacksize(&attributes, description.stackSize + threadLocalBytes());
  if (error != 0 || description.runsJava) return error;
  sigset_t allSignals;
  sigfillset(&allSignals);
  return pthread_attr_setsigmask_np(&attributes, &allSignals);
}

}  // namespace

bool OsThread::create(void (*main)(void*), void* argument, const Description& description) {
  main_ = main;
  argument_ = argument;
  name_ = description.name;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t handle{};
  int error = applyDescription(attributes, description);
  if (error == 0) error = pthread_create(&handle, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  if (error == 0) {
    handle_ = handle;
  } else {
    errno = error;
  }
  return isStarted();
}

void* OsThread::run(void* self) {
  const auto& thread = *static_cast<const OsThread*>(self);
  // Naming another thread would take a descriptor and /proc.
  if (thread.name_ != nullptr) pthread_setname_np(pthread_self(), thread.name_);
  thread.main_(thread.argument_);
  return nullptr;
}

int64_t OsThread::cpuNanos() const {
  clockid_t clock{};
  return handle_ && pthread_getcpuclockid(*handle_, &clock) == 0 ? clockNanos(clock) : 0;
}

void OsThread::detach() {
  if (handle_) pthread_detach(*handle_);
  handle_.reset();
}

void OsThread::join() {
  if (handle_) pthread_join(*handle_, nullptr);
  handle_.reset();
}

}  // namespace demi

#include "core/model/handle.h"

#include "core/model/class.h"

namespace demi {

bool Handle::hasElementsOfAtLeast(size_t size) const {
  return type().isArray() && size <= size_t{1} << type().elementShift;
}

void Handle::attach(Thread* thread, Ref ref) {
  ref_ = ref;
  thread_ = ref == Ref::Null ? nullptr : thread;
  if (thread_ == nullptr) return;
  assertNotBlocking();
  newer_ = nullptr;
  older_ = thread->stack.handles;
  if (older_ != nullptr) older_->newer_ = this;
  thread->stack.handles = this;
}

void Handle::detach() {
  if (thread_ == nullptr) return;
  assertNotBlocking();
  (newer_ != nullptr ? newer_->older_ : thread_->stack.handles) = older_;
  if (older_ != nullptr) older_->newer_ = newer_;
}

}  // namespace demi

#include "core/classfile/constant_pool.h"

#include "core/base/snapshot_writer.h"

namespace demi {

void ConstantPool::relocateIn(SnapshotWriter& out) const { out.relocate(file_, offsets_); }

}  // namespace demi

#include "runtime/os/file_kind.h"

#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace demi {

FileKind fileKindOf(int descriptor) {
  constexpr unsigned kKernelLogMinor = 11;
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return FileKind::Unknown;
  switch (status.st_mode & S_IFMT) {
    case S_IFDIR: return FileKind::Folder;
    case S_IFREG:
    case S_IFBLK: return FileKind::Stored;
    case S_IFIFO: return FileKind::Pipe;
    case S_IFSOCK: return FileKind::Socket;
    default:
      return major(status.st_rdev) == MEM_MAJOR && minor(status.st_rdev) != kKernelLogMinor
                 ? FileKind::Endless
                 : FileKind::OtherStream;
  }
}

}  // namespace demi

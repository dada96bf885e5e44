#pragma once

#include <map>
#include <string>

#include "core/model/handle.h"

// Gives a VM from a snapshot this run's properties, and with them its folder, locale, time zone, environment
// and standard streams.
namespace demi {

class Instances;
class JavaThread;
struct Origin;
class SnapshotReader;
class SnapshotWriter;

// The standard streams that the boot made, as global roots. A program may have put its own in their places.
struct FirstStreams {
  const Ref* in = nullptr;
  std::array<const Ref*, 2> outAndErr{};

  // When the boot is over.
  void note(JavaThread& thread);
  // Before the pause in which they are saved, so that what they hold is not written by every VM.
  void flush(JavaThread& thread) const;
  void save(JavaThread& thread, SnapshotWriter& out) const;
  void restore(JavaThread& thread, SnapshotReader& reader);
};

// The values of a HashMap of strings, by their keys. It runs no Java code.
using PropertyMap = std::map<std::string, Handle, std::less<>>;
PropertyMap readProperties(JavaThread& thread, const Handle& map);

// Throws PendingException.
void refreshProperties(JavaThread& thread, const Origin& origin);
// The part of that which must come before a Thread object is made.
void refreshThreadIds(JavaThread& thread);

// In the pause in which a snapshot is saved: drops the copy of the options that the management beans keep.
void forgetArguments(const Instances& instances, const SnapshotWriter& out);

}  // namespace demi

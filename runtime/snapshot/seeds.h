#pragma once

#include <cstddef>
#include <span>

// No two VMs from one snapshot may draw the same random numbers. So the snapshot lists where in the heap the
// class library's generators keep their state, and each VM puts random bytes there.
namespace demi {

class Instances;
class JavaThread;
class SnapshotReader;
class SnapshotWriter;

// From the system. Throws SnapshotError.
void fillRandomly(std::span<std::byte> bytes);

void saveSeeds(JavaThread& thread, const Instances& instances, SnapshotWriter& out);
// Before any object has moved.
void restoreSeeds(JavaThread& thread, SnapshotReader& in);

// Gives Set.of and Map.of another order. Only for the boot snapshot, in which no iteration is under way.
void shuffleSets(JavaThread& thread);

}  // namespace demi

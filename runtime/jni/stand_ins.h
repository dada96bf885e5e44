#pragma once

#include <string_view>

// A stand-in is a function of Demi's that a copy of a library (see library_copies.h) gets in place of the one
// that it imports. The libraries were written to last as long as the process. With the stand-ins, they leave
// behind neither memory nor pointers to themselves when their VM is destroyed.
namespace demi {

class BareLibrary;
class LibraryCopies;

// nullptr if there is none.
void* findStandIn(std::string_view symbol);

// The stand-ins tell by their return address which VM has called. This comes before any code of `copy` runs.
void registerCopy(const LibraryCopies& owner, std::string_view name, const BareLibrary& copy);
// Frees the blocks that they have not.
void forgetCopiesOf(const LibraryCopies& owner);

}  // namespace demi

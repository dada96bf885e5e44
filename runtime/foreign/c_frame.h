#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/model/handle.h"

// A *downcall* goes from Java to a C function, and an *upcall* from C to a method handle. The JDK knows the
// platform's ABI. It breaks structs into primitives, and names the register or stack slot of each.
//
// So Demi writes no machine code for a signature. A *C frame* is an array with a word for each register that
// may carry an argument or a result, followed by the arguments on the stack. One fixed routine makes a call
// from such a frame, and another makes one from a call. The rest is C++ that copies words.
namespace demi {

class JavaThread;

// The position of a word in a C frame. The routines in c_frame.cpp have these as numbers.
enum class CPlace : uint16_t {
  FirstGeneral = 0,  // ten, by the CPU's own numbers
  FirstFloating = 10,
  Function = 18,
  ReturnBuffer = 19,
  ErrnoBuffer = 20,
  // Before it lie, in an upcall, the saved frame pointer and the return address.
  FirstOnStack = 24,
};

class CFrame {
 public:
  explicit CFrame(uint64_t* words) : words_(words) {}

  uint64_t& operator[](CPlace place) const { return words_[static_cast<size_t>(place)]; }

  // Calls the frame's function, with an even number of words on the stack. The results replace the arguments.
  void call(size_t stackWords) const;
  void clearResults() const;
  // These two move the results at `places` between the frame and a return buffer.
  void storeResults(std::span<const CPlace> places, std::byte* buffer) const;
  void loadResults(std::span<const CPlace> places, const std::byte* buffer) const;

 private:
  uint64_t* words_;
};

// No result takes more registers.
inline constexpr size_t kMostResults = 4;

// The places that an array of VMStorages names, with its nulls left out. These throw
// UnsupportedOperationException if the JDK has been told to follow another platform's ABI.
std::vector<CPlace> argumentPlacesOf(JavaThread& thread, const Handle& storages);
std::vector<CPlace> resultPlacesOf(JavaThread& thread, const Handle& storages);

// Where C puts its `index`th integer or floating-point argument. FirstOnStack if that is not a register.
CPlace placeOfScalar(size_t index, bool isFloating);

// The routine for upcalls. It is entered as a C function is, with a Trampoline's address in r10 or x16.
extern "C" void demiEnterFromC();

}  // namespace demi

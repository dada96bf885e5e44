#include "runtime/foreign/c_frame.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/bits.h"
#include "runtime/jdk/foreign.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

// Each routine begins with the instruction that marks the target of an indirect branch, which older CPUs
// skip.
#ifdef __aarch64__
asm(R"(
  .pushsection .text
  .balign 16
  .globl demiCallC
  .hidden demiCallC
  .type demiCallC, %function
demiCallC:
  .cfi_startproc
  hint #34
  stp x29, x30, [sp, #-32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  mov x29, sp
  .cfi_def_cfa_register x29
  str x19, [sp, #16]
  .cfi_offset x19, -16
  mov x19, x0
  cbz x1, 2f
1:
  add x9, x19, x1, lsl #3
  ldp x10, x11, [x9, #176]
  stp x10, x11, [sp, #-16]!
  subs x1, x1, #2
  b.ne 1b
2:
  ldp x0, x1, [x19]
  ldp x2, x3, [x19, #16]
  ldp x4, x5, [x19, #32]
  ldp x6, x7, [x19, #48]
  ldr x8, [x19, #64]
  ldp d0, d1, [x19, #80]
  ldp d2, d3, [x19, #96]
  ldp d4, d5, [x19, #112]
  ldp d6, d7, [x19, #128]
  ldr x9, [x19, #144]
  blr x9
  stp x0, x1, [x19]
  stp d0, d1, [x19, #80]
  stp d2, d3, [x19, #96]
  mov sp, x29
  ldr x19, [sp, #16]
  ldp x29, x30, [sp], #32
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .size demiCallC, . - demiCallC

  .balign 16
  .globl demiEnterFromC
  .hidden demiEnterFromC
  .type demiEnterFromC, %function
demiEnterFromC:
  .cfi_startproc
  hint #34
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  sub sp, sp, #176
  stp x0, x1, [sp]
  stp x2, x3, [sp, #16]
  stp x4, x5, [sp, #32]
  stp x6, x7, [sp, #48]
  str x8, [sp, #64]
  stp d0, d1, [sp, #80]
  stp d2, d3, [sp, #96]
  stp d4, d5, [sp, #112]
  stp d6, d7, [sp, #128]
  mov x0, x16
  mov x1, sp
  bl demiRunUpcall
  ldp x0, x1, [sp]
  ldp d0, d1, [sp, #80]
  ldp d2, d3, [sp, #96]
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .size demiEnterFromC, . - demiEnterFromC
  .popsection
)");
#else
asm(R"(
  .pushsection .text
  .balign 16
  .globl demiCallC
  .hidden demiCallC
  .type demiCallC, @function
demiCallC:
  .cfi_startproc
  endbr64
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rbx
  .cfi_offset %rbx, -24
  sub $8, %rsp
  mov %rdi, %rbx
  test %rsi, %rsi
  jz 2f
1:
  pushq 184(%rbx,%rsi,8)
  dec %rsi
  jnz 1b
2:
  mov (%rbx), %rax
  mov 8(%rbx), %rcx
  mov 16(%rbx), %rdx
  mov 48(%rbx), %rsi
  mov 56(%rbx), %rdi
  mov 64(%rbx), %r8
  mov 72(%rbx), %r9
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq 80 + 8 * \n(%rbx), %xmm\n
  .endr
  call *144(%rbx)
  mov %rax, (%rbx)
  mov %rdx, 16(%rbx)
  movq %xmm0, 80(%rbx)
  movq %xmm1, 88(%rbx)
  mov -8(%rbp), %rbx
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size demiCallC, . - demiCallC

  .balign 16
  .globl demiEnterFromC
  .hidden demiEnterFromC
  .type demiEnterFromC, @function
demiEnterFromC:
  .cfi_startproc
  endbr64
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $176, %rsp
  mov %rcx, 8(%rsp)
  mov %rdx, 16(%rsp)
  mov %rsi, 48(%rsp)
  mov %rdi, 56(%rsp)
  mov %r8, 64(%rsp)
  mov %r9, 72(%rsp)
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq %xmm\n, 80 + 8 * \n(%rsp)
  .endr
  mov %r10, %rdi
  mov %rsp, %rsi
  call demiRunUpcall
  mov (%rsp), %rax
  mov 16(%rsp), %rdx
  movq 80(%rsp), %xmm0
  movq 88(%rsp), %xmm1
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size demiEnterFromC, . - demiEnterFromC
  .popsection
)");
#endif

namespace demi {

extern "C" void demiCallC(uint64_t* frame, size_t stackWords);

namespace {

#ifdef __aarch64__
constexpr std::array<uint16_t, 8> kIntegerArguments{0, 1, 2, 3, 4, 5, 6, 7};
constexpr std::array<uint16_t, 6> kResultPlaces{0, 1, 10, 11, 12, 13};
#else
constexpr std::array<uint16_t, 6> kIntegerArguments{7, 6, 2, 1, 8, 9};
constexpr std::array<uint16_t, 4> kResultPlaces{0, 2, 10, 11};
#endif
// A method handle takes no more arguments than this, and each takes one word.
constexpr uint32_t kMostStackWords = 256;

constexpr CPlace placeAfter(CPlace first, size_t count) {
  return static_cast<CPlace>(std::to_underlying(first) + count);
}

size_t sizeInReturnBuffer(CPlace place) {
  return place < CPlace::FirstFloating ? jdk::kGeneralResultSize : jdk::kFloatingResultSize;
}

[[noreturn]] void throwOtherAbi(JavaThread& thread) {
  throwNew(thread, errors::kUnsupportedOperation,
           "Demi supports only the C calling convention of this platform");
}

CPlace placeOfStorage(JavaThread& thread, const Handle& storage) {
  const auto index = static_cast<uint32_t>(getField(storage, jdk::kVmStorageIndex));
  const auto among = [&](CPlace first, CPlace end, uint32_t position) {
    if (std::cmp_greater_equal(position, std::to_underlying(end) - std::to_underlying(first)))
      throwOtherAbi(thread);
    return placeAfter(first, position);
  };
  switch (static_cast<jdk::StorageType>(getField(storage, jdk::kVmStorageType))) {
    case jdk::StorageType::General: return among(CPlace::FirstGeneral, CPlace::FirstFloating, index);
    case jdk::StorageType::Floating: return among(CPlace::FirstFloating, CPlace::Function, index);
    case jdk::StorageType::Placeholder:
      return among(CPlace::Function, placeAfter(CPlace::ErrnoBuffer, 1), index);
    case jdk::StorageType::Stack:
      if (index % sizeof(uint64_t) != 0) break;
      return among(CPlace::FirstOnStack, placeAfter(CPlace::FirstOnStack, kMostStackWords),
                   index / sizeof(uint64_t));
  }
  throwOtherAbi(thread);
}

}  // namespace

void CFrame::call(size_t stackWords) const { demiCallC(words_, stackWords); }

void CFrame::clearResults() const {
  for (const uint16_t place : kResultPlaces) words_[place] = 0;
}

void CFrame::storeResults(std::span<const CPlace> places, std::byte* buffer) const {
  for (const CPlace place : places) {
    storeUnaligned(buffer, (*this)[place]);
    buffer += sizeInReturnBuffer(place);
  }
}

void CFrame::loadResults(std::span<const CPlace> places, const std::byte* buffer) const {
  for (const CPlace place : places) {
    (*this)[place] = loadUnaligned<uint64_t>(buffer);
    buffer += sizeInReturnBuffer(place);
  }
}

std::vector<CPlace> argumentPlacesOf(JavaThread& thread, const Handle& storages) {
  std::vector<CPlace> places;
  for (int32_t i = 0; i < storages.length(); ++i) {
    if (const Handle storage = storages.element(i)) places.push_back(placeOfStorage(thread, storage));
  }
  return places;
}

std::vector<CPlace> resultPlacesOf(JavaThread& thread, const Handle& storages) {
  std::vector<CPlace> places = argumentPlacesOf(thread, storages);
  const auto carriesResults = [](CPlace place) {
    return std::ranges::count(kResultPlaces, std::to_underlying(place)) != 0;
  };
  if (places.size() > kMostResults || !std::ranges::all_of(places, carriesResults)) throwOtherAbi(thread);
  return places;
}

CPlace placeOfScalar(size_t index, bool isFloating) {
  if (!isFloating)
    return index < kIntegerArguments.size() ? CPlace{kIntegerArguments[index]} : CPlace::FirstOnStack;
  const CPlace place = placeAfter(CPlace::FirstFloating, index);
  return place < CPlace::Function ? place : CPlace::FirstOnStack;
}

}  // namespace demi

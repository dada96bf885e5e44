#include "runtime/tiering/inspection/jit_dump.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/os_memory.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/method.h"

namespace demi {
namespace {

// What ELF and DWARF call things on this CPU.
struct DwarfTarget {
  uint32_t machine;
  uint8_t stackPointer;
  uint8_t returnAddress;
  uint8_t frameSizeOnEntry;
  // Of all that C's callees preserve, a walk needs only this. The CPU may number it differently.
  uint8_t framePointer;
  uint8_t framePointerInCpu;
};

#ifdef __x86_64__
constexpr DwarfTarget kDwarfTarget{.machine = EM_X86_64,
                                   .stackPointer = 7,
                                   .returnAddress = 16,
                                   .frameSizeOnEntry = 8,
                                   .framePointer = 6,
                                   .framePointerInCpu = 5};
#else
constexpr DwarfTarget kDwarfTarget{.machine = EM_AARCH64,
                                   .stackPointer = 31,
                                   .returnAddress = 30,
                                   .frameSizeOnEntry = 0,
                                   .framePointer = 29,
                                   .framePointerInCpu = 29};
#endif

constexpr uint32_t kJitDumpMagic = 0x4A695444;
constexpr uint32_t kJitDumpHeaderSize = 40;
constexpr uint32_t kRecordHeaderSize = 16;
constexpr uint32_t kCodeLoadRecord = 0;
constexpr uint32_t kUnwindingRecord = 4;
constexpr uint32_t kPerfCodeAlignment = 8;

constexpr uint8_t kDefineCfa = 0x0c;
constexpr uint8_t kDefineCfaOffset = 0x0e;
constexpr uint8_t kAdvanceByOne = 0x41;
constexpr uint8_t kSavedAtOffset = 0x80;
constexpr uint8_t kMinusEight = 0x78;  // in signed LEB128
constexpr uint8_t kUnsigned32 = 0x03;
constexpr uint8_t kSigned32FromPc = 0x1b;
constexpr uint8_t kSigned32FromTable = 0x3b;

template <class... Fields>
std::string packFields(Fields... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
  return bytes;
}

std::string packLeb128(uint32_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

// A CIE or FDE: its length, and then its contents padded with no-ops.
std::string packFrameEntry(std::string contents) {
  contents.resize(alignUp(contents.size(), sizeof(uint32_t)));
  return packFields(static_cast<uint32_t>(contents.size())) + contents;
}

// The first instruction is taken to make the frame, whose size is then the same throughout.
std::string packFrameRules(const StubSymbol& routine) {
  if (routine.frameSize == 0) return {};
  std::string rules = packFields(kAdvanceByOne, kDefineCfaOffset) + packLeb128(routine.frameSize);
  const uint64_t framePointer = uint64_t{1} << kDwarfTarget.framePointerInCpu;
  if ((routine.savedRegisters & framePointer) == 0) return rules;
  const uint32_t words =
      (routine.savedDepth / sizeof(uint64_t)) - std::popcount(routine.savedRegisters & (framePointer - 1));
  return rules + packFields(static_cast<uint8_t>(kSavedAtOffset | kDwarfTarget.framePointer)) +
         packLeb128(words);
}

// An .eh_frame and its header, as they would be if they followed the instructions, which is where perf puts
// them.
std::string packUnwindingInfo(const StubSymbol& routine) {
  const auto length = static_cast<int32_t>(alignUp(routine.size, kPerfCodeAlignment));
  const DwarfTarget& cpu = kDwarfTarget;
  const std::string common =
      packFrameEntry(packFields(uint32_t{0}, uint8_t{1}, 'z', 'R', '\0', uint8_t{1}, kMinusEight,
                                cpu.returnAddress, uint8_t{1}, kSigned32FromPc) +
                     packFields(kDefineCfa, cpu.stackPointer, cpu.frameSizeOnEntry,
                                static_cast<uint8_t>(kSavedAtOffset | cpu.returnAddress), uint8_t{1}));
  const auto commonSize = static_cast<int32_t>(common.size());
  const std::string own = packFrameEntry(
      packFields(commonSize + 4, -(length + commonSize + 8), length, uint8_t{0}) + packFrameRules(routine));
  const std::string frames = common + own + packFields(uint32_t{0});

  const auto framesSize = static_cast<int32_t>(frames.size());
  const std::string header =
      packFields(uint8_t{1}, kSigned32FromPc, kUnsigned32, kSigned32FromTable, -(framesSize + 4), uint32_t{1},
                 -(length + framesSize), commonSize - framesSize);
  const uint64_t size = frames.size() + header.size();
  return packFields(size, uint64_t{header.size()}, size) + frames + header;
}

}  // namespace

// perf learns of the file by seeing it mapped as code.
JitDump::JitDump(const std::string& folder)
    : file_(openOutputFile(fmt::format("{}/jit-{}.dump", folder, getpid()), "w+xe")),
      marker_(mmap(nullptr, pageSize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file_.get()), 0)) {
  if (marker_ == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "Cannot map a file in " + folder + " as code");
  const std::string header = packFields(kJitDumpMagic, uint32_t{1}, kJitDumpHeaderSize, kDwarfTarget.machine,
                                        uint32_t{0}, getpid(), monotonicNanos(), uint64_t{0});
  writeAndFlush(file_.get(), header);
}

JitDump::~JitDump() { munmap(marker_, pageSize()); }

void JitDump::add(const StubBlob& stub) {
  for (StubSymbol routine : stub.symbols()) {
    routine.name += " [stub]";
    addCode(stub, routine);
  }
}

void JitDump::add(const NMethod& code) {
  addCode(code, {.name = fmt::format("{} [level {}{}]", toUtf8(code.method().qualifiedName()),
                                     std::to_underlying(code.level()), code.id().isOsr() ? ", loop" : ""),
                 .size = static_cast<uint32_t>(code.instructions().size()),
                 .frameSize = code.frameSize()});
}

void JitDump::addCode(const CodeBlob& blob, const StubSymbol& routine) {
  const Bytes bytes = blob.instructions().subspan(routine.offset, routine.size);
  const uint8_t* start = blob.entry() + routine.offset;
  writeRecord(kUnwindingRecord, packUnwindingInfo(routine));
  writeRecord(kCodeLoadRecord,
              packFields(getpid(), gettid(), start, start, uint64_t{bytes.size()}, codeCount_++) +
                  routine.name + '\0' + std::string(bytes.begin(), bytes.end()));
}

void JitDump::writeRecord(uint32_t kind, const std::string& body) {
  const std::string record =
      packFields(kind, static_cast<uint32_t>(kRecordHeaderSize + body.size()), monotonicNanos()) + body;
  writeAndFlush(file_.get(), record);
}

}  // namespace demi

#include "runtime/os/bare_library.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "core/base/descriptors.h"
#include "core/base/os_memory.h"
#include "core/base/split.h"

namespace demi {
namespace {

using ElfBytes = std::span<std::byte>;

#ifdef __aarch64__
constexpr uint16_t kElfMachine = EM_AARCH64;
constexpr std::array<uint64_t, 5> kPlainRelocations{R_AARCH64_NONE, R_AARCH64_ABS64, R_AARCH64_GLOB_DAT,
                                                    R_AARCH64_JUMP_SLOT, R_AARCH64_RELATIVE};
constexpr std::array<uint64_t, 4> kThreadLocalRelocations{R_AARCH64_TLS_DTPMOD, R_AARCH64_TLS_DTPREL,
                                                          R_AARCH64_TLS_TPREL, R_AARCH64_TLSDESC};
#else
constexpr uint16_t kElfMachine = EM_X86_64;
constexpr std::array<uint64_t, 5> kPlainRelocations{R_X86_64_NONE, R_X86_64_64, R_X86_64_GLOB_DAT,
                                                    R_X86_64_JUMP_SLOT, R_X86_64_RELATIVE};
constexpr std::array<uint64_t, 4> kThreadLocalRelocations{R_X86_64_DTPMOD64, R_X86_64_DTPOFF64,
                                                          R_X86_64_TPOFF64, R_X86_64_TLSDESC};
#endif
// SHT_RELR, which older C libraries do not define.
constexpr uint32_t kPackedRelocations = 19;

void requireOfElf(bool condition) {
  if (!condition) throw std::runtime_error("It is no shared library for this machine");
}

ElfBytes mapOrThrow(void* address, size_t size, int protection, int flags, int descriptor, size_t offset) {
  void* start = mmap(address, size, protection, MAP_PRIVATE | flags, descriptor, static_cast<off_t>(offset));
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return {static_cast<std::byte*>(start), size};
}

template <class T>
std::span<T> itemsAt(ElfBytes bytes, size_t offset, size_t count = 1) {
  requireOfElf(offset <= bytes.size() && count <= (bytes.size() - offset) / sizeof(T));
  return {reinterpret_cast<T*>(bytes.data() + offset), count};
}

const Elf64_Ehdr& elfHeaderOf(ElfBytes file) { return itemsAt<Elf64_Ehdr>(file, 0).front(); }

std::span<Elf64_Phdr> elfSegmentsOf(ElfBytes file) {
  return itemsAt<Elf64_Phdr>(file, elfHeaderOf(file).e_phoff, elfHeaderOf(file).e_phnum);
}

std::span<Elf64_Shdr> elfSectionsOf(ElfBytes file) {
  return itemsAt<Elf64_Shdr>(file, elfHeaderOf(file).e_shoff, elfHeaderOf(file).e_shnum);
}

template <class T>
std::span<T> sectionItems(ElfBytes file, const Elf64_Shdr& section) {
  return itemsAt<T>(file, section.sh_offset, section.sh_size / sizeof(T));
}

struct DynamicSymbols {
  explicit DynamicSymbols(ElfBytes file) {
    const std::span sections = elfSectionsOf(file);
    const auto table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
    requireOfElf(table != sections.end() && table->sh_link < sections.size());
    all = sectionItems<Elf64_Sym>(file, *table);
    names = sectionItems<char>(file, sections[table->sh_link]);
    requireOfElf(!names.empty() && names.back() == '\0');
  }

  const char* nameAt(size_t offset) const { return &names[std::min(offset, names.size() - 1)]; }

  std::span<Elf64_Sym> all;
  std::span<char> names;
};

// Those of the entries of the dynamic section that have this tag.
std::vector<uint64_t> dynamicValues(ElfBytes file, int64_t tag) {
  std::vector<uint64_t> values;
  for (const Elf64_Shdr& section : elfSectionsOf(file)) {
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const Elf64_Dyn& entry : sectionItems<Elf64_Dyn>(file, section)) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): ELF's own union
      if (entry.d_tag == tag) values.push_back(entry.d_un.d_val);
    }
  }
  return values;
}

std::vector<std::string> dynamicStrings(ElfBytes file, int64_t tag) {
  const DynamicSymbols symbols(file);
  std::vector<std::string> strings;
  for (const uint64_t offset : dynamicValues(file, tag)) strings.emplace_back(symbols.nameAt(offset));
  return strings;
}

// An even entry is the place of a word to relocate. An odd one has a bit for each of the next 63 words.
void relocatePacked(ElfBytes image, std::span<const uint64_t> entries) {
  const auto relocateWord = [&](size_t offset) {
    itemsAt<uintptr_t>(image, offset).front() += reinterpret_cast<uintptr_t>(image.data());
  };
  size_t next = 0;
  for (const uint64_t entry : entries) {
    if (entry % 2 == 0) {
      relocateWord(entry);
      next = entry + sizeof(uintptr_t);
      continue;
    }
    for (int bit = 1; bit < 64; ++bit, next += sizeof(uintptr_t)) {
      if (((entry >> bit) & 1) != 0) relocateWord(next);
    }
  }
}

}  // namespace

BareLibrary::Mapping::~Mapping() {
  if (!bytes.empty()) munmap(bytes.data(), bytes.size());
}

BareLibrary::BareLibrary(std::string path) : path_(std::move(path)) {
  const int descriptor = openDescriptor(path_.c_str(), O_RDONLY);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* d) { close(*d); });
  file_.bytes = mapOrThrow(nullptr, lseek(descriptor, 0, SEEK_END), PROT_READ, 0, descriptor, 0);
  const Elf64_Ehdr& header = elfHeaderOf(file_.bytes);
  requireOfElf(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
               header.e_machine == kElfMachine);
  if (!hasPlainRelocations())
    throw std::runtime_error("It has relocations that only the dynamic linker can do");
  mapSegments(descriptor);
}

// Its own thread-local variables are let pass, since a static libstdc++ brings one that only exceptions use.
bool BareLibrary::hasPlainRelocations() const {
  const DynamicSymbols symbols(file_.bytes);
  for (const Elf64_Sym& symbol : symbols.all) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && symbol.st_shndx != SHN_UNDEF) return false;
  }
  for (const Elf64_Shdr& section : elfSectionsOf(file_.bytes)) {
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& entry : sectionItems<Elf64_Rela>(file_.bytes, section)) {
      const uint64_t kind = ELF64_R_TYPE(entry.r_info);
      if (std::ranges::count(kPlainRelocations, kind) != 0) continue;
      if (std::ranges::count(kThreadLocalRelocations, kind) == 0 || !hasThreadLocals()) return false;
    }
  }
  return dynamicValues(file_.bytes, DT_TEXTREL).empty();
}

std::vector<std::string> BareLibrary::dependencies() const { return dynamicStrings(file_.bytes, DT_NEEDED); }

std::string BareLibrary::locate(const std::string& file) const {
  std::vector searchPaths = dynamicStrings(file_.bytes, DT_RUNPATH);
  if (searchPaths.empty()) searchPaths = dynamicStrings(file_.bytes, DT_RPATH);
  if (searchPaths.empty() || file.contains('/')) return file;
  for (std::string_view entry : splitAll(searchPaths.front(), ':')) {
    std::string path = skipPrefix(entry, "$ORIGIN") || skipPrefix(entry, "${ORIGIN}") ? folder() : "";
    path += entry;
    if (!path.empty() && access(path.append("/").append(file).c_str(), F_OK) == 0) return path;
  }
  return file;
}

bool BareLibrary::hasThreadLocals() const {
  return std::ranges::any_of(elfSectionsOf(file_.bytes),
                             [](const Elf64_Shdr& section) { return (section.sh_flags & SHF_TLS) != 0; });
}

// Code is mapped from the file, so that no page is ever both writable and executable. Data is copied.
void BareLibrary::mapSegments(int descriptor) {
  const std::span segments = elfSegmentsOf(file_.bytes);
  size_t size = 0;
  for (const Elf64_Phdr& segment : segments) size = std::max(size, segment.p_vaddr + segment.p_memsz);
  image_.bytes = mapOrThrow(nullptr, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1, 0);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    // If it was linked for smaller pages, its code and its data may share one.
    requireOfElf(segment.p_align >= pageSize() && (segment.p_flags & (PF_W | PF_X)) != (PF_W | PF_X));
    const ElfBytes contents = itemsAt<std::byte>(file_.bytes, segment.p_offset, segment.p_filesz);
    const ElfBytes place = itemsAt<std::byte>(image_.bytes, segment.p_vaddr, segment.p_filesz);
    if ((segment.p_flags & PF_W) != 0) {
      std::ranges::copy(contents, place.begin());
      continue;
    }
    const size_t lead = segment.p_vaddr % pageSize();
    mapOrThrow(place.data() - lead, lead + place.size(),
               (segment.p_flags & PF_X) != 0 ? PROT_READ | PROT_EXEC : PROT_READ, MAP_FIXED, descriptor,
               segment.p_offset - lead);
  }
}

// A plain relocation stores an address: of a symbol, or else of the library itself.
void BareLibrary::relocate(Resolver resolve) const {
  const DynamicSymbols symbols(file_.bytes);
  const auto addressOf = [&](size_t index) -> void* {
    if (index == STN_UNDEF) return image_.bytes.data();
    requireOfElf(index < symbols.all.size());
    const Elf64_Sym& symbol = symbols.all[index];
    if (symbol.st_shndx != SHN_UNDEF) return image_.bytes.data() + symbol.st_value;
    return resolve(symbols.nameAt(symbol.st_name), ELF64_ST_BIND(symbol.st_info) == STB_WEAK);
  };
  for (const Elf64_Shdr& section : elfSectionsOf(file_.bytes)) {
    if (section.sh_type == kPackedRelocations)
      relocatePacked(image_.bytes, sectionItems<uint64_t>(file_.bytes, section));
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf64_Rela& entry : sectionItems<Elf64_Rela>(file_.bytes, section)) {
      if (entry.r_info == 0) continue;
      itemsAt<uintptr_t>(image_.bytes, entry.r_offset).front() =
          reinterpret_cast<uintptr_t>(addressOf(ELF64_R_SYM(entry.r_info))) + entry.r_addend;
    }
  }
  for (const Elf64_Phdr& segment : elfSegmentsOf(file_.bytes)) {
    if (segment.p_type != PT_GNU_RELRO) continue;
    const size_t start = segment.p_vaddr / pageSize() * pageSize();
    const size_t end = (segment.p_vaddr + segment.p_memsz) / pageSize() * pageSize();
    mprotect(image_.bytes.data() + start, end - start, PROT_READ);
  }
}

void BareLibrary::runConstructors() const {
  using Constructor = void (*)();
  for (const uint64_t offset : dynamicValues(file_.bytes, DT_INIT))
    reinterpret_cast<Constructor>(itemsAt<std::byte>(image_.bytes, offset).data())();
  for (const Elf64_Shdr& section : elfSectionsOf(file_.bytes)) {
    if (section.sh_type != SHT_INIT_ARRAY) continue;
    for (const Constructor constructor :
         itemsAt<Constructor>(image_.bytes, section.sh_addr, section.sh_size / sizeof(Constructor)))
      constructor();
  }
}

void* BareLibrary::find(const char* name) const {
  const DynamicSymbols symbols(file_.bytes);
  for (const Elf64_Sym& symbol : symbols.all) {
    if (symbol.st_shndx != SHN_UNDEF && std::strcmp(symbols.nameAt(symbol.st_name), name) == 0)
      return image_.bytes.data() + symbol.st_value;
  }
  return nullptr;
}

}  // namespace demi

#include "runtime/os/bare_library.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "core/base/descriptors.h"
#include "core/base/os_memory.h"

namespace demi {
namespace {

using ElfBytes = std::span<std::byte>;

#ifdef __aarch64__
constexpr uint16_t kElfMachine = EM_AARCH64;
#else
constexpr uint16_t kElfMachine = EM_X86_64;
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

// The strings that the entries of the dynamic section with this tag stand for.
std::vector<std::string> dynamicStrings(ElfBytes file, int64_t tag) {
  const DynamicSymbols symbols(file);
  std::vector<std::string> strings;
  for (const Elf64_Shdr& section : elfSectionsOf(file)) {
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const Elf64_Dyn& entry : sectionItems<Elf64_Dyn>(file, section)) {
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): ELF's own union
      if (entry.d_tag == tag) strings.emplace_back(symbols.nameAt(entry.d_un.d_val));
    }
  }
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

BareLibrary::BareLibrary(const std::string& path) {
  const int descriptor = openDescriptor(path.c_str(), O_RDONLY);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* d) { close(*d); });
  file_.bytes = mapOrThrow(nullptr, lseek(descriptor, 0, SEEK_END), PROT_READ, 0, descriptor, 0);
  const Elf64_Ehdr& header = elfHeaderOf(file_.bytes);
  requireOfElf(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN &&
               header.e_machine == kElfMachine);
  mapSegments(descriptor);
}

std::vector<std::string> BareLibrary::dependencies() const { return dynamicStrings(file_.bytes, DT_NEEDED); }

std::string BareLibrary::searchPath() const {
  for (const int64_t tag : {DT_RUNPATH, DT_RPATH}) {
    if (const std::vector paths = dynamicStrings(file_.bytes, tag); !paths.empty()) return paths.front();
  }
  return {};
}

bool BareLibrary::hasThreadLocals() const {
  return std::ranges::any_of(elfSectionsOf(file_.bytes),
                             [](const Elf64_Shdr& section) { return (section.sh_flags & SHF_TLS) != 0; });
}

// Code is mapped from the file, so that no page is ever both writable and executable. Data is copied.
void BareLibrary::mapSegments(int descriptor) {
  const Elf64_Ehdr& header = elfHeaderOf(file_.bytes);
  const std::span segments = itemsAt<Elf64_Phdr>(file_.bytes, header.e_phoff, header.e_phnum);
  size_t size = 0;
  for (const Elf64_Phdr& segment : segments) size = std::max(size, segment.p_vaddr + segment.p_memsz);
  image_.bytes = mapOrThrow(nullptr, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1, 0);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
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

// Plain C code has only relocations that store an address: of a symbol, or else of the library itself.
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
}

void BareLibrary::runConstructors() const {
  using Constructor = void (*)();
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

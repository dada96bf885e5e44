// Writes the classes of a Jasmin file into a folder, so that HotSpot can run them too. Prints the first one's
// name.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "core/base/os_memory.h"
#include "core/classfile/byte_reader.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/modified_utf8.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: assemble FILE.j FOLDER");
  const std::filesystem::path path = argv[1];
  const demi::MappedFile source(path);
  const std::vector classes = demi::assembleJasmin(demi::asText(source.bytes()), path.filename().string());
  for (const demi::AssembledClass& assembled : classes) {
    const auto target = std::filesystem::path(argv[2]) / (demi::toUtf8(assembled.name) + ".class");
    std::filesystem::create_directories(target.parent_path());
    std::ofstream out(target, std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << demi::asText(assembled.file) << std::flush;
  }
  fmt::print("{}\n", demi::toUtf8(classes.front().name));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}

#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <span>
#include <string>

namespace demi {

// What GNU objdump makes of AArch64 code, as "ldr w0, [x1]; ret". It shares nothing with asmjit.
inline std::string disassemble(std::span<const uint8_t> code) {
  std::string path = "/tmp/demi-code-XXXXXX";
  const int file = mkstemp(path.data());
  REQUIRE(write(file, code.data(), code.size()) == std::ssize(code));
  close(file);
  const std::string command =
      "aarch64-linux-gnu-objdump -D -z -b binary -m aarch64 --no-show-raw-insn " + path +
      R"( | sed -nE 's|\s*//.*||; s|^ +[0-9a-f]+:\s+||; T; s|\s+| |g; /file format|^$/!p')";
  FILE* output = popen(command.c_str(), "r");  // NOLINT(cert-env33-c)
  std::string text;
  for (std::array<char, 200> line{}; fgets(line.data(), line.size(), output) != nullptr;) {
    if (!text.empty()) text += "; ";
    text.append(line.data(), std::string_view(line.data()).size() - 1);
  }
  pclose(output);
  unlink(path.c_str());
  return text;
}

}  // namespace demi

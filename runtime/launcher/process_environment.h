#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

namespace demi {

// All that reading a command line may ask of the world. The base class asks this process's.
class Environment {
 public:
  virtual ~Environment() = default;

  // The real path of the running program. Empty if the system does not tell.
  virtual std::string executable() const;
  virtual std::optional<std::string> variable(const std::string& name) const;
  virtual bool exists(const std::string& path) const;
  // The contents, or why they cannot be had. A pipe will do.
  virtual std::expected<std::string, std::string> read(const std::string& path) const;
  // The names in a folder, in any order; none if it cannot be read.
  virtual std::vector<std::string> list(const std::string& folder) const;
};

}  // namespace demi

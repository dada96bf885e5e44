#pragma once

#include <memory>
#include <unordered_set>

#include "codecache/nmethod.h"

namespace demi {

class JsonWriter;

// What the streams of some nmethods' debug info take to store and to read, and what zlib would.
class StreamFigures {
 public:
  StreamFigures();
  ~StreamFigures();

  void add(const NMethod& code);
  void write(JsonWriter& json) const;

 private:
  class Zlib;

  struct Figures {
    std::string_view name;
    size_t stored = 0;
    size_t plain = 0;
    size_t deflated = 0;
    size_t lookUps = 0;
    int64_t lookUpNanos = 0;
    int64_t inflateNanos = 0;  // if each look-up had to inflate its stream first
  };

  // `lookUpAll` reads all that the stream holds, and returns how many look-ups that took.
  void measure(Figures& figures, Bytes stream, FunctionRef<size_t()> lookUpAll);
  void addLineTable(Method& method);

  std::unique_ptr<Zlib> zlib_;
  std::unordered_set<const Method*> methods_;
  Figures scopes_{.name = "scopes"};
  Figures pcs_{.name = "pcs"};
  Figures oopMaps_{.name = "oopMaps"};
  Figures dependencies_{.name = "dependencies"};
  Figures lineTables_{.name = "lineTables"};
};

}  // namespace demi

#include "runtime/tiering/inspection/stream_figures.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/base/clock.h"
#include "core/base/pinned.h"
#include "core/classfile/instruction.h"
#include "core/model/method.h"
#include "runtime/tiering/inspection/json_writer.h"

namespace demi {

// Without header or checksum, which is zlib at its smallest.
class StreamFigures::Zlib : Pinned {
 public:
  Zlib() {
    constexpr int kDefaultMemoryLevel = 8;
    if (deflateInit2(&deflater_, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, kDefaultMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
    if (inflateInit2(&inflater_, -MAX_WBITS) == Z_OK) return;
    deflateEnd(&deflater_);
    throw std::bad_alloc();
  }
  ~Zlib() {
    deflateEnd(&deflater_);
    inflateEnd(&inflater_);
  }

  std::vector<uint8_t> deflated(Bytes plain) {
    deflateReset(&deflater_);
    std::vector<uint8_t> packed(deflateBound(&deflater_, plain.size()));
    packed.resize(run(deflate, deflater_, plain, packed));
    return packed;
  }

  int64_t nanosToInflate(Bytes packed, size_t plainSize) {
    std::vector<uint8_t> plain(plainSize);
    const int64_t start = monotonicNanos();
    inflateReset(&inflater_);
    run(inflate, inflater_, packed, plain);
    return monotonicNanos() - start;
  }

 private:
  static size_t run(int (*step)(z_stream*, int), z_stream& stream, Bytes in, std::span<uint8_t> out) {
    stream.next_in = const_cast<uint8_t*>(in.data());
    stream.avail_in = static_cast<uInt>(in.size());
    stream.next_out = out.data();
    stream.avail_out = static_cast<uInt>(out.size());
    step(&stream, Z_FINISH);
    return stream.total_out;
  }

  z_stream deflater_{};
  z_stream inflater_{};
};

StreamFigures::StreamFigures() : zlib_(std::make_unique<Zlib>()) {}

StreamFigures::~StreamFigures() = default;

// zlib gets each stream on its own, since that is how they must be read.
void StreamFigures::measure(Figures& figures, Bytes stream, FunctionRef<size_t()> lookUpAll) {
  if (stream.empty()) return;
  Unsigned5Writer withoutRuns(ZeroRuns::Off);
  for (Unsigned5Reader in(stream); !in.atEnd();) withoutRuns.write(in.read());
  const Bytes plain = withoutRuns.bytes();
  const std::vector packed = zlib_->deflated(plain);
  figures.stored += stream.size();
  figures.plain += plain.size();
  figures.deflated += packed.size();

  const int64_t start = monotonicNanos();
  const size_t lookUps = lookUpAll();
  figures.lookUpNanos += monotonicNanos() - start;
  figures.lookUps += lookUps;
  figures.inflateNanos += zlib_->nanosToInflate(packed, plain.size()) * static_cast<int64_t>(lookUps);
}

void StreamFigures::add(const NMethod& code) {
  const DebugInfo info = code.debugInfo();
  std::vector<Site> sites;
  info.forEachSite([&](const Site& site) { sites.push_back(site); });
  const auto measureSites = [&](Figures& figures, Bytes stream, const auto& lookUp) {
    measure(figures, stream, [&] {
      for (const Site& site : sites) lookUp(site);
      return sites.size();
    });
  };
  const DebugInfo::Streams streams = info.streams();
  measureSites(pcs_, streams.pcs, [&](const Site& site) { info.siteAt(site.pc); });
  measureSites(scopes_, streams.scopes, [&](const Site& site) { info.values(site); });
  measureSites(oopMaps_, streams.oopMaps,
               [&](const Site& site) { info.forEachReference(site, [](Location) {}); });
  measure(dependencies_, streams.dependencies, [&] {
    info.forEachDependency([](const Dependency&) {});
    return size_t{1};
  });
  for (const Site& site : sites) {
    for (ScopeId id = site.scope; id != ScopeId::None; id = info.scope(id).caller)
      addLineTable(*info.scope(id).method);
  }
}

void StreamFigures::addLineTable(Method& method) {
  if (!methods_.insert(&method).second || !method.hasBytecode()) return;
  const Code& code = method.body().code;
  std::vector<uint32_t> bcis;
  for (uint32_t bci = 0; bci < code.bytecode.size(); bci = Instruction(code.bytecode, bci).next())
    bcis.push_back(bci);
  measure(lineTables_, method.lineTable(), [&] {
    for (const uint32_t bci : bcis) method.lineNumber(bci);
    return bcis.size();
  });
}

void StreamFigures::write(JsonWriter& json) const {
  json.objects(std::array{scopes_, pcs_, oopMaps_, dependencies_, lineTables_}, [&](const Figures& figures) {
    const auto lookUps = static_cast<int64_t>(std::max<size_t>(figures.lookUps, 1));
    json.member("name", figures.name);
    json.member("stored", figures.stored);
    json.member("plain", figures.plain);
    json.member("deflated", figures.deflated);
    json.member("lookUpNs", figures.lookUpNanos / lookUps);
    json.member("inflateNs", figures.inflateNanos / lookUps);
  });
}

}  // namespace demi

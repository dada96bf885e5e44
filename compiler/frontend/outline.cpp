#include "compiler/frontend/outline.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/limits.h"
#include "core/classfile/instruction.h"
#include "core/model/profile.h"

namespace demi::ir {

Outline::Outline(Method& method, std::optional<uint32_t> osrBci)
    : flow_(method.body().code),
      osrBci_(osrBci),
      forest_(makeDigraph(), osrBci ? static_cast<uint32_t>(flow_.blocks().size()) : 0),
      places_(flow_.blocks().size() + 1),
      width_((size_t{flow_.code().maxLocals} / 64) + 1) {
  for (uint32_t place = 0; place < size(); ++place) places_[forest_.order[place]] = place;
  findLiveLocals();
  findChangedLocals();
}

uint32_t Outline::vertexOf(uint32_t block, uint32_t fromBlock) const {
  const bool comesFromOutside = fromBlock < block && flow_.blocks()[block].start == osrBci_;
  return comesFromOutside ? static_cast<uint32_t>(flow_.blocks().size()) : block;
}

// A monitorexit that fails does so in the interpreter. Otherwise every synchronized block would be a loop,
// since its handler covers itself.
bool Outline::mayThrowIn(uint32_t block) const {
  for (uint32_t bci = flow_.blocks()[block].start; bci < flow_.blocks()[block].end;) {
    const Instruction instruction(flow_.code().bytecode, bci);
    const BytecodeRole role = instruction.info().role;
    if (role == BytecodeRole::Invokes || role == BytecodeRole::AlwaysThrows) return true;
    if (role == BytecodeRole::Throws && instruction.bytecode() != Bytecode::Monitorexit) return true;
    bci = instruction.next();
  }
  return false;
}

Digraph Outline::makeDigraph() const {
  Digraph graph;
  size_t handlerEdges = 0;
  for (uint32_t block = 0; block < flow_.blocks().size(); ++block) {
    for (const uint32_t successor : flow_.successorsOf(block)) graph.addEdge(vertexOf(successor, block));
    if (flow_.catcherOf(block) && mayThrowIn(block)) {
      const std::vector handlers = flow_.handlersOf(block);
      handlerEdges += handlers.size();
      if (handlerEdges > kMaxHandlerEdges) throw CompilationTooLarge{"too many exception handlers"};
      for (const uint32_t handler : handlers) graph.addEdge(vertexOf(handler, block));
    }
    graph.finishVertex();
  }
  if (osrBci_) {
    graph.addEdge(flow_.blockAt(*osrBci_));
    graph.finishVertex();
  }
  return graph;
}

ControlFlow::BytecodeBlock Outline::blockAt(uint32_t place) const {
  if (osrBci_ && place == 0) return {.start = *osrBci_, .end = *osrBci_, .last = *osrBci_};
  return flow_.blocks()[forest_.order[place]];
}

uint32_t Outline::placeOf(uint32_t bci, uint32_t from) const {
  return places_[vertexOf(flow_.blockAt(bci), forest_.order[from])];
}

bool Outline::isLoopHeader(uint32_t place) const {
  const uint32_t loop = forest_.innermost[place];
  return loop != kNoLoop && forest_.loops[loop].begin == place;
}

bool Outline::isInIrreducibleLoop(uint32_t place) const {
  uint32_t loop = forest_.innermost[place];
  while (loop != kNoLoop && !forest_.loops[loop].isIrreducible) loop = forest_.loops[loop].parent;
  return loop != kNoLoop;
}

bool Outline::leavesLoop(uint32_t from, uint32_t to) const {
  const uint32_t loop = forest_.innermost[from];
  return loop != kNoLoop && (to < forest_.loops[loop].begin || to >= forest_.loops[loop].end);
}

bool Outline::changesInLoop(uint32_t header, uint32_t local) const {
  return LocalSet(std::span(changed_).subspan(forest_.innermost[header] * width_, width_)).contains(local);
}

void Outline::findLiveLocals() {
  const Liveness liveness(flow_);
  live_.resize(flow_.code().bytecode.size() * width_);
  for (uint32_t block = 0; block < flow_.blocks().size(); ++block) {
    liveness.forEachInstruction(block, [&](uint32_t bci, LocalSet live) {
      std::ranges::copy(live.words().first(std::min(width_, live.words().size())), &live_[bci * width_]);
    });
  }
}

void Outline::findChangedLocals() {
  changed_.resize(forest_.loops.size() * width_);
  for (uint32_t place = 0; place < size(); ++place) {
    const uint32_t loop = forest_.innermost[place];
    const ControlFlow::BytecodeBlock block = blockAt(place);
    for (uint32_t bci = block.start; loop != kNoLoop && bci < block.end;) {
      const Instruction instruction(flow_.code().bytecode, bci);
      const BytecodeRole role = instruction.info().role;
      if (role == BytecodeRole::StoresLocal || role == BytecodeRole::Increments) {
        changed_[(loop * width_) + (instruction.local() / 64)] |= uint64_t{1} << (instruction.local() % 64);
      }
      bci = instruction.next();
    }
  }
  for (size_t loop = forest_.loops.size(); loop-- > 0;) {
    const uint32_t parent = forest_.loops[loop].parent;
    for (size_t i = 0; parent != kNoLoop && i < width_; ++i)
      changed_[(parent * width_) + i] |= changed_[(loop * width_) + i];
  }
}

std::vector<uint32_t> Outline::targetsOfSwitch(Bytes bytecode, uint32_t bci) {
  std::vector<uint32_t> targets;
  std::unordered_set<uint32_t> seen;
  Instruction(bytecode, bci).forEachTarget([&](uint32_t target) {
    if (seen.insert(target).second) targets.push_back(target);
  });
  return targets;
}

// A block that ends in a branch has counts of its own. Any other ran as often as control arrived.
void Outline::estimateFrequencies(MethodProfile& profile, uint32_t invocations) {
  frequencies_.assign(size(), 0);
  frequencies_[0] = static_cast<float>(invocations);
  for (uint32_t place = 0; place < size(); ++place) {
    const auto arrive = [&](uint32_t bci, float count) {
      if (const uint32_t target = placeOf(bci, place); target > place) frequencies_[target] += count;
    };
    const Instruction last(flow_.code().bytecode, blockAt(place).last);
    const BytecodeRole role = last.info().role;
    if (isOsrEntry(place)) {
      arrive(last.bci(), frequencies_[place]);
    } else if (role == BytecodeRole::Branches || role == BytecodeRole::Switches) {
      const std::vector targets = role == BytecodeRole::Branches
                                      ? std::vector{last.target(), last.next()}
                                      : targetsOfSwitch(flow_.code().bytecode, last.bci());
      const std::span counts = profile.countsAt(last.bci());
      frequencies_[place] = 0;
      for (size_t i = 0; i < targets.size(); ++i) {
        frequencies_[place] += static_cast<float>(counts[i]);
        arrive(targets[i], static_cast<float>(counts[i]));
      }
    } else {
      for (const uint32_t next : flow_.successorsOf(forest_.order[place])) {
        arrive(flow_.blocks()[next].start, frequencies_[place]);
      }
    }
  }
  const bool startsInLoop = osrBci_ || isLoopHeader(0);
  const float calls = std::max(startsInLoop ? static_cast<float>(invocations) : frequencies_[0], 1.0F);
  for (float& frequency : frequencies_) frequency /= calls;
}

}  // namespace demi::ir

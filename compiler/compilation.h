#pragma once

#include <unordered_map>

#include "codecache/debug_info_recorder.h"
#include "compiler/codegen/cpu.h"
#include "compiler/compiler.h"
#include "compiler/ir/graph.h"
#include "compiler/known_jdk.h"
#include "compiler/limits.h"

namespace demi::ir {

// One method's graph, and the view of the VM from which it is built. Whatever of the VM becomes a constant
// goes through here, so that the finished code lists all that it depends on.
class Compilation : Pinned {
 public:
  Compilation(const CompileRequest& compileRequest, CompilerHost& compilerHost);

  const CompileRequest request;
  CompilerHost& host;
  const Flags& flags;
  const KnownJdk& jdk;
  const codegen::Cpu cpu{flags};
  Graph graph;
  DebugInfoRecorder recorder;

  bool isOptimizing() const { return request.level == CompLevel::FullOptimization; }
  static bool hasTrapped(Method& method, uint32_t bci, DeoptReason reason);
  // Whether to rely on a guess, whose failure there would be a trap with this reason.
  bool mayGuess(Method& method, uint32_t bci, DeoptReason reason) const;

  Node* constantOf(Class& type);
  Node* constantOf(Method& method);
  Node* idOf(Class& type);
  // `root` is the host's, or nullptr for null.
  Node* object(const Ref* root);
  Node* objectAt(const Ref* place) { return object(host.objectAt(place)); }
  Node* mirrorOf(Class& type);
  // The class that a constant java.lang.Class stands for; nullptr for any other node.
  Class* mirroredBy(Node* node);

  // What a descriptor in `user` promises of a value. The verifier promises nothing about interfaces.
  ReferenceFacts declaredFacts(Class& user, std::string_view descriptor);

  Access accessTo(const Field& field) const;

  // The present contents of a constant object.
  Node* read(const Node& object, size_t offset, JavaType type);
  // What a load from a constant object gives now and for ever, or nullptr.
  Node* constantLoad(const Node& object, const Node& index, const Access& access);

 private:
  Node* constantField(const Node& object, const Field& field);
  Node* constantElement(const Node& array, int64_t index, const Access& access);
  bool keepsItsFinalStatics(Class& type);

  // Of arrays that came from @Stable fields: how many levels of elements are stable too.
  std::unordered_map<const Node*, size_t> stableDimensions_;
  std::unordered_map<const Class*, bool> keepsFinalStatics_;
};

}  // namespace demi::ir

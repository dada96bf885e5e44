#pragma once

#include <deque>
#include <optional>

#include "compiler/ir/graph.h"

namespace demi::ir {

// Finds the objects that need not exist: those that are only loaded from, stored to, locked and compared.
//
// A phi of such objects counts as an object of its own, provided that each is dead once it has been passed to
// the phi. No object then has two names at once, so none has an identity that anything could notice.
class LocalObjects {
 public:
  // What the objects that meet at phis have in common.
  struct Family {
    const Node* allocation = nullptr;  // any one of them
    List<ObjectLayout::Part> parts;
    bool hasPhis = false;
    bool escapes = false;

    Class& type() const { return *allocation->facts.type; }
    int32_t length() const;
    size_t partAt(uint32_t offset) const;
  };

  struct LocalObject {
    Node* node;  // an allocation, a Box or a Phi
    Block* block;
    Family* family;
    size_t firstPart = 0;  // among the parts of all objects
  };

  explicit LocalObjects(Graph& graph);

  std::span<const LocalObject* const> all() const { return local_; }
  size_t partCount() const { return partCount_; }
  // nullptr unless `value` is one of them.
  LocalObject* find(Node* value);

  // The field or element that `node` loads or stores, if the object has it.
  static std::optional<uint32_t> offsetIn(const Family& family, const Node& node);

 private:
  void add(Node* node);
  void joinFamilies();
  void noteUse(const Node& user, uint32_t index, LocalObject& object);
  void addPart(Family& family, uint32_t offset, JavaType type);
  bool hasBalancedLocks(const LocalObject& object, std::span<const Node* const> monitors) const;
  void checkHandlers();
  void checkLocks();
  std::vector<std::vector<const Block*>> findUses();
  void checkPhis();
  void limitParts();

  Graph& graph_;
  std::deque<Family> families_;
  std::vector<LocalObject> objects_;  // all that were considered
  std::vector<const LocalObject*> local_;
  std::vector<uint32_t> indices_;                   // by node id: 0, or one more than the index
  std::vector<std::vector<const Node*>> monitors_;  // by object, in the graph's order
  size_t partCount_ = 0;
};

}  // namespace demi::ir

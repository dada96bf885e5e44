// Choosing among overloads by the types of the host's values, much as JLS 15.12.2 does. It has no phase for
// variable arity, and knows of no generic types.
#include <algorithm>

#include "core/classfile/modified_utf8.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/api/values/implementations.h"
#include "runtime/api/values/targets.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// The host's descriptor, split into its types. Unlike one from a class file, it has not been checked.
struct OfferedTypes {
  struct Argument {
    std::string_view type;
    bool mayBeNull;
  };

  explicit OfferedTypes(std::string_view descriptor) : text(descriptor) {
    if (!descriptor.starts_with('(')) refuseText();
    descriptor.remove_prefix(1);
    while (!descriptor.starts_with(')')) {
      const bool mayBeNull = descriptor.starts_with("?L") || descriptor.starts_with("?[");
      if (mayBeNull) descriptor.remove_prefix(1);
      arguments.push_back({.type = takeType(descriptor), .mayBeNull = mayBeNull});
    }
    descriptor.remove_prefix(1);
    if (descriptor.empty() || descriptor == "V") return;
    result = takeType(descriptor);
    if (!descriptor.empty()) refuseText();
  }

  // A pattern for methodsMatching. Unless it is exact, any reference type matches any other.
  std::string pattern(bool isExact) const {
    std::string joined = "(";
    const auto add = [&](std::string_view type) {
      joined += !isExact && (type.starts_with('L') || type.starts_with('[')) ? "*" : type;
    };
    std::ranges::for_each(arguments, add, &Argument::type);
    joined += ')';
    add(result);
    return joined;
  }

  std::string_view text;
  std::vector<Argument> arguments;
  std::string_view result;  // empty if any will do

 private:
  [[noreturn]] void refuseText() const { refuse(fmt::format("{} is not a descriptor", text)); }

  std::string_view takeType(std::string_view& rest) const {
    size_t last = rest.find_first_not_of('[');
    if (last == std::string_view::npos) refuseText();
    if (rest[0] == '(') {
      last = rest.find_first_not_of('?', 1);
      if (last == std::string_view::npos || rest[last] != ')') refuseText();
      if (rest.substr(last).starts_with(")V")) ++last;
    } else if (rest[last] == 'L') {
      last = rest.find(';');
      if (last == std::string_view::npos) refuseText();
    } else if (!std::string_view("ZBCSIJFD*").contains(rest[last])) {
      refuseText();
    }
    const std::string_view type = rest.substr(0, last + 1);
    rest.remove_prefix(type.size());
    return type;
  }
};

// What is known of one argument.
struct Offer {
  enum class Kind : uint8_t {
    Value,     // a primitive or an instance of `type`
    Sequence,  // an array of `type`, or else an ArrayList, or else an array of boxes
    Null,
    AnyObject,
    Function,
  };

  Kind kind;
  const Class* type = nullptr;
  uint32_t arity = 0;  // these two are a function's
  bool returnsValue = false;
};

class MethodChoice {
 public:
  MethodChoice(demi_vm& vm, JavaThread& thread, const Class& holder, const OfferedTypes& types,
               demi_receiver receiver, const demi_ref* objects)
      : vm_(vm), thread_(thread), holder_(holder), types_(types), receiver_(receiver), objects_(objects) {}

  // One if there is a best method, or else all that are equally good.
  std::vector<Method*> among(const std::vector<Method*>& methods) {
    // A *plain* match needs no number converted. It is sought among all the methods, as demi_find_method
    // would, so that a call which works keeps its method whatever Java's rules say.
    std::vector<Method*> plain = methodsMatching(methods, types_.pattern(false).c_str());
    if (plain.size() > 1) plain = methodsMatching(methods, types_.pattern(true).c_str());
    if (plain.size() == 1 && (methods.size() == 1 || mayTakeArguments(*plain[0]))) return plain;
    std::vector<Method*> best = byJavasRules(methods);
    // Calling the plain match will say which argument is wrong.
    if (best.empty() && plain.size() == 1) return plain;
    return best;
  }

 private:
  bool suitsReceiver(const Method& method) const {
    return receiver_ !=
           (method.isStatic() || method.isConstructor() ? DEMI_RECEIVER_PRESENT : DEMI_RECEIVER_ABSENT);
  }

  // For a plain match. Most calls come this way, so it looks up an offered class only if it must.
  bool mayTakeArguments(const Method& method) const {
    for (size_t next = 0; const std::string_view parameter : MethodDescriptor(method.descriptor())) {
      const size_t index = next++;
      const auto& [type, mayBeNull] = types_.arguments[index];
      if (mayBeNull || parameter == type) continue;
      Class& declared = declaredClass(method, parameter);
      if (&declared != &thread_.vm.jdk()[jdk::kObject] && !suits(offerAt(index), declared, false))
        return false;
    }
    return suitsReceiver(method);
  }

  // Whether the class declares or inherits it (JLS 8.4.8).
  bool isMember(const Method& method) const {
    if (method.holder == &holder_) return true;
    if (method.access.isPrivate() || (method.isStatic() && method.holder->isInterface())) return false;
    return method.access.hasAny(AccessFlags::kPublic | AccessFlags::kProtected) ||
           method.holder->isInSamePackage(holder_);
  }

  std::vector<Method*> byJavasRules(std::vector<Method*> methods) {
    for (size_t i = 0; i < types_.arguments.size(); ++i) offers_.push_back(offerAt(i));
    std::erase_if(methods, [&](const Method* method) {
      return MethodDescriptor(method->descriptor()).parameterCount() != offers_.size() ||
             !suitsReceiver(*method) || !isMember(*method) ||
             (method->holder->isInBootModule && !method->access.isPublic());
    });
    std::vector<Method*> best = mostSpecificOf(applicableOf(methods, false));
    if (best.empty()) best = mostSpecificOf(applicableOf(methods, true));
    dropBridges(best);
    // Methods with the same parameters differ only in what they promise of the result.
    const auto isLikeFirst = [&](const Method* method) { return isAsSpecific(*method, *best[0]); };
    if (best.size() > 1 && std::ranges::all_of(best, isLikeFirst)) best.resize(1);
    if (best.size() == 1 && !mayGiveResult(*best[0])) best.clear();
    return best;
  }

  Offer offerAt(size_t index) const {
    const std::string_view type = types_.arguments[index].type;
    if (type == "*" && objects_ != nullptr) {
      const Handle object = vm_.handleOf(thread_, objects_[index]);
      return object ? Offer{.kind = Offer::Kind::Value, .type = &object.type()}
                    : Offer{.kind = Offer::Kind::Null};
    }
    if (type == "*") return {.kind = Offer::Kind::AnyObject};
    if (type[0] != '(')
      return {.kind = type[0] == '[' ? Offer::Kind::Sequence : Offer::Kind::Value,
              .type = &offeredClass(type)};
    return {.kind = Offer::Kind::Function,
            .arity = static_cast<uint32_t>(type.find(')') - 1),
            .returnsValue = !type.ends_with('V')};
  }

  Class& offeredClass(std::string_view type) const {
    const size_t dimensions = type.find_first_not_of('[');
    type.remove_prefix(dimensions);
    Class* found = &thread_.vm.jdk()[jdk::kObject];
    if (type[0] == 'L') {
      found = &loadClass(thread_, loaderForHost(thread_, holder_), toModifiedUtf8(classNameOf(type)));
    } else if (type != "*") {
      found = &thread_.vm.jdk().primitive(typeOfDescriptor(type));
    }
    for (size_t i = 0; i < dimensions; ++i) found = &arrayClassOf(thread_, *found);
    return *found;
  }

  Class& declaredClass(const Method& method, std::string_view type) const {
    return loadDescriptor(thread_, *method.holder->loader, type);
  }
  const Class& boxClassOf(const Class& primitive) const {
    return loadBootClass(thread_, jdk::boxOf(primitive.elementType).type);
  }
  // nullptr unless the type is a functional interface.
  const Method* functionOf(Class& type) const {
    if (!type.isInterface()) return nullptr;
    const std::vector<Method*> methods = abstractMethodsOf(thread_, type);
    return methods.size() == 1 ? methods[0] : nullptr;
  }

  bool converts(const Class& from, const Class& to, bool mayBox) const {
    if (from.isPrimitive() == to.isPrimitive())
      return to.isPrimitive() ? widensTo(from.elementType, to.elementType) : from.isSubtypeOf(to);
    if (!mayBox) return false;
    return to.isPrimitive() ? widensTo(boxedTypeOf(from), to.elementType) : boxClassOf(from).isSubtypeOf(to);
  }

  bool convertsByElement(const Class& array, const Class& to) const {
    if (to.kind != ClassKind::ReferenceArray) return false;
    const Class& element = *array.component;
    return element.isArray() ? convertsByElement(element, *to.component)
                             : converts(element, *to.component, true);
  }

  bool suits(const Offer& offer, Class& parameter, bool mayBox) const {
    switch (offer.kind) {
      case Offer::Kind::Value: return converts(*offer.type, parameter, mayBox);
      case Offer::Kind::Sequence:
        return converts(wantsList(thread_, parameter) ? loadBootClass(thread_, jdk::kArrayList) : *offer.type,
                        parameter, false) ||
               (mayBox && convertsByElement(*offer.type, parameter));
      case Offer::Kind::Function: {
        const Method* function = functionOf(parameter);
        return function != nullptr &&
               MethodDescriptor(function->descriptor()).parameterCount() == offer.arity &&
               (offer.returnsValue || function->resultType == JavaType::Void);
      }
      default: return !parameter.isPrimitive();
    }
  }

  std::vector<Method*> applicableOf(std::vector<Method*> methods, bool mayBox) const {
    std::erase_if(methods, [&](const Method* method) {
      const Offer* offer = offers_.data();
      for (const std::string_view parameter : MethodDescriptor(method->descriptor())) {
        if (!suits(*offer++, declaredClass(*method, parameter), mayBox)) return true;
      }
      return false;
    });
    return methods;
  }

  // Both parameters suit the offer.
  bool isAsSpecific(const Offer& offer, Class& one, Class& other) const {
    if (&one == &other) return true;
    // The object may turn out to be no instance of the narrower class.
    if (offer.kind == Offer::Kind::AnyObject) return false;
    if (offer.kind == Offer::Kind::Sequence && one.isArray() && !other.isArray()) return true;
    if (offer.kind == Offer::Kind::Function && functionOf(one)->resultType != JavaType::Void &&
        functionOf(other)->resultType == JavaType::Void)
      return true;
    return converts(one, other, false);
  }

  bool isAsSpecific(const Method& one, const Method& other) const {
    auto ours = MethodDescriptor(one.descriptor()).begin();
    auto theirs = MethodDescriptor(other.descriptor()).begin();
    for (const Offer& offer : offers_) {
      if (!isAsSpecific(offer, declaredClass(one, *ours), declaredClass(other, *theirs))) return false;
      ++ours;
      ++theirs;
    }
    return true;
  }

  std::vector<Method*> mostSpecificOf(const std::vector<Method*>& methods) const {
    std::vector<Method*> best;
    for (Method* method : methods) {
      const auto isBetter = [&](const Method* other) {
        return other != method && isAsSpecific(*other, *method) && !isAsSpecific(*method, *other);
      };
      if (std::ranges::none_of(methods, isBetter)) best.push_back(method);
    }
    return best;
  }

  // What a reference refers to is known only after the call.
  bool mayGiveResult(const Method& method) const {
    const std::string_view wanted = types_.result;
    if (wanted.empty() || method.isConstructor()) return true;
    if (method.resultType == JavaType::Void || wanted[0] == '(') return false;
    const Class& given = declaredClass(method, MethodDescriptor(method.descriptor()).result());
    if (!given.isPrimitive() && typeOfDescriptor(wanted) == JavaType::Reference) return true;
    const Class& type = offeredClass(wanted);
    return converts(given, type, true) || (!given.isPrimitive() && converts(type, given, true));
  }

  demi_vm& vm_;
  JavaThread& thread_;
  const Class& holder_;
  const OfferedTypes& types_;
  const demi_receiver receiver_;
  const demi_ref* objects_;
  std::vector<Offer> offers_;  // filled only if Java's rules are needed
};

}  // namespace
}  // namespace demi

demi_error* demi_choose_method(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                               demi_receiver receiver, const demi_ref* objects, demi_method** method) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(method, "method");
    Class& holder = vm->classOf(thread, type);
    const OfferedTypes types(&required(descriptor, "descriptor"));
    // C lets any number into an enum.
    if (loadUnaligned<uint32_t>(&receiver) > DEMI_RECEIVER_PRESENT) refuse("That is no demi_receiver");
    const std::vector<Method*> best = MethodChoice(*vm, thread, holder, types, receiver, objects)
                                          .among(methodsNamed(holder, &required(name, "name")));
    if (best.size() != 1) refuseMatches(thread, holder, name, descriptor, best);
    linkClass(thread, *best[0]->holder);
    *method = holdMethod(*vm, thread, holder, *best[0]);
  });
}

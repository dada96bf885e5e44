#include "runtime/loader/class_definition.h"

#include "core/base/flags.h"
#include "core/base/log.h"
#include "gc/heap.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_builder.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/hierarchy.h"
#include "runtime/loader/supertypes.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"

namespace demi {
namespace {

class PendingClassScope : Pinned {
 public:
  PendingClassScope(JavaThread& thread, const Loader& loader, std::string_view name)
      : thread_(thread), entry_{.loader = &loader, .name = name, .outer = thread.pendingClasses} {
    for (const PendingClass* outer = entry_.outer; outer != nullptr; outer = outer->outer) {
      if (outer->loader == &loader && outer->name == name)
        throwNew(thread, errors::kClassCircularity, "{}", name);
    }
    thread.checkNativeStack();
    thread.pendingClasses = &entry_;
  }
  ~PendingClassScope() { thread_.pendingClasses = entry_.outer; }

 private:
  JavaThread& thread_;
  PendingClass entry_;
};

// From here on the collector knows the class, and so its mirror may move.
void enterClass(JavaThread& thread, Class& type, const Handle& mirror) {
  Heap& heap = thread.vm.heap();
  type.id = heap.allocateClassId();
  if (type.id == ClassId::None) throwOutOfMemory(thread, "Compressed class space");
  heap.bindClass(type);
  const Lock lock(type.loader->mutex);
  type.mirror = mirror.ref();
  type.loader->classes.push_back(&type);
}

void addToDictionary(LoaderState& loader, Class& type) {
  const Lock lock(loader.mutex);
  loader.dictionary.emplace(type.name, &type);
}

[[noreturn]] void throwBrokenConstraint(JavaThread& thread, const Loader& loader, const Class& type,
                                        const Class& bound) {
  const std::string_view kind = type.isInterface() ? "interface" : "class";
  throwNew(
      thread, errors::kLinkage,
      "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
      "previously loaded by {}. ({})",
      describeLoader(thread, loader), kind, type.javaName(), kind, describeLoader(thread, *bound.loader),
      describeLineage(thread, bound));
}

// Returns the class that the loader has by this name: `type`, unless another got there first.
Class& publish(JavaThread& thread, Class& type, KnownClass known, const Handle& mirror) {
  Vm& vm = thread.vm;
  LoaderState& loader = LoaderState::of(*type.loader);
  const Class* bound = nullptr;
  {
    const BlockingLock lock(thread, vm.classes().definitionMutex);
    if (!type.isHidden) {
      if (Class* existing = loader.find(type.name)) return *existing;
      bound = vm.classes().constraints.record(loader, type);
    }
    if (bound == nullptr) {
      enterClass(thread, type, mirror);
      if (known != KnownClass::Count) vm.wellKnown().record(known, type);
      // Code that assumed the class away is gone before anyone can find it.
      vm.tiering().extendHierarchy(thread, type, [&] { addToHierarchy(type); });
      if (!type.isHidden) addToDictionary(loader, type);
      return type;
    }
  }
  throwBrokenConstraint(thread, loader, type, *bound);
}

void checkMetadataLimit(JavaThread& thread, Loader& loader) {
  Vm& vm = thread.vm;
  if (!loader.isPermanent) vm.heap().noteUnloadableClass(thread);
  const size_t limit = vm.flags().MaxMetaspaceSize;
  const size_t used = vm.classes().countMetadata(LoaderState::of(loader));
  // The first classes are needed to report the error at all.
  if (limit == 0 || used <= limit || vm.wellKnown().find(KnownClass::StackOverflowError) == nullptr) return;
  vm.heap().unloadClasses(thread);
  if (vm.classes().countMetadata(LoaderState::of(loader)) > limit) throwOutOfMemory(thread, "Metaspace");
}

struct ParsedClass {
  ClassFile file;
  Bytes bytes;
};

// `store` puts the bytes where they last as long as the loader.
ParsedClass parse(JavaThread& thread, Loader& loader, std::string_view name, bool isChecked,
                  FunctionRef<Bytes(Arena&)> store) {
  checkMetadataLimit(thread, loader);
  try {
    const Lock lock(loader.mutex);
    const Bytes bytes = store(loader.arena);
    return {.file = parseClassFile(bytes, name, isChecked ? FormatChecks::All : FormatChecks::Bounds,
                                   loader.arena),
            .bytes = bytes};
  } catch (const BadClassFile& error) {
    throwNew(thread, error.errorClass(), "{}", error.what());
  } catch (const BadImage& error) {
    throwNew(thread, errors::kClassFormat, "{}: {}", name, error.what());
  }
}

void checkName(JavaThread& thread, const Loader& loader, std::string_view expected, std::string_view actual) {
  if (!expected.empty() && expected != actual) {
    throwNew(thread, errors::kNoClassDefFound, "{} (wrong name: {})", expected, actual);
  }
  if (!loader.isPermanent && actual.starts_with("java/")) {
    throwNew(thread, errors::kSecurity, "Prohibited package name: {}", withDots(packageOf(actual)));
  }
}

struct DefinedClass {
  Class& type;
  bool isDuplicate;  // the loader already had `type` by that name
};

DefinedClass define(JavaThread& thread, LoaderState& loader, const ParsedClass& parsed,
                    const ClassDefinition& definition, bool isTrusted) {
  Vm& vm = thread.vm;
  const ClassFile& file = parsed.file;
  std::string hiddenName;
  if (definition.isHidden) {
    hiddenName = fmt::format("{}+{:#018x}", definition.name.empty() ? file.name() : definition.name,
                             vm.classes().nextHiddenSuffix());
  } else {
    checkName(thread, loader, definition.name, file.name());
  }
  const std::string_view name = definition.isHidden ? hiddenName : file.name();

  Supertypes supertypes;
  {
    const PendingClassScope pending(thread, loader, name);
    supertypes = loadSupertypes(thread, loader, file);
  }
  const KnownClass known = loader.isBoot() ? WellKnown::named(name) : KnownClass::Count;
  Class& type = buildClass(vm, loader,
                           {.file = file,
                            .bytes = parsed.bytes,
                            .name = name,
                            .super = supertypes.super,
                            .interfaces = supertypes.interfaces,
                            .known = known,
                            .isHidden = definition.isHidden,
                            .isTrusted = isTrusted});
  if (definition.nestHost != nullptr) type.nestHost.set(&nestHostOf(thread, *definition.nestHost));

  const Handle mirror = newMirror(thread, type);
  if (definition.protectionDomain) mirror.set(kMirrorProtectionDomainOffset, definition.protectionDomain);
  if (definition.classData) mirror.set(vm.wellKnown()[KnownField::ClassClassData], definition.classData);
  if (!isTrusted) checkSupertypes(thread, type, mirror);

  vm.classes().countMetadata(loader);
  vm.classes().noteDefinition();
  Class& published = publish(thread, type, known, mirror);
  if (&published == &type && vm.log().isEnabled(LogTag::ClassLoad)) {
    vm.log().info(LogTag::ClassLoad, "{} source: {}", type.javaName(), definition.source);
  }
  return {.type = published, .isDuplicate = &published != &type};
}

bool liesWithin(Bytes part, Bytes whole) {
  return std::to_address(part.begin()) >= whole.data() &&
         std::to_address(part.end()) <= std::to_address(whole.end());
}

// The supertype whose display an array of `component` extends: T[] extends super(T)[], and Object[] Object.
Class& arrayParentOf(JavaThread& thread, Class& component) {
  Class& object = thread.vm.wellKnown()[KnownClass::Object];
  if (component.super == nullptr) return object;
  thread.checkNativeStack();
  return arrayClassOf(thread,
                      component.isArray() ? arrayParentOf(thread, *component.component) : *component.super);
}

}  // namespace

Class& defineClass(JavaThread& thread, Loader& loader, const ClassDefinition& definition) {
  LoaderState& state = LoaderState::of(loader);
  const bool isTrusted = definition.isGenerated || loader.isBoot() || state.isReflective ||
                         (loader.isPermanent && definition.source.starts_with("jrt:"));
  // The JDK's own loaders define its other modules from a buffer over the image.
  const bool isInImage = liesWithin(definition.file, bootImage(thread.vm).bytes());
  const ParsedClass parsed = parse(thread, loader, definition.name, !isTrusted, [&](Arena& arena) {
    return isInImage ? definition.file : Bytes(arena.copy(definition.file));
  });
  const auto [type, isDuplicate] = define(thread, state, parsed, definition, isTrusted);
  if (isDuplicate) {
    throwNew(thread, errors::kLinkage, "loader {} attempted duplicate {} definition for {}. ({})",
             describeLoader(thread, loader), type.isInterface() ? "interface" : "class", type.javaName(),
             describeLineage(thread, type));
  }
  return type;
}

Class& defineBootClass(JavaThread& thread, std::string_view name, const JImage::Resource& resource) {
  Vm& vm = thread.vm;
  ClassRegistry& classes = vm.classes();
  const ParsedClass parsed = parse(thread, classes.boot(), name, vm.flags().BytecodeVerificationLocal,
                                   [&](Arena& arena) { return classes.image().contents(resource, arena); });
  const std::string source =
      vm.log().isEnabled(LogTag::ClassLoad) ? fmt::format("jrt:/{}", resource.module) : "";
  return define(thread, classes.boot(), parsed, {.name = name, .source = source}, true).type;
}

Class& recordInitiatingLoader(JavaThread& thread, Loader& loader, Class& type) {
  ClassRegistry& classes = thread.vm.classes();
  LoaderState& state = LoaderState::of(loader);
  const Class* bound = nullptr;
  {
    const BlockingLock lock(thread, classes.definitionMutex);
    if (Class* existing = state.find(type.name)) return *existing;
    bound = classes.constraints.record(loader, type);
    if (bound == nullptr) {
      state.dependOn(type);
      addToDictionary(state, type);
      return type;
    }
  }
  throwBrokenConstraint(thread, loader, type, *bound);
}

Class& arrayClassOf(JavaThread& thread, Class& component) {
  if (Class* existing = component.arrayClass.get()) return *existing;
  if (component.isPrimitive() && component.elementType == JavaType::Void)
    throwNew(thread, errors::kIllegalArgument);
  if (component.name.find_first_not_of('[') >= 255) throwNew(thread, errors::kIllegalArgument);

  Class& type = buildArrayClass(thread.vm, component, arrayParentOf(thread, component));
  const Handle mirror = newMirror(thread, type);
  enterClass(thread, type, mirror);
  return *component.arrayClass.setOnce(&type);
}

void defineFirstClasses(JavaThread& thread) {
  Vm& vm = thread.vm;
  for (const KnownClass known :
       {KnownClass::Object, KnownClass::Cloneable, KnownClass::Serializable, KnownClass::Class}) {
    loadBootClass(thread, WellKnown::nameOf(known));
  }
  // None of those could have a mirror before java.lang.Class was there.
  for (Class* type : bootLoader(vm).classes) type->mirror = newMirror(thread, *type).ref();

  using enum JavaType;
  for (const JavaType element : {Boolean, Char, Float, Double, Byte, Short, Int, Long, Void}) {
    Class& type = buildPrimitiveClass(vm, element);
    enterClass(thread, type, newMirror(thread, type));
    vm.wellKnown().recordPrimitive(type);
    if (element != Void) arrayClassOf(thread, type);
  }
}

}  // namespace demi

#include "runtime/loader/class_definition.h"

#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/classfile/format.h"
#include "runtime/jdk/fit.h"
#include "runtime/jdk/layouts.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_builder.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/construction.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/loader/hierarchy.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/loader/modules.h"
#include "runtime/loader/supertypes.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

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

[[noreturn]] void throwBrokenConstraint(JavaThread& thread, const Loader& loader, const Class& type,
                                        const Class& bound) {
  const Handle kept = mirrorOf(thread, bound);
  const std::string_view kind = type.isInterface() ? "interface" : "class";
  throwNew(
      thread, errors::kLinkage,
      "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
      "previously loaded by {}. ({})",
      describeLoader(thread, loader), kind, type.javaName(), kind, describeLoader(thread, *bound.loader),
      describeLineage(thread, bound));
}

template <class Make>
decltype(auto) underConstruction(JavaThread& thread, GroupState& group, const Make& make) {
  std::string_view lack;
  try {
    Construction construction(thread, group);
    return make(construction);
  } catch (const NoRoomForClass& refusal) {
    lack = refusal.what;
  }
  throwOutOfMemory(thread, lack);
}

// A class file that is being defined. Its memory counts as metadata, and goes to the class if that is made.
struct ParsedClass {
  explicit ParsedClass(MemoryMeter& meter) : memory(&meter, {.smallest = 0, .largest = 0}), outline(&meter) {}

  Arena memory;
  MemoryCharge outline;
  Bytes bytes;
  ClassFile file;
};

// `store` puts the bytes, for which it needs up to `size`, where they can last as long as the class.
void parse(JavaThread& thread, ParsedClass& parsed, std::string_view name, bool isChecked, size_t size,
           FunctionRef<Bytes(Arena&)> store) {
  requireMetadataRoom(thread, size);
  if (size != 0) {
    // Counted before it is there, and checked again, since another thread may have been promised the same
    // room.
    parsed.outline.set(size);
    requireMetadataRoom(thread);
  }
  try {
    parsed.bytes = store(parsed.memory);
    parsed.outline.set(0);
    parsed.file = parseClassFile(parsed.bytes, name, isChecked ? FormatChecks::All : FormatChecks::Bounds,
                                 parsed.memory, thread.vm.config().javaRelease);
    parsed.outline.set((parsed.file.fields.size() + parsed.file.methods.size()) * sizeof(MemberInfo));
  } catch (const BadClassFile& error) {
    throwNew(thread, errorFor(error), "{}", error.what());
  } catch (const BadImage& error) {
    throwNew(thread, errors::kClassFormat, "{}: {}", name, error.what());
  }
  if (parsed.file.usesPreview() && !thread.vm.config().enablesPreview) {
    throwNew(thread, errors::kUnsupportedClassVersion,
             "Preview features are not enabled for {} (class file version {}.{}). Try running with "
             "'--enable-preview'",
             name.empty() ? "<Unknown>" : name, parsed.file.majorVersion, parsed.file.minorVersion);
  }
}

void checkName(JavaThread& thread, const Loader& loader, std::string_view expected, std::string_view actual) {
  if (!expected.empty() && expected != actual) {
    throwNew(thread, errors::kNoClassDefFound, "{} (wrong name: {})", expected, actual);
  }
  if (!loader.group->isPermanent && actual.starts_with(jdk::kReservedPrefix)) {
    throwNew(thread, errors::kSecurity, "Prohibited package name: {}", withDots(packageOf(actual)));
  }
}

// C++ uses the fields that runtime/jdk/ lists without testing that they exist. So a class of the JDK that
// lacks one is refused, and never has an instance. So is a namesake in the boot loader's unnamed module.
void requireKnownClass(JavaThread& thread, jdk::ClassRow row, const Class& draft, const ClassFile& file) {
  if (!draft.isInBootModule)
    throwNew(thread, errors::kLinkage, "The boot loader can have {} only from its module", draft.javaName());
  const LoadedJdk& known = thread.vm.jdk();
  // The class is loaded already, so this definition will fail as a duplicate.
  if (known.find(row) != nullptr) return;
  if (const auto missing = jdk::findMissingField(row, file, known.version()))
    throwNew(thread, errors::kNoSuchField, "{}", *missing);
}

struct DefinedClass {
  enum class Outcome : uint8_t {
    Defined,
    Duplicate,    // the loader already had `type` by that name
    Constrained,  // the loader is bound to mean `type` by that name
  };

  Class& type;
  Outcome outcome;
  Handle mirror;  // keeps it loaded
};

// `ownGroup` is that of the construction, for a class that is to be unloaded on its own.
DefinedClass buildAndPublish(Construction& construction, const ClassOutline& outline, Arena& file,
                             const ClassDefinition& definition, std::unique_ptr<GroupState>& ownGroup) {
  using enum DefinedClass::Outcome;
  JavaThread& thread = construction.thread;
  Vm& vm = thread.vm;
  ClassRegistry& classes = vm.classes();
  const Class& draft = outline.draft;
  LoaderState& loader = LoaderState::of(*draft.loader);
  if (!draft.isHidden) {
    if (Class* existing = loader.find(draft.name)) return {.type = *existing, .outcome = Duplicate};
    if (const Class* bound = classes.constraints.conflictOf(loader, draft.name, nullptr))
      return {.type = const_cast<Class&>(*bound), .outcome = Constrained, .mirror = mirrorOf(thread, *bound)};
  }

  Class& type = buildClass(construction, outline);
  const Handle mirror = construction.commit(type, [&] {
    construction.group.files.adopt(file);
    if (ownGroup) classes.addGroup(std::move(ownGroup));
  });
  if (definition.protectionDomain) mirror.set(vm.jdk().protectionDomainOffset(), definition.protectionDomain);
  if (definition.classData) setField(mirror, jdk::kClassData, definition.classData);
  if (definition.nestHost != nullptr) {
    construction.group.dependOn(*definition.nestHost);
    type.nestHost.set(definition.nestHost);
  }
  // Compiled code that counts on there being no such subclass is discarded before any thread can find it.
  vm.dependentCode().extendHierarchy(thread, type, [&] { addToHierarchy(type); });
  if (outline.row) vm.jdk().record(*outline.row, type);
  if (!type.isHidden) {
    loader.addToDictionary(type);
    classes.constraints.record(loader, type);
  }
  return {.type = type, .outcome = Defined, .mirror = mirror};
}

// How far a class is taken for the JDK's. The fields are those of Class.
struct Standing {
  bool isTrusted;
  bool isInBootModule;
};

bool belongsToBootModule(JavaThread& thread, const Loader& loader, std::string_view name) {
  return loader.isBoot() && !bootModuleOf(thread, packageOf(name)).empty();
}

DefinedClass define(JavaThread& thread, LoaderState& loader, ParsedClass& parsed,
                    const ClassDefinition& definition, Standing standing) {
  Vm& vm = thread.vm;
  const ClassFile& file = parsed.file;
  std::string hiddenName;
  if (definition.isHidden) {
    hiddenName = fmt::format("{}+{:#018x}", definition.name.empty() ? file.name() : definition.name,
                             vm.classes().nextHiddenSuffix());
  } else {
    checkName(thread, loader, definition.name, file.name());
  }
  Class draft{};
  draft.name = definition.isHidden ? hiddenName : file.name();
  draft.loader = &loader;
  draft.access = file.access;
  draft.isHidden = definition.isHidden;
  draft.isTrusted = standing.isTrusted;
  draft.isPrivileged = standing.isTrusted || loader.isBoot() || loader.isPlatform;
  draft.isInBootModule = standing.isInBootModule;

  const std::optional row = loader.isBoot() ? jdk::classRowNamed(draft.name) : std::nullopt;
  if (row) requireKnownClass(thread, *row, draft, file);

  Supertypes supertypes;
  {
    const PendingClassScope pending(thread, loader, draft.name);
    supertypes = loadSupertypes(thread, loader, draft.name, file);
  }
  draft.super = supertypes.super;
  draft.directInterfaces = supertypes.interfaces;
  checkSupertypes(thread, draft, file);

  std::unique_ptr<GroupState> ownGroup;
  GroupState* group = definition.isHidden ? static_cast<GroupState*>(definition.group) : &loader;
  if (group == nullptr) {
    ownGroup = std::make_unique<GroupState>(vm.classes(), false);
    group = ownGroup.get();
  }
  const ClassOutline outline{.draft = draft, .file = file, .bytes = parsed.bytes, .row = row};
  vm.classes().noteDefinition();
  const DefinedClass defined = underConstruction(thread, *group, [&](Construction& construction) {
    return buildAndPublish(construction, outline, parsed.memory, definition, ownGroup);
  });
  if (defined.outcome == DefinedClass::Outcome::Constrained)
    throwBrokenConstraint(thread, loader, draft, defined.type);
  if (defined.outcome != DefinedClass::Outcome::Defined) return defined;
  vm.classes().defined.add(defined.type);
  if (vm.log().isEnabled(LogTag::ClassLoad))
    vm.log().info(LogTag::ClassLoad, "{} source: {}", draft.javaName(), definition.source);
  return defined;
}

// What is no class file at all is refused for its first bytes, so it need not be copied, however large it is.
size_t sizeWorthCopying(Bytes file) {
  constexpr size_t kHeaderSize = 8;
  const bool isJunk = file.size() > kHeaderSize && loadBigEndian<uint32_t>(file.data()) != kClassMagic;
  return isJunk ? kHeaderSize : file.size();
}

bool liesWithin(Bytes part, Bytes whole) {
  return std::to_address(part.begin()) >= whole.data() &&
         std::to_address(part.end()) <= std::to_address(whole.end());
}

// The supertype whose display an array of `component` extends: T[] extends super(T)[], and Object[] Object.
Class& arrayParentOf(JavaThread& thread, Class& component) {
  Class& object = thread.vm.jdk()[jdk::kObject];
  if (component.super == nullptr) return object;
  thread.checkNativeStack();
  return arrayClassOf(thread,
                      component.isArray() ? arrayParentOf(thread, *component.component) : *component.super);
}

}  // namespace

Class& defineClass(JavaThread& thread, Loader& loader, const ClassDefinition& definition) {
  LoaderState& state = LoaderState::of(loader);
  // Only code that has been let into a module of the boot loader can add a class to it.
  const bool isTrusted = definition.isGenerated || state.isReflective ||
                         belongsToBootModule(thread, loader, definition.name) ||
                         (state.isPermanent && definition.source.starts_with("jrt:"));
  const auto file = [&](const NoSafepointScope& open) -> Bytes {
    return definition.fileInHeap.array ? definition.fileInHeap.bytes().raw(open) : definition.file;
  };
  // The JDK's own loaders define its other modules from a buffer over the image.
  const bool isInImage = liesWithin(definition.file, bootImage(thread.vm).bytes());
  size_t size = 0;
  if (!isInImage) {
    const NoSafepointScope noSafepoint;
    size = sizeWorthCopying(file(noSafepoint));
  }
  ParsedClass parsed(thread.vm.classes().metadata);
  parse(thread, parsed, definition.name, !isTrusted, size, [&](Arena& arena) {
    const NoSafepointScope noSafepoint;
    return isInImage ? definition.file : Bytes(arena.copy(file(noSafepoint).first(size)));
  });
  const bool isInBootModule =
      belongsToBootModule(thread, loader, definition.name.empty() ? parsed.file.name() : definition.name);
  const DefinedClass defined =
      define(thread, state, parsed, definition, {.isTrusted = isTrusted, .isInBootModule = isInBootModule});
  Class& type = defined.type;
  if (defined.outcome == DefinedClass::Outcome::Duplicate) {
    throwNew(thread, errors::kLinkage, "loader {} attempted duplicate {} definition for {}. ({})",
             describeLoader(thread, loader), type.isInterface() ? "interface" : "class", type.javaName(),
             describeLineage(thread, type));
  }
  return type;
}

Class& defineBootClass(JavaThread& thread, std::string_view name, const JImage::Resource& resource) {
  Vm& vm = thread.vm;
  ClassRegistry& classes = vm.classes();
  ParsedClass parsed(classes.metadata);
  parse(thread, parsed, name, vm.flags().BytecodeVerificationLocal, 0,
        [&](Arena& arena) { return classes.image().contents(resource, arena); });
  const std::string source =
      vm.log().isEnabled(LogTag::ClassLoad) ? fmt::format("jrt:/{}", resource.module) : "";
  return define(thread, classes.boot(), parsed, {.name = name, .source = source},
                {.isTrusted = true, .isInBootModule = true})
      .type;
}

Class& defineBootClass(JavaThread& thread, std::string_view name, Bytes file, std::string_view source) {
  ClassRegistry& classes = thread.vm.classes();
  ParsedClass parsed(classes.metadata);
  parse(thread, parsed, name, true, file.size(), [&](Arena& arena) { return Bytes(arena.copy(file)); });
  const Standing standing{.isTrusted = false,
                          .isInBootModule = belongsToBootModule(thread, classes.boot(), name)};
  return define(thread, classes.boot(), parsed, {.name = name, .source = source}, standing).type;
}

Class& recordInitiatingLoader(JavaThread& thread, Loader& loader, Class& type) {
  ClassRegistry& classes = thread.vm.classes();
  LoaderState& state = LoaderState::of(loader);
  const Class* bound = nullptr;
  if (!state.isPermanent && classes.metadata.isOverdrawn()) requireMetadataRoom(thread);
  {
    const BlockingLock lock(thread, classes.definitionMutex);
    if (Class* existing = state.find(type.name)) return *existing;
    bound = classes.constraints.conflictOf(loader, type.name, &type);
    if (bound == nullptr) {
      state.dependOn(type);
      state.addToDictionary(type);
      classes.constraints.record(loader, type);
      return type;
    }
  }
  throwBrokenConstraint(thread, loader, type, *bound);
}

Class& arrayClassOf(JavaThread& thread, Class& component) {
  notePossibleSafepoint();
  if (Class* existing = component.arrayClass.get()) return *existing;
  if (component.isPrimitive() && component.elementType == JavaType::Void)
    throwNew(thread, errors::kIllegalArgument);
  if (component.name.find_first_not_of('[') >= 255) throwNew(thread, errors::kIllegalArgument);

  const Handle kept = mirrorOf(thread, component);
  const Class& parent = arrayParentOf(thread, component);
  return underConstruction(thread, GroupState::of(component), [&](Construction& construction) -> Class& {
    if (Class* existing = component.arrayClass.get()) return *existing;
    Class& type = buildArrayClass(construction, component, parent);
    construction.commit(type);
    component.arrayClass.set(&type);
    return type;
  });
}

void defineBasicTypes(JavaThread& thread) {
  Vm& vm = thread.vm;
  for (const jdk::ClassRow type : {jdk::kObject, jdk::kCloneable, jdk::kSerializable, jdk::kClass})
    loadBootClass(thread, type);
  // None of those could have a mirror before java.lang.Class was there.
  LoaderState& boot = vm.classes().boot();
  for (Class* type : boot.classes) {
    type->mirror = tryNewMirror(thread, *type).ref();
    if (type->mirror == Ref::Null) throwOutOfMemory(thread, kJavaHeapSpace);
  }

  using enum JavaType;
  for (const JavaType element : {Boolean, Char, Float, Double, Byte, Short, Int, Long, Void}) {
    Class& type = underConstruction(thread, boot, [&](Construction& construction) -> Class& {
      Class& primitive = buildPrimitiveClass(construction, element);
      construction.commit(primitive);
      return primitive;
    });
    vm.jdk().recordPrimitive(type);
    if (element != Void) arrayClassOf(thread, type);
  }
}

}  // namespace demi

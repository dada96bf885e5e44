#include <algorithm>
#include <map>

#include "core/base/arena.h"
#include "core/base/split.h"
#include "core/classfile/class_file.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/modified_utf8.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/files/readable_paths.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Handle applicationLoader(JavaThread& thread) { return call(thread, jdk::kGetSystemClassLoader); }

Loader& chosenLoader(demi_vm& vm, JavaThread& thread, demi_ref loader) {
  return loaderOf(
      thread, loader.id == 0 ? applicationLoader(thread) : vm.instanceOf(thread, loader, jdk::kClassLoader));
}

Handle urlOfPath(JavaThread& thread, std::string_view path) {
  const Handle file = construct(thread, jdk::kNewFile, newStringFromUtf8(thread, path));
  return call(thread, jdk::kUriToUrl, call(thread, jdk::kFileToUri, file));
}

// Through Java, so that the loader knows the class's package and gives it its protection domain.
Handle defineThroughLoader(JavaThread& thread, const Handle& loader, Bytes file) {
  if (file.size() > Array::kMaxLength) refuse("The class file is larger than a Java array");
  return call(thread, jdk::kClassLoaderDefineClass, loader, Handle{}, newByteArray(thread, file), int32_t{0},
              static_cast<int32_t>(file.size()));
}

// No loader could find these classes by itself, so each must come after its supertypes among them.
std::vector<const AssembledClass*> inOrderOfDefinition(const std::vector<AssembledClass>& classes,
                                                       uint16_t release) {
  std::map<std::string_view, const AssembledClass*> unseen;
  for (const AssembledClass& assembled : classes) unseen.emplace(assembled.name, &assembled);
  std::vector<const AssembledClass*> ordered;
  std::vector<const AssembledClass*> waiting;  // each for the one after it
  const auto await = [&](std::string_view name) {
    const auto node = unseen.extract(name);
    if (node) waiting.push_back(node.mapped());
    return !node.empty();
  };
  while (!waiting.empty() || (!unseen.empty() && await(unseen.begin()->first))) {
    Arena arena;
    ClassFile file =
        parseClassFile(waiting.back()->file, waiting.back()->name, FormatChecks::All, arena, release);
    std::vector<uint16_t>& supertypes = file.interfaceIndices;
    if (file.superIndex != 0) supertypes.push_back(file.superIndex);
    if (std::ranges::any_of(supertypes, [&](uint16_t index) { return await(file.pool.className(index)); }))
      continue;
    ordered.push_back(waiting.back());
    waiting.pop_back();
  }
  return ordered;
}

struct Assembly {
  Assembly(std::string_view fileName, std::string_view text, uint16_t release) try
      : classes(assembleJasmin(text, fileName.substr(fileName.rfind('/') + 1))),
        ordered(inOrderOfDefinition(classes, release)) {
  } catch (const AssemblyError& error) {
    throw ApiError(DEMI_ERROR_ASSEMBLY, fmt::format("{}:{}", fileName, error.what()));
  } catch (const std::runtime_error& error) {
    throw ApiError(DEMI_ERROR_ASSEMBLY, fmt::format("{}: error: {}", fileName, error.what()));
  }

  std::vector<AssembledClass> classes;
  std::vector<const AssembledClass*> ordered;
};

}  // namespace
}  // namespace demi

demi_error* demi_find_class(demi_vm* vm, demi_ref loader, const char* name, demi_ref* type) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(type, "type");
    const std::string internal = withSlashes(toModifiedUtf8(std::string_view(&required(name, "name"))));
    const Class* found = findClass(thread, chosenLoader(*vm, thread, loader), internal);
    if (found == nullptr) throwNew(thread, errors::kClassNotFound, "{}", name);
    *type = vm->references->add(found->mirror);
  });
}

demi_error* demi_define_class(demi_vm* vm, demi_ref loader, const void* bytes, size_t size, demi_ref* type) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(type, "type");
    const Bytes file(&required(static_cast<const uint8_t*>(bytes), "bytes"), size);
    const Handle definer = javaLoaderOf(thread, chosenLoader(*vm, thread, loader));
    *type = vm->referenceTo(defineThroughLoader(thread, definer, file));
  });
}

demi_error* demi_assemble(demi_vm* vm, demi_ref loader, const char* file_name, const char* text, size_t size,
                          demi_ref* type) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(type, "type");
    const Handle definer = javaLoaderOf(thread, chosenLoader(*vm, thread, loader));
    const Assembly assembly = [&] {
      const BlockingScope blocking(thread);
      return Assembly(&required(file_name, "file_name"), {&required(text, "text"), size},
                      thread.vm.config().javaRelease);
    }();
    Handle first;
    for (const AssembledClass* assembled : assembly.ordered) {
      const Handle mirror = defineThroughLoader(thread, definer, assembled->file);
      if (assembled == assembly.classes.data()) first = mirror;
    }
    *type = vm->referenceTo(first);
  });
}

demi_error* demi_new_loader(demi_vm* vm, const char* class_path, demi_ref* loader) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(loader, "loader");
    vm->jdbcDrivers.noteNewPlugin();
    std::vector<Handle> urls;
    for (const std::string_view entry : splitAll(class_path != nullptr ? class_path : "", ':')) {
      if (entry.empty()) continue;
      thread.vm.readablePaths().addForPlugin(entry);
      urls.push_back(urlOfPath(thread, entry));
    }
    // A jar that a URL has opened is otherwise cached for good, by its name. That would keep it open after
    // its plugin has gone, and serve its resources to the next version.
    call(thread, jdk::kUrlConnectionSetDefaultUseCaches, newString(thread, "jar"), false);
    const Handle array = newObjectArray(thread, loadBootClass(thread, jdk::kUrl), urls);
    *loader = vm->referenceTo(construct(thread, jdk::kNewUrlClassLoader, array, applicationLoader(thread)));
  });
}

demi_error* demi_close_loader(demi_vm* vm, demi_ref loader) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    const Handle object = vm->instanceOf(thread, loader, jdk::kUrlClassLoader);
    vm->jdbcDrivers.prepare(thread);
    vm->jdbcDrivers.forget(thread, loaderOf(thread, object));
    call(thread, jdk::kUrlClassLoaderClose, object);
  });
}

demi_error* demi_class_of(demi_vm* vm, demi_ref object, demi_ref* type) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(type, "type");
    *type = vm->references->add(vm->instanceOf(thread, object, jdk::kObject).type().mirror);
  });
}

demi_error* demi_is_instance(demi_vm* vm, demi_ref object, demi_ref type, bool* is_instance) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    const Class& wanted = vm->classOf(thread, type);
    const Handle handle = vm->handleOf(thread, object);
    required(is_instance, "is_instance") = handle && handle.type().isSubtypeOf(wanted);
  });
}

// jdk.internal.reflect.ConstantPool, from which annotations are parsed. Its constantPoolOop is the mirror.
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// The constant that a native was asked about.
class ReflectedConstant {
 public:
  ReflectedConstant(JavaThread& thread, Class& holder, uint16_t index)
      : thread_(thread), holder_(holder), pool_(holder.pool), index_(index) {}

  int32_t tag() const { return std::to_underlying(pool_.tag(index_)); }
  int32_t bits32() const { return static_cast<int32_t>(pool_.bits32(index_)); }
  int64_t bits64() const { return static_cast<int64_t>(pool_.bits64(index_)); }
  int32_t firstIndex() const { return pool_.firstIndex(index_); }
  int32_t secondIndex() const { return pool_.secondIndex(index_); }
  Handle text() const { return newString(thread_, pool_.text(index_)); }
  Handle string() const { return internString(thread_, pool_.string(index_)); }

  template <bool kMayLoad>
  Handle type() const {
    const Class* found = classAt(index_, kMayLoad);
    return found == nullptr ? Handle() : mirrorOf(thread_, *found);
  }

  template <bool kMayLoad>
  Handle method() const {
    return member(kMayLoad, "method", lookUpMethod, newReflectedMethod);
  }

  template <bool kMayLoad>
  Handle field() const {
    return member(kMayLoad, "field", lookUpField, newReflectedField);
  }

  Handle memberInfo() const {
    const auto [name, descriptor] = pool_.member(index_);
    return strings({pool_.className(pool_.memberClassIndex(index_)), name, descriptor});
  }

  Handle nameAndTypeInfo() const {
    const auto [name, descriptor] = pool_.nameAndType(index_);
    return strings({name, descriptor});
  }

 private:
  Class* classAt(uint16_t index, bool mayLoad) const {
    if (mayLoad || index == holder_.thisIndex) return &resolveClass(thread_, holder_, index);
    return findLoadedClass(*holder_.loader, pool_.className(index));
  }

  template <class Member>
  Handle member(bool mayLoad, std::string_view what,
                Member* (*lookUp)(Class&, std::string_view, std::string_view),
                Handle (*reflect)(JavaThread&, Member&)) const {
    Class* named = classAt(pool_.memberClassIndex(index_), mayLoad);
    if (named == nullptr) return {};
    const auto [name, descriptor] = pool_.member(index_);
    Member* found = lookUp(*named, name, descriptor);
    if (found == nullptr) {
      throwNew(thread_, "java/lang/RuntimeException", "Unable to look up {} in target class", what);
    }
    return reflect(thread_, *found);
  }

  Handle strings(std::initializer_list<std::string_view> texts) const {
    std::vector<Handle> elements;
    for (const std::string_view text : texts) elements.push_back(newString(thread_, text));
    return newObjectArray(thread_, thread_.vm.wellKnown()[KnownClass::String], elements);
  }

  JavaThread& thread_;
  Class& holder_;
  const ConstantPool& pool_;
  uint16_t index_;
};

// The arguments are the receiver, the mirror and the index.
template <auto read, ConstantTag... kTags>
Slot readConstant(JavaThread& thread, const Slot* arguments) {
  const auto mirror = fromSlot<Handle>(thread, arguments[1]);
  Class& holder = classOfMirror(mirror);
  const uint16_t index = checkedConstant(thread, holder, arguments[2].as<int32_t>(), {kTags...});
  return toSlot((ReflectedConstant(thread, holder, index).*read)());
}

int32_t constantCount(JavaThread& /*thread*/, const Handle& /*pool*/, const Handle& mirror) {
  return static_cast<int32_t>(classOfMirror(mirror).pool.size());
}

using Tag = ConstantTag;

template <auto read>
constexpr NativeFunction kOnMethod = readConstant<read, Tag::Method, Tag::InterfaceMethod>;
template <auto read>
constexpr NativeFunction kOnMember = readConstant<read, Tag::Field, Tag::Method, Tag::InterfaceMethod>;

constexpr auto kConstantPoolMethods = std::to_array<NativeMethod>({
    {"getSize0", "(Ljava/lang/Object;)I", kNative<constantCount>},
    {"getTagAt0", "(Ljava/lang/Object;I)B", readConstant<&ReflectedConstant::tag>},
    {"getIntAt0", "(Ljava/lang/Object;I)I", readConstant<&ReflectedConstant::bits32, Tag::Integer>},
    {"getFloatAt0", "(Ljava/lang/Object;I)F", readConstant<&ReflectedConstant::bits32, Tag::Float>},
    {"getLongAt0", "(Ljava/lang/Object;I)J", readConstant<&ReflectedConstant::bits64, Tag::Long>},
    {"getDoubleAt0", "(Ljava/lang/Object;I)D", readConstant<&ReflectedConstant::bits64, Tag::Double>},
    {"getUTF8At0", "(Ljava/lang/Object;I)Ljava/lang/String;",
     readConstant<&ReflectedConstant::text, Tag::Utf8>},
    {"getStringAt0", "(Ljava/lang/Object;I)Ljava/lang/String;",
     readConstant<&ReflectedConstant::string, Tag::String>},
    {"getClassAt0", "(Ljava/lang/Object;I)Ljava/lang/Class;",
     readConstant<&ReflectedConstant::type<true>, Tag::Class>},
    {"getClassAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/Class;",
     readConstant<&ReflectedConstant::type<false>, Tag::Class>},
    {"getMethodAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;",
     kOnMethod<&ReflectedConstant::method<true>>},
    {"getMethodAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;",
     kOnMethod<&ReflectedConstant::method<false>>},
    {"getFieldAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;",
     readConstant<&ReflectedConstant::field<true>, Tag::Field>},
    {"getFieldAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;",
     readConstant<&ReflectedConstant::field<false>, Tag::Field>},
    {"getMemberRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;",
     kOnMember<&ReflectedConstant::memberInfo>},
    {"getClassRefIndexAt0", "(Ljava/lang/Object;I)I", kOnMember<&ReflectedConstant::firstIndex>},
    {"getNameAndTypeRefIndexAt0", "(Ljava/lang/Object;I)I",
     readConstant<&ReflectedConstant::secondIndex, Tag::Field, Tag::Method, Tag::InterfaceMethod,
                  Tag::InvokeDynamic>},
    {"getNameAndTypeRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;",
     readConstant<&ReflectedConstant::nameAndTypeInfo, Tag::NameAndType>},
});

}  // namespace

extern constinit const NativeClass kConstantPoolNatives{"jdk/internal/reflect/ConstantPool",
                                                        kConstantPoolMethods};

}  // namespace demi

// jdk.internal.reflect.ConstantPool, from which annotations are parsed. Its constantPoolOop is the mirror.
#include "runtime/jdk/loaded_jdk.h"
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

  int8_t tag() const { return static_cast<int8_t>(pool_.tag(index_)); }
  template <class T>
  T narrow() const {
    return std::bit_cast<T>(pool_.bits32(index_));
  }
  template <class T>
  T wide() const {
    return std::bit_cast<T>(pool_.bits64(index_));
  }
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
      throwNew(thread_, errors::kRuntime, "Unable to look up {} in target class", what);
    }
    return reflect(thread_, *found);
  }

  Handle strings(std::initializer_list<std::string_view> texts) const {
    std::vector<Handle> elements;
    for (const std::string_view text : texts) elements.push_back(newString(thread_, text));
    return newObjectArray(thread_, thread_.vm.jdk()[jdk::kString], elements);
  }

  JavaThread& thread_;
  Class& holder_;
  const ConstantPool& pool_;
  uint16_t index_;
};

// Applies the member function `read` to a constant, which must have one of the tags if any are given.
template <auto read, ConstantTag... kTags>
auto readConstant(JavaThread& thread, BareRef /*pool*/, const Handle& mirror, int32_t index) {
  Class& holder = classOfMirror(mirror);
  return (ReflectedConstant(thread, holder, checkedConstant(thread, holder, index, {kTags...})).*read)();
}

int32_t constantCount(JavaThread& /*thread*/, const Handle& /*pool*/, const Handle& mirror) {
  return static_cast<int32_t>(classOfMirror(mirror).pool.size());
}

using Tag = ConstantTag;

template <auto read, Tag... kTags>
constexpr NativeCode kOn = kNative<readConstant<read, kTags...>>;
template <auto read>
constexpr NativeCode kOnMethod = kOn<read, Tag::Method, Tag::InterfaceMethod>;
template <auto read>
constexpr NativeCode kOnMember = kOn<read, Tag::Field, Tag::Method, Tag::InterfaceMethod>;

}  // namespace

DEMI_NATIVES(ConstantPool, "jdk/internal/reflect/ConstantPool") = {
    {"getSize0", "(Ljava/lang/Object;)I", kNative<constantCount>},
    {"getTagAt0", "(Ljava/lang/Object;I)B", kOn<&ReflectedConstant::tag>},
    {"getIntAt0", "(Ljava/lang/Object;I)I", kOn<&ReflectedConstant::narrow<int32_t>, Tag::Integer>},
    {"getFloatAt0", "(Ljava/lang/Object;I)F", kOn<&ReflectedConstant::narrow<float>, Tag::Float>},
    {"getLongAt0", "(Ljava/lang/Object;I)J", kOn<&ReflectedConstant::wide<int64_t>, Tag::Long>},
    {"getDoubleAt0", "(Ljava/lang/Object;I)D", kOn<&ReflectedConstant::wide<double>, Tag::Double>},
    {"getUTF8At0", "(Ljava/lang/Object;I)Ljava/lang/String;", kOn<&ReflectedConstant::text, Tag::Utf8>},
    {"getStringAt0", "(Ljava/lang/Object;I)Ljava/lang/String;", kOn<&ReflectedConstant::string, Tag::String>},
    {"getClassAt0", "(Ljava/lang/Object;I)Ljava/lang/Class;",
     kOn<&ReflectedConstant::type<true>, Tag::Class>},
    {"getClassAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/Class;",
     kOn<&ReflectedConstant::type<false>, Tag::Class>},
    {"getMethodAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;",
     kOnMethod<&ReflectedConstant::method<true>>},
    {"getMethodAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;",
     kOnMethod<&ReflectedConstant::method<false>>},
    {"getFieldAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;",
     kOn<&ReflectedConstant::field<true>, Tag::Field>},
    {"getFieldAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;",
     kOn<&ReflectedConstant::field<false>, Tag::Field>},
    {"getMemberRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;",
     kOnMember<&ReflectedConstant::memberInfo>},
    {"getClassRefIndexAt0", "(Ljava/lang/Object;I)I", kOnMember<&ReflectedConstant::firstIndex>},
    {"getNameAndTypeRefIndexAt0", "(Ljava/lang/Object;I)I",
     kOn<&ReflectedConstant::secondIndex, Tag::Field, Tag::Method, Tag::InterfaceMethod, Tag::InvokeDynamic>},
    {"getNameAndTypeRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;",
     kOn<&ReflectedConstant::nameAndTypeInfo, Tag::NameAndType>},
};

}  // namespace demi

#pragma once

#include "core/classfile/access_flags.h"
#include "core/classfile/attributes.h"
#include "core/classfile/descriptor.h"

namespace demi {

struct Class;

struct Field {
  Class* holder;
  Utf8 nameText;
  Utf8 descriptorText;
  Attributes attributes;
  uint32_t offset;  // in the object, or in the holder's mirror if it is static
  AccessFlags access;
  JavaType type;

  std::string_view name() const { return nameText.view(); }
  std::string_view descriptor() const { return descriptorText.view(); }
  // Whether it carries one of the JDK's internal annotations, such as "Ljdk/internal/vm/annotation/Stable;".
  bool hasJdkAnnotation(std::string_view annotation) const;
};

}  // namespace demi

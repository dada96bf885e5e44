#include "core/classfile/assembler/declaration.h"

#include <algorithm>
#include <array>

#include "core/classfile/format.h"
#include "core/classfile/names.h"

namespace demi::assembler {
namespace {

constexpr uint32_t kMaxAnnotationDepth = 32;

struct AnnotationKind {
  std::string_view word;
  std::string_view attribute;
};

constexpr std::array kAnnotationKinds = std::to_array<AnnotationKind>({
    {"visible", "RuntimeVisibleAnnotations"},
    {"invisible", "RuntimeInvisibleAnnotations"},
    {"visibleparam", "RuntimeVisibleParameterAnnotations"},
    {"invisibleparam", "RuntimeInvisibleParameterAnnotations"},
});

bool isByParameter(std::string_view attribute) { return attribute.ends_with("ParameterAnnotations"); }

}  // namespace

bool Declaration::acceptDirective(Scanner& in) {
  if (in.accept(".signature")) {
    signature_ = pool_.utf8(in.wordOrString("a signature"));
  } else if (in.accept(".deprecated")) {
    isDeprecated_ = true;
  } else if (in.accept(".annotation")) {
    scanAnnotation(in);
  } else if (in.peek().is(".attribute")) {
    failAt(in.peek().position, "'.attribute' is not supported, because the assembler reads no other files");
  } else {
    return false;
  }
  return true;
}

// A descriptor, or a class's name.
uint16_t Declaration::scanType(Scanner& in) {
  const bool isDescriptor = in.peek().text.ends_with(';');
  return pool_.utf8(isDescriptor ? in.fieldDescriptor() : descriptorOfClass(in.className()));
}

void Declaration::scanAnnotation(Scanner& in) {
  if (in.accept("default")) {
    in.nextLineBefore(".end annotation");
    scanValues(in, annotationDefault_.emplace(), 0);
    in.expect(".end");
    in.expect("annotation");
    return;
  }
  const auto* kind = std::ranges::find(kAnnotationKinds, in.peek().text, &AnnotationKind::word);
  if (kind == kAnnotationKinds.end() || !in.accept(kind->word)) {
    failExpecting("visible, invisible, visibleparam, invisibleparam or default", in.peek());
  }
  const auto number = static_cast<size_t>(isByParameter(kind->attribute) ? in.integer(1, 255) : 1);
  std::vector<Annotations>& lists = annotations_[kind->attribute];
  if (lists.size() < number) lists.resize(number);
  Annotations& list = lists[number - 1];
  ++list.count;
  scanElements(in, list.bytes.u2(scanType(in)), 0);
}

// From the end of the line that opens an annotation to the end of the one that closes it.
void Declaration::scanElements(Scanner& in, ByteWriter& out, uint32_t depth) {
  if (depth > kMaxAnnotationDepth) failAt(in.lineStart(), "annotations are nested more than 32 deep");
  const size_t countAt = out.size();
  out.u2(0);
  size_t count = 0;
  for (in.nextLineBefore(".end annotation"); !in.acceptEnd("annotation"); ++count) {
    scanValues(in, out.u2(pool_.utf8(in.word("an element's name").text)), depth);
  }
  out.patchU2(countAt, checkedCount(count, "elements in an annotation"));
}

// "TAG [TYPE] = VALUE ...", up to the start of the line after.
void Declaration::scanValues(Scanner& in, ByteWriter& out, uint32_t depth) {
  const Token kind = in.word("an element's type");
  const bool isArray = kind.text.starts_with('[');
  if (kind.text.size() != (isArray ? 2U : 1U) ||
      !std::string_view("BCDFIJSZsec@").contains(kind.text.back())) {
    failExpecting("one of B C D F I J S Z s e c @, after [ for an array", kind);
  }
  const char tag = kind.text.back();
  const uint16_t type = tag == 'e' || tag == '@' ? scanType(in) : 0;
  in.expect("=");

  ByteWriter values;
  size_t count = 0;
  bool isOnNextLine = false;
  for (; !isOnNextLine && (isArray ? !in.atEndOfLine() : count == 0); ++count) {
    scanValue(in, tag, type, values, depth);
    // Each annotation in an array has lines of its own.
    if (isArray && tag == '@') {
      in.nextLineBefore(".end annotation");
      isOnNextLine = !in.peek().is(".annotation");
    }
  }
  if (!isOnNextLine) in.nextLineBefore(".end annotation");
  if (isArray) out.u1('[').u2(checkedCount(count, "values in an array"));
  out.append(values.bytes());
}

void Declaration::scanValue(Scanner& in, char tag, uint16_t type, ByteWriter& out, uint32_t depth) {
  out.u1(tag);
  switch (tag) {
    case 's': out.u2(pool_.utf8(in.string())); break;
    case 'c': out.u2(pool_.utf8(in.accept("V") ? "V" : in.fieldDescriptor())); break;
    case 'e': out.u2(type).u2(pool_.utf8(in.wordOrString("a constant's name"))); break;
    case '@':
      in.expect(".annotation");
      scanElements(in, out.u2(type), depth + 1);
      break;
    default: out.u2(in.constant(typeOfDescriptor(tag), pool_));
  }
}

void Declaration::addTo(AttributesBuilder& attributes, uint32_t parameters) const {
  if (signature_) attributes.addIndex("Signature", *signature_);
  if (isDeprecated_) attributes.add("Deprecated");
  if (annotationDefault_) attributes.add("AnnotationDefault", annotationDefault_->bytes());
  for (auto [name, lists] : annotations_) {
    ByteWriter contents;
    if (isByParameter(name)) {
      if (lists.size() > parameters) throwFormatError("There is no parameter {} to annotate", lists.size());
      lists.resize(parameters);
      contents.u1(parameters);
    }
    for (const Annotations& list : lists) {
      contents.u2(checkedCount(list.count, "annotations")).append(list.bytes.bytes());
    }
    attributes.add(name, contents.bytes());
  }
}

}  // namespace demi::assembler

// The directives of a whole file and of a class. The assembler checks syntax only: it has to be able to write
// the classes that the parser and the verifier exist to refuse.
#include "core/classfile/jasmin.h"

#include <set>

#include "core/classfile/assembler/declaration.h"
#include "core/classfile/assembler/method_assembler.h"
#include "core/classfile/format.h"
#include "core/classfile/modified_utf8.h"

namespace demi {
namespace assembler {
namespace {

struct ClassVersion {
  // The newest that never needs stack maps.
  uint16_t major = versionOfJava(5);
  uint16_t minor = 0;
};

// These two directives belong to the class that they directly precede, or else to the one that they are in.
struct FileDirectives {
  std::optional<ClassVersion> version;
  std::optional<std::string> source;
};

class ClassAssembler {
 public:
  ClassAssembler(Scanner& in, uint16_t access, std::string name, std::string source)
      : in_(in), name_(std::move(name)), source_(std::move(source)), writer_(access, name_) {}

  void apply(FileDirectives directives) {
    if (directives.version) version_ = *directives.version;
    if (directives.source) source_ = std::move(*directives.source);
  }

  void scanDirective() {
    if ((field_ ? field_->declaration : declaration_).acceptDirective(in_)) return;
    const bool wasInField = field_.has_value();
    finishField();
    if (wasInField && in_.acceptEnd("field")) return;

    if (in_.accept(".super")) {
      writer_.setSuperclass(in_.className());
    } else if (in_.accept(".implements")) {
      writer_.addInterface(in_.className());
    } else if (in_.accept(".field")) {
      beginField();
    } else if (in_.accept(".method")) {
      assembleMethod(in_, writer_);
    } else if (in_.accept(".debug")) {
      debugText_ += in_.string();
    } else if (in_.accept(".enclosing")) {
      scanEnclosingMethod();
    } else if (in_.accept(".inner")) {
      scanInnerClass();
    } else {
      failExpecting("a directive such as .field or .method", in_.peek());
    }
  }

  AssembledClass finish() {
    finishField();
    writer_.setVersion(version_.major, version_.minor);
    AttributesBuilder& attributes = writer_.attributes();
    if (!source_.empty()) attributes.addIndex("SourceFile", pool().utf8(source_));
    if (!debugText_.empty()) attributes.add("SourceDebugExtension", asBytes(debugText_));
    if (innerClassCount_ > 0) {
      ByteWriter table;
      table.u2(checkedCount(innerClassCount_, "inner classes")).append(innerClasses_.bytes());
      attributes.add("InnerClasses", table.bytes());
    }
    declaration_.addTo(attributes);
    return {.name = name_, .file = writer_.finish()};
  }

 private:
  struct OpenField {
    AttributesBuilder& attributes;
    Declaration declaration;
  };

  ConstantPoolBuilder& pool() { return writer_.pool(); }

  void beginField() {
    const uint16_t access = in_.accessFlags();
    const ScannedMember field = scanField(in_, Qualified::No);
    AttributesBuilder& attributes = writer_.addField(access, field.name, field.descriptor);
    if (in_.accept("signature"))
      attributes.addIndex("Signature", pool().utf8(in_.wordOrString("a signature")));
    if (in_.accept("=")) {
      attributes.addIndex("ConstantValue", in_.constant(typeOfDescriptor(field.descriptor), pool()));
    }
    field_.emplace(OpenField{.attributes = attributes, .declaration = Declaration(pool())});
  }

  void finishField() {
    if (field_) field_->declaration.addTo(field_->attributes);
    field_.reset();
  }

  void scanEnclosingMethod() {
    in_.expect("method");
    ByteWriter contents;
    if (in_.peek().text.contains('(')) {
      const ScannedMember method = scanMethod(in_, Qualified::Yes);
      contents.u2(pool().classRef(method.owner)).u2(pool().nameAndType(method.name, method.descriptor));
    } else {
      contents.u2(pool().classRef(in_.className())).u2(0);
    }
    writer_.attributes().add("EnclosingMethod", contents.bytes());
  }

  void scanInnerClass() {
    const bool isInterface = in_.accept("interface");
    if (!isInterface) in_.expect("class");
    const uint16_t access =
        in_.accessFlags() | (isInterface ? AccessFlags::kInterface | AccessFlags::kAbstract : 0);
    const bool isNamed = !in_.atEndOfLine() && !in_.peek().is("inner") && !in_.peek().is("outer");
    const uint16_t name = isNamed ? pool().utf8(in_.word("a simple name").text) : 0;
    const uint16_t inner = pool().classRef(in_.accept("inner") ? in_.className() : name_);
    const uint16_t outer = in_.accept("outer") ? pool().classRef(in_.className()) : 0;
    innerClasses_.u2(inner).u2(outer).u2(name).u2(access);
    ++innerClassCount_;
  }

  Scanner& in_;
  std::string name_;
  std::string source_;
  ClassVersion version_;
  ClassWriter writer_;
  Declaration declaration_{writer_.pool()};
  std::optional<OpenField> field_;
  std::string debugText_;
  ByteWriter innerClasses_;
  size_t innerClassCount_ = 0;
};

class FileAssembler {
 public:
  FileAssembler(std::string_view source, std::string_view sourceName)
      : in_(source), sourceName_(toModifiedUtf8(sourceName)) {}

  std::vector<AssembledClass> run() {
    try {
      while (in_.nextLine()) scanLine();
      if (!current_) failAt(in_.peek().position, "expected '.class' or '.interface'");
      current_->apply(pending_);
      classes_.push_back(current_->finish());
    } catch (const BadClassFile& tooLarge) {
      failAt(in_.lineStart(), tooLarge.what());
    }
    return std::move(classes_);
  }

 private:
  void scanLine() {
    if (in_.accept(".bytecode")) {
      pending_.version = scanVersion();
    } else if (in_.accept(".source")) {
      pending_.source = in_.wordOrString("a file's name");
    } else if (in_.accept(".class")) {
      beginClass(0);
    } else if (in_.accept(".interface")) {
      beginClass(AccessFlags::kInterface);
    } else if (current_) {
      current_->apply(std::exchange(pending_, {}));
      current_->scanDirective();
    } else {
      failExpecting("'.class' or '.interface'", in_.peek());
    }
  }

  ClassVersion scanVersion() {
    const Token token = in_.word("a version");
    const size_t dot = token.text.find('.');
    const std::optional major = parseWhole<uint16_t>(token.text.substr(0, dot));
    const std::optional minor =
        parseWhole<uint16_t>(dot == std::string::npos ? "0" : token.text.substr(dot + 1));
    if (!major || !minor) failExpecting("a version such as 49.0", token);
    return {.major = *major, .minor = *minor};
  }

  void beginClass(uint16_t kind) {
    if (current_) classes_.push_back(current_->finish());
    AccessFlags access{static_cast<uint16_t>(kind | in_.accessFlags())};
    access.bits |= access.isInterface() ? AccessFlags::kAbstract : AccessFlags::kSuper;
    const SourcePosition position = in_.peek().position;
    const std::string name = in_.className();
    if (!names_.insert(name).second) failAt(position, fmt::format("the class {} is defined twice", name));
    current_.emplace(in_, access.bits, name, sourceName_).apply(std::exchange(pending_, {}));
  }

  Scanner in_;
  std::string sourceName_;
  FileDirectives pending_;
  std::optional<ClassAssembler> current_;
  std::set<std::string> names_;
  std::vector<AssembledClass> classes_;
};

}  // namespace
}  // namespace assembler

AssemblyError::AssemblyError(uint32_t line, uint32_t column, std::string_view message)
    : std::runtime_error(fmt::format("{}:{}: error: {}", line, column, message)) {}

std::vector<AssembledClass> assembleJasmin(std::string_view source, std::string_view sourceName) {
  return assembler::FileAssembler(source, sourceName).run();
}

}  // namespace demi

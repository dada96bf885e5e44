#pragma once

#include <charconv>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/classfile/constant_pool_builder.h"
#include "core/classfile/descriptor.h"

namespace demi::assembler {

struct SourcePosition {
  uint32_t line = 1;
  uint32_t column = 1;
};

struct Token {
  enum class Kind : uint8_t { Word, QuotedWord, String, EndOfLine };

  Kind kind;
  std::string text;  // modified UTF-8, with escapes replaced
  SourcePosition position;

  bool is(std::string_view word) const { return kind == Kind::Word && text == word; }
};

// Reads a number that fills `text`.
template <class T, class... Base>
std::optional<T> parseWhole(std::string_view text, Base... base) {
  T value{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base...);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

[[noreturn]] void failAt(SourcePosition position, std::string_view message);
// "expected WHAT, found TOKEN"
[[noreturn]] void failExpecting(std::string_view what, const Token& found);

// Reads Jasmin text a line at a time. Each method that takes something throws AssemblyError if that is not
// what comes next.
class Scanner {
 public:
  explicit Scanner(std::string_view source);

  // Moves to the next line that has tokens, once this one has none left. False at the end of the text.
  bool nextLine();
  // The same, within a block that `closing` has to end.
  void nextLineBefore(std::string_view closing);

  bool atEndOfLine() const { return peek().kind == Token::Kind::EndOfLine; }
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  SourcePosition lineStart() const { return tokens_.front().position; }
  bool accept(std::string_view word);
  void expect(std::string_view word);
  // Whether the line is ".end BLOCK", which is then taken.
  bool acceptEnd(std::string_view block);

  // `what` is for the error, such as "a label".
  Token word(std::string_view what);
  std::string string();
  std::string wordOrString(std::string_view what);
  // Dots may stand for slashes in these two.
  std::string className();
  std::string fieldDescriptor();
  // Any number of keywords such as `public`.
  uint16_t accessFlags();

  int64_t integer(int64_t lowest, int64_t highest);
  template <class T>
  T integer() {
    return static_cast<T>(integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
  bool atInteger() const;
  bool atNumber() const;
  // A number, or for Reference a string, as a constant of that type.
  uint16_t constant(JavaType type, ConstantPoolBuilder& pool);

 private:
  void scanLine(std::string_view line);

  std::string_view rest_;
  uint32_t line_ = 0;
  std::vector<Token> tokens_;  // the last is always EndOfLine
  size_t next_ = 0;
};

// A field or a method, as "java/lang/String/length()I" or "java/lang/System/out Ljava/io/PrintStream;".
struct ScannedMember {
  std::string owner;
  std::string name;
  std::string descriptor;
};

enum class Qualified : bool { No, Yes };
ScannedMember scanField(Scanner& in, Qualified qualified);
ScannedMember scanMethod(Scanner& in, Qualified qualified);

}  // namespace demi::assembler

#include "core/classfile/assembler/scanner.h"

#include <algorithm>
#include <array>

#include "core/classfile/format.h"
#include "core/classfile/jasmin.h"
#include "core/classfile/modified_utf8.h"
#include "core/classfile/names.h"

namespace demi::assembler {
namespace {

struct AccessKeyword {
  std::string_view word;
  uint16_t flag;
};

constexpr std::array kAccessKeywords = std::to_array<AccessKeyword>({
    {"public", AccessFlags::kPublic},       {"private", AccessFlags::kPrivate},
    {"protected", AccessFlags::kProtected}, {"static", AccessFlags::kStatic},
    {"final", AccessFlags::kFinal},         {"synchronized", AccessFlags::kSynchronized},
    {"super", AccessFlags::kSuper},         {"volatile", AccessFlags::kVolatile},
    {"bridge", AccessFlags::kBridge},       {"transient", AccessFlags::kTransient},
    {"varargs", AccessFlags::kVarargs},     {"native", AccessFlags::kNative},
    {"interface", AccessFlags::kInterface}, {"abstract", AccessFlags::kAbstract},
    {"strictfp", AccessFlags::kStrict},     {"fpstrict", AccessFlags::kStrict},
    {"synthetic", AccessFlags::kSynthetic}, {"annotation", AccessFlags::kAnnotation},
    {"enum", AccessFlags::kEnum},
});

bool isBlank(char c) { return static_cast<uint8_t>(c) <= ' '; }
bool isPunctuation(char c) { return c == ':' || c == '='; }

// Hexadecimal gives bits, so it may fill all 64.
std::optional<int64_t> parseInteger(std::string_view text) {
  if (text.ends_with('L') || text.ends_with('l')) text.remove_suffix(1);
  const bool isNegative = text.starts_with('-');
  if (isNegative || text.starts_with('+')) text.remove_prefix(1);
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  const std::optional magnitude = parseWhole<uint64_t>(text.substr(isHex ? 2 : 0), isHex ? 16 : 10);
  if (!magnitude || (!isHex && *magnitude > uint64_t{INT64_MAX} + (isNegative ? 1 : 0))) return std::nullopt;
  return static_cast<int64_t>(isNegative ? -*magnitude : *magnitude);
}

template <class T>
std::optional<T> parseFloating(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text == "NaN" || text == "Infinity" || text == "-Infinity") return parseWhole<T>(text);
  if (text.find_first_of("iInN") != std::string_view::npos) return std::nullopt;
  if (text.size() > 1 && std::string_view("fFdD").contains(text.back())) text.remove_suffix(1);
  return parseWhole<T>(text);
}

template <class T>
T scanFloating(Scanner& in, std::string_view what) {
  const Token token = in.word(what);
  const std::optional value = parseFloating<T>(token.text);
  if (!value) failExpecting(what, token);
  return *value;
}

// `text` starts after the backslash, and is left after the escape.
std::optional<char16_t> takeEscape(std::u16string_view& text) {
  constexpr std::u16string_view kLetters = u"btnfr\"'\\";
  constexpr std::u16string_view kMeanings = u"\b\t\n\f\r\"'\\";
  if (text.empty()) return std::nullopt;
  if (const size_t index = kLetters.find(text[0]); index != std::u16string_view::npos) {
    text.remove_prefix(1);
    return kMeanings[index];
  }
  const bool isUnicode = text[0] == 'u' && text.size() > 4;
  const std::u16string_view octal = text.substr(0, text[0] <= '3' ? 3 : 2);
  const std::u16string_view digits =
      isUnicode ? text.substr(1, 4) : octal.substr(0, octal.find_first_not_of(u"01234567"));
  text.remove_prefix(isUnicode ? 5 : digits.size());
  return parseWhole<uint16_t>(toUtf8(digits), isUnicode ? 16 : 8);
}

std::string decodeToken(std::string_view raw, SourcePosition position) {
  if (isAscii(raw) && !raw.contains('\\')) return std::string(raw);
  const std::u16string units = toUtf16(raw);
  if (toUtf8(units) != raw) failAt(position, "this is not UTF-8; save the file as UTF-8");
  std::u16string decoded;
  for (std::u16string_view rest = units; !rest.empty();) {
    std::optional<char16_t> unit = rest[0];
    rest.remove_prefix(1);
    if (unit == '\\') unit = takeEscape(rest);
    if (!unit) failAt(position, R"(bad escape; those of Java are known, such as \n, \\ and \u00e9)");
    decoded += *unit;
  }
  return toModifiedUtf8(decoded);
}

size_t tokenLength(std::string_view text, SourcePosition position) {
  if (isPunctuation(text[0])) return 1;
  if (text[0] != '"' && text[0] != '\'') {
    return std::ranges::find_if(text, [](char c) { return isBlank(c) || isPunctuation(c); }) - text.begin();
  }
  for (size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == text[0]) return i + 1;
  }
  failAt(position, "this quotation does not end on its line");
}

// Splits "a/b/C/name", or "a.b.C.name".
void splitOwner(const Token& token, std::string_view path, ScannedMember& member) {
  const std::string slashed = withSlashes(path);
  member.owner = packageOf(slashed);
  if (!isClassName(member.owner)) failExpecting("a class and a member, as in java/lang/System/out", token);
  member.name = slashed.substr(member.owner.size() + 1);
}

}  // namespace

void failAt(SourcePosition position, std::string_view message) {
  throw AssemblyError(position.line, position.column, toUtf8(message));
}

void failExpecting(std::string_view what, const Token& found) {
  if (found.kind == Token::Kind::EndOfLine) failAt(found.position, fmt::format("expected {}", what));
  failAt(found.position, fmt::format("expected {0}, found {1}{2}{1}", what,
                                     found.kind == Token::Kind::String ? '"' : '\'', found.text));
}

Scanner::Scanner(std::string_view source) : rest_(source), tokens_{{.kind = Token::Kind::EndOfLine}} {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  if (rest_.contains('\0')) failAt({}, "this is not UTF-8 text; save the file as UTF-8");
}

void Scanner::scanLine(std::string_view line) {
  tokens_.clear();
  next_ = 0;
  SourcePosition position{.line = ++line_};
  SourcePosition end = position;
  // A semicolon within a word, as in a descriptor, starts no comment.
  while (!line.empty() && line[0] != ';') {
    const std::string_view raw = line.substr(0, isBlank(line[0]) ? 1 : tokenLength(line, position));
    if (raw[0] == '"' || raw[0] == '\'') {
      tokens_.push_back({.kind = raw[0] == '"' ? Token::Kind::String : Token::Kind::QuotedWord,
                         .text = decodeToken(raw.substr(1, raw.size() - 2), position),
                         .position = position});
    } else if (!isBlank(raw[0])) {
      tokens_.push_back(
          {.kind = Token::Kind::Word, .text = decodeToken(raw, position), .position = position});
    }
    position.column += std::ranges::count_if(raw, [](char c) { return (c & 0xc0) != 0x80; });
    if (!isBlank(raw[0])) end = position;
    line.remove_prefix(raw.size());
  }
  tokens_.push_back({.kind = Token::Kind::EndOfLine, .position = end});
}

bool Scanner::nextLine() {
  if (!atEndOfLine()) failExpecting("the end of the line", peek());
  while (atEndOfLine() && !rest_.empty()) {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    scanLine(line);
  }
  return !atEndOfLine();
}

void Scanner::nextLineBefore(std::string_view closing) {
  if (!nextLine()) failAt(peek().position, fmt::format("expected '{}' before the end of the file", closing));
}

bool Scanner::accept(std::string_view word) {
  if (!peek().is(word)) return false;
  ++next_;
  return true;
}

void Scanner::expect(std::string_view word) {
  if (!accept(word)) failExpecting(fmt::format("'{}'", word), peek());
}

bool Scanner::acceptEnd(std::string_view block) {
  if (!accept(".end")) return false;
  expect(block);
  return true;
}

Token Scanner::word(std::string_view what) {
  if (peek().kind > Token::Kind::QuotedWord || peek().is(":") || peek().is("=")) failExpecting(what, peek());
  return tokens_[next_++];
}

std::string Scanner::string() {
  if (peek().kind != Token::Kind::String) failExpecting("a string in double quotes", peek());
  return tokens_[next_++].text;
}

std::string Scanner::wordOrString(std::string_view what) {
  return peek().kind == Token::Kind::String ? string() : word(what).text;
}

std::string Scanner::className() {
  const Token token = word("a class name");
  std::string name = withSlashes(token.text);
  if (!isClassName(name)) failExpecting("a class name such as java/lang/String or [I", token);
  return name;
}

std::string Scanner::fieldDescriptor() {
  const Token token = word("a type descriptor");
  std::string descriptor = withSlashes(token.text);
  if (!isFieldDescriptor(descriptor))
    failExpecting("a type descriptor such as I or Ljava/lang/String;", token);
  return descriptor;
}

uint16_t Scanner::accessFlags() {
  uint16_t flags = 0;
  for (;;) {
    const auto* keyword = std::ranges::find(kAccessKeywords, peek().text, &AccessKeyword::word);
    if (keyword == kAccessKeywords.end() || !accept(keyword->word)) return flags;
    flags |= keyword->flag;
  }
}

// By its looks, so that one that is too large is still reported as an integer.
bool Scanner::atInteger() const {
  const std::string& text = peek().text;
  return peek().kind == Token::Kind::Word &&
         (parseInteger(text) || text.find_first_not_of("+-0123456789") == std::string::npos);
}

bool Scanner::atNumber() const {
  const std::string& text = peek().text;
  return peek().kind == Token::Kind::Word &&
         (text.find_first_of("+-.0123456789") == 0 || parseFloating<double>(text));
}

int64_t Scanner::integer(int64_t lowest, int64_t highest) {
  const Token token = word("an integer");
  std::optional value = parseInteger(token.text);
  const bool isHex = token.text.contains('x') || token.text.contains('X');
  if (value && isHex && lowest == INT32_MIN && std::in_range<uint32_t>(*value)) {
    value = static_cast<int32_t>(*value);
  }
  if (!value || *value < lowest || *value > highest) {
    failExpecting(fmt::format("an integer from {} to {}", lowest, highest), token);
  }
  return *value;
}

uint16_t Scanner::constant(JavaType type, ConstantPoolBuilder& pool) {
  switch (type) {
    case JavaType::Reference: return pool.string(string());
    case JavaType::Long: return pool.longConstant(integer<int64_t>());
    case JavaType::Float: return pool.floatConstant(scanFloating<float>(*this, "a number that fits a float"));
    case JavaType::Double:
      return pool.doubleConstant(scanFloating<double>(*this, "a number that fits a double"));
    default: return pool.intConstant(integer<int32_t>());
  }
}

ScannedMember scanField(Scanner& in, Qualified qualified) {
  const Token token = in.word("a field's name");
  ScannedMember field{.name = token.text};
  if (qualified == Qualified::Yes) splitOwner(token, token.text, field);
  if (!isFieldName(field.name)) failExpecting("a field's name", token);
  field.descriptor = in.fieldDescriptor();
  return field;
}

ScannedMember scanMethod(Scanner& in, Qualified qualified) {
  Token token = in.word("a method's name and descriptor");
  if (!token.text.contains('(') && in.peek().text.starts_with('('))
    token.text += in.word("a descriptor").text;
  const std::string_view text = token.text;
  const std::string_view path = text.substr(0, text.find('('));
  ScannedMember method{.name = std::string(path), .descriptor = withSlashes(text.substr(path.size()))};
  if (qualified == Qualified::Yes) splitOwner(token, path, method);
  const std::optional slots = parameterSlotsIfValid(method.descriptor);
  if (!isMethodName(method.name) || !slots) {
    failExpecting("a method's name and descriptor, as in main([Ljava/lang/String;)V", token);
  }
  if (*slots > kMaxArgumentSlots) failAt(token.position, "parameters can take at most 255 slots");
  return method;
}

}  // namespace demi::assembler

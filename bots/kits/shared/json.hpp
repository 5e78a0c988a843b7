// A small JSON value, with its reader and writer. You need not change it.
//
// Read:  value["heads"][0][1].asInt(), value.has("key"), for (const Json& item : value) ...
// Write: Json::list({3, 4, "n"}), Json::object({{"rot", 1}, {"x", 9}}), list.add(item)
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

class Json {
 public:
  struct Member;

  Json() = default;  // null
  Json(bool value) : kind(Bool), number(value) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Json(Number value) : kind(Numeric), number(static_cast<double>(value)) {}
  Json(const char* value) : kind(Text), text(value) {}
  Json(const std::string& value) : kind(Text), text(value) {}

  static Json list(std::initializer_list<Json> values = {}) {
    Json made;
    made.kind = List;
    for (const Json& value : values) made.add(value);
    return made;
  }
  static Json object(std::initializer_list<Member> members = {});

  // Appends to a list.
  void add(Json value) { expect(kind == List, "a list").items.push_back(std::move(value)); }
  // Sets a key of an object.
  void set(const std::string& key, Json value) {
    int at = expect(kind == Object, "an object").find(key);
    if (at >= 0) {
      items[at] = std::move(value);
    } else {
      names.push_back(key);
      items.push_back(std::move(value));
    }
  }

  bool isNull() const { return kind == Null; }
  bool asBool() const { return expect(kind == Bool, "true or false").number != 0; }
  double asDouble() const { return expect(kind == Numeric, "a number").number; }
  int asInt() const { return static_cast<int>(asDouble()); }
  const std::string& asString() const { return expect(kind == Text, "text").text; }

  // These give a list's items, or an object's values.
  int size() const { return static_cast<int>(items.size()); }
  const Json* begin() const { return items.data(); }
  const Json* end() const { return items.data() + items.size(); }
  const Json& operator[](int index) const {
    if (index < 0 || index >= size()) fail("has no item " + std::to_string(index));
    return items[index];
  }

  const std::vector<std::string>& keys() const { return names; }
  bool has(const std::string& key) const { return find(key) >= 0; }
  const Json& operator[](const std::string& key) const { return (*this)[key.c_str()]; }
  template <class Char, class = std::enable_if_t<std::is_same_v<Char, char>>>  // so [0] is not read as a null key
  const Json& operator[](const Char* key) const {
    int at = find(key);
    if (at < 0) fail(std::string("has no key ") + key);
    return items[at];
  }

  // Reads well-formed JSON, which is all that Arena sends.
  static Json parse(const char* source) { return read(source); }

  std::string dump() const {
    std::string out;
    write(out);
    return out;
  }

 private:
  enum Kind { Null, Bool, Numeric, Text, List, Object } kind = Null;
  double number = 0;
  std::string text;
  std::vector<std::string> names;
  std::vector<Json> items;

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::runtime_error("the JSON value " + dump().substr(0, 200) + " " + problem);
  }
  const Json& expect(bool holds, const char* what) const {
    if (!holds) fail(std::string("is not ") + what);
    return *this;
  }
  Json& expect(bool holds, const char* what) {
    static_cast<const Json*>(this)->expect(holds, what);
    return *this;
  }
  int find(const std::string& key) const {
    for (size_t i = 0; i < names.size(); i++)
      if (names[i] == key) return static_cast<int>(i);
    return -1;
  }

  // Skips spaces and separators, and gives the next character.
  static char peek(const char*& at) {
    at += std::strspn(at, " \t\r\n,:");
    if (!*at) throw std::runtime_error("the JSON text ends too early");
    return *at;
  }

  static Json read(const char*& at) {
    char first = peek(at);
    if (first == '"') return readText(at);
    if (first == '[' || first == '{') {
      Json made;
      made.kind = first == '[' ? List : Object;
      for (at++; peek(at) != (first == '[' ? ']' : '}');) {
        if (first == '{') made.names.push_back(readText(at));
        made.items.push_back(read(at));
      }
      at++;
      return made;
    }
    if (!std::strncmp(at, "null", 4)) return at += 4, Json();
    if (!std::strncmp(at, "true", 4)) return at += 4, Json(true);
    if (!std::strncmp(at, "false", 5)) return at += 5, Json(false);
    char* after;
    double value = std::strtod(at, &after);
    if (after == at) throw std::runtime_error(std::string("this is not JSON: ") + at);
    at = after;
    return value;
  }

  static std::string readText(const char*& at) {
    std::string out;
    for (at++; *at != '"';) {
      if (!at[0] || !at[1]) throw std::runtime_error("the JSON text ends too early");
      if (*at != '\\') {
        out += *at++;
      } else if (at[1] != 'u') {
        const char *letters = "bfnrt", *letter = std::strchr(letters, at[1]);
        out += letter ? "\b\f\n\r\t"[letter - letters] : at[1];
        at += 2;
      } else {
        unsigned code = readEscape(at);
        if (code >> 10 == 0x36 && at[0] == '\\' && at[1] == 'u')  // the first half of a surrogate pair
          code = 0x10000 + ((code & 0x3ff) << 10) + (readEscape(at) & 0x3ff);
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);  // UTF-8's bytes after the first
        out += static_cast<char>("\x00\xc0\xe0\xf0"[more] | code >> 6 * more);
        while (more--) out += static_cast<char>(0x80 | (code >> 6 * more & 0x3f));
      }
    }
    at++;
    return out;
  }

  static unsigned readEscape(const char*& at) {
    char digits[5] = {};
    for (int i = 0; i < 4 && at[2 + i]; i++) digits[i] = at[2 + i];
    at += 2 + std::strlen(digits);
    return static_cast<unsigned>(std::strtoul(digits, nullptr, 16));
  }

  void write(std::string& out) const {
    if (kind == Text) {
      writeText(text, out);
    } else if (kind == List || kind == Object) {
      out += kind == List ? '[' : '{';
      for (size_t i = 0; i < items.size(); i++) {
        if (i) out += ',';
        if (kind == Object) writeText(names[i], out), out += ':';
        items[i].write(out);
      }
      out += kind == List ? ']' : '}';
    } else if (kind == Bool) {
      out += number ? "true" : "false";
    } else if (kind == Null || number - number != 0) {  // JSON has no infinity or NaN
      out += "null";
    } else {
      char digits[32];
      std::snprintf(digits, sizeof digits, "%.17g", number);
      out += digits;
    }
  }

  static void writeText(const std::string& value, std::string& out) {
    out += '"';
    for (unsigned char letter : value) {
      char spelled[8] = {static_cast<char>(letter)};
      if (letter < 32 || letter == '"' || letter == '\\') std::snprintf(spelled, sizeof spelled, "\\u%04x", letter);
      out += spelled;
    }
    out += '"';
  }
};

struct Json::Member {
  std::string key;
  Json value;
};

inline Json Json::object(std::initializer_list<Member> members) {
  Json made;
  made.kind = Object;
  for (const Member& member : members) made.set(member.key, member.value);
  return made;
}

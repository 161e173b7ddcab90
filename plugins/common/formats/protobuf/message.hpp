// Reads protocol buffers in place, by the numbers of their fields.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/error.hpp>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

namespace perfhost::protobuf {

/// The bytes are no message. The reader of a format says which file that is, and what to do.
class Damaged : public Error {
 public:
  using Error::Error;
};

/// A member that is not of the field's wire type is empty.
struct Field {
  std::uint32_t number = 0;
  std::optional<std::int64_t> integer = {};  ///< a uint64 keeps its bits
  std::optional<double> real = {};
  std::string_view bytes = {};  ///< also text, or a message

  /// For a repeated integer, whether it is packed or not.
  void append_to(std::vector<std::int64_t>& list) const;
};

/// All of these throw Damaged.
class Message {
 public:
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  void for_each(auto&& visit) const {
    protozero::pbf_reader reader(bytes_.data(), bytes_.size());
    while (const auto field = next(reader)) visit(*field);
  }
  /// Gives each message, or text, of a repeated field.
  void for_each(std::uint32_t number, auto&& visit) const {
    for_each([&](const Field& field) {
      if (field.number == number) visit(field.bytes);
    });
  }

  /// Empty if it is absent. Each of these passes over the whole message.
  Field field(std::uint32_t number) const;
  std::int64_t integer(std::uint32_t number) const { return field(number).integer.value_or(0); }
  std::string_view text(std::uint32_t number) const { return field(number).bytes; }
  Message message(std::uint32_t number) const { return Message(text(number)); }
  std::vector<std::int64_t> integers(std::uint32_t number) const;

 private:
  static std::optional<Field> next(protozero::pbf_reader& reader);

  std::string_view bytes_;
};

}  // namespace perfhost::protobuf

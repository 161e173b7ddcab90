#include "common/formats/protobuf/message.hpp"

namespace perfhost::protobuf {
namespace {

auto guarded(auto&& read) {
  try {
    return read();
  } catch (const protozero::end_of_buffer_exception&) {
    throw Damaged("a field is longer than what holds it");
  } catch (const protozero::exception&) {
    throw Damaged("a field has no valid tag or length");
  }
}

}  // namespace

void Field::append_to(std::vector<std::int64_t>& list) const {
  if (integer) return list.push_back(*integer);
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) {
    list.push_back(
        static_cast<std::int64_t>(guarded([&] { return protozero::decode_varint(&at, end); })));
  }
}

std::optional<Field> Message::next(protozero::pbf_reader& reader) {
  return guarded([&]() -> std::optional<Field> {
    if (!reader.next()) return std::nullopt;
    Field field{reader.tag()};
    switch (reader.wire_type()) {
      case protozero::pbf_wire_type::varint: field.integer = reader.get_int64(); break;
      case protozero::pbf_wire_type::fixed64: field.real = reader.get_double(); break;
      case protozero::pbf_wire_type::fixed32: field.real = reader.get_float(); break;
      default: {
        const protozero::data_view view = reader.get_view();
        field.bytes = {view.data(), view.size()};
      }
    }
    return field;
  });
}

Field Message::field(std::uint32_t number) const {
  Field last;
  for_each([&](const Field& field) {
    if (field.number == number) last = field;
  });
  return last;
}

std::vector<std::int64_t> Message::integers(std::uint32_t number) const {
  std::vector<std::int64_t> list;
  for_each([&](const Field& field) {
    if (field.number == number) field.append_to(list);
  });
  return list;
}

}  // namespace perfhost::protobuf

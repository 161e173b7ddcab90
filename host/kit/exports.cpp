// Boost.DLL's library_info reads the static symbol table, which says nothing of exports.
#include "kit/exports.hpp"

#include <elf.h>

#include <cstring>
#include <perfhost/text.hpp>

#include "input/stream.hpp"
#include "support/failure.hpp"

namespace perfhost::host {
namespace {

template <class T>
T read_at(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) throw Failure("it is cut short");
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

}  // namespace

Names exported_symbols(const std::string& file) {
  const std::string bytes = read_text_file(file, std::size_t{1} << 30U);
  if (!bytes.starts_with(ELFMAG "\2")) throw Failure("it is not a shared library");
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(bytes, header.e_shoff + (index * header.e_shentsize));
  };
  Names names;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_DYNSYM) continue;
    const std::size_t texts = section(table.sh_link).sh_offset;
    for (std::size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(bytes, table.sh_offset + at);
      const bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
      if (!is_defined || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      read_at<char>(bytes, texts + symbol.st_name);
      names.emplace_back(bytes.c_str() + texts + symbol.st_name);
    }
  }
  return names;
}

}  // namespace perfhost::host

// In place of libFuzzer: gives a target each file that the command line names.
#include <cstdint>

#include "input/stream.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) try {
  for (int i = 1; i < argc; ++i) {
    const std::string bytes = perfhost::host::read_text_file(argv[i], std::size_t{1} << 26U);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
  return argc > 1 ? 0 : 1;
} catch (...) {
  return 1;
}

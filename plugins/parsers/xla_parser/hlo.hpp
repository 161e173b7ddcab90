// The programs that a profile embeds, after optimisation. The numbers of the fields are those of
// hlo.proto and xla_data.proto in openxla/xla.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <perfhost/text.hpp>
#include <string_view>
#include <vector>

#include "common/formats/protobuf/message.hpp"

namespace perfhost::xla {

using Tensor = model::Operand;

struct Computation;

/// Its texts view the file.
struct Instruction {
  std::string_view name, opcode;
  protobuf::Message fields;
  const Computation* computation;

  /// Those of a tuple, in order. Tokens are left out.
  std::vector<Tensor> results() const;
  /// Throws protobuf::Damaged if one is not in its computation.
  std::vector<const Instruction*> operands() const;
  std::string_view op_name() const { return fields.message(7).text(2); }
  std::string_view custom_call_target() const { return fields.text(28); }
  std::string_view backend_config() const { return fields.text(43); }
};

struct Computation {
  std::map<std::int64_t, Instruction> instructions;  ///< by id
  std::int64_t root = 0;
};

class Program {
 public:
  explicit Program(std::string_view hlo_proto);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  std::string_view name() const { return name_; }
  /// Null if there is none.
  const Instruction* find(std::string_view name) const;
  /// The first computation that it calls, or null.
  const Computation* body_of(const Instruction& caller) const;

 private:
  std::string_view name_;
  std::map<std::int64_t, Computation> computations_;
  std::map<std::string_view, const Instruction*> by_name_;
};

/// Reads each program when it is first asked for.
class Programs {
 public:
  /// `title` is `MODULE(PROGRAM_ID)`. Both texts must outlive this.
  void add(std::string_view title, std::string_view hlo_proto);
  /// Null if there is none. `module` may be empty.
  const Program* find(std::string_view module, std::string_view program_id);

 private:
  struct Entry {
    std::string_view module, hlo_proto;
    std::optional<Program> program;
  };

  std::multimap<std::string_view, Entry> by_id_;
};

/// The two parts of `MODULE(PROGRAM_ID)`.
Halves split_title(std::string_view title);

}  // namespace perfhost::xla

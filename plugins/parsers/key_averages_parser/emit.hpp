// Turns a table into records, each moment once.
#pragma once

#include <optional>
#include <perfhost/records.hpp>
#include <string>

#include "table.hpp"

namespace perfhost::key_averages {

struct Operator : Kernel {
  std::string_view category;
  std::optional<double> flops;

  void declare(auto& column) {
    Kernel::declare(column);
    column("category", category);
    column("flops", flops);
  }
};

/// `scope` leads those of its records, and `dtype` is that of its products; both may be empty.
void emit(const Table& table, const std::string& scope, std::string_view dtype,
          Records<Operator>& records);

}  // namespace perfhost::key_averages

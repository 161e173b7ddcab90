// Plain structs as rows. A struct lists its columns once:
//
//   struct Work {
//     std::optional<double> flops;
//     double joules;
//     void declare(auto& column) {
//       column("flops", flops);  // a standard column needs no help
//       column("joules", joules, "energy of one call", perfhost::Fold::mean);
//     }
//   };
//
// A member is a bool, std::int64_t, double, std::string or std::string_view, or an optional of one.
// When written, empty text is null. When read, a null in a member that is not optional means that
// the struct does not apply to that record; `column(name, member, perfhost::if_present)` also
// accepts a stream without the column.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/batch.hpp>
#include <perfhost/role.hpp>
#include <perfhost/vocabulary.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace perfhost {

struct IfPresent {};
inline constexpr IfPresent if_present;

/// The columns of several structs, in order.
template <class... Rows>
struct All : Rows... {
  void declare([[maybe_unused]] auto& column) { (Rows::declare(column), ...); }
};

namespace detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept Text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

template <class T>
consteval Type type_of() {
  if constexpr (is_optional<T>) {
    return type_of<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Type::boolean;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return Type::integer;
  } else if constexpr (std::is_same_v<T, double>) {
    return Type::real;
  } else {
    static_assert(Text<T>, "a column is a bool, std::int64_t, double or string, or optional");
    return Type::text;
  }
}

struct Describer {
  template <class T>
  void operator()(std::string_view name, const T& /*member*/, std::string_view help = {}) {
    add(name, type_of<T>(), help);
  }

  template <class T>
  void operator()(std::string_view name, const T& member, std::string_view help,
                  const std::optional<Fold>& fold) {
    (*this)(name, member, help);
    if (fold) schema.back().fold = *fold;
  }

  template <class T>
  void operator()(std::string_view name, const T& member, std::string_view help, ColumnRole role) {
    (*this)(name, member, help);
    roles.back() = role;
  }

  void add(std::string_view name, Type type, std::string_view help) {
    const Term* term = find_term(name);
    // A column that brings its own help has its own meaning, whatever it is called.
    const Term* unreserved = term == nullptr && help.empty() ? find_unreserved_term(name) : nullptr;
    if (unreserved != nullptr && unreserved->type == type) term = unreserved;
    if (term != nullptr && help.empty()) help = term->help;
    schema.push_back(
        {std::string(name), type, term != nullptr ? term->fold : Fold::same, std::string(help)});
    roles.push_back(term != nullptr && term == unreserved ? ColumnRole::context
                                                          : ColumnRole::unstated);
  }

  Schema schema;
  std::vector<ColumnRole> roles;  // one for each column
};

template <class Row>
Describer describe_columns() {
  Describer describer;
  Row{}.declare(describer);
  return describer;
}

template <class T>
void read_cell(const Cells& cells, std::size_t row, T& member) {
  if constexpr (Text<T>) {
    member = cells.text(row);
  } else if constexpr (std::is_same_v<T, double>) {
    member = cells.real(row);
  } else if constexpr (std::is_same_v<T, bool>) {
    member = cells.boolean(row);
  } else {
    member = cells.integer(row);
  }
}

struct Loader {
  template <class T>
  void operator()(std::string_view /*name*/, T& member, const auto&... /*unused*/) {
    const Cells& column = *cells++;
    if constexpr (is_optional<T>) {
      member.reset();
      if (!column.is_null(row)) read_cell(column, row, member.emplace());
    } else if (column.is_null(row)) {
      complete = false;
    } else {
      read_cell(column, row, member);
    }
  }

  const Cells* cells;
  std::size_t row;
  bool complete = true;
};

template <class T>
void write_cell(ColumnBuilder& column, const T& member) {
  if constexpr (is_optional<T>) {
    member ? write_cell(column, *member) : column.append_null();
  } else if constexpr (Text<T>) {
    member.empty() ? column.append_null() : column.append_text(member);
  } else if constexpr (std::is_same_v<T, double>) {
    column.append_real(member);
  } else if constexpr (std::is_same_v<T, bool>) {
    column.append_bool(member);
  } else {
    column.append_integer(member);
  }
}

struct WriterSlot {
  ColumnBuilder builder;
  bool wanted = true;
};

struct Storer {
  void operator()(std::string_view /*name*/, const auto& member, const auto&... /*unused*/) {
    if (slot->wanted) write_cell(slot->builder, member);
    ++slot;
  }

  WriterSlot* slot;
};

}  // namespace detail

template <class Row>
Schema schema_of() {
  return detail::describe_columns<Row>().schema;
}

/// Reads the records of batches as `Row`s. Binder::reader() makes one.
template <class Row>
class Reader {
 public:
  /// The records of one batch, valid as long as it is.
  class Rows {
   public:
    explicit Rows(std::vector<Cells> cells) : cells_(std::move(cells)) {}

    /// False if a member that is not optional is null there.
    [[gnu::flatten]] bool read(std::size_t row, Row& into) const {
      detail::Loader loader{cells_.data(), row};
      into.declare(loader);
      return loader.complete;
    }

   private:
    std::vector<Cells> cells_;
  };

  /// `columns` has, for each member, its column in the batches.
  explicit Reader(std::vector<std::size_t> columns) : columns_(std::move(columns)) {}

  const std::vector<std::size_t>& columns() const { return columns_; }

  Rows rows(const Batch& batch) const {
    std::vector<Cells> cells;
    cells.reserve(columns_.size());
    for (const std::size_t column : columns_) cells.push_back(batch[column]);
    return Rows(std::move(cells));
  }

  /// Calls `visit(row)` for each record that `Row` applies to, and counts the others.
  std::size_t for_each(const Batch& batch, auto&& visit) const {
    const Rows records = rows(batch);
    std::size_t left_out = 0;
    Row row{};
    for (std::size_t i = 0; i < batch.rows(); ++i) {
      if (records.read(i, row)) {
        visit(std::as_const(row));
      } else {
        ++left_out;
      }
    }
    return left_out;
  }

 private:
  std::vector<std::size_t> columns_;
};

/// Turns `Row`s into columns.
template <class Row>
class Writer {
 public:
  Writer() {
    static const Schema schema = schema_of<Row>();
    slots_.reserve(schema.size());
    for (const Field& field : schema) slots_.push_back({ColumnBuilder(field.type)});
  }

  std::size_t width() const { return slots_.size(); }
  std::size_t rows() const { return rows_; }
  /// Leaves a column null, at no cost.
  void skip_column(std::size_t column) { slots_[column].wanted = false; }
  void reserve(std::size_t rows) {
    for (auto& slot : slots_) slot.builder.reserve(rows);
  }

  void add(const Row& row) {
    detail::Storer storer{slots_.data()};
    const_cast<Row&>(row).declare(storer);  // NOLINT(*-const-cast): Storer only reads
    ++rows_;
  }
  /// An empty optional gives a row of nulls.
  void add(const std::optional<Row>& row) { row ? add(*row) : add_nulls(); }
  void add_nulls() {
    for (auto& slot : slots_) slot.builder.append_null();
    ++rows_;
  }

  /// Sets the columns of `batch` from `first` on, and leaves the writer empty.
  void finish_into(Batch& batch, std::size_t first, Table table = Table::calls) {
    for (std::size_t i = slots_.size(); i-- > 0;) {
      batch.set(first + i, slots_[i].builder.finish(), table);
    }
    rows_ = 0;
  }
  /// A flat batch; leaves the writer empty.
  Batch finish() {
    Batch batch(rows_);
    finish_into(batch, 0);
    return batch;
  }

 private:
  std::vector<detail::WriterSlot> slots_;
  std::size_t rows_ = 0;
};

}  // namespace perfhost

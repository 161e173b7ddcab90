#include <bit>
#include <deque>
#include <string>
#include <vector>

#include "accumulator.hpp"
#include "common/query/relational/order.hpp"

namespace perfhost::aggregate {
namespace {

class Chooser final : public Accumulator {
 public:
  Chooser(Choice choice, Type type) : choice_(choice), type_(type) {}

  void grow(std::size_t groups) override {
    states_.resize(groups);
    words_.resize(groups);
  }

  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent() && choice_ != Choice::same) return;
    if (choice_ == Choice::last) {  // kernels come in the order of their first records
      const Cells cells = members.by_record(values, table);
      for (const Member& member : members.in(Table::calls))
        offer(member.group, cells.value(member.row));
    } else {
      for (const Member& member : members.in(table)) offer(member.group, values.value(member.row));
    }
  }

  Value result(Group group) const override {
    if (states_[group] != State::chosen) return {};
    return type_ == Type::text ? Value(texts_[words_[group]]) : number_in(words_[group]);
  }

  void save(Group group, StateWriter& state) const override {
    const Value value = result(group);
    state << std::uint64_t{!value.is_null()};
    if (value.is_null()) return;
    type_ == Type::text ? state << value.text() : state << words_[group];
  }

  void merge(Group group, StateReader& state) override {
    if (state.word() == 0) {
      merge_nulls(group);
    } else {
      offer(group, type_ == Type::text ? Value(state.text()) : number_in(state.integer()));
    }
  }

  void merge_nulls(Group group) override { offer(group, {}); }

 private:
  enum class State : std::uint8_t { empty, chosen, mixed };

  Value number_in(std::int64_t word) const {
    if (type_ == Type::real) return Value(std::bit_cast<double>(word));
    return type_ == Type::integer ? Value(word) : Value(word != 0);
  }

  void offer(Group group, const Value& value) {
    State& state = states_[group];
    if (value.is_null()) {
      if (choice_ == Choice::same) state = State::mixed;
    } else if (state == State::empty) {
      store(group, value);
    } else if (state == State::chosen && choice_ != Choice::first) {
      const auto order = relational::compare(value, result(group));
      if (std::is_eq(order)) return;
      if (choice_ == Choice::same) {
        state = State::mixed;
      } else if (choice_ == Choice::last || std::is_lt(order) == (choice_ == Choice::min)) {
        store(group, value);
      }
    }
  }

  void store(Group group, const Value& value) {
    if (type_ != Type::text) {
      words_[group] =
          type_ == Type::real ? std::bit_cast<std::int64_t>(value.real()) : value.integer();
    } else if (states_[group] == State::chosen) {
      texts_[words_[group]] = value.text();
    } else {
      // A text that is never replaced can be shared, and most columns have one value throughout.
      const bool is_final = choice_ == Choice::same || choice_ == Choice::first;
      if (!is_final || texts_.empty() || texts_.back() != value.text())
        texts_.emplace_back(value.text());
      words_[group] = std::ssize(texts_) - 1;
    }
    states_[group] = State::chosen;
  }

  Choice choice_;
  Type type_;
  std::vector<State> states_;
  std::vector<std::int64_t> words_;  // a number's bits, or an index into texts_
  std::deque<std::string> texts_;
};

}  // namespace

AccumulatorPtr choice_of(Choice choice, Type type) {
  return std::make_unique<Chooser>(choice, type);
}

}  // namespace perfhost::aggregate

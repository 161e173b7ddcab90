// The table stages against SQLite, on random tables with nulls.
#include <fmt/core.h>
#include <rapidcheck.h>
#include <sqlite3.h>

#include <cmath>
#include <memory>
#include <perfhost/number.hpp>
#include <set>
#include <stdexcept>

#include "support/run.hpp"

namespace perfhost::test::sqlite_agreement_test {

using Rows = std::vector<Words>;  // empty text is null

const std::string column_names = "id,scope,op,m,x,time_ms,calls";

std::string any_of(const Words& words) { return *rc::gen::resize(100, rc::gen::elementOf(words)); }

/// Few distinct values, so that groups, ties and matches are common.
Rows random_rows() {
  Rows rows(*rc::gen::resize(100, rc::gen::inRange(1, 40)));
  for (std::size_t id = 0; id < rows.size(); ++id) {
    rows[id] = {std::to_string(id),
                any_of({"", "", "gpu"}),
                any_of({"", "a", "B", "é", "convolution_1", "convolution_2"}),
                any_of({"", "-2", "0", "3", "9007199254740992", "9007199254740993"}),
                any_of({"", "-1.5", "-0.0", "0", "0.1", "3", "1e9"}),
                any_of({"", "0.001", "0.3", "2", "17.25"}),
                any_of({"1", "1", "2", "700"})};
  }
  return rows;
}

/// The same tables in SQLite and as parser stages.
class Twins {
 public:
  Twins() {
    sqlite3* opened = nullptr;
    sqlite3_open(":memory:", &opened);
    database_.reset(opened);
  }

  void add(const std::string& name, const Rows& rows) {
    query("create table " + name +
          " (id int, scope text, op text, m int, x real, time_ms real, calls int)");
    std::string csv = column_names + '\n';
    for (const Words& row : rows) {
      std::string values;
      for (const std::string& cell : row) {
        csv += cell + ',';
        values += cell.empty() ? ",null" : ",'" + cell + "'";
      }
      csv.back() = '\n';
      query(fmt::format("insert into {} values ({})", name, values.substr(1)));
    }
    folder_.write(name + ".csv", csv);
    parsers_ += stage("csv_parser",
                      fmt::format("id = '{0}'\ninputs = ['{0}.csv']\ntypes = ['x = float']", name));
  }

  /// The stages must give the columns that the query names, in its order of rows.
  void check(const std::string& stages, const std::string& sql) {
    RC_LOG() << stages << sql << '\n';
    folder_.write("p.toml", parsers_ + stages + stage("csv_sink"));
    const Table ours =
        folder_
            .perfhost({"run", "p.toml"}, {}, {"PERFHOST_CHUNK_BYTES=" + any_of({"100", "100000"})})
            .csv();
    const Rows theirs = query(sql);
    RC_ASSERT(ours.size() == theirs.size());
    for (std::size_t row = 0; row < theirs.size(); ++row) {
      for (std::size_t i = 0; i < header_.size(); ++i) {
        if (agree(ours.text(row, header_[i]), theirs[row][i])) continue;
        RC_FAIL(fmt::format("{} of row {} is '{}', not '{}'", header_[i], row,
                            ours.text(row, header_[i]), theirs[row][i]));
      }
    }
  }

 private:
  static bool agree(const std::string& ours, const std::string& theirs) {
    const auto a = to_double(ours);
    const auto b = to_double(theirs);
    if (!a || !b || to_int(theirs)) return ours == theirs;
    return std::fabs(*a - *b) <= 1e-12 * std::max(std::fabs(*b), 1.0);
  }

  Rows query(const std::string& sql) {
    rows_.clear();
    const auto take = [](void* self, int count, char** cells, char** names) {
      auto& twins = *static_cast<Twins*>(self);
      twins.header_.assign(names, names + count);
      Words& row = twins.rows_.emplace_back();
      for (int i = 0; i < count; ++i) row.emplace_back(cells[i] != nullptr ? cells[i] : "");
      return 0;
    };
    if (sqlite3_exec(database_.get(), sql.c_str(), take, this, nullptr) != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(database_.get()));
    }
    return rows_;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  Folder folder_;
  std::string parsers_;
  Words header_;
  Rows rows_;
};

TEST(AgreesWithSqlite, Aggregate) {
  EXPECT_TRUE(rc::check([] {
    Twins twins;
    twins.add("t", random_rows());
    const std::string first = any_of({"op", "m", "x", "scope"});
    const std::string second = any_of({"op", "m", "x", "scope"});
    twins.check(
        stage("aggregate", fmt::format(R"toml(by = ['{}', '{}']
        columns = ["sum_x = sum(x)", "sum_m = sum(m)", "mean_x = mean(x)", "min_m = min(m)",
                   "max_op = max(op)", "records = count()", "known = count(x)"])toml",
                                       first, second)),
        fmt::format(R"sql(select {0}, {1}, scope, sum(calls) calls, sum(time_ms * calls) total_ms,
        sum(time_ms * calls) / sum(calls * (time_ms is not null)) time_ms,
        min(time_ms) min_ms, max(time_ms) max_ms,
        100 * sum(time_ms * calls) / sum(sum(time_ms * calls)) over (partition by scope) share_pct,
        iif(count(op) = count(*) and count(distinct op) = 1, op, null) op,
        sum(x) sum_x, sum(m) sum_m, sum(x * calls) / sum(calls * (x is not null)) mean_x,
        min(m) min_m, max(op) max_op, count(*) records, count(x) known
        from t group by {0}, {1}, scope order by min(id))sql",
                    first, second));
  }));
}

TEST(AgreesWithSqlite, Sort) {
  EXPECT_TRUE(rc::check([] {
    Twins twins;
    twins.add("t", random_rows());
    std::string by;
    std::string order;
    for (int keys = std::stoi(any_of({"1", "2", "3"})); keys > 0; --keys) {
      const std::string sign = any_of({"", "-"});
      const std::string column = any_of({"op", "m", "x", "time_ms"});
      by += "'" + sign + column + "',";
      order += column + (sign.empty() ? "" : " desc") + " nulls last, ";
    }
    const std::string limit = any_of({"1", "7", "1000"});
    twins.check(stage("sort", fmt::format("by = [{}]\nlimit = {}", by, limit)),
                fmt::format("select * from t order by {} id limit {}", order, limit));
  }));
}

TEST(AgreesWithSqlite, Join) {
  EXPECT_TRUE(rc::check([] {
    const bool match_nulls = *rc::gen::arbitrary<bool>();
    const std::string how = any_of({"left", "inner", "outer"});
    Rows second = random_rows();
    std::set<Words> seen;
    std::erase_if(second, [&](const Words& row) {
      const bool can_match = match_nulls || (!row[2].empty() && !row[3].empty());
      return can_match && !seen.insert({row[2], row[3]}).second;
    });
    Twins twins;
    twins.add("a", random_rows());
    twins.add("b", second);
    twins.check(
        stage("join",
              fmt::format("from = ['a', 'b']\non = ['op', 'm']\ntake = ['x', 'other = id']\n"
                          "how = '{}'\nmatch_nulls = {}",
                          how, match_nulls)),
        fmt::format(R"sql(select a.id id, b.id other, b.x x, a.time_ms time_ms,
        iif(a.id is null, b.op, a.op) op, iif(a.id is null, b.m, a.m) m
        from a {0} join b on a.op {1} b.op and a.m {1} b.m order by a.id nulls last, b.id)sql",
                    how == "outer" ? "full" : how, match_nulls ? "is" : "="));
  }));
}

/// Written so that both languages read it.
std::string random_condition(int depth) {
  const std::string form = depth == 0 ? "" : any_of({"", "and", "or", "not"});
  if (form == "not") return "not " + random_condition(depth - 1);
  if (!form.empty()) {
    const std::string left = random_condition(depth - 1);
    return fmt::format("({} {} {})", left, form, random_condition(depth - 1));
  }
  const std::string left =
      any_of({"x", "x * calls - 1", "calls % 3", "coalesce(x, time_ms)", "time_ms / x"});
  const std::string test =
      any_of({"< time_ms", ">= 0", "== calls", "!= abs(x)", "is null", "is not null"});
  return left + ' ' + test;
}

TEST(AgreesWithSqlite, Filter) {
  EXPECT_TRUE(rc::check([] {
    Twins twins;
    twins.add("t", random_rows());
    const std::string where = random_condition(3);
    twins.check(stage("filter", "where = '" + where + "'"), "select * from t where " + where);
  }));
}

}  // namespace perfhost::test::sqlite_agreement_test

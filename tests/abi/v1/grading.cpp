// A row transform of several steps, with an option of each type.
#include <perfhost/transform.hpp>

struct Grading {
  static constexpr perfhost::About about{"grading", "Grades calls, and drops the quick ones"};

  struct Options {
    double slow_ms = 0;
    std::int64_t copies = 1;
    bool keep_all = false;
    std::vector<std::string> words{"quick", "slow"};
    std::optional<std::string> legend;
    std::optional<perfhost::Path> notes;
    std::optional<perfhost::OutputPath> receipt;
    void declare(auto& option) {
      option("slow_ms", slow_ms, "a call is slow from this time on").required();
      option("copies", copies, "the value of the column copies");
      option("keep_all", keep_all, "keep the quick calls too");
      option("words", words, "the two grades");
      option("legend", legend, "a path to mention");
      option("notes", notes, "another one");
      option("receipt", receipt, "a file to leave");
    }
  };

  struct In {
    double time_ms = 0;
    std::optional<std::string_view> rank;
    void declare(auto& column) {
      column("time_ms", time_ms);
      column("rank", rank, perfhost::if_present);
    }
  };

  struct Grade {
    std::string category;
    void declare(auto& column) { column("category", category, "one of the words"); }
  };

  struct Slow {
    bool slow = false;
    void declare(auto& column) { column("slow", slow, "whether it is", perfhost::Fold::same); }
  };

  using Out = perfhost::All<Grade, Slow>;

  Grading(const Options& options, perfhost::Binder& binder) {
    if (options.words.size() != 2) throw perfhost::OptionError("words", "give two words");
    if (options.legend) binder.stage().note(binder.resolve_path("legend", *options.legend));
    if (options.notes) binder.stage().note(options.notes->value + ' ' + binder.data_directory());

    binder.map<In, Out>(
        [options](const In& in, const perfhost::Reporter& reporter) -> std::optional<Out> {
          if (in.rank) reporter.note("the records have ranks", "ranks");
          const bool slow = in.time_ms >= options.slow_ms;
          return Out{{options.words[slow ? 1 : 0]}, {slow}};
        },
        perfhost::Existing::fill_nulls);

    const std::vector<std::size_t> slow{binder.read("slow"), binder.read_if_present("absent")};
    binder.step(
        slow, {{"copies", perfhost::Type::integer, perfhost::Fold::sum, "as the option says"}},
        [options](const perfhost::Batch& in, const perfhost::Reporter& reporter) {
          if (options.receipt) reporter.write_file(*options.receipt, "graded\n");
          return perfhost::Batch(in.rows(),
                                 {perfhost::repeat(perfhost::Value(options.copies), in.rows())});
        },
        perfhost::Existing::replace);
    if (options.keep_all) return;
    binder.keep(slow, [](const perfhost::Batch& in, const perfhost::Reporter& /*reporter*/) {
      return perfhost::Batch(in.rows(), {in.flat_column(0)});
    });
  }
};

PERFHOST_TRANSFORM(Grading)

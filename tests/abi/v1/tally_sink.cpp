// A sink that takes its inputs apart, and uses all that a Stage offers.
#include <fstream>
#include <perfhost/sink.hpp>

class TallySink {
 public:
  static constexpr perfhost::About about{"tally_sink", "Counts the records of each input"};

  struct Options {
    perfhost::OutputPath path{"-"};
    std::optional<perfhost::OutputPath> messages;
    void declare(auto& option) {
      option("path", path, "file to write");
      option("messages", messages, "file for what the run has said");
    }
  };

  TallySink(const Options& options, perfhost::Binder& binder)
      : options_(options), stage_(binder.stage()), out_(stage_.output(options.path)) {
    for (std::size_t input = 0; input < binder.input_count(); ++input) {
      tallies_.push_back({binder.input_name(input), binder.read("time_ms", nullptr, input)});
      if (binder.schema(input).empty()) binder.error("an input has no column", "path");
    }
  }

  void consume(const perfhost::Batch& batch, std::size_t input) {
    Tally& tally = tallies_[input];
    const perfhost::Cells times = batch[tally.column];
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (!times.is_null(row)) tally.total_ms += times.real(row);
    }
    tally.records += batch.rows();
  }

  void finish() {
    for (const Tally& tally : tallies_) {
      out_ << tally.name << ' ' << tally.records << ' ' << tally.total_ms;
      out_.buffer() += out_.terminal_width() > 0 ? " ms\n" : "\n";
      out_.flush_if_full();
    }
    out_.flush();
    if (options_.messages) {
      std::ofstream file(stage_.output(*options_.messages).temporary_file());
      for (const perfhost::Message& message : stage_.messages()) {
        file << (message.is_warning ? "warning: " : "") << message.text << '\n';
      }
    }
    if (tallies_.front().total_ms > 100) stage_.fail_check("too slow for " + out_.path());
  }

 private:
  struct Tally {
    std::string name;
    std::size_t column;
    std::size_t records = 0;
    double total_ms = 0;
  };

  Options options_;
  perfhost::Stage& stage_;
  perfhost::Output& out_;
  std::vector<Tally> tallies_;
};

PERFHOST_SINK(TallySink)

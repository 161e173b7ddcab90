#include <perfhost/transform.hpp>

#include "common/libraries/benchdnn/command.hpp"

namespace perfhost::benchdnn {

class CommandColumn {
 public:
  static constexpr About about{
      "benchdnn_command", "Adds the benchdnn arguments that reproduce a oneDNN record",
      "The text is that of `benchdnn_sink`. It is null for records of other libraries, for notes "
      "and graph partitions, and for kinds that benchdnn has no driver for."};

  struct Options {
    std::optional<std::string> version;
    void declare(auto& option) { option("version", version, version_help); }
  };

  using In = Record;

  struct Out {
    std::string command;
    std::string_view driver;
    void declare(auto& column) {
      column("benchdnn_command", command,
             "benchdnn's arguments; add --mode=P after the first to time them");
      column("benchdnn_driver", driver, "benchdnn's driver: conv, matmul, pool...");
    }
  };

  explicit CommandColumn(const Options& options)
      : target_{.version = read_version_option(options.version)} {}

  Out operator()(const In& record) const {
    const Command command = make_command(record, target_);
    return command.driver.empty() ? Out{} : Out{command.line(), command.driver};
  }

 private:
  Target target_;
};

}  // namespace perfhost::benchdnn

PERFHOST_TRANSFORM(perfhost::benchdnn::CommandColumn)

// The files that a command writes. They appear under their names only when it publishes them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/file.hpp"
#include "support/temporary.hpp"

namespace perfhost::host {

/// Whether a path is a name for standard output.
bool is_stdout(const std::string& path);

/// Who reads and who writes which path, however it is spelt.
class PathClaims {
 public:
  void add_input(const std::string& path);
  /// As add_input(), but gives the conflict if the file is already being written. The stage that
  /// reads it may still open it as an output while it runs, as one with a cache does.
  std::optional<std::string> add_side_file(const std::string& path, const std::string& reader);
  /// Why `writer` cannot write there, or nothing. Any number may write to a device or a pipe.
  std::optional<std::string> conflict(const std::string& path,
                                      const std::string& writer = {}) const;
  /// Gives the conflict, or else notes the writer.
  std::optional<std::string> claim(const std::string& path, const std::string& writer);

 private:
  struct Input {
    std::string path;
    std::string sole_reader;  // empty unless it is one stage's side file
  };

  std::map<std::pair<std::uint64_t, std::uint64_t>, Input> inputs_;  // by device and inode
  std::map<std::string, std::string> writers_;                       // by real path
};

/// Throws a Failure if it is plain already that a file cannot be made there.
void check_writable(const std::string& path);

/// One open output. Failures name the path that the user gave.
class OutputFile {
 public:
  /// Standard output is written at once if `is_direct`, and else at close().
  OutputFile(std::string path, bool is_direct);

  /// False once the reader of a pipe has gone; the bytes are then dropped.
  bool write(std::string_view bytes);
  /// An empty file to be filled instead.
  const std::string& file_name();
  /// 0 if it is no terminal.
  int terminal_width() const;

  void close();
  /// Throws a Failure if the old file is in use, so that replacing it would do harm.
  void check_replaceable() const;
  /// Gives a closed file its name.
  void publish();

 private:
  void open_temporary(const std::string& stem);
  void make_folders(const std::string& folder);
  bool write_to(const File& file, std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // the path with its links followed; empty for a device or a pipe
  File device_;
  File file_;
  // Destroyed in reverse: the file, then the folders from the innermost.
  struct Folders : std::deque<Temporary> {
    ~Folders() {
      while (!empty()) pop_back();
    }
  } folders_;
  std::unique_ptr<Temporary> temporary_;
  bool reader_is_gone_ = false;
};

/// All outputs of a command. Those not published are removed with it.
class Outputs {
 public:
  Outputs() = default;
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs() { discard_from(0); }

  PathClaims& claims() { return claims_; }
  OutputFile& open(const std::string& path, const std::string& writer, bool is_direct);

  std::size_t count() const { return files_.size(); }
  /// Removes those opened since count() was `first`.
  void discard_from(std::size_t first);
  void publish();

 private:
  PathClaims claims_;
  std::deque<OutputFile> files_;
};

}  // namespace perfhost::host

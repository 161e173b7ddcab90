// A plugin's options are a struct that lists them once. Its initial values are the defaults:
//
//   struct Options {
//     std::string time = "mean";
//     std::optional<double> cores;
//     std::vector<std::string> by;
//     void declare(auto& option) {
//       option("time", time, "which time is rated").choices({"mean", "min"});
//       option("cores", cores, "cores that the run used");
//       option("by", by, "columns to group by").required();
//     }
//   };
//
// A member is a bool, std::int64_t, double, std::string, std::vector<std::string>, Path or
// OutputPath, or an optional of one.
#pragma once

#include <perfhost/abi.h>

#include <deque>
#include <initializer_list>
#include <optional>
#include <perfhost/fields.hpp>
#include <string>
#include <type_traits>
#include <vector>

namespace perfhost {

/// A path that the host has resolved: one written in a pipeline file starts at that file.
struct Path {
  std::string value;
};

/// A path that the stage writes, or `-`. The host refuses two writers of one, and one of an input.
struct OutputPath {
  std::string value;
};

namespace detail {

using TextList = std::vector<std::string>;

template <class T>
consteval std::int32_t option_type() {
  if constexpr (is_optional<T>)
    return option_type<typename T::value_type>();
  else if constexpr (std::is_same_v<T, bool>)
    return PERFHOST_OPTION_BOOL;
  else if constexpr (std::is_same_v<T, std::int64_t>)
    return PERFHOST_OPTION_INT;
  else if constexpr (std::is_same_v<T, double>)
    return PERFHOST_OPTION_FLOAT;
  else if constexpr (std::is_same_v<T, std::string>)
    return PERFHOST_OPTION_TEXT;
  else if constexpr (std::is_same_v<T, TextList>)
    return PERFHOST_OPTION_LIST;
  else if constexpr (std::is_same_v<T, Path>)
    return PERFHOST_OPTION_PATH;
  else {
    static_assert(std::is_same_v<T, OutputPath>, "options.hpp lists the types of options");
    return PERFHOST_OPTION_OUTPUT;
  }
}

template <class T>
std::string default_text(const T& value) {
  if constexpr (is_optional<T>) {
    return value ? default_text(*value) : "";
  } else if constexpr (std::is_same_v<T, TextList>) {
    std::string joined;
    for (const std::string& item : value) joined += (joined.empty() ? "" : ", ") + item;
    return joined;
  } else if constexpr (requires { value.value; }) {
    return value.value;
  } else {
    return to_string(Value(value));
  }
}

/// What an Options struct declares, as the ABI's list.
class OptionList {
 public:
  class Entry {
   public:
    Entry& required() {
      option_.required = 1;
      option_.default_text = nullptr;
      return *this;
    }
    Entry& choices(std::initializer_list<const char*> words) {
      choices_ = words;
      choices_.push_back(nullptr);
      option_.choices = choices_.data();
      return *this;
    }

   private:
    friend OptionList;
    perfhost_option option_{};
    std::string default_;
    std::vector<const char*> choices_;
  };

  template <class Options>
  explicit OptionList(Options defaults) {
    defaults.declare(*this);
    pointers_.push_back(nullptr);
  }
  OptionList(const OptionList&) = delete;
  OptionList& operator=(const OptionList&) = delete;

  /// `name` and `help` are string literals.
  template <class T>
  Entry& operator()(const char* name, const T& member, const char* help) {
    Entry& entry = entries_.emplace_back();
    entry.default_ = default_text(member);
    const char* shown = entry.default_.empty() ? nullptr : entry.default_.c_str();
    entry.option_ = {sizeof(perfhost_option), name, help, shown, nullptr, option_type<T>(), 0};
    pointers_.push_back(&entry.option_);
    return entry;
  }

  const perfhost_option* const* data() const { return pointers_.data(); }

 private:
  std::deque<Entry> entries_;
  std::vector<const perfhost_option*> pointers_;
};

/// Fills an Options struct with what the pipeline sets.
class OptionLoader {
 public:
  explicit OptionLoader(const perfhost_binder& binder) : binder_(binder) {}

  OptionLoader& operator()(const char* name, auto& member, const char* /*help*/) {
    if (const perfhost_value* value = binder_.option(&binder_, name)) load(*value, member);
    return *this;
  }
  OptionLoader& required() { return *this; }
  OptionLoader& choices(std::initializer_list<const char*> /*words*/) { return *this; }

 private:
  template <class T>
  static void load(const perfhost_value& value, T& member) {
    if constexpr (is_optional<T>) {
      load(value, member.emplace());
    } else if constexpr (std::is_same_v<T, double>) {
      member = value.number;
    } else if constexpr (std::is_integral_v<T>) {
      member = static_cast<T>(value.integer);
    } else if constexpr (std::is_same_v<T, TextList>) {
      member.clear();
      for (const char* const* text = value.texts; *text != nullptr; ++text) {
        member.emplace_back(*text);
      }
    } else {
      member = T{value.texts[0]};
    }
  }

  const perfhost_binder& binder_;
};

}  // namespace detail
}  // namespace perfhost

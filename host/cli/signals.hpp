// How the program ends when a signal comes.
#pragma once

namespace perfhost::host {

/// An interruption removes temporary files and ends the process by its signal. A crash also names
/// the plugin and the input, and exits 1, as does a mapped input that shrinks. A closed pipe and
/// a limit on file size become failed writes.
void install_signal_handlers();

}  // namespace perfhost::host

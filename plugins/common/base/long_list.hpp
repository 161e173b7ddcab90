// For a million small things.
#pragma once

#include <boost/container/deque.hpp>

namespace perfhost {

/// It grows without copying, as a std::deque does, but in blocks of 1,024 items and not 512 bytes.
template <class T>
using LongList =
    boost::container::deque<T, void,
                            boost::container::deque_options_t<boost::container::block_size<1024>>>;

}  // namespace perfhost

#pragma once

#include <cstdint>
#include <functional>

namespace pparc {

// Called often, on the calling thread only, with the amount of work done. Throws to stop the work.
using Poll = std::function<void(int64_t done)>;

}  // namespace pparc

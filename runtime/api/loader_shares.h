#pragma once

#include <string>

namespace demi {

class JavaThread;

// DEMI_REPORT_LOADERS. It makes a pause.
std::string describeLoaderShares(JavaThread& thread);

}  // namespace demi

#pragma once

namespace demi {

// Before a JNI library is opened: makes Demi what the name libjvm.so stands for in this process, and the
// three JNI_ functions visible to libraries that name nothing. See libjvm/forwarders.cpp.
void answerAsLibjvm();

}  // namespace demi

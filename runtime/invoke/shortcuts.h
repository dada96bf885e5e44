#pragma once

#include <optional>

#include "runtime/invoke/bootstrap.h"
#include "runtime/invoke/invoke.h"

// The bootstrap methods that javac uses, done in the VM. Each returns nothing for a site that is not its own,
// or that is unusual or invalid: the real bootstrap method then links it, or says what is wrong with it.
// What they throw is what resolving the site's constants would have thrown anyway.
namespace demi {

std::optional<LinkedCall> linkLambda(JavaThread& thread, const BootstrapSite& site);
std::optional<LinkedCall> linkConcatenation(JavaThread& thread, const BootstrapSite& site);
std::optional<LinkedCall> linkRecordMethod(JavaThread& thread, const BootstrapSite& site);
std::optional<LinkedCall> linkPatternSwitch(JavaThread& thread, const BootstrapSite& site);

}  // namespace demi

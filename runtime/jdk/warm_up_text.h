#pragma once

#include <string_view>

namespace demi::jdk {

// What a VM runs before it becomes the boot snapshot, as Jasmin text: the paths that nearly every program
// takes. It keeps away from whatever reads a file of the JDK's configuration, or a property that a program
// might set in its main method, such as locale data, security providers, logging and time zones.
//
// Its methods have the descriptor kWarmUpDescriptor, and take the JDK's folder.
extern const std::string_view kWarmUpText;
inline constexpr std::string_view kWarmUpDescriptor = "(Ljava/lang/String;)V";
// The one that is worth its memory in each of many VMs.
inline constexpr std::string_view kBriefWarmUp = "loadClasses";

// Below the JDK's folder: the classes that its makers have found programs to need, one on a line.
inline constexpr std::string_view kClassListFile = "/lib/classlist";

}  // namespace demi::jdk

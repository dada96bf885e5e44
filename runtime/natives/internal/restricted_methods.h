#pragma once

namespace demi {

struct Class;
struct Grants;

// For a class in a boot module that is being linked. The JDK's *restricted* methods can crash the process,
// and each first calls one method that checks its caller. If a grant is missing, this has the VM run that
// method, and ask for the grant before the JDK asks for --enable-native-access. With both grants it costs
// nothing.
void guardRestrictedMethods(Class& type, const Grants& grants);

}  // namespace demi

# A toolchain file: cross-builds for AArch64 against the sysroot that tools/arm64_sysroot.sh has unpacked in the
# build folder, and runs what it builds under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(sysroot ${CMAKE_BINARY_DIR}/sysroot)
set(CMAKE_FIND_ROOT_PATH ${sysroot} /usr/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(DEMI_JAVA_HOME ${sysroot}/usr/lib/jvm/java-17-openjdk-arm64)

set(libraries ${sysroot}/usr/lib/aarch64-linux-gnu:${sysroot}/lib/aarch64-linux-gnu)
# Where the linker finds what libdemi.so needs.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${libraries})
# JAVA_HOME would name this machine's JDK, which has some of its CPU's constants compiled in.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${libraries} -U JAVA_HOME)

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
file(WRITE ${CMAKE_BINARY_DIR}/demi-qemu "#!/bin/sh\nexec '${emulator}' '${CMAKE_BINARY_DIR}/demi' \"$@\"\n")
file(CHMOD ${CMAKE_BINARY_DIR}/demi-qemu PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
     WORLD_READ WORLD_EXECUTE)

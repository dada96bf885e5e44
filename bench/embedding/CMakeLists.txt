demi_java_classes(classes Subject.java)

add_executable(demi_host EXCLUDE_FROM_ALL demi_host.cpp)
add_executable(demi_jni_host EXCLUDE_FROM_ALL jni_host.cpp)
add_executable(hotspot_host EXCLUDE_FROM_ALL jni_host.cpp)
target_link_libraries(demi_host PRIVATE demi::demi)
target_link_libraries(demi_jni_host PRIVATE demi::demi)
target_link_libraries(hotspot_host PRIVATE ${DEMI_JAVA_HOME}/lib/server/libjvm.so)

foreach(host demi_host demi_jni_host hotspot_host)
  add_dependencies(${host} classes_java)
  target_include_directories(${host} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${host} SYSTEM PRIVATE ${DEMI_JAVA_HOME}/include ${DEMI_JAVA_HOME}/include/linux)
endforeach()

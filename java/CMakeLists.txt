# pparc.jar, which needs only a JDK and JNA. It can also be built alone: cmake -S java -B build/java
cmake_minimum_required(VERSION 3.21)
project(pparc_java LANGUAGES NONE)

if(PROJECT_IS_TOP_LEVEL)
  set(required REQUIRED)
endif()
find_package(Java 17 ${required} COMPONENTS Development)
if(Java_FOUND)
  include(UseJava)
  find_jar(JNA_JAR jna)
endif()
if(NOT JNA_JAR AND PROJECT_IS_TOP_LEVEL)
  message(FATAL_ERROR "JNA was not found. Install libjna-java, or set JNA_JAR to its jar.")
elseif(NOT JNA_JAR)
  message(STATUS "pparc.jar is left out, since it needs a JDK 17 and JNA")
  return()
endif()

set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -encoding UTF-8)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} pparc/*.java)
add_jar(pparc_jar SOURCES ${sources} INCLUDE_JARS ${JNA_JAR} OUTPUT_NAME pparc
        OUTPUT_DIR ${CMAKE_BINARY_DIR})
install_jar(pparc_jar DESTINATION share/java)

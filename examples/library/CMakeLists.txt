cmake_minimum_required(VERSION 3.21)
project(graph_parser LANGUAGES CXX)

set(PPARC_SOURCE "" CACHE PATH "A checkout of pparc to build, in place of an installed library")
set(PPARC_INTERPRETER "" CACHE FILEPATH "A Python that has pparc, whose library is to be used")
if(PPARC_SOURCE)
  include(FetchContent)
  FetchContent_Declare(pparc SOURCE_DIR ${PPARC_SOURCE})  # or GIT_REPOSITORY and GIT_TAG
  FetchContent_MakeAvailable(pparc)
elseif(PPARC_INTERPRETER)
  foreach(part library include)
    execute_process(COMMAND ${PPARC_INTERPRETER} -c "import pparc; print(pparc.get_${part}())"
                    OUTPUT_VARIABLE pparc_${part} OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  add_library(pparc::pparc SHARED IMPORTED)
  set_target_properties(pparc::pparc PROPERTIES IMPORTED_LOCATION ${pparc_library}
                        IMPORTED_NO_SONAME ON INTERFACE_INCLUDE_DIRECTORIES ${pparc_include})
else()
  find_package(pparc 0.2 REQUIRED)
endif()

add_executable(graph_parser graph_parser.cpp)
target_compile_features(graph_parser PRIVATE cxx_std_20)
target_link_libraries(graph_parser PRIVATE pparc::pparc)  # or pparc::static
if(pparc_FAST_MODEL)
  message(STATUS "The model is ${pparc_FAST_MODEL}")
endif()

# Without this, CMake strips the library's folder from the program that it installs.
set_target_properties(graph_parser PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graph_parser)

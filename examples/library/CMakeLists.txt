cmake_minimum_required(VERSION 3.21)
project(graph_parser LANGUAGES CXX)

set(PPARC_SOURCE "" CACHE PATH "A checkout of pparc to build, in place of an installed library")
if(PPARC_SOURCE)
  include(FetchContent)
  FetchContent_Declare(pparc SOURCE_DIR ${PPARC_SOURCE})  # or GIT_REPOSITORY and GIT_TAG
  FetchContent_MakeAvailable(pparc)
else()
  find_package(pparc 0.2 REQUIRED)
endif()

add_executable(graph_parser graph_parser.cpp)
target_compile_features(graph_parser PRIVATE cxx_std_20)
target_link_libraries(graph_parser PRIVATE pparc::pparc)  # or pparc::static
message(STATUS "The model is ${pparc_FAST_MODEL}")

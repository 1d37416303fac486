# libpparc: the targets pparc::pparc and pparc::static, and the path pparc_FAST_MODEL.
set(pparc_FAST_MODEL ${PROJECT_SOURCE_DIR}/python/pparc/data/fast.pparc CACHE INTERNAL "")

add_part(pparc_capi "${small_flags}" capi runtime/file)
target_include_directories(pparc_capi PRIVATE cpp/capi/include)
target_compile_definitions(pparc_capi PRIVATE PPARC_BUILDING PPARC_VERSION="${PROJECT_VERSION}")

function(add_pparc name type)
  add_library(${name} ${type} $<TARGET_OBJECTS:pparc_capi> $<TARGET_OBJECTS:pparc_runtime>
                              $<TARGET_OBJECTS:pparc_text>)
  target_include_directories(${name} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/capi/include>)
endfunction()

add_pparc(pparc SHARED)
add_library(pparc::pparc ALIAS pparc)
if(APPLE)
  target_link_options(pparc PRIVATE LINKER:-exported_symbol,_pparc_*)
elseif(NOT WIN32)
  target_link_options(pparc PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

if(PPARC_PYTHON)
  # With no soname, a program that is linked to this path finds the library there when it runs.
  set_target_properties(pparc PROPERTIES NO_SONAME ON)
  install(TARGETS pparc LIBRARY DESTINATION pparc/_native RUNTIME DESTINATION pparc/_native
                        ARCHIVE DESTINATION pparc/_native)
  install(FILES cpp/capi/include/pparc.h DESTINATION pparc/_native/include)
  return()
endif()

# Functions have only been added since version 0.2, so programs that were linked to it still run.
set_target_properties(pparc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0.2)

add_pparc(pparc_static STATIC)
add_library(pparc::static ALIAS pparc_static)
set_target_properties(pparc_static PROPERTIES EXPORT_NAME static)
# A program in C must be told of the C++ runtime.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
target_link_libraries(pparc_static INTERFACE ${cxx_runtime})
if(NOT MSVC)  # whose import library has this name
  set_target_properties(pparc_static PROPERTIES OUTPUT_NAME pparc)
endif()

if(NOT PPARC_INSTALL)
  return()
endif()

add_subdirectory(java)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pparc)
install(TARGETS pparc pparc_static EXPORT pparc-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES cpp/capi/include/pparc.h TYPE INCLUDE)
install(FILES ${pparc_FAST_MODEL} DESTINATION ${CMAKE_INSTALL_DATADIR}/pparc)
install(FILES LICENSE NOTICE.md python/pparc/data/MODEL_CARD.md TYPE DOC)
install(DIRECTORY licenses TYPE DOC)

install(EXPORT pparc-targets NAMESPACE pparc:: DESTINATION ${package_dir})
configure_package_config_file(cpp/capi/pparc-config.cmake.in pparc-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(pparc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pparc-config.cmake
              ${PROJECT_BINARY_DIR}/pparc-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to pkg-config's file, so that `cmake --install --prefix` may move them all.
foreach(folder INCLUDEDIR DATADIR)
  file(RELATIVE_PATH relative_${folder} ${CMAKE_INSTALL_FULL_LIBDIR}
       ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
list(TRANSFORM cxx_runtime PREPEND -l)
list(JOIN cxx_runtime " " cxx_runtime)
configure_file(cpp/capi/pparc.pc.in pparc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pparc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

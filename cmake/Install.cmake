# What find_package(protosom) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/protosom)

install(TARGETS protosom EXPORT protosomTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/protosom TYPE INCLUDE)
install(EXPORT protosomTargets NAMESPACE protosom:: DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/protosom)

configure_file(cmake/protosomConfig.cmake.in protosomConfig.cmake @ONLY)
write_basic_package_version_file(protosomConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(
  FILES ${PROJECT_BINARY_DIR}/protosomConfig.cmake ${PROJECT_BINARY_DIR}/protosomConfigVersion.cmake
  DESTINATION ${package_dir})

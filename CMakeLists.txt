cmake_minimum_required(VERSION 3.20...3.31)
project(protosom LANGUAGES CXX)

option(PROTOSOM_PYTHON "Build the Python extension" ${SKBUILD})
option(PROTOSOM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)

function(protosom_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE cpp/include cpp/src)
  # A multiply-add that the compiler fuses would break exact ties: kernels fuse by name.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wpedantic
    $<$<BOOL:${PROTOSOM_WERROR}>:-Werror>)
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS cpp/src/*/*.cpp)
add_library(protosom STATIC ${core_sources})
protosom_configure(protosom)
target_compile_features(protosom PUBLIC cxx_std_17)
target_include_directories(protosom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
# Eigen's own threads would make the last bits depend on their number.
target_compile_definitions(protosom PRIVATE EIGEN_DONT_PARALLELIZE)
target_link_libraries(protosom PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)
if(OpenMP_CXX_FOUND)
  target_link_libraries(protosom PRIVATE OpenMP::OpenMP_CXX)
endif()

# The same kernel sources, once per instruction set. Keep the flags in step with simd/isa.cpp.
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/src/simd/kernels/*.cpp)
function(protosom_add_kernels isa)
  add_library(protosom_${isa} OBJECT ${kernel_sources})
  protosom_configure(protosom_${isa})
  target_compile_definitions(protosom_${isa} PRIVATE PROTOSOM_ISA=${isa})
  target_compile_options(protosom_${isa} PRIVATE ${ARGN})
  target_sources(protosom PRIVATE $<TARGET_OBJECTS:protosom_${isa}>)
endfunction()

protosom_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  protosom_add_kernels(avx2 -mavx2 -mfma)
  protosom_add_kernels(avx512 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
endif()

if(PROTOSOM_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  protosom_configure(_core)
  # Glue gains nothing from more, and this halves the build.
  target_compile_options(_core PRIVATE -O1)
  target_link_libraries(_core PRIVATE protosom)
  install(TARGETS _core LIBRARY DESTINATION protosom)
endif()

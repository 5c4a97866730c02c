# firesteel_precompile(target [flag...])
#
# Compiles a target with these further flags, and with the standard headers already parsed. That saves a third of the
# time of both the compiler and clang-tidy.
#
# CMake's own precompiled headers hold the checkout's path, so ccache could not share objects between checkouts. This
# one lies in the cache folder, under a name made from all that it depends on.
function(firesteel_precompile target)
  target_compile_options(${target} PRIVATE ${ARGN})
  if(NOT DEFINED ENV{FIRESTEEL_CACHE})
    return()
  endif()

  get_directory_property(flags COMPILE_OPTIONS)
  list(FILTER flags EXCLUDE REGEX "^-ffile-prefix-map")
  separate_arguments(build_type_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}")
  list(APPEND flags ${build_type_flags} -std=gnu++${CMAKE_CXX_STANDARD} -fPIC ${ARGN})

  set(header ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/standard_headers.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} includes)
  string(MD5 name "${includes} ${flags} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}")
  set(copy $ENV{FIRESTEEL_CACHE}/precompiled/${name}.h)
  if(NOT EXISTS ${copy}.pch)
    file(WRITE ${copy} "${includes}")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fpch-instantiate-templates -Xclang -fno-pch-timestamp
                            -x c++-header ${copy} -o ${copy}.pch COMMAND_ERROR_IS_FATAL ANY)
  endif()
  target_compile_options(${target} PRIVATE "SHELL:-include-pch ${copy}.pch")
endfunction()

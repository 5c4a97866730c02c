# Gives a target the engine's internal headers.
add_library(firesteel_internals INTERFACE)
target_include_directories(firesteel_internals INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(firesteel_internals INTERFACE fmt::fmt)

# Depend on this to have every generated header.
add_custom_target(firesteel_generated)

# Depend on this to have every module.
add_custom_target(firesteel_modules)

# firesteel_layer(name [PLANNING] [SERVER | MODULE] [EXCEPT folder] [LINKS library...])
#
# Adds every source below the current folder to the library, or to the server's library, or to a MODULE: a library of
# its own that is loaded on first use. A PLANNING layer does no work per row, so it is optimised less and builds sooner.
function(firesteel_layer name)
  cmake_parse_arguments(layer "PLANNING;SERVER;MODULE" "EXCEPT" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(layer_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${name}/${layer_EXCEPT}/")
  endif()
  if(layer_MODULE)
    add_library(firesteel_${name} MODULE ${sources})
  else()
    add_library(firesteel_${name} OBJECT ${sources})
  endif()
  target_link_libraries(firesteel_${name} PRIVATE firesteel_internals ${layer_LINKS})
  if(FIRESTEEL_SANITIZERS)
    firesteel_precompile(firesteel_${name})
  elseif(layer_PLANNING)
    firesteel_precompile(firesteel_${name} -O1)
  else()
    firesteel_precompile(firesteel_${name} -O3) # Below this level, Clang leaves checks for NULLs inside loops.
  endif()
  if(layer_MODULE)
    target_link_libraries(firesteel_${name} PRIVATE firesteel)
    target_link_options(firesteel_${name} PRIVATE LINKER:-Bsymbolic-functions)
    add_dependencies(firesteel_modules firesteel_${name})
  elseif(layer_SERVER)
    target_link_libraries(firesteel_server_library PRIVATE firesteel_${name})
  else()
    target_link_libraries(firesteel PRIVATE firesteel_${name})
  endif()
endfunction()

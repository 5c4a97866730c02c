# Gives a target the engine's internal headers.
add_library(firesteel_internals INTERFACE)
target_include_directories(firesteel_internals INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(firesteel_internals INTERFACE fmt::fmt)

# firesteel_layer(name [PLANNING] [LINKS library...])
#
# Adds every source below the current folder to the library. A PLANNING layer does no work per row, so it is optimised
# less and builds sooner.
function(firesteel_layer name)
  cmake_parse_arguments(layer "PLANNING" "" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(firesteel_${name} OBJECT ${sources})
  target_link_libraries(firesteel_${name} PRIVATE firesteel_internals ${layer_LINKS})
  if(NOT FIRESTEEL_SANITIZERS)
    if(layer_PLANNING)
      target_compile_options(firesteel_${name} PRIVATE -O1)
    else()
      target_compile_options(firesteel_${name} PRIVATE -fvect-cost-model=dynamic -funswitch-loops)
    endif()
  endif()
  target_link_libraries(firesteel PRIVATE firesteel_${name})
endfunction()

# What find_package(Firesteel) reads in the C++ package.
if(NOT TARGET Firesteel::firesteel)
  get_filename_component(firesteel_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(Firesteel::firesteel SHARED IMPORTED)
  # The library needs a newer C++ runtime than many systems have, so programs link the one that comes with it.
  set_target_properties(Firesteel::firesteel PROPERTIES
    IMPORTED_LOCATION "${firesteel_root}/lib/libfiresteel.so"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_INCLUDE_DIRECTORIES "${firesteel_root}/include"
    INTERFACE_LINK_LIBRARIES "${firesteel_root}/lib/libstdc++.so.6")
  unset(firesteel_root)
endif()

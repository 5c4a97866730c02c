find_package(nlohmann_json REQUIRED)
firesteel_layer(python PLANNING SERVER LINKS nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# As in the wheel, the worker lies beside the folder of the libraries.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/firesteel/worker ${PROJECT_BINARY_DIR}/worker SYMBOLIC)

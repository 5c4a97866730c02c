find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

# The messages of Spark Connect come from the installed PySpark client, and are included as <spark/connect/base.pb.h>.
# Those of a .proto file in this folder are included as <NAME.pb.h>.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(spark_protos base catalog commands common expressions ml_common relations types)
list(TRANSFORM spark_protos REPLACE .+ spark/connect/\\0.proto)
file(GLOB own_protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
set(stems ${spark_protos} ${own_protos})
list(TRANSFORM stems REPLACE "(.+)\\.proto" ${generated}/\\1)
list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE protocol_sources)
list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE protocol_headers)
add_custom_command(
  OUTPUT ${protocol_sources} ${protocol_headers}
  COMMAND Python::Interpreter -P ${PROJECT_SOURCE_DIR}/tools/connect_descriptors.py ${generated}/descriptors.bin
  COMMAND protobuf::protoc --descriptor_set_in=${generated}/descriptors.bin --cpp_out=${generated} ${spark_protos}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} ${own_protos}
  DEPENDS ${PROJECT_SOURCE_DIR}/tools/connect_descriptors.py ${own_protos}
  COMMENT "Generating the Spark Connect messages"
  VERBATIM)

add_library(firesteel_protocol OBJECT ${protocol_sources})
target_compile_options(firesteel_protocol PRIVATE -O0 -w) # The Protobuf library does the parsing and writing.
target_include_directories(firesteel_protocol SYSTEM PUBLIC ${generated})
target_link_libraries(firesteel_protocol PUBLIC protobuf::libprotobuf)
target_link_libraries(firesteel_server_library PRIVATE firesteel_protocol)
add_dependencies(firesteel_generated firesteel_protocol)

firesteel_layer(connect PLANNING SERVER LINKS firesteel_protocol gRPC::grpc++ nlohmann_json::nlohmann_json
                                              OpenSSL::Crypto ZLIB::ZLIB zstd::libzstd_shared)

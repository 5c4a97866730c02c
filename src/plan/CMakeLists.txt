find_package(Protobuf CONFIG REQUIRED)
firesteel_layer(plan PLANNING LINKS protobuf::libprotobuf-lite)

# The generated code is included as "plan/plan.pb.h".
protobuf_generate(TARGET firesteel_plan PROTOS plan.proto)
target_include_directories(firesteel_plan SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/src)

# Only executors talk to each other, so a driver never loads gRPC for a cluster.
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
firesteel_layer(cluster_executor PLANNING SERVER LINKS gRPC::grpc++ nlohmann_json::nlohmann_json OpenSSL::Crypto)

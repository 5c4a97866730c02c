find_package(mimalloc REQUIRED)
firesteel_layer(base LINKS mimalloc)

find_package(Arrow REQUIRED)
firesteel_layer(arrow SERVER LINKS Arrow::arrow_shared)

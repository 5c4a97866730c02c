find_package(Arrow REQUIRED)
firesteel_layer(cloud PLANNING MODULE LINKS Arrow::arrow_shared)

firesteel_layer(exec)

firesteel_layer(optimizer PLANNING)

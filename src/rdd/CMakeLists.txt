firesteel_layer(rdd PLANNING)

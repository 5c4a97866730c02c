firesteel_layer(api PLANNING)

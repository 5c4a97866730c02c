firesteel_layer(scheduler PLANNING)

firesteel_layer(eval)

firesteel_layer(plan PLANNING)

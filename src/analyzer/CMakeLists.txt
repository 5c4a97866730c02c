firesteel_layer(analyzer PLANNING)

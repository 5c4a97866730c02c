firesteel_layer(api_rdd)

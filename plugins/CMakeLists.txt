stowage_layer(plugins stowage_engine)

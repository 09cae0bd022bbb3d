stowage_layer(plugins stowage_engine stowage_cel OpenSSL::Crypto)

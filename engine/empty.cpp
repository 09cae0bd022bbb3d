namespace stowage::engine {}

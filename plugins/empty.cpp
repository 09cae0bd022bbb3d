namespace stowage::plugins {}

namespace stowage::kube {}

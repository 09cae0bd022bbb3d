stowage_layer(parallel Threads::Threads TBB::tbb hwy::hwy)

stowage_layer(perf stowage_kube absl::strings absl::time)

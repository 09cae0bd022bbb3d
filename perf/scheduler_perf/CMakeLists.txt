stowage_layer(perf stowage_controllers absl::strings absl::time)

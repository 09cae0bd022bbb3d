package stowage

import "context"

// FeasibleNodes returns the nodes that a waiting pod fits on now, in name order.
func (s *Session) FeasibleNodes(ctx context.Context, pod string) ([]string, error) {
	given, err := s.call(ctx, request{Call: "feasibleNodes", Pod: pod})
	return given.Names, err
}

// Explain says what would happen if a waiting pod were placed now, and why.
func (s *Session) Explain(ctx context.Context, pod string) (*Explanation, error) {
	given, err := s.call(ctx, request{Call: "explain", Pod: pod})
	return given.Explanation, err
}

// Nodes returns the names of the nodes, in order.
func (s *Session) Nodes(ctx context.Context) ([]string, error) {
	given, err := s.call(ctx, request{Call: "nodes"})
	return given.Names, err
}

// Pods returns every pod, in the order in which they came.
func (s *Session) Pods(ctx context.Context) ([]PodInfo, error) {
	given, err := s.call(ctx, request{Call: "pods"})
	return given.pods, err
}

// PodsOn returns the pods on a node.
func (s *Session) PodsOn(ctx context.Context, node string) ([]PodInfo, error) {
	given, err := s.call(ctx, request{Call: "podsOn", Node: node})
	return given.pods, err
}

// FindPod returns nil if there is no such pod.
func (s *Session) FindPod(ctx context.Context, pod string) (*PodInfo, error) {
	given, err := s.call(ctx, request{Call: "findPod", Pod: pod})
	return given.Pod, err
}

// SelfCheck rebuilds totals, counters and caches from the objects, and names each difference.
func (s *Session) SelfCheck(ctx context.Context) ([]string, error) {
	given, err := s.call(ctx, request{Call: "selfCheck"})
	return given.Names, err
}

package stowage

import "context"

// Preemption says what becomes of the victims of a pod that fits only by evicting them.
type Preemption int

const (
	Evict    Preemption = 0 // They leave at once, and the pod takes the node.
	Nominate Preemption = 1 // They stay, and the pod waits with its room held.
	Report   Preemption = 2 // Nothing changes. The row says what preemption would do.
)

// PlaceOptions may be left at their zero value.
type PlaceOptions struct {
	Preemption Preemption
	NoRetry    bool                     // Try each pod only once.
	NoMessages bool                     // Give unschedulable pods no message, which is quicker.
	Progress   func(attempts, pods int) // Called now and then. It must not call the cluster.
}

// Place places the pods of a batch that still wait or, if it is nil, every waiting pod.
//
// A pod that gets a node is assumed there. If ctx ends the call, the rows come with its error, and what
// was placed until then stays placed.
func (s *Session) Place(ctx context.Context, batch *Batch, options PlaceOptions) (Placements, error) {
	result, err := s.RollOut(ctx, batch, options)
	return result.Pods, err
}

// RollOut is like Place, and also says what became of each workload. See Options.Applying.
func (s *Session) RollOut(ctx context.Context, batch *Batch, options PlaceOptions) (Rollout, error) {
	asked := request{Call: "place"}
	if batch != nil {
		asked.batch = batch.handle
	}
	return s.place(ctx, asked, options)
}

// PlacePods is like Place, for these pods, which must all be waiting.
func (s *Session) PlacePods(ctx context.Context, pods []string, options PlaceOptions) (Placements, error) {
	result, err := s.place(ctx, request{Call: "placePods", Pods: pods}, options)
	return result.Pods, err
}

// CountCopies returns how many more pods like this one fit, up to limit, evicting nobody.
func (s *Session) CountCopies(ctx context.Context, pod string, limit uint) (int, error) {
	given, err := s.supervise(ctx, request{Call: "countCopies", Pod: pod, Limit: limit}, nil)
	return given.Copies, err
}

func (s *Session) place(ctx context.Context, asked request, options PlaceOptions) (Rollout, error) {
	asked.preemption, asked.NoRetry, asked.NoMessages = options.Preemption, options.NoRetry, options.NoMessages
	given, err := s.supervise(ctx, asked, options.Progress)
	return Rollout{given.placements, given.Workloads, given.Warnings}, err
}

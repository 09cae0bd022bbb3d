package stowage

import (
	"context"
	"encoding/json"
	"fmt"
)

// Ask takes any question of the command line as JSON, or as a value that marshals to it, and returns the JSON of
// -o json. No question changes the cluster. The methods below are typed forms of it.
func (s *Session) Ask(ctx context.Context, question any) (json.RawMessage, error) {
	switch text := question.(type) {
	case string:
		question = json.RawMessage(text)
	case []byte:
		question = json.RawMessage(text)
	}
	encoded, err := json.Marshal(question)
	if err != nil {
		return nil, &Error{InvalidInput, err.Error()}
	}
	given, err := s.supervise(ctx, request{question: encoded}, nil)
	return given.answer, err
}

func askFor[T any](ctx context.Context, s *Session, kind string, fields any) (*T, error) {
	encoded, err := json.Marshal(fields)
	if err != nil {
		return nil, &Error{InvalidInput, err.Error()}
	}
	if encoded = encoded[:len(encoded)-1]; len(encoded) > 1 {
		encoded = append(encoded, ',')
	}
	text, err := s.Ask(ctx, fmt.Appendf(encoded, `"question":%q}`, kind))
	if err != nil {
		return nil, err
	}
	answer := new(T)
	return answer, json.Unmarshal(text, answer)
}

// Objects are what Put takes.
type Objects []any

// MarshalJSON gives them as one input.
func (objects Objects) MarshalJSON() ([]byte, error) {
	bytes, err := marshal(objects)
	if err != nil {
		return nil, err
	}
	return json.Marshal(input{bytes})
}

// Input is what every question takes. Here and below, a field does what the flag of its name does.
type Input struct {
	State     Objects  `json:"state,omitempty"` // Added to the cluster for this question alone.
	Apply     Objects  `json:"apply,omitempty"` // As with -f.
	Namespace string   `json:"namespace,omitempty"`
	Replace   bool     `json:"replace,omitempty"`
	HPA       string   `json:"hpa,omitempty"` // "max" has autoscalers ask for their maximum.
	FailOn    []string `json:"failOn,omitempty"`
}

// PlaceQuestion is that of `stowage place`.
type PlaceQuestion struct {
	Input
	Fixes bool `json:"fixes,omitempty"`
}

// ExplainQuestion is that of `stowage explain`.
type ExplainQuestion struct {
	Input
	Pod  string `json:"pod,omitempty"`
	Node string `json:"node,omitempty"`
}

// CapacityQuestion is that of `stowage capacity`.
type CapacityQuestion struct {
	Input
	MaxLimit     int64    `json:"maxLimit,omitempty"`
	Min          int64    `json:"min,omitempty"`
	GroupBy      string   `json:"groupBy,omitempty"`
	ExcludeNodes []string `json:"excludeNodes,omitempty"`
	WithPending  bool     `json:"withPending,omitempty"`
	Preempt      bool     `json:"preempt,omitempty"`
}

// WhatIfQuestion is that of `stowage what-if`.
type WhatIfQuestion struct {
	Input
	Drain          []string `json:"drain,omitempty"`
	DrainSelector  []string `json:"drainSelector,omitempty"`
	Delete         []string `json:"delete,omitempty"`
	DeleteSelector []string `json:"deleteSelector,omitempty"`
	Fail           []string `json:"fail,omitempty"`
	FailSelector   []string `json:"failSelector,omitempty"`
	AddNodesLike   []any    `json:"addNodesLike,omitempty"` // Each is the name of a node, or a Node with its kind.
	Count          any      `json:"count,omitempty"`        // A number, or "auto".
	FailEach       string   `json:"failEach,omitempty"`     // A label. The answer then has Scenarios in place of pods.
	FailAs         string   `json:"failAs,omitempty"`
	WithPending    bool     `json:"withPending,omitempty"`
	Preempt        bool     `json:"preempt,omitempty"`
	Fixes          bool     `json:"fixes,omitempty"`
}

// PlanQuestion is what every kind of `stowage plan` takes.
type PlanQuestion struct {
	Input
	Catalogue   Objects `json:"catalogue,omitempty"`
	Effort      int     `json:"effort,omitempty"`
	WithPending bool    `json:"withPending,omitempty"`
}

// ConsolidateQuestion is that of `stowage plan consolidate`.
type ConsolidateQuestion struct {
	PlanQuestion
	MaxEvictions *int64 `json:"maxEvictions,omitempty"`
	Free         string `json:"free,omitempty"`
	NoSteering   bool   `json:"noSteering,omitempty"`
}

// DrainQuestion is that of `stowage plan drain`.
type DrainQuestion struct {
	PlanQuestion
	Selector string   `json:"selector,omitempty"`
	Node     []string `json:"node,omitempty"`
	Surge    int64    `json:"surge,omitempty"`
	Force    bool     `json:"force,omitempty"`
}

// TryPlace says where the waiting and applied pods would go, and groups the others by cause.
func (s *Session) TryPlace(ctx context.Context, question PlaceQuestion) (*PlaceAnswer, error) {
	return askFor[PlaceAnswer](ctx, s, "place", question)
}

// Diagnose says what each rule removed in one pod's last attempt, and what the nearest nodes lack.
func (s *Session) Diagnose(ctx context.Context, question ExplainQuestion) (*ExplainAnswer, error) {
	return askFor[ExplainAnswer](ctx, s, "explain", question)
}

// Usage says how full each node is.
func (s *Session) Usage(ctx context.Context, question Input) (*UsageAnswer, error) {
	return askFor[UsageAnswer](ctx, s, "usage", question)
}

// Capacity counts how many copies of the applied objects fit.
func (s *Session) Capacity(ctx context.Context, question CapacityQuestion) (*CapacityAnswer, error) {
	return askFor[CapacityAnswer](ctx, s, "capacity", question)
}

// WhatIf drains, deletes, fails or adds nodes.
func (s *Session) WhatIf(ctx context.Context, question WhatIfQuestion) (*WhatIfAnswer, error) {
	return askFor[WhatIfAnswer](ctx, s, "what-if", question)
}

// PlanConsolidate finds the evictions that free the most cost.
func (s *Session) PlanConsolidate(ctx context.Context, question ConsolidateQuestion) (*Consolidation, error) {
	return askFor[Consolidation](ctx, s, "plan consolidate", question)
}

// PlanProvision finds the cheapest new nodes on which every pod gets a place.
func (s *Session) PlanProvision(ctx context.Context, question PlanQuestion) (*Provision, error) {
	return askFor[Provision](ctx, s, "plan provision", question)
}

// PlanDrain finds the fewest waves in which nodes can be drained.
func (s *Session) PlanDrain(ctx context.Context, question DrainQuestion) (*DrainPlan, error) {
	return askFor[DrainPlan](ctx, s, "plan drain", question)
}

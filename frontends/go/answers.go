package stowage

// Answer is what every answer has. schema.json describes the fields of the types in this file.
type Answer struct {
	ExitCode          int
	KubernetesVersion string
	Warnings          []string
	Timing            struct{ LoadSeconds, PlaceSeconds float64 }
}

// Fix is a change that was tried, and with which the pods in question all get a node.
type Fix struct {
	Kind      string
	Message   string
	NodesLike map[string]int64
}

// Cause is what keeps some pods off every node.
type Cause struct {
	Cause  string
	Status Status
	Count  int
	Owners []string
	Pods   []string
	Fixes  []Fix
}

// PlaceAnswer is that of TryPlace.
type PlaceAnswer struct {
	Answer
	Causes []Cause // Largest first.
	Pods   []struct {
		Placement
		DisplacedFrom string
	}
	Workloads []struct {
		Workload string
		Status   WorkloadStatus
		Wanted   int64
		Placed   int64
		Message  string
		Fixes    []Fix
	}
}

// ExplainAnswer is that of Diagnose.
type ExplainAnswer struct {
	Answer
	Placement
	Tied   []string
	Funnel []struct {
		Plugin        string
		Removed, Left int
		Reasons       map[string]int
	}
	NearestMisses []struct {
		Node  string
		Lacks []Lack
	}
	Filters    []string
	Preemption []Candidate
	Nodes      []struct {
		Name              string
		Feasible          bool
		Failures          []Failure
		Scores, RawScores map[string]int64
		Total             int64
	}
}

// Lack is what a node lacks, and who holds it.
type Lack struct {
	What, Requested, Free, Missing string
	HeldBy                         []struct {
		Pod, Amount string
		Nominated   bool
	}
}

// PodSize is the requests of a typical pod.
type PodSize struct{ CPUMilli, MemoryBytes, GPUs int64 }

// UsageAnswer is that of Usage.
type UsageAnswer struct {
	Answer
	TypicalPod, TypicalGPUPod PodSize
	Nodes                     []struct {
		Name, Zone                                           string
		Cordoned                                             bool
		CPUMilli, CPUMilliRequested, CPUMilliUsable          int64
		MemoryBytes, MemoryBytesRequested, MemoryBytesUsable int64
		GPUs, GPUsRequested, GPUsUsable                      int64
		Pods, PodsRequested, PodsUsable                      int64
	}
}

// CapacityAnswer is that of Capacity.
type CapacityAnswer struct {
	Answer
	Capacity      int64
	PodsPerSet    int
	QuotaAllows   *int64
	Pod           string
	Status        Status
	Message       string
	Nodes, Groups map[string]int64
}

// WhatIfAnswer is that of WhatIf.
type WhatIfAnswer struct {
	PlaceAnswer
	NodesAdded     int64
	NodesAddedLike map[string]int64
	Message        string // Why no number of nodes is enough.
	Displaced      int
	Lost           []string
	Blockers       []struct {
		Budget                        string
		ForGood                       bool
		Evictions, DisruptionsAllowed int64
	}
	Stranded  []NodeObstacle
	Scenarios []struct {
		Value, Pod, Message              string
		Nodes, Displaced, Stuck, Unknown int
		Unplaced, UnplacedInOutage       int
		Lost, LostInOutage               int
	}
}

// NodeObstacle says what is in the way on a node.
type NodeObstacle struct{ Node, Pod, Message string }

// Plan is what every plan has.
type Plan struct {
	Answer
	Held, Trials int
	Unplaced     []struct{ Name, Message string }
}

// Cost is that of a plan. No plan comes to less than Bound.
type Cost struct{ Before, After, Bound float64 }

// Consolidation is the answer of PlanConsolidate.
type Consolidation struct {
	Plan
	Cost      Cost
	Evictions int
	Steered   bool
	Freed     []string
	Steps     []struct{ Cordon, Evict, Delete, Uncordon []string } // Each has one of the four.
	Kept      []NodeObstacle
}

// Provision is the answer of PlanProvision.
type Provision struct {
	Plan
	Cost   Cost
	Nodes  map[string]int64
	Prices map[string]float64
}

// DrainPlan is the answer of PlanDrain.
type DrainPlan struct {
	Plan
	SurgeLike []string
	Lost      []string
	Waves     []struct {
		Nodes     []string
		Evictions int
	}
	Blocked []NodeObstacle
}

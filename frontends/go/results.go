package stowage

// Status is what became of a pod.
type Status string

const (
	StatusPlaced        Status = "placed"
	StatusUnschedulable Status = "unschedulable"
	StatusGated         Status = "gated"
	StatusRejected      Status = "rejected" // The API server would refuse it, so it is not in the cluster.
	StatusSkipped       Status = "skipped"  // No profile has its scheduler name.
	StatusUnknown       Status = "unknown"  // The answer depends on something that stowage does not model.
	StatusUntried       Status = "untried"  // The call was stopped first.
)

// Placement is the row of one pod. Pods are named as namespace/name.
type Placement struct {
	Pod            string
	UID            string
	Status         Status
	Node           string
	Message        string
	IsError        bool // An extender failed: kube-scheduler's reason SchedulerError.
	EvaluatedNodes int
	FeasibleNodes  int
	Victims        []string
	NominatedNode  string // Where preemption made room, or would.
	EvictedBy      string // A later pod of the same call.
	Reservations   []Reservation
	Gang           string // Its name, if the pod is in one.
	Workload       string // namespace/Kind/name, if the pod has a controller.
	Devices        []Device
}

// Device is a device that one of a pod's resource claims holds.
type Device struct {
	Claim   string // Its name in the pod's spec.resourceClaims, or "<extended-resources>".
	Request string
	Driver  string
	Pool    string
	Device  string
}

// Reservation is a claim that a placement took a volume for.
type Reservation struct {
	Claim  string
	Volume string // Empty if one is to be provisioned for the node.
}

// Placements has one row for each pod, in the order given, with rejected pods last.
type Placements []Placement

// AllPlaced reports whether every pod got a node.
func (rows Placements) AllPlaced() bool {
	for i := range rows {
		if rows[i].Status != StatusPlaced {
			return false
		}
	}
	return true
}

// WorkloadStatus is what became of a workload.
type WorkloadStatus string

const (
	WorkloadUnchanged WorkloadStatus = "unchanged" // No pod had to be made or deleted.
	WorkloadComplete  WorkloadStatus = "complete"
	WorkloadStuck     WorkloadStatus = "stuck" // It never gets all its wanted pods onto nodes.
	WorkloadUnknown   WorkloadStatus = "unknown"
)

// Workload is the row of one workload.
type Workload struct {
	Workload string // namespace/Kind/name
	Status   WorkloadStatus
	Wanted   int64
	Placed   int64
	Message  string // What it waits for, or why it is unknown.
}

// Rollout is what became of the pods and workloads of a batch.
type Rollout struct {
	Pods      Placements
	Workloads []Workload
	Warnings  []string // What the controllers had to assume.
}

// Explanation is one attempt in full.
type Explanation struct {
	Pod        string
	Status     Status
	Node       string
	Message    string
	Filters    []string     // Those that ran, in order.
	Nodes      []NodeReport // In name order.
	Preemption []Candidate  // Best first.
}

// NodeReport is what an attempt found of one node.
type NodeReport struct {
	Name     string
	Feasible bool
	Failures []Failure // In filter order. kube-scheduler reports only the first.
	Scores   []Score
	Total    int64
}

// Failure is one rule that a node fails.
type Failure struct {
	Plugin       string
	Reasons      []string
	Unresolvable bool // Evicting pods cannot help.
}

// Score is what one plugin gave a node.
type Score struct {
	Plugin     string
	Raw        int64
	Normalised int64
	Weight     int64
}

// Candidate is a node where preemption could make room.
type Candidate struct {
	Node             string
	Victims          []string
	BudgetViolations int64
}

// PodInfo is a pod as the cluster holds it.
type PodInfo struct {
	Namespace     string
	Name          string
	UID           string
	Node          string
	NominatedNode string
	SchedulerName string
	Priority      int32
	Waiting       bool // It has no node, has not finished and is not being deleted.
	Assumed       bool // It was placed or assumed here, and is not yet confirmed.
}

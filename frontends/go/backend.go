package stowage

import "encoding/json"

// backend is one cluster or transaction, in the library or in a process. See backend_cgo.go and backend_pipe.go.
type backend interface {
	call(*request, *result) error
	close()
}

// request has the fields of a call of `stowage pipe`.
type request struct {
	Call       string    `json:"call,omitempty"`
	Objects    *input    `json:"objects,omitempty"`
	Kind       string    `json:"kind,omitempty"`
	Namespace  string    `json:"namespace,omitempty"`
	Names      []string  `json:"names,omitempty"`
	Pods       []string  `json:"pods,omitempty"`
	Pod        string    `json:"pod,omitempty"`
	Node       string    `json:"node,omitempty"`
	Savepoint  Savepoint `json:"savepoint,omitempty"`
	Limit      uint      `json:"limit,omitempty"`
	NoRetry    bool      `json:"noRetry,omitempty"`
	NoMessages bool      `json:"noMessages,omitempty"`

	preemption Preemption
	batch      *batchHandle
	released   []int64
	question   []byte                     // In place of Call.
	watch      func(done, total int) bool // Says whether to go on. It may be nil.
}

type input struct {
	Bytes []byte `json:"base64"`
}

// result has the fields of the result of any call.
type result struct {
	Size        int
	Warnings    []string
	Found       int
	Names       []string
	Savepoint   Savepoint
	Copies      int
	Workloads   []Workload
	Stopped     bool
	Explanation *Explanation
	Pod         *PodInfo

	placements Placements
	pods       []PodInfo
	batch      *batchHandle
	opened     backend
	answer     json.RawMessage
}

package stowage_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"stowage"
)

var ctx = context.Background()

type object = map[string]any

// Shaped like the types of k8s.io/api, whose kind a client leaves empty.
type TypeMeta struct {
	Kind       string `json:"kind,omitempty"`
	APIVersion string `json:"apiVersion,omitempty"`
}
type Node struct {
	TypeMeta `json:",inline"`
	Metadata object `json:"metadata"`
	Status   object `json:"status"`
}

func node(name string) Node {
	return Node{Metadata: object{"name": name}, Status: object{"allocatable": object{"cpu": 4, "pods": 110}}}
}

func pod(name string, cpu, priority int) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q, "uid": "uid-%s"}, "spec": `+
		`{"priority": %d, "containers": [{"name": "c", "resources": {"requests": {"cpu": %d}}}]}}`, name, name, priority, cpu)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func twoNodes(t *testing.T) *stowage.Cluster {
	cluster := must(stowage.NewCluster(stowage.Options{Threads: 1}))
	t.Cleanup(cluster.Close)
	must(cluster.Put(ctx, []Node{node("a"), node("b")}))
	return cluster
}

func TestPlacesABatch(t *testing.T) {
	cluster := twoNodes(t)
	batch := must(cluster.Put(ctx, pod("one", 3, 0), []byte(pod("two", 3, 0)), pod("three", 3, 0)))
	expect(t, batch.Size, 3)
	expect(t, must(cluster.FeasibleNodes(ctx, "uid-one")), []string{"a", "b"})
	expect(t, must(cluster.CountCopies(ctx, "uid-one", 10)), 2)

	rows := must(cluster.Place(ctx, batch, stowage.PlaceOptions{}))
	expect(t, rows[0], stowage.Placement{
		Pod: "default/one", UID: "uid-one", Status: stowage.StatusPlaced, Node: "a", EvaluatedNodes: 2, FeasibleNodes: 2})
	expect(t, rows[2].Status, stowage.StatusUnschedulable)
	expect(t, rows.AllPlaced(), false)
	expect(t, must(cluster.Explain(ctx, "default/three")).Nodes[1].Failures[0].Reasons, []string{"Insufficient cpu"})

	expect(t, must(cluster.Confirm(ctx, "uid-one", "uid-three")), 1)
	expect(t, must(cluster.Forget(ctx, "uid-one", "uid-two")), 1)
	expect(t, must(cluster.PodsOn(ctx, "a"))[0].Name, "one")
	expect(t, must(cluster.FindPod(ctx, "uid-two")).Waiting, true)
	expect(t, must(cluster.FindPod(ctx, "uid-none")) == nil, true)
	expect(t, must(cluster.RemovePods(ctx, "uid-one", "uid-none")), 1)
	expect(t, len(must(cluster.Pods(ctx))), 2)
	expect(t, len(must(cluster.SelfCheck(ctx))), 0)
}

func TestAppliesWorkloadsAndPreempts(t *testing.T) {
	cluster := twoNodes(t)
	batch := must(cluster.Apply(ctx, "shop", `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: c, resources: {requests: {cpu: 4}}}]}`))
	expect(t, must(cluster.Place(ctx, batch, stowage.PlaceOptions{})).AllPlaced(), true)

	must(cluster.Put(ctx, pod("urgent", 1, 10)))
	row := must(cluster.PlacePods(ctx, []string{"uid-urgent"}, stowage.PlaceOptions{Preemption: stowage.Nominate}))[0]
	expect(t, row.NominatedNode, "b")
	expect(t, row.Victims, []string{"shop/db-1"})
}

func TestTransactions(t *testing.T) {
	cluster := twoNodes(t)
	transaction := must(cluster.Begin(ctx))
	defer transaction.Close()
	must(transaction.Remove(ctx, "Node", "", "a"))
	savepoint := must(transaction.Savepoint())
	must(transaction.Remove(ctx, "Node", "", "b"))
	expect(t, transaction.RollbackTo(savepoint), nil)

	expect(t, must(cluster.Nodes(ctx)), []string{"a", "b"})
	_, err := cluster.Put(ctx, node("c"))
	expect(t, errors.Is(err, stowage.Conflict), true)
	expect(t, transaction.Commit(), nil)
	expect(t, must(cluster.Nodes(ctx)), []string{"b"})
}

func TestErrors(t *testing.T) {
	cluster := twoNodes(t)
	_, err := cluster.Put(ctx, node("c"), strings.Replace(pod("bad", 7, 0), "7", `"lots"`, 1))
	expect(t, errors.Is(err, stowage.InvalidInput) && strings.Contains(err.Error(), "default/bad"), true)
	expect(t, must(cluster.Nodes(ctx)), []string{"a", "b"})
	_, err = cluster.Put(ctx, (*Node)(nil))
	expect(t, errors.Is(err, stowage.InvalidInput), true)
	expect(t, errors.Is(cluster.Assume(ctx, "uid-none", "a"), stowage.NotFound), true)
	_, err = stowage.NewCluster(stowage.Options{Configuration: []byte("kind: Other")})
	expect(t, errors.Is(err, stowage.InvalidInput), true)

	cluster.Close()
	_, err = cluster.Nodes(ctx)
	expect(t, errors.Is(err, stowage.Conflict), true)
}

func TestContextEndsACall(t *testing.T) {
	cluster := twoNodes(t)
	must(cluster.Put(ctx, pod("one", 1, 0)))
	limited, cancel := context.WithCancel(ctx)
	rows, err := cluster.Place(limited, nil, stowage.PlaceOptions{Progress: func(_, _ int) { cancel() }})
	expect(t, err, context.Canceled)
	expect(t, rows[0].Status, stowage.StatusUntried)
	_, err = cluster.Put(limited, node("c"))
	expect(t, err, context.Canceled)
}

func TestPanicInProgressLeavesTheClusterUsable(t *testing.T) {
	cluster := twoNodes(t)
	must(cluster.Put(ctx, pod("one", 1, 0)))
	defer func() {
		expect(t, recover(), "stop")
		expect(t, must(cluster.Place(ctx, nil, stowage.PlaceOptions{})).AllPlaced(), true)
	}()
	must(cluster.Place(ctx, nil, stowage.PlaceOptions{Progress: func(_, _ int) { panic("stop") }}))
}

func TestTrialsRunBesideChanges(t *testing.T) {
	cluster := twoNodes(t)
	must(cluster.Put(ctx, pod("one", 1, 0)))
	must(cluster.Place(ctx, nil, stowage.PlaceOptions{}))
	var group sync.WaitGroup
	for i := 0; i < 20; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			trial := must(cluster.Trial(ctx))
			defer trial.Close()
			displaced := must(trial.Displace(ctx, "a"))
			must(trial.Remove(ctx, "Node", "", "a"))
			expect(t, must(trial.Place(ctx, displaced, stowage.PlaceOptions{}))[0].Node, "b")
		}()
		must(cluster.Put(ctx, node(fmt.Sprint("later-", i))))
	}
	group.Wait()
	expect(t, must(cluster.FindPod(ctx, "uid-one")).Node, "a")
}

func TestTakesAReleaseAndItsGates(t *testing.T) {
	_, err := stowage.NewCluster(stowage.Options{KubernetesVersion: "1.31", FeatureGates: "PodLevelResources=true"})
	expect(t, strings.Contains(fmt.Sprint(err), "Kubernetes 1.31 has no feature gate PodLevelResources"), true)
	must(stowage.NewCluster(stowage.Options{KubernetesVersion: "1.32", FeatureGates: "PodLevelResources=true"})).Close()
}

func TestRollsOutADeployment(t *testing.T) {
	release := func(image string) string {
		return fmt.Sprintf(`{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {`+
			`"selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"labels": {"app": "web"}}, `+
			`"spec": {"containers": [{"name": "c", "image": %q, "resources": {"requests": {"cpu": 3}}}]}}}}`, image)
	}
	for applying, want := range map[stowage.Applying]stowage.WorkloadStatus{
		stowage.Controllers: stowage.WorkloadStuck, stowage.Replace: stowage.WorkloadComplete} {
		cluster := must(stowage.NewCluster(stowage.Options{Applying: applying}))
		defer cluster.Close()
		must(cluster.Put(ctx, node("a")))
		must(cluster.Place(ctx, must(cluster.Apply(ctx, "shop", release("app:1"))), stowage.PlaceOptions{}))
		result := must(cluster.RollOut(ctx, must(cluster.Apply(ctx, "shop", release("app:2"))), stowage.PlaceOptions{}))
		expect(t, result.Workloads[0].Status, want)
		expect(t, result.Workloads[0].Wanted, int64(1))
		expect(t, result.Pods[0].Workload, "shop/Deployment/web")
	}
}

func TestCustomKinds(t *testing.T) {
	cluster := must(stowage.NewCluster(stowage.Options{
		Applying:         stowage.Controllers,
		AdmissionPlugins: []string{"ExtendedResourceToleration", "-PodNodeSelector"},
		Kinds:            []byte("kinds: [{group: example.com, kind: Cache, unknown: it is new}]"),
		IgnoredKinds:     []string{"Other", "Search"},
	}))
	defer cluster.Close()
	release := "{apiVersion: example.com/v1, kind: Cache, metadata: {name: a}}\n---\n" +
		"{apiVersion: example.com/v1, kind: Search, metadata: {name: b}, spec: {containers: [{name: c}]}}"
	result := must(cluster.RollOut(ctx, must(cluster.Apply(ctx, "shop", release)), stowage.PlaceOptions{}))
	expect(t, len(result.Workloads), 1)
	expect(t, result.Workloads[0].Status, stowage.WorkloadUnknown)
}

// A batch queue's loop: admit each job whose workers all fit at once, and let the others wait.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"stowage"
)

// Anything that marshals to a Kubernetes object will do, such as the types of k8s.io/api.
type object = map[string]any

func node(name string, gpus int) object {
	return object{"apiVersion": "v1", "kind": "Node", "metadata": object{"name": name},
		"status": object{"allocatable": object{"cpu": 64, "memory": "512Gi", "pods": 110, "nvidia.com/gpu": gpus}}}
}

func job(name string, workers, gpus int) object {
	container := object{"name": "train", "image": "train", "resources": object{"limits": object{"nvidia.com/gpu": gpus}}}
	return object{"apiVersion": "batch/v1", "kind": "Job", "metadata": object{"name": name},
		"spec": object{"parallelism": workers,
			"template": object{"spec": object{"restartPolicy": "Never", "containers": []object{container}}}}}
}

// admit keeps the job's room only if every one of its pods gets a node.
func admit(ctx context.Context, cluster *stowage.Cluster, job object) (bool, error) {
	transaction, err := cluster.Begin(ctx)
	if err != nil {
		return false, err
	}
	defer transaction.Close() // Rolls back, unless it was committed.

	batch, err := transaction.Apply(ctx, "ml", job)
	if err != nil {
		return false, err
	}
	rows, err := transaction.Place(ctx, batch, stowage.PlaceOptions{Preemption: stowage.Report})
	if err != nil || !rows.AllPlaced() {
		return false, err
	}
	return true, transaction.Commit()
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cluster, err := stowage.NewCluster(stowage.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	if _, err := cluster.Put(ctx, node("gpu-1", 8), node("gpu-2", 8)); err != nil {
		log.Fatal(err)
	}

	for _, next := range []object{job("pretrain", 2, 6), job("finetune", 2, 4), job("evaluate", 4, 1)} {
		admitted, err := admit(ctx, cluster, next)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s admitted: %t\n", next["metadata"].(object)["name"], admitted)
	}
}

// usage: ask STATE_FILE QUESTION. Prints the answer of the Go package.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"stowage"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	cluster := must(stowage.NewCluster(stowage.Options{}))
	defer cluster.Close()
	must(cluster.Put(context.Background(), must(os.ReadFile(os.Args[1]))))
	fmt.Printf("%s\n", must(cluster.Ask(context.Background(), os.Args[2])))
}

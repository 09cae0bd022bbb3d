package stowage_test

import (
	"errors"
	"testing"

	"stowage"
)

func TestTypedQuestions(t *testing.T) {
	cluster := twoNodes(t)
	must(cluster.Put(ctx, pod("large", 5, 0)))
	small := stowage.Input{Apply: stowage.Objects{pod("small", 1, 0)}}

	placed := must(cluster.TryPlace(ctx, stowage.PlaceQuestion{Fixes: true}))
	expect(t, placed.ExitCode, 1)
	expect(t, placed.Causes[0].Cause, "Insufficient cpu")
	expect(t, placed.Causes[0].Fixes[0].Message, "lower each pod's cpu request to 4, from 5")
	expect(t, must(cluster.Diagnose(ctx, stowage.ExplainQuestion{Pod: "large"})).NearestMisses[0].Lacks[0].Missing, "1")
	expect(t, must(cluster.Usage(ctx, stowage.Input{})).Nodes[1].CPUMilli, int64(4000))
	expect(t, must(cluster.Capacity(ctx, stowage.CapacityQuestion{Input: small})).Nodes, map[string]int64{"a": 4, "b": 4})
	expect(t, must(cluster.WhatIf(ctx, stowage.WhatIfQuestion{Input: small, Drain: []string{"a"}})).Pods[0].Node, "b")

	plan := stowage.PlanQuestion{Input: small}
	expect(t, len(must(cluster.PlanConsolidate(ctx, stowage.ConsolidateQuestion{PlanQuestion: plan})).Freed), 1)
	expect(t, len(must(cluster.PlanDrain(ctx, stowage.DrainQuestion{Node: []string{"a", "b"}})).Waves), 1)
	larger := node("larger")
	larger.Status = object{"allocatable": object{"cpu": 8, "pods": 110}}
	bought := must(cluster.PlanProvision(ctx, stowage.PlanQuestion{Catalogue: stowage.Objects{larger}}))
	expect(t, bought.Nodes, map[string]int64{"larger": 1})

	expect(t, len(must(cluster.Pods(ctx))), 1)
	for _, question := range []any{`{"question": "capacity", "limit": 3}`, "[]", "{}", "{"} {
		_, err := cluster.Ask(ctx, question)
		expect(t, errors.Is(err, stowage.InvalidInput), true)
	}
}

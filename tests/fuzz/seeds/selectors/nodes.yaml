requiredDuringSchedulingIgnoredDuringExecution:
  nodeSelectorTerms:
  - matchExpressions: [{key: generation, operator: Gt, values: ["3"]}]
    matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
preferredDuringSchedulingIgnoredDuringExecution:
- {weight: 5, preference: {matchExpressions: [{key: zone, operator: Exists}]}}

matchLabels: {app: web}
matchExpressions:
- {key: example.com/tier, operator: NotIn, values: [db, cache]}
- {key: canary, operator: DoesNotExist}

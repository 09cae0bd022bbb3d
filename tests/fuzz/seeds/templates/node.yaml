apiVersion: v1
kind: Node
metadata: {generateName: node-}
status: {capacity: {cpu: 4, pods: 110}}

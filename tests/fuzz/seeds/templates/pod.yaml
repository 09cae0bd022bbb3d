apiVersion: v1
kind: Pod
metadata:
  generateName: pod-
  labels:
    shard: s{{ mod .Index 12 | printf "%02d" }} {{- /* a comment */}}
    half: {{ if lt .Index (div .Count 2) }}first{{ else if and (eq .Index 999) (not false) }}last{{ else }}rest{{ end }}
spec:
  containers: [{name: main, image: pause}]

package stowage

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Clients of Kubernetes leave kind and apiVersion empty in typed objects, so the type's name must tell them.
var apiVersions = map[string]string{
	"Node": "v1", "Pod": "v1", "Namespace": "v1", "Service": "v1", "ReplicationController": "v1",
	"LimitRange": "v1", "ResourceQuota": "v1", "PersistentVolume": "v1", "PersistentVolumeClaim": "v1",
	"ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "Deployment": "apps/v1", "DaemonSet": "apps/v1",
	"Job": "batch/v1", "CronJob": "batch/v1",
	"PodDisruptionBudget": "policy/v1",
	"PriorityClass":       "scheduling.k8s.io/v1",
	"RuntimeClass":        "node.k8s.io/v1",
	"StorageClass":        "storage.k8s.io/v1", "CSINode": "storage.k8s.io/v1", "CSIDriver": "storage.k8s.io/v1",
	"CSIStorageCapacity": "storage.k8s.io/v1", "VolumeAttachment": "storage.k8s.io/v1",
}

// marshal makes one stream of JSON objects, one to a line, so that an error's line tells which it was.
func marshal(objects []any) ([]byte, error) {
	stream := []byte{}
	for _, object := range objects {
		var err error
		if stream, err = appendObject(stream, object); err != nil {
			return nil, &Error{InvalidInput, err.Error()}
		}
	}
	return stream, nil
}

func appendObject(stream []byte, object any) ([]byte, error) {
	if len(stream) > 0 {
		stream = append(stream, '\n')
	}
	switch text := object.(type) {
	case []byte:
		return append(stream, text...), nil
	case json.RawMessage:
		return append(stream, text...), nil
	case string:
		return append(stream, text...), nil
	}

	value := reflect.Indirect(reflect.ValueOf(object))
	if !value.IsValid() {
		return nil, fmt.Errorf("an object is nil")
	}
	if value.Kind() == reflect.Slice {
		return appendItems(stream, value)
	}
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	if kind := missingKind(value); kind != "" && len(encoded) > len("{}") {
		// Of repeated keys the last counts, so these go last.
		encoded = fmt.Appendf(encoded[:len(encoded)-1], `,"apiVersion":%q,"kind":%q}`, apiVersions[kind], kind)
	}
	return append(stream, encoded...), nil
}

func appendItems(stream []byte, items reflect.Value) (_ []byte, err error) {
	for i := 0; i < items.Len() && err == nil; i++ {
		item := items.Index(i)
		if item.Kind() == reflect.Struct {
			item = item.Addr() // MarshalJSON often has a pointer receiver.
		}
		stream, err = appendObject(stream, item.Interface())
	}
	return stream, err
}

// missingKind returns the name of a struct's type if that is a kind, and its Kind field is empty.
func missingKind(value reflect.Value) string {
	name := value.Type().Name()
	if value.Kind() != reflect.Struct || apiVersions[name] == "" {
		return ""
	}
	if field := value.FieldByName("Kind"); field.Kind() != reflect.String || field.String() != "" {
		return ""
	}
	return name
}

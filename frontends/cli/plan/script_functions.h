#pragma once

#include <string_view>

// The bash that the scripts of plans are made of. None of it holds text from the input.
namespace stowage::cli {

inline constexpr std::string_view kScriptBasics = R"bash(
patience=${STOWAGE_WAIT_SECONDS:-900}

fail() {
  echo "error: $*" >&2
  exit 1
}

# wait_for WHAT COMMAND...
wait_for() {
  local what=$1 deadline=$((SECONDS + patience)) pause=0.2
  shift
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited $patience s for $what"
    sleep "$pause"
    pause=1
  done
}

# has_ready_nodes COUNT
has_ready_nodes() {
  local ready
  ready=$(kube get nodes -o 'jsonpath={range .items[*]}{.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}' |
    grep -c True) || true
  ((ready >= $1))
}
)bash";

inline constexpr std::string_view kScriptCordons = R"bash(
cordon() { kube cordon -- "$@"; }
uncordon() { kube uncordon -- "$@"; }

# If the script stops early, it opens the nodes in `to_reopen` again.
to_reopen=()
reopen() { if ((${#to_reopen[@]} > 0)); then uncordon "${to_reopen[@]}" || true; fi; }
trap reopen EXIT
)bash";

inline constexpr std::string_view kScriptEvictions = R"bash(
# list_pods NAMESPACE: a line for each, into `pods`.
list_pods() {
  local fields='{.metadata.name}|{.metadata.uid}|{.metadata.ownerReferences[?(@.controller==true)].uid}|'
  fields+='{.spec.nodeName}|{.metadata.deletionTimestamp}|{.status.conditions[?(@.type=="Ready")].status}'
  pods=$(kube get pods --namespace="$1" -o "jsonpath={range .items[*]}$fields{\"\\n\"}{end}")
}

# count_pods OWNER UID: sets `placed` and `ready` for that controller's pods, and `found` for that one pod.
count_pods() {
  local uid owner node ending is_ready
  placed=0 ready=0 found=0
  while IFS='|' read -r _ uid owner node ending is_ready; do
    if [[ $uid == "$2" ]]; then found=1; fi
    if [[ $owner != "$1" || -z $node || -n $ending ]]; then continue; fi
    placed=$((placed + 1))
    if [[ $is_ready == True ]]; then ready=$((ready + 1)); fi
  done <<<"$pods"
}

# try_eviction NAMESPACE NAME: false while a disruption budget forbids it.
try_eviction() {
  local reply
  reply=$(printf '{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}}' "$2" |
    kube create --raw "/api/v1/namespaces/$1/pods/$2/eviction" -f - 2>&1) && return
  [[ $reply == *TooManyRequests* ]] || fail "$reply"
  return 1
}

# is_replaced NAMESPACE OWNER UID PLACED READY
is_replaced() {
  list_pods "$1" || return
  count_pods "$2" "$3"
  ((found == 0 && placed >= $4 && ready >= $5))
}

# evict NAMESPACE/NAME: returns once the pod is gone, and its replacement has a node and is ready.
evict() {
  local namespace=${1%%/*} name uid owner pods placed ready found
  list_pods "$namespace"
  while IFS='|' read -r name uid owner _; do
    if [[ $name == "${1#*/}" ]]; then break; fi
  done <<<"$pods"
  [[ -n $name ]] || fail "pod $1 is gone, so the cluster has changed: make a new plan"
  count_pods "$owner" "$uid"
  wait_for "a disruption budget to let $1 go" try_eviction "$namespace" "$name"
  wait_for "the replacement of $1" is_replaced "$namespace" "$owner" "$uid" "$placed" "$ready"
  echo "pod/$1 moved"
}

# A pod that has come since the plan was made would be lost with its node.
delete() {
  local node pods may_go='{.metadata.deletionTimestamp}{.metadata.ownerReferences[?(@.kind=="DaemonSet")].kind}'
  may_go+='{.metadata.annotations.kubernetes\.io/config\.mirror}'
  may_go+='{.metadata.annotations.cluster-autoscaler\.kubernetes\.io/daemonset-pod}'
  for node in "$@"; do
    pods=$(kube get pods --all-namespaces -o "jsonpath={range .items[*]}{.metadata.name} $may_go{\"\\n\"}{end}" \
      --field-selector="spec.nodeName=$node,status.phase!=Succeeded,status.phase!=Failed")
    if pods=$(grep -E ' (false)?$' <<<"$pods"); then fail "node $node has pods that the plan does not know: $pods"; fi
  done
  kube delete node -- "$@"
}
)bash";

inline constexpr std::string_view kScriptWaves = R"bash(
# count_pending: sets `pending`.
count_pending() {
  local names
  names=$(kube get pods --all-namespaces --field-selector=spec.nodeName=,status.phase=Pending -o name) || return
  pending=$(grep -c . <<<"$names") || true
}

# A controller may take a moment to make a pod, so this looks twice.
has_settled() {
  count_pending && ((pending <= pending_before)) && sleep 1 && count_pending && ((pending <= pending_before))
}

# wave NODE...: $STOWAGE_UPGRADE, if it is set, is a command to run with each drained node's name.
wave() {
  local node pending pending_before
  count_pending
  pending_before=$pending
  for node in "$@"; do # One that was cordoned before stays so.
    if [[ $(kube get node -o 'jsonpath={.spec.unschedulable}' -- "$node") != true ]]; then to_reopen+=("$node"); fi
  done
  cordon "$@"
  kube drain --ignore-daemonsets --delete-emptydir-data "${drain_flags[@]}" -- "$@"
  wait_for "the replacements to get nodes" has_settled
  if [[ -n ${STOWAGE_UPGRADE:-} ]]; then
    for node in "$@"; do "$STOWAGE_UPGRADE" "$node"; done
  fi
  kube wait node --for=condition=Ready --timeout="${patience}s" -- "$@"
  if ((${#to_reopen[@]} > 0)); then uncordon "${to_reopen[@]}"; fi
  to_reopen=()
}
)bash";

}  // namespace stowage::cli

#include "api/json/library_results.h"

#include "api/json/explanation.h"
#include "api/json/placements.h"
#include "api/json/workloads.h"

namespace stowage::api {
namespace {

kube::JsonWriter sparse_writer(kube::JsonWriter::Root root) {
  return kube::JsonWriter({.format = kube::JsonWriter::Format::sparse, .root = root});
}

}  // namespace

std::string to_json(const Placements& rows) {
  kube::JsonWriter json = sparse_writer(kube::JsonWriter::Root::list);
  return json
      .add_each(rows, [&](const Placement& row) { add_row_fields(json, row, VictimsShown::proposed_too); })
      .str();
}

std::string workloads_json(const Placements& rows) {
  kube::JsonWriter json = sparse_writer(kube::JsonWriter::Root::map);
  add_workload_rows(json, rows.workloads());
  return json.add_list("warnings", rows.warnings()).str();
}

std::string to_json(const Explanation& attempt) {
  kube::JsonWriter json = sparse_writer(kube::JsonWriter::Root::map);
  add_outcome_fields(json, attempt);
  add_attempt_fields(json, attempt, attempt.nodes, ScoreForm::rows);
  return json.str();
}

std::string to_json(const std::vector<PodInfo>& pods) {
  kube::JsonWriter json = sparse_writer(kube::JsonWriter::Root::list);
  return json.add_each(pods, [&](const PodInfo& pod) { add_pod_fields(json, pod); }).str();
}

std::string to_json(const std::optional<PodInfo>& pod) {
  if (!pod) return "null";
  kube::JsonWriter json = sparse_writer(kube::JsonWriter::Root::map);
  add_pod_fields(json, *pod);
  return json.str();
}

}  // namespace stowage::api

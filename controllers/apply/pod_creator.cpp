#include "controllers/apply/pod_creator.h"

namespace stowage::controllers {
namespace {

class PodCreator final : public WorkloadController {
 public:
  PodCreator(ControllerContext& context, model::PodRef pod)
      : WorkloadController(context), pod_(std::move(pod)) {}

  void sync() override {
    if (!is_created_) refusal_ = create_pod(std::make_shared<model::Pod>(*pod_), 0);
  }

 private:
  Progress progress() const override { return {1, is_created_ ? 1 : 0}; }
  void list_refused(std::vector<RejectedPod>& rejected) override {
    if (refusal_) rejected.push_back(*refusal_);
  }
  void on_added(ControlledPod& /*pod*/) override { is_created_ = true; }
  void on_placed(ControlledPod& /*pod*/) override {}
  void on_gone(ControlledPod& /*pod*/, Cause /*cause*/) override {}

  model::PodRef pod_;
  bool is_created_ = false;
  std::optional<RejectedPod> refusal_;
};

}  // namespace

std::unique_ptr<WorkloadController> make_pod_creator(ControllerContext& context, model::PodRef pod) {
  return std::make_unique<PodCreator>(context, std::move(pod));
}

}  // namespace stowage::controllers

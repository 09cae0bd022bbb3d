#include "tests/plain/device_generator.h"

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

constexpr int kClaimNames = 3;

template <class T>
std::shared_ptr<T> named_object(const Symbol& ns, const Symbol& name) {
  auto object = std::make_shared<T>();
  object->ns = ns;
  object->name = name;
  return object;
}

}  // namespace

Symbol DeviceGenerator::numbered(const std::string& prefix, int count) {
  return Symbol(prefix + std::to_string(random_.between(0, count - 1)));
}

std::vector<model::Device> DeviceGenerator::devices(const Symbol& driver, int count) {
  using Type = model::DeviceAttribute::Type;
  std::vector<model::Device> list;
  for (int i = 0; i < count; ++i) {
    model::Device& device = list.emplace_back(model::Device{Symbol("d" + std::to_string(count - i))});
    device.attributes.push_back({"serial", driver, numbered("", 1000), Type::Int});
    if (random_.percent(97)) device.attributes.push_back({"size", "all", numbered("", 3), Type::Int});
    if (random_.percent(90)) device.attributes.push_back({"bus", "all", numbered("bus", 2), Type::String});
  }
  return list;
}

ObjectRef DeviceGenerator::slice(const Symbol& node, const Symbol& driver, int most_devices) {
  // A second slice makes the pool incomplete, invalid or newer.
  const bool is_second = random_.percent(3);
  auto slice = named_object<model::ResourceSlice>(
      {}, Symbol(node.str() + "-" + driver.str() + (is_second ? "-2" : "")));
  slice->driver = driver;
  slice->pool = slice->nodes.node_name = node;
  slice->generation = is_second ? random_.between(0, 2) : 1;
  slice->devices = devices(driver, random_.between(most_devices / 2, most_devices));
  return slice;
}

ObjectRef DeviceGenerator::network_slice() {
  auto slice = named_object<model::ResourceSlice>({}, numbered("zone", 4));
  slice->driver = "seat";
  slice->pool = slice->name;
  slice->devices = devices(slice->driver, random_.between(1, 3));
  const model::NodeSelectorTerm term{{{kZone, model::Operator::In, {slice->name}}}};
  if (slice->name != "zone3")
    slice->nodes.selector = std::make_shared<const model::NodeSelector>(model::NodeSelector{{term}});
  return slice;
}

ObjectRef DeviceGenerator::device_class(const Symbol& name) {
  auto device_class = named_object<model::DeviceClass>({}, name);
  if (random_.percent(90)) device_class->selectors.emplace_back("device.driver == '" + name.str() + "'");
  return device_class;
}

model::DeviceSubRequest DeviceGenerator::alternative(int most_devices) {
  model::DeviceSubRequest request{
      .class_name = random_.pick<Symbol>({"gpu", "gpu", "gpu", "gpu", "nic", "seat"}),
      .count = random_.between(1, most_devices),
      .wants_all = random_.percent(8)};
  while (random_.percent(30)) {
    request.selectors.push_back(
        random_.pick<Symbol>({"device.attributes.all.size > 0", "device.attributes.all.?size.orValue(0) != 1",
                              "device.attributes['all'].size() == 2",
                              "has(device.attributes.all.bus) && device.attributes.all.bus == 'bus0'",
                              "device.attributes[device.driver].serial % 4 > 0"}));
  }
  return request;
}

model::ResourceClaimSpecRef DeviceGenerator::claim_spec(int most_devices) {
  auto spec = std::make_shared<model::ResourceClaimSpec>();
  for (int left = most_devices; left > 0 && random_.percent(spec->requests.empty() ? 97 : 20 + 10 * left);) {
    model::DeviceRequest request{.name = Symbol("r" + std::to_string(spec->requests.size())),
                                 .is_first_available = random_.percent(20)};
    const int most = random_.between(1, std::min(left, 3));
    for (int i = request.is_first_available ? random_.between(1, 3) : 1; i > 0; --i) {
      model::DeviceSubRequest& it = request.alternatives.emplace_back(alternative(most));
      it.name = request.is_first_available ? Symbol("s" + std::to_string(i)) : request.name;
      it.result_name =
          request.is_first_available ? Symbol(request.name.str() + "/" + it.name.str()) : request.name;
      it.admin_access = !request.is_first_available && random_.percent(6);
    }
    left -= most;
    spec->requests.push_back(std::move(request));
  }
  while (!spec->requests.empty() && random_.percent(25)) {
    model::DeviceConstraint constraint{model::DeviceConstraint::Rule::MatchAttribute, "all",
                                       random_.pick<Symbol>({"bus", "size"})};
    while (random_.percent(50))
      constraint.requests.push_back(random_.pick(random_.pick(spec->requests).alternatives).result_name);
    spec->constraints.push_back(std::move(constraint));
  }
  return spec;
}

ObjectRef DeviceGenerator::claim_template(const Symbol& ns, const Symbol& name) {
  auto made = named_object<model::ResourceClaimTemplate>(ns, name);
  made->spec = claim_spec(2);
  return made;
}

ObjectRef DeviceGenerator::shared_claim(const Symbol& ns, const Symbol& name, const Symbol& node) {
  auto claim = named_object<ResourceClaim>(ns, name);
  claim->spec = claim_spec(2);
  if (random_.percent(40)) {
    claim->allocation = {{{"r0", "gpu", node, numbered("d", 4)}}, {node}};
    claim->has_delete_protection = random_.percent(80);
  }
  return claim;
}

std::vector<ObjectRef> DeviceGenerator::setup(const std::vector<Symbol>& namespaces) {
  std::vector<ObjectRef> objects = {device_class("gpu"), device_class("nic"), device_class("seat"),
                                    network_slice(), network_slice()};
  for (const Symbol& ns : namespaces) {
    for (int i = 0; i < kClaimNames; ++i) {
      const Symbol name("c" + std::to_string(i));
      objects.push_back(claim_template(ns, name));
      objects.push_back(shared_claim(ns, name, numbered("n", 3)));
    }
  }
  return objects;
}

ObjectRef DeviceGenerator::object(const Symbol& ns, const Symbol& node) {
  const int roll = random_.between(0, 99);
  if (roll < 35) return slice(node, random_.pick<Symbol>({"gpu", "nic"}), 4);
  if (roll < 45) return network_slice();
  if (roll < 55) return device_class(random_.pick<Symbol>({"gpu", "nic", "seat"}));
  const Symbol name = numbered("c", kClaimNames);
  return roll < 75 ? claim_template(ns, name) : shared_claim(ns, name, node);
}

std::vector<model::PodResourceClaim> DeviceGenerator::entries() {
  std::vector<model::PodResourceClaim> list;
  if (random_.percent(30)) list.push_back({.name = "shared", .claim_name = numbered("c", kClaimNames)});
  if (list.empty() || random_.percent(30))
    list.push_back({.name = "own", .template_name = numbered("c", kClaimNames)});
  return list;
}

}  // namespace stowage::plain

#include "controllers/admission/quota.h"

#include <algorithm>
#include <utility>

#include "controllers/admission/messages.h"
#include "controllers/admission/quota_usage.h"
#include "model/resource_claim.h"

namespace stowage::controllers {
namespace {

void append_item(std::string& list, std::string_view separator, const std::string& item) {
  if (!list.empty()) list += separator;
  list += item;
}

}  // namespace

QuotaLedger::QuotaLedger(const model::ObjectStore& objects) {
  Accounts accounts;
  for (const auto& [name, object] : objects.all(model::Kind::ResourceQuota)) {
    Account account{std::static_pointer_cast<const model::ResourceQuota>(object)};
    for (const auto& [resource, hard] : account.quota->hard) {
      const model::Quantity* used = find(account.quota->used, resource);
      account.lines.push_back({resource, hard, used != nullptr ? *used : model::Quantity{}, used != nullptr});
    }
    std::sort(account.lines.begin(), account.lines.end(),
              [](const Line& a, const Line& b) { return a.resource < b.resource; });
    accounts[name.ns].push_back(std::move(account));
  }
  shared_ = std::make_shared<const Accounts>(std::move(accounts));
}

void QuotaLedger::share() {
  if (changed_.empty()) return;
  changed_.insert(shared_->begin(), shared_->end());
  shared_ = std::make_shared<const Accounts>(std::exchange(changed_, {}));
}

const std::vector<QuotaLedger::Account>* QuotaLedger::accounts_in(const model::Symbol& ns) const {
  if (const auto own = changed_.find(ns); own != changed_.end()) return &own->second;
  const auto home = shared_->find(ns);
  return home != shared_->end() ? &home->second : nullptr;
}

std::vector<QuotaLedger::Account>* QuotaLedger::accounts_to_change(const model::Symbol& ns) {
  const auto home = shared_->find(ns);
  return home != shared_->end() ? &changed_.try_emplace(ns, home->second).first->second : nullptr;
}

bool QuotaLedger::counts_resource_claims(const model::Symbol& ns) const {
  const std::vector<Account>* accounts = accounts_in(ns);
  return accounts != nullptr && std::ranges::any_of(*accounts, [](const Account& account) {
           return std::ranges::any_of(account.lines, [](const Line& line) {
             return line.resource == model::kClaimCountQuota ||
                    line.resource.view().ends_with(model::kDeviceQuotaSuffix);
           });
         });
}

bool QuotaLedger::needs_counting() const {
  for (const auto& [ns, accounts] : *shared_) {
    for (const Account& account : accounts) {
      if (!account.quota->used_is_current || !std::ranges::all_of(account.lines, &Line::from_status))
        return true;
    }
  }
  return false;
}

template <class Change>
void QuotaLedger::for_each_line(const model::Object& object, Change change) {
  std::vector<Account>* accounts = accounts_to_change(object.ns);
  if (accounts == nullptr) return;
  const QuotaUsage usage(object);
  for (Account& account : *accounts) {
    if (!is_in_quota_scope(*account.quota, object)) continue;
    for (Line& line : account.lines) change(line, usage.of(line.resource.view()), *account.quota);
  }
}

void QuotaLedger::count_existing(const model::Object& object) {
  for_each_line(object, [&](Line& line, model::Quantity amount, const model::ResourceQuota& quota) {
    if (!line.from_status || (object.applied && !quota.used_is_current)) line.used += amount;
  });
}

void QuotaLedger::give_back(const model::Object& object) {
  for_each_line(object, [](Line& line, model::Quantity amount, const model::ResourceQuota& /*quota*/) {
    line.used = std::max(line.used - amount, model::Quantity{});
  });
}

std::vector<model::ObjectRef> QuotaLedger::updated_quotas() const {
  std::vector<model::ObjectRef> updated;
  for (const auto& [ns, accounts] : *shared_) {
    for (const Account& account : *accounts_in(ns)) {
      auto quota = std::make_shared<model::ResourceQuota>(*account.quota);
      quota->used_is_current = true;
      for (const Line& line : account.lines) {
        if (line.from_status) model::entry(quota->used, line.resource) = line.used;
      }
      if (!account.quota->used_is_current || quota->used != account.quota->used)
        updated.push_back(std::move(quota));
    }
  }
  return updated;
}

Rejection QuotaLedger::Account::check_stated(const model::Pod& pod) const {
  std::string missing;
  for (const Line& line : lines) {
    std::string names;
    for (const auto& name : containers_without(line.resource.view(), *pod.spec))
      append_item(names, ",", name);
    if (!names.empty()) append_item(missing, "; ", line.resource.str() + " for: " + names);
  }
  if (missing.empty()) return std::nullopt;
  return "failed quota: " + quota->name.str() + ": must specify " + missing;
}

Rejection QuotaLedger::Account::check_room(const QuotaUsage& usage) const {
  std::string requested, used, limited;
  for (const Line& line : lines) {
    const model::Quantity amount = usage.of(line.resource.view());
    if (amount <= model::Quantity{} || line.used + amount <= line.hard) continue;
    const auto append = [&](std::string& list, model::Quantity value) {
      append_item(list, ",", line.resource.str() + '=' + model::format_amount(line.resource, value));
    };
    append(requested, amount);
    append(used, line.used);
    append(limited, line.hard);
  }
  if (requested.empty()) return std::nullopt;
  return "exceeded quota: " + quota->name.str() + ", requested: " + requested + ", used: " + used +
         ", limited: " + limited;
}

Rejection QuotaLedger::charge(const model::Object& object, const model::Object* stored) {
  std::vector<Account>* accounts = accounts_to_change(object.ns);
  if (accounts == nullptr) return std::nullopt;
  std::vector<Account*> covering;
  for (Account& account : *accounts) {
    if (!is_in_quota_scope(*account.quota, object)) continue;
    if (object.kind == model::Kind::Pod) {
      if (Rejection rejection = account.check_stated(static_cast<const model::Pod&>(object)))
        return rejection;
    }
    covering.push_back(&account);
  }
  const QuotaUsage usage(object, stored);
  for (const Account* account : covering) {
    if (Rejection rejection = account->check_room(usage)) return rejection;
  }
  for (Account* account : covering) {
    for (Line& line : account->lines) line.used += usage.of(line.resource.view());
  }
  return std::nullopt;
}

std::optional<std::int64_t> QuotaLedger::copies_allowed(std::span<const model::Object* const> set) const {
  std::map<const Line*, model::Quantity> needs;
  for (const model::Object* object : set) {
    const std::vector<Account>* accounts = accounts_in(object->ns);
    if (accounts == nullptr) continue;
    const QuotaUsage usage(*object);
    for (const Account& account : *accounts) {
      if (!is_in_quota_scope(*account.quota, *object)) continue;
      if (object->kind == model::Kind::Pod && account.check_stated(static_cast<const model::Pod&>(*object)))
        return 0;
      for (const Line& line : account.lines) needs[&line] += usage.of(line.resource.view());
    }
  }
  std::optional<std::int64_t> fewest;
  for (const auto& [line, need] : needs) {
    if (need.exact_milli() <= 0) continue;
    const auto copies = static_cast<std::int64_t>(
        std::clamp<__int128_t>((line->hard - line->used).exact_milli() / need.exact_milli(), 0,
                               std::numeric_limits<std::int64_t>::max()));
    fewest = std::min(copies, fewest.value_or(copies));
  }
  return fewest;
}

}  // namespace stowage::controllers

#include "support/cpu_quota.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>

namespace protosom {
namespace {

int whole_cpus(double quota, double period) {
  return quota > 0 && period > 0 ? static_cast<int>(std::ceil(quota / period)) : INT_MAX;
}

int quota_of_group(const std::string& mount, const std::string& group) {
  double quota = 0;  // Stays 0 if a file is absent or says "max".
  double period = 0;
  if (std::ifstream(mount + group + "/cpu.max") >> quota >> period)
    return whole_cpus(quota, period);
  std::ifstream(mount + "/cpu" + group + "/cpu.cfs_quota_us") >> quota;
  std::ifstream(mount + "/cpu" + group + "/cpu.cfs_period_us") >> period;
  return whole_cpus(quota, period);
}

}  // namespace

int cpu_quota(const std::string& root) {
  const std::string mount = root + "/sys/fs/cgroup";
  int cpus = quota_of_group(mount, "");
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    // "id:controllers:/path". A limit on any ancestor binds too.
    const auto path = line.find('/');
    if (path == std::string::npos) continue;
    for (auto group = line.substr(path); group.size() > 1; group.erase(group.rfind('/')))
      cpus = std::min(cpus, quota_of_group(mount, group));
  }
  return cpus;
}

}  // namespace protosom

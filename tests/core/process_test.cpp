#include "core/process.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace dgwave {
namespace {

TEST(Cgroups, TheTightestAncestorLimitsTheMemory) {
  const TemporaryDirectory directory;
  const Path& root = directory.path();
  const auto write = [&](const Path& file, const std::string& text) {
    std::filesystem::create_directories((root / file).parent_path());
    replace_file(root / file, text);
  };
  EXPECT_EQ(cgroup_memory_limit(root), HUGE_VAL);

  write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_7/memory.max", "4000\n");
  write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  EXPECT_EQ(cgroup_memory_limit(root), 4000);

  // In a container of version 1, its own group is mounted as the root.
  write("proc/self/cgroup", "5:cpu,cpuacct:/slurm/job_7\n4:memory:/docker/abc\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
  EXPECT_EQ(cgroup_memory_limit(root), 6000);
}

}  // namespace
}  // namespace dgwave

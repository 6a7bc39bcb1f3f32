// From rows to a map, to super-classes, to the classes of new rows.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <protosom/som.hpp>
#include <protosom/superclasses.hpp>
#include <random>
#include <vector>

namespace ps = protosom;

namespace {

// Temperature, pressure and vibration of a pump that is idle, working or failing.
constexpr ps::Index kWidth = 3;
constexpr float kStates[3][kWidth] = {{25, 1000, 0.1F}, {60, 4000, 0.3F}, {85, 2500, 0.9F}};
constexpr float kNoise[kWidth] = {3, 150, 0.04F};

std::vector<float> make_readings(ps::Index count) {
  std::mt19937 random(0);  // NOLINT(bugprone-random-generator-seed)
  std::discrete_distribution<int> state({3, 6, 1});
  std::normal_distribution<float> noise;
  std::vector<float> cells;
  for (ps::Index i = 0; i < count; ++i) {
    const float* usual = kStates[state(random)];
    for (ps::Index j = 0; j < kWidth; ++j) cells.push_back(usual[j] + kNoise[j] * noise(random));
  }
  return cells;
}

bool run() {
  const ps::Index count = 5000;
  const std::vector<float> cells = make_readings(count);

  // The table is read in place, and standardised on the way.
  ps::Rows rows(cells.data(), count, kWidth);
  const ps::Columns columns = ps::describe_columns(rows);
  std::vector<double> scale = columns.variances;
  for (double& value : scale) value = 1 / std::sqrt(value);
  rows.shift = columns.means.data();
  rows.scale = scale.data();

  const ps::Som som = ps::train_som(rows);
  const ps::MicroClasses micro = ps::micro_classes(rows, som.labels.data(), som.grid.size());
  const ps::SuperClasses classes = ps::join_units(micro, som.prototypes, som.grid);
  std::printf("%d classes explain %.0f%% of the inertia. On the map:\n",
              static_cast<int>(classes.n_classes), 100 * classes.explained[classes.n_classes - 1]);
  for (ps::Index unit = 0; unit < som.grid.size(); ++unit)
    std::printf("%d%s", classes.unit_labels[unit], (unit + 1) % som.grid.cols() == 0 ? "\n" : " ");

  // New rows take the same scaling. Classes are numbered by decreasing weight.
  ps::Rows fresh(kStates[0], 3, kWidth);
  fresh.shift = rows.shift;
  fresh.scale = rows.scale;
  std::vector<ps::Label> labels = ps::nearest(fresh, som.prototypes).best;
  for (ps::Label& label : labels) label = classes.unit_labels[label];
  std::printf("Idle is class %d, working %d and failing %d.\n", labels[0], labels[1], labels[2]);
  return labels == std::vector<ps::Label>{1, 0, 2};
}

}  // namespace

int main() {
  try {
    return run() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}

// Predicts row by row from an RBF network's prototypes and weights, with no allocation per call.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <protosom/rbf_least_squares.hpp>

#include "allocations.hpp"

namespace ps = protosom;

namespace {

double surface(const double* point) { return std::sin(3 * point[0]) * std::cos(2 * point[1]); }

// side x side points on the unit square.
ps::Matrix mesh(ps::Index side) {
  ps::Matrix points(side * side, 2);
  for (ps::Index row = 0; row < side; ++row) {
    for (ps::Index col = 0; col < side; ++col) {
      points[row * side + col][0] = row / (side - 1.0);
      points[row * side + col][1] = col / (side - 1.0);
    }
  }
  return points;
}

// The four members could as well be arrays exported from a model that was fitted in Python.
ps::RbfNetwork make_network() {
  const ps::Matrix points = mesh(30);
  ps::Matrix targets(points.rows, 1);
  for (ps::Index i = 0; i < points.rows; ++i) targets[i][0] = surface(points[i]);

  ps::RbfNetwork network;
  network.prototypes = mesh(6);
  network.spreads.assign(network.prototypes.rows, 0.25);
  ps::fit_weights(ps::Rows(points), ps::Rows(targets), network, 1e-8);  // Weights and intercepts.
  return network;
}

bool run() {
  const ps::Matrix points = mesh(101);
  ps::RbfPredictor predictor(make_network());  // One for each thread.

  const long before = n_allocations();
  double worst = 0;
  for (ps::Index i = 0; i < points.rows; ++i) {
    double output = 0;
    predictor.predict(points[i], &output);
    worst = std::max(worst, std::abs(output - surface(points[i])));
  }
  const long allocated = n_allocations() - before;

  std::printf("%d predictions, %ld allocations, largest error %.1g\n",
              static_cast<int>(points.rows), allocated, worst);
  return before > 0 && allocated == 0 && worst < 0.01;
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

#include "common.hpp"
#include "tables/survey.hpp"

namespace protosom::python {
namespace {

void bind(py::module_& m) {
  m.attr("WHOLE") = int{kWhole};
  m.attr("REAL") = int{kReal};
  m.attr("POINT") = int{kPoint};
  m.attr("COMMA") = int{kComma};
  m.attr("DECIMAL") = int{kDecimal};
  py::class_<Survey>(m, "Survey")
      .def_readonly("spellings", &Survey::spellings)
      .def_readonly("gaps", &Survey::gaps)
      .def_readonly("row_per_line", &Survey::row_per_line);
  m.def("survey", &survey, py::call_guard<py::gil_scoped_release>());
  m.def("may_hold_codes", &may_hold_codes, py::call_guard<py::gil_scoped_release>());
  m.def("pads_cells", &pads_cells, py::call_guard<py::gil_scoped_release>());
}

const Topic topic("tables", bind);

}  // namespace
}  // namespace protosom::python

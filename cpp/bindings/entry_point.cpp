// The builds for each instruction set share all their compiled bindings. Python finds a module by
// a function with its name, and this gives each build that function.
#include <Python.h>

#define PPARC_JOIN(first, second) first##second
#define PPARC_ENTRY_POINT(name) PPARC_JOIN(PyInit_, name)

PyMODINIT_FUNC PyInit_core();
PyMODINIT_FUNC PPARC_ENTRY_POINT(PPARC_MODULE)() { return PyInit_core(); }

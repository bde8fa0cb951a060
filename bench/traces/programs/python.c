/* Python's own interpreter, from the static library, which keeps its functions' names. */
#include <Python.h>

int main(int argc, char **argv) {
    return Py_BytesMain(argc, argv);
}

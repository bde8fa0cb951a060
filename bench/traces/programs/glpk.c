/* GLPK's simplex method solves a sparse packing problem. */
#include "bench/traces/programs/input.h"

#include <glpk.h>

enum {
    ROWS = 500,
    COLUMNS = 1200,
    PER_COLUMN = 5,
};

int main(void) {
    glp_prob *problem = glp_create_prob();
    uint64_t seed = 1;
    glp_set_obj_dir(problem, GLP_MAX);
    glp_add_rows(problem, ROWS);
    glp_add_cols(problem, COLUMNS);
    for (int row = 1; row <= ROWS; row++)
        glp_set_row_bnds(problem, row, GLP_UP, 0, 1 + next_fraction(&seed));
    for (int column = 1; column <= COLUMNS; column++) {
        int rows[1 + PER_COLUMN];
        double values[1 + PER_COLUMN];
        for (int i = 1; i <= PER_COLUMN; i++) {
            rows[i] = i + PER_COLUMN * (int)(next_random(&seed) % (ROWS / PER_COLUMN));
            values[i] = next_fraction(&seed);
        }
        glp_set_mat_col(problem, column, PER_COLUMN, rows, values);
        glp_set_col_bnds(problem, column, GLP_LO, 0, 0);
        glp_set_obj_coef(problem, column, next_fraction(&seed));
    }
    return glp_simplex(problem, NULL);
}

/* SPDX-License-Identifier: BSD-3-Clause */
/* heat.c - heat spreading through a plate that a moving torch warms, by explicit time steps.
 * Each MPI rank owns a band of rows, and its OpenMP threads share the band.
 *
 *     mpicc -O2 -g -fopenmp heat.c -o heat -lm
 *     mpirun -n 2 ./heat [STEPS]
 *
 * It is slower than it should be. The tutorial shows how a profile finds out why. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE = 1024, /* cells along each side of the plate */
    DEFAULT_STEPS = 250,
};

static const double DIFFUSIVITY = 0.2; /* stable up to 0.25 */
static const double TORCH_WIDTH = 60;  /* cells */

/* One rank's part of the plate. Rows 0 and rows + 1 are copies of the neighbours' edges. */
struct band {
    int first_row, rows;
    int above, below; /* ranks */
    double (*now)[SIZE], (*next)[SIZE];
};

static struct band band_create(int rank, int ranks)
{
    struct band band = {
        .first_row = SIZE * rank / ranks,
        .rows = SIZE * (rank + 1) / ranks - SIZE * rank / ranks,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL,
    };
    band.now = calloc(band.rows + 2, sizeof *band.now);
    band.next = calloc(band.rows + 2, sizeof *band.next);
    if (!band.now || !band.next) {
        perror("heat");
        exit(1);
    }
    return band;
}

static void exchange_edges(struct band *band)
{
    MPI_Sendrecv(band->now[1], SIZE, MPI_DOUBLE, band->above, 0, band->now[band->rows + 1], SIZE,
                 MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band->now[band->rows], SIZE, MPI_DOUBLE, band->below, 1, band->now[0], SIZE,
                 MPI_DOUBLE, band->above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Moves each cell towards the mean of its four neighbours. The plate's rim stays at zero. */
static void diffuse(struct band *band)
{
    double(*now)[SIZE] = band->now, (*next)[SIZE] = band->next;
#pragma omp parallel for
    for (int x = 1; x < SIZE - 1; x++) {
        for (int y = 1; y <= band->rows; y++) {
            double around = now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1];
            next[y][x] = now[y][x] + DIFFUSIVITY * (around - 4 * now[y][x]);
        }
    }
    band->now = next;
    band->next = now;
}

static double bell(double distance)
{
    return exp(-distance * distance / (TORCH_WIDTH * TORCH_WIDTH));
}

/* The torch circles the middle of the plate. */
static void apply_torch(struct band *band, int step)
{
    double torch_x = SIZE * (0.5 + 0.25 * cos(step * 0.01));
    double torch_y = SIZE * (0.5 + 0.25 * sin(step * 0.01));
    double across[SIZE];
    for (int x = 0; x < SIZE; x++)
        across[x] = bell(x - torch_x);
#pragma omp parallel for
    for (int y = 1; y <= band->rows; y++) {
        double down = bell(band->first_row + y - 1 - torch_y);
        for (int x = 1; x < SIZE - 1; x++)
            band->now[y][x] += down * across[x];
    }
}

static double hottest_cell(const struct band *band)
{
    double hottest = 0;
    for (int y = 1; y <= band->rows; y++)
        for (int x = 0; x < SIZE; x++)
            hottest = fmax(hottest, band->now[y][x]);
    MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return hottest;
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : DEFAULT_STEPS;

    struct band band = band_create(rank, ranks);
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        apply_torch(&band, step);
        exchange_edges(&band);
        diffuse(&band);
    }
    double hottest = hottest_cell(&band);
    if (rank == 0)
        printf("%d steps in %.2f s; the hottest cell is at %.6f\n", steps, MPI_Wtime() - start,
               hottest);

    free(band.now);
    free(band.next);
    MPI_Finalize();
    return 0;
}

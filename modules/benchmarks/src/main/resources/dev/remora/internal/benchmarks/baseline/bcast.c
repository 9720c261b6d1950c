/* Times MPI_Bcast from rank 0. Its arguments are the size in bytes and the number of rounds. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_BYTES = 4 << 20, MISMATCH = 3 };

static uint64_t word_at(size_t index, int round) {
  return (index + 1) * 0x9E3779B97F4A7C15u + round;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int bytes = atoi(argv[1]), rounds = atoi(argv[2]), rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  size_t count = bytes / sizeof(uint64_t);
  uint64_t *words = calloc(count, sizeof(uint64_t));
  if (words == NULL) MPI_Abort(MPI_COMM_WORLD, 1);

  MPI_Bcast(words, bytes < WARM_UP_BYTES ? bytes : WARM_UP_BYTES, MPI_BYTE, 0, MPI_COMM_WORLD);
  for (int round = 0; round < rounds; round++) {
    /* The receivers write too, so that no first touch of a page is timed. */
    for (size_t i = 0; i < count; i++) words[i] = rank == 0 ? word_at(i, round) : 0;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    MPI_Bcast(words, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    /* The root's call returns before the others have the bytes. */
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;
    /* No rank's check may take a core from one that is still in the timed barrier. */
    MPI_Barrier(MPI_COMM_WORLD);
    for (size_t i = 0; i < count; i++) {
      if (words[i] != word_at(i, round)) MPI_Abort(MPI_COMM_WORLD, MISMATCH);
    }
    if (rank == 0) printf("seconds %f\n", seconds);
  }
  free(words);
  return MPI_Finalize();
}

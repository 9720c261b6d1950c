package dev.remora.internal.benchmarks.baseline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.remora.internal.benchmarks.Rates;
import dev.remora.internal.benchmarks.pair.Command;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Open MPI's {@code MPI_Bcast} over TCP, with each rank in a network namespace of this machine. */
public final class OpenMpi {
  /** One of the tuned component's algorithms. A segment size of zero leaves the message whole. */
  public record Algorithm(String name, int segmentKiB) {
    @Override
    public String toString() {
      return (name.equals(OWN_CHOICE) ? "its own choice" : name)
          + (segmentKiB == 0 ? "" : ", " + segmentKiB + " KiB");
    }
  }

  private static final String OWN_CHOICE = "ignore";

  /** A segment below 64 KiB is sent without waiting for the receiver. */
  public static final List<Algorithm> CANDIDATES =
      List.of(
          new Algorithm(OWN_CHOICE, 0),
          new Algorithm("pipeline", 8),
          new Algorithm("pipeline", 32),
          new Algorithm("pipeline", 63),
          new Algorithm("pipeline", 256),
          new Algorithm("chain", 32),
          new Algorithm("split_binary_tree", 32),
          new Algorithm("scatter_allgather_ring", 0));

  private static final String RESULT = "seconds ";
  private static final int MISMATCH = 3;

  private final Path folder;
  private final Path program;
  private final List<List<String>> rankPrefixes;
  private final String device;

  /**
   * Compiles the program in {@code folder}. Each rank starts behind its prefix, and has that
   * network device.
   */
  public OpenMpi(Path folder, List<List<String>> rankPrefixes, String device) {
    this.folder = folder;
    this.rankPrefixes = rankPrefixes;
    this.device = device;
    program = folder.resolve("bcast");
    for (String tool : List.of("mpirun", "mpicc")) {
      ServedProgram.requireOnPath(tool, "install Open MPI to compare with it");
    }
    Path source = folder.resolve("bcast.c");
    try (InputStream text = requireNonNull(OpenMpi.class.getResourceAsStream("bcast.c"))) {
      Files.copy(text, source);
    } catch (IOException e) {
      throw new RunFailure("cannot write " + source + ": " + e.getMessage(), e);
    }
    // By default conda-forge's mpicc calls a compiler that its package does not bring.
    String compiler = "OMPI_CC=" + requireNonNullElse(System.getenv("OMPI_CC"), "cc");
    Command.run(List.of("env", compiler, "mpicc", "-O2", "-o", "" + program, "" + source));
  }

  /** The bytes a second of each round, until all ranks have them. The ranks check the bytes. */
  public Rates measure(Algorithm algorithm, long size, int rounds) {
    List<String> command = launcher(algorithm);
    for (List<String> prefix : rankPrefixes) {
      command.addAll(List.of("-n", "1"));
      command.addAll(prefix);
      command.addAll(List.of("" + program, "" + size, "" + rounds, ":"));
    }
    command.removeLast();
    Command.Outcome outcome = Command.attempt(command);
    if (outcome.status() == MISMATCH) {
      throw new Mismatch("mismatch: a rank of MPI_Bcast has other bytes than the root");
    }
    List<Double> rates =
        outcome.lines().stream()
            .filter(line -> line.startsWith(RESULT))
            .map(line -> size / Double.parseDouble(line.substring(RESULT.length())))
            .toList();
    if (outcome.status() != 0 || rates.size() != rounds) {
      throw new RunFailure(
          "mpirun exited with status %d: %s"
              .formatted(outcome.status(), ServedProgram.lastWords(outcome.lines())));
    }
    return new Rates(rates);
  }

  private List<String> launcher(Algorithm algorithm) {
    return new ArrayList<>(
        List.of(
            "env",
            "TMPDIR=" + folder,
            // The ranks cannot reach mpirun's loopback.
            "PMIX_MCA_ptl_base_if_include=" + device,
            "PMIX_MCA_ptl_tcp_if_include=" + device,
            "PMIX_MCA_ptl_tcp_remote_connections=1",
            "OMPI_MCA_pml=ob1",
            "OMPI_MCA_btl=tcp,self",
            "OMPI_MCA_btl_tcp_if_include=" + device,
            "OMPI_MCA_mpi_yield_when_idle=1",
            // Other components would see one host, and use its shared memory.
            "OMPI_MCA_coll=tuned,basic,libnbc,self",
            "OMPI_MCA_coll_tuned_use_dynamic_rules=1",
            "OMPI_MCA_coll_tuned_bcast_algorithm=" + algorithm.name(),
            "OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=" + (algorithm.segmentKiB() << 10),
            // A chain with a fan-out of 1 is the pipeline.
            "OMPI_MCA_coll_tuned_bcast_algorithm_chain_fanout=2",
            "mpirun",
            "--allow-run-as-root",
            "--oversubscribe",
            "--bind-to",
            "none",
            "--timeout",
            "300"));
  }
}

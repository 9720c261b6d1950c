package dev.remora.internal.benchmarks;

/**
 * What else holds while a case is measured. Zero means none, or for threads the default.
 *
 * @param regions how many other regions each node holds
 * @param besideBytes the size of puts that run to the same node all the while
 * @param threads {@code remora.threads} on both nodes
 * @param idlePeers how many other nodes are connected to the submitting one
 */
public record Conditions(int regions, long besideBytes, int threads, int idlePeers) {
  public static final Conditions NONE = new Conditions(0, 0, 0, 0);

  public static Conditions withRegions(int count) {
    return new Conditions(count, 0, 0, 0);
  }

  public static Conditions besidePutsOf(long bytes) {
    return new Conditions(0, bytes, 0, 0);
  }

  public static Conditions withThreads(int count) {
    return new Conditions(0, 0, count, 0);
  }

  public static Conditions amongIdlePeers(int count) {
    return new Conditions(0, 0, 0, count);
  }

  /** The same without the large puts and the idle peers. */
  public Conditions alone() {
    return new Conditions(regions, 0, threads, 0);
  }
}

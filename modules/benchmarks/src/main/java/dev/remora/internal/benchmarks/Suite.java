package dev.remora.internal.benchmarks;

import dev.remora.internal.benchmarks.messages.Linux;
import dev.remora.internal.benchmarks.pair.Operation;
import java.util.ArrayList;
import java.util.List;

/** The cases that run when the user names none. */
public final class Suite {
  private static final long MIB = 1 << 20;
  private static final long ELEMENT_BYTES = 64 << 10;
  private static final long REPLY_BYTES = 5_000_000;

  private static final long MESSAGE_BYTES = 100;

  private Suite() {}

  public static List<Case> of(String transport) {
    List<Case> cases =
        new ArrayList<>(
            List.of(
                futures(Operation.PUT, 8, 1),
                futures(Operation.GET, 8, 1),
                futures(Operation.PUT, 8, 128),
                futures(Operation.GET, 8, 128)));
    cases.addAll(
        switch (transport) {
          case "shm" -> ofShm();
          case "verbs" -> ofVerbs();
          default -> ofTcp();
        });
    // The other message cases would double the suite's time.
    if (!transport.equals("verbs") && Linux.isThisSystem()) {
      cases.add(messages(Operation.ROUND_TRIP, MESSAGE_BYTES));
    }
    return cases;
  }

  private static List<Case> ofShm() {
    return List.of(
        Case.of(Operation.PUT, MIB, 16),
        Case.of(Operation.GET, MIB, 16),
        futures(Operation.PUT, MIB, 4000),
        Case.of(Operation.PUT, 64 * MIB, 2),
        Case.of(Operation.GET, 64 * MIB, 2),
        Case.of(Operation.FIRST_PUT, 64 * MIB, 1),
        Case.of(Operation.ROWS, 512, 2),
        Case.of(Operation.STREAM, ELEMENT_BYTES, 1),
        Case.of(Operation.PUT, 8, 1),
        Case.of(Operation.PUT, 8, 1).from(Case.Caller.DEFAULT),
        Case.of(Operation.PUT, 8, 128),
        Case.of(Operation.PUT, 8, 4).inBatchesOf(256),
        Case.of(Operation.PUT, 8, 1).under(Conditions.besidePutsOf(1024 * MIB)),
        futures(Operation.PUT, 8, 1).under(Conditions.besidePutsOf(1024 * MIB)),
        Case.of(Operation.PUT, 8, 1280),
        Case.of(Operation.PUT, 8, 128).under(Conditions.withRegions(10_000)),
        Case.of(Operation.PUT, 8, 128).under(Conditions.withRegions(100_000)),
        Case.of(Operation.PUT, 256 * MIB, 1).under(Conditions.withThreads(2)));
  }

  private static List<Case> ofVerbs() {
    return List.of(
        Case.of(Operation.PUT, 64 << 10, 16),
        Case.of(Operation.GET, 64 << 10, 16),
        Case.of(Operation.PUT, MIB, 16),
        Case.of(Operation.GET, MIB, 16),
        Case.of(Operation.GET, 8, 1));
  }

  private static List<Case> ofTcp() {
    return List.of(
        Case.of(Operation.PUT, MIB, 16),
        Case.of(Operation.GET, MIB, 16),
        Case.of(Operation.GET, 8, 1),
        Case.of(Operation.PUT, 8, 1),
        Case.of(Operation.PUT, 8, 128),
        Case.of(Operation.STREAM, ELEMENT_BYTES, 1),
        Case.of(Operation.GET, 8, 1).under(Conditions.amongIdlePeers(500)),
        Case.of(Operation.PUT, 8, 128).under(Conditions.amongIdlePeers(500)));
  }

  private static Case futures(Operation operation, long size, int window) {
    return Case.of(operation, size, window).from(Case.Caller.FUTURES);
  }

  /** A case of ordinary actor messages, with the window that suits Artery best. */
  public static Case messages(Operation operation, long size) {
    int window =
        switch (operation) {
          case ONE_WAY -> Math.clamp(10 * MIB / size, 2, 20_000);
          case BUSY -> 32;
          default -> 1;
        };
    return Case.of(operation, size, window).from(Case.Caller.DEFAULT);
  }

  /** Against a running node, on any transport. */
  public static List<Case> ofFabric() {
    return List.of(
        Case.of(Operation.PUT, MIB, 16),
        Case.of(Operation.GET, MIB, 16),
        Case.of(Operation.PUT, 64 * MIB, 2),
        Case.of(Operation.GET, 64 * MIB, 2),
        Case.of(Operation.PUT, 8, 1),
        Case.of(Operation.GET, 8, 1),
        Case.of(Operation.PUT, 8, 128));
  }

  /** For a user who names an operation and no size. */
  public static List<Long> usualSizes(String transport, Operation operation) {
    return switch (operation) {
      case ROWS -> List.of(512L);
      case REPLY -> List.of(REPLY_BYTES);
      case STREAM -> List.of(ELEMENT_BYTES);
      case FIRST_PUT -> List.of(64 * MIB);
      case PUT, GET -> List.of(transport.equals("verbs") ? 64 << 10 : MIB);
      case ROUND_TRIP, BUSY, IDLE -> List.of(MESSAGE_BYTES);
      case ONE_WAY -> List.of(MESSAGE_BYTES, REPLY_BYTES);
    };
  }
}

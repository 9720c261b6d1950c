package dev.remora.internal.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.remora.internal.transport.memory.Home;

/**
 * Identifies one of the paths from a node to a peer.
 *
 * @param initiatorNic the number of the NIC at this end; zero for the main one
 * @param stripe zero, or which further poller carries a share of large copies, or a rail's number
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record PathId(Kind kind, int initiatorNic, int targetNic, int stripe) {
  /** Carries all transfers that have no reason to take another path. */
  public static final PathId MAIN = new PathId(Kind.TRANSFERS, 0, 0, 0);

  public static final PathId MESSAGES = new PathId(Kind.MESSAGES, 0, 0, 0);
  public static final PathId LANE = new PathId(Kind.LANE, 0, 0, 0);
  public static final PathId PARKING = new PathId(Kind.PARKING, 0, 0, 0);
  public static final PathId MAIN_NICS = new PathId(Kind.MAIN_NICS, 0, 0, 0);
  public static final PathId TRIAL = new PathId(Kind.TRIAL, 0, 0, 0);
  public static final PathId OWN_NIC = new PathId(Kind.OWN_NIC, 0, 0, 0);
  public static final PathId OWN_GPUS = new PathId(Kind.OWN_GPUS, 0, 0, 0);

  /** What a path carries. */
  public enum Kind {
    TRANSFERS,
    /** The sends and signals to all of the peer's inboxes. */
    MESSAGES,
    /** Ordinary actor messages, for the remoting module. */
    LANE,
    /** The transfers on a further rail. */
    RAIL,
    /** A rail's pings, and a copy of each handshake. */
    CONTROL,
    /** The transfers that wait for a rail. It never connects. */
    PARKING,
    /** The transfers whose memory the NICs of no rail have registered. */
    MAIN_NICS,
    /** Nothing. It connects to show that a faster transport works again. */
    TRIAL,
    /** A node's atomics on those of its own words whose atomics run on its NIC. */
    OWN_NIC,
    /** A node's copies from or to its own GPUs. */
    OWN_GPUS
  }

  public PathId {
    requireNonNull(kind, "kind");
    if (((initiatorNic | targetNic | stripe) & -Home.MOST_NICS) != 0) {
      throw new IllegalArgumentException(
          "a path's NICs and stripe must be below " + Home.MOST_NICS);
    }
  }

  public static PathId between(int initiatorNic, int targetNic) {
    return (initiatorNic | targetNic) == 0
        ? MAIN
        : new PathId(Kind.TRANSFERS, initiatorNic, targetNic, 0);
  }

  /** The first rail's transfers take the main path. */
  public static PathId ofRail(int rail) {
    return rail == 0 ? MAIN : new PathId(Kind.RAIL, 0, 0, rail);
  }

  public static PathId ofControl(int rail) {
    return new PathId(Kind.CONTROL, 0, 0, rail);
  }

  public static PathId ofStripe(int stripe) {
    return new PathId(Kind.TRANSFERS, 0, 0, stripe);
  }

  /** Whether this path carries a rail's transfers. */
  public boolean carriesRail() {
    return kind == Kind.RAIL || equals(MAIN);
  }

  /** Whether this path joins particular NICs, for the memory that no rail suits. */
  public boolean runsBesideRails() {
    return kind == Kind.MAIN_NICS || (kind == Kind.TRANSFERS && (initiatorNic | targetNic) != 0);
  }

  /** Whether the path's carrier is a channel, and not a link. */
  public boolean hasChannel() {
    return kind == Kind.MESSAGES || kind == Kind.LANE || kind == Kind.CONTROL;
  }
}

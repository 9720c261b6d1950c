package dev.remora.internal.metrics;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The catalogue of meters. Their names and tags are public; see docs/operate/metrics.md. */
public enum Metric {
  OPERATIONS(
      "remora.operations",
      null,
      "Operations of this node that completed",
      "operation",
      "transport"),
  BYTES("remora.transferred", "bytes", "What those operations moved", "operation", "transport"),
  LATENCY(
      "remora.latency",
      null,
      "From submission to completion, of a sample of them",
      "operation",
      "transport"),
  FAILURES("remora.failures", null, "Operations of this node that failed", "reason"),
  IN_FLIGHT("remora.in.flight", null, "Operations of this node without a result"),
  BACKLOG(
      "remora.backlog",
      null,
      "Transfers and messages that this node's paths hold, posted or waiting"),
  REGIONS("remora.regions", null, "Regions, with those of inboxes and of the pool"),
  PINNED("remora.pinned", "bytes", "The size of all regions"),
  PINNED_LIMIT("remora.pinned.limit", "bytes", "The most that regions may take"),
  POOL_IDLE("remora.pool.idle", "bytes", "Pinned memory that waits in the pool"),
  CONNECTIONS("remora.connections", null, "Connections that are up", "transport", "direction"),
  RECONNECTIONS(
      "remora.reconnections", null, "Outbound connections that replaced a lost one", "transport"),
  FALLBACKS(
      "remora.fallbacks",
      null,
      "Outbound connections that were made after a faster transport could not be used",
      "transport",
      "skipped"),
  PATHS(
      "remora.paths",
      null,
      "Paths to the peers that have several, by their number",
      "path",
      "state"),
  PATH_BYTES(
      "remora.paths.transferred",
      "bytes",
      "What this node's transfers have moved over those paths",
      "path"),
  PATH_FAILURES(
      "remora.paths.failures", null, "How often one of those paths has gone down", "path"),
  BROADCAST_RECEIVED(
      "remora.broadcast.received",
      "bytes",
      "The blocks that this node has got for fetches and broadcasts",
      "transport"),
  BROADCAST_COPIES(
      "remora.broadcast.copies",
      null,
      "Sources and copies, whole or not, that this node serves to others"),
  BROADCAST_SKIPS(
      "remora.broadcast.skips",
      null,
      "How often a fetch or broadcast target here has left the node that it got from",
      "reason"),
  REMOTING_MESSAGES(
      "remora.remoting.messages",
      null,
      "Actor messages that this node has sent, over a lane or over Artery",
      "transport"),
  REMOTING_PEERS(
      "remora.remoting.peers",
      null,
      "Nodes that this node's actor messages go to, over a lane or over Artery",
      "transport"),
  REMOTING_DROPPED(
      "remora.remoting.dropped",
      null,
      "Actor messages that the remoting module has dropped",
      "reason"),
  REMOTING_QUEUED(
      "remora.remoting.queued",
      "bytes",
      "Actor messages that wait for a lane or for its acknowledgement");

  final String meterName;
  final @Nullable String unit;
  final String description;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<String> tags;

  Metric(String meterName, @Nullable String unit, String description, String... tags) {
    this.meterName = meterName;
    this.unit = unit;
    this.description = description;
    this.tags = List.of(tags);
  }

  /** The meter's name, unit and tags. */
  @Override
  public String toString() {
    return meterName + (unit == null ? "" : " in " + unit) + " " + tags;
  }
}

package dev.remora.internal.verbs;

import dev.remora.internal.verbs.core.NicSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How to open a device and set up its queue pairs. The caller has checked the ranges. Limits are
 * upper bounds, lowered to what the device and the peer can do.
 *
 * @param device a {@link NicSelector}, or empty for the one with the fastest active port
 * @param port the port's number, or 0 for the fastest that is active
 * @param gidIndex the slot in the port's GID table, or -1 to choose one
 * @param sendQueueDepth the most requests that a queue pair holds
 * @param mtu the largest path MTU in bytes, a power of two from 256 to 4096
 * @param ackTimeout a packet is sent again after 4.096 microseconds times two to this power
 * @param retryCount how often a packet is sent again before the connection fails
 * @param rnrRetry the same for a receiver that is not ready; 7 is for ever.
 * @param minRnrTimer the code of the pause that a sender is asked to make in that case
 * @param maxOutstandingReads the most RDMA reads in flight on a queue pair
 * @param pkeyIndex the slot in the port's partition table
 * @param hopLimit the most routers that a packet may pass
 * @param serviceLevel the InfiniBand service level, or the Ethernet priority
 * @param trafficClass the traffic class in the routing header
 * @param psn the first packet sequence number, or -1 for a random one
 * @param maxInlineBytes writes and packets of messages up to this size travel inside their request
 * @param maxChunkBytes the most bytes that one request moves
 * @param settleTime the wait between reaching RTS and the first post, which some fabrics need
 * @param otherDevices selectors of more devices to open, {@link #ALL_DEVICES} or {@link
 *     #AUTO_DEVICES}
 * @param gidFilter narrows the choice of a GID, unless its index is given
 * @param memoryWindows whether grants are memory windows; empty to go by the provider
 * @param gpuDirect whether NICs reach GPU memory; empty to go by their distance on the PCI tree
 * @param stripe whether all open NICs serve all host memory; empty to go by the memlock limit
 */
public record VerbsSettings(
    String device,
    int port,
    int gidIndex,
    int sendQueueDepth,
    int mtu,
    int ackTimeout,
    int retryCount,
    int rnrRetry,
    int minRnrTimer,
    int maxOutstandingReads,
    int pkeyIndex,
    int hopLimit,
    int serviceLevel,
    int trafficClass,
    int psn,
    int maxInlineBytes,
    long maxChunkBytes,
    Duration settleTime,
    QpType qpType,
    List<String> otherDevices,
    GidFilter gidFilter,
    Optional<Boolean> memoryWindows,
    Optional<Boolean> gpuDirect,
    Optional<Boolean> stripe)
    implements NicSettings {

  public static final List<String> ALL_DEVICES = List.of("all");

  /** All usable devices if the node stripes, and else none. */
  public static final List<String> AUTO_DEVICES = List.of("auto");
}

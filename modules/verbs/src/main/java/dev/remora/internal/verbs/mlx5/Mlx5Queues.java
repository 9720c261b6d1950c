package dev.remora.internal.verbs.mlx5;

import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5DV_OBJ_CQ;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5DV_OBJ_QP;
import static dev.remora.internal.verbs.raw.Mlx5Constants.MLX5_SEND_WQE_BB;

import dev.remora.internal.transport.base.Fault;
import dev.remora.internal.transport.base.TransportException;
import dev.remora.internal.verbs.core.Calls;
import dev.remora.internal.verbs.core.CompletionQueue;
import dev.remora.internal.verbs.core.DeviceList;
import dev.remora.internal.verbs.core.Nic;
import dev.remora.internal.verbs.core.QueuePair;
import dev.remora.internal.verbs.core.Undo;
import dev.remora.internal.verbs.core.WatchedQueue;
import dev.remora.internal.verbs.raw.Libmlx5;
import dev.remora.internal.verbs.raw.Mlx5Cqe64;
import dev.remora.internal.verbs.raw.Mlx5dvCq;
import dev.remora.internal.verbs.raw.Mlx5dvObj;
import dev.remora.internal.verbs.raw.Mlx5dvQp;
import dev.remora.internal.verbs.rc.LinkQueues;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The send queue and the completion queue of a link on an mlx5 device, taken over from libmlx5.
 *
 * <p>The library's own indices stand still from then on, so its post, poll and arm must never be
 * called on them. It still changes their state and destroys them: it knows that the completion
 * queue has been handed out, and does not sweep it. The rings are gone once that has happened.
 */
public record Mlx5Queues(Mlx5Requests requests, Mlx5Completions completions) {
  private static final String OR_AUTO = "set remora.verbs.qp-type = auto";

  /** Throws, with the reason and the fix, unless this device's queues can be taken over. */
  public static void requireSupport(DeviceList.Entry device) {
    String problem = problem(device);
    if (problem != null) {
      throw new TransportException(Fault.UNSUPPORTED, "qp-type mlx5dv " + problem);
    }
  }

  private static @Nullable String problem(DeviceList.Entry device) {
    String architecture = System.getProperty("os.arch", "");
    if (!Mlx5Doorbell.worksOn(architecture)) {
      return "needs x86-64, as Java has no barrier for device memory on %s; %s"
          .formatted(architecture, OR_AUTO);
    }
    if (!Libmlx5.isPresent()) {
      return "needs %s, which is missing or too old; install rdma-core (on Debian and Ubuntu: ibverbs-providers), or %s"
          .formatted(Libmlx5.NAME, OR_AUTO);
    }
    if (!Libmlx5.isSupported(device.address())) {
      return "needs an mlx5 device, and %s is none; name one in remora.verbs.device, or %s"
          .formatted(device.name(), OR_AUTO);
    }
    // With this, libmlx5 makes queue pairs that demand a checksum in each request.
    return System.getenv("MLX5_QP_SIGNATURE") == null
        ? null
        : "does not sign requests; unset MLX5_QP_SIGNATURE, or " + OR_AUTO;
  }

  /** Makes a link's queues, and leaves it to {@code undo} to free them if the caller then fails. */
  public static LinkQueues create(Nic nic, Undo undo) {
    WatchedQueue watched = WatchedQueue.create(nic, nic.queueDepth(), undo);
    QueuePair queuePair =
        undo.add(QueuePair.create(nic.domain(), watched.completions(), nic.linkShape()));
    Mlx5Queues rings = takeOver(queuePair, watched.completions());
    return LinkQueues.of(
        nic,
        queuePair,
        new DirectCompletions(watched, rings.completions),
        _ -> rings.requests,
        undo);
  }

  /** Nothing may have been posted, and no other queue may end in {@code completions}. */
  private static Mlx5Queues takeOver(QueuePair queuePair, CompletionQueue completions) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment objects = Mlx5dvObj.TYPE.allocate(arena);
      MemorySegment qp = Mlx5dvQp.TYPE.allocate(arena);
      MemorySegment cq = Mlx5dvCq.TYPE.allocate(arena);
      Mlx5dvObj.QP_IN.set(objects, queuePair.address());
      Mlx5dvObj.QP_OUT.set(objects, qp.address());
      Mlx5dvObj.CQ_IN.set(objects, completions.address());
      Mlx5dvObj.CQ_OUT.set(objects, cq.address());
      Calls.check("mlx5dv_init_obj", Libmlx5.initObj(objects, MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ));

      int blocks = Mlx5dvQp.SQ_WQE_CNT.get(qp);
      int stride = Mlx5dvQp.SQ_STRIDE.get(qp);
      int entries = Mlx5dvCq.CQE_CNT.get(cq);
      int entryBytes = Mlx5dvCq.CQE_SIZE.get(cq);
      long leastEntryBytes = Mlx5Cqe64.TYPE.size();
      if (stride != MLX5_SEND_WQE_BB
          || Integer.bitCount(blocks) != 1
          || blocks < Mlx5Requests.mostBlocks(queuePair.shape())
          || blocks > Mlx5SendQueue.MAX_BLOCKS
          || Integer.bitCount(entries) != 1
          || (entryBytes != leastEntryBytes && entryBytes != 2 * leastEntryBytes)) {
        throw new TransportException(
            Fault.UNSUPPORTED,
            "qp-type mlx5dv cannot use a send queue of %d blocks of %d bytes with %d completions of %d bytes; %s"
                .formatted(blocks, stride, entries, entryBytes, OR_AUTO));
      }
      var sends = new Mlx5SendQueue(qp);
      return new Mlx5Queues(new Mlx5Requests(sends, queuePair), new Mlx5Completions(cq, sends));
    }
  }
}

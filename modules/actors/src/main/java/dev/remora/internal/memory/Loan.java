package dev.remora.internal.memory;

import dev.remora.RdmaBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.Done;

/**
 * A read-only grant of the range behind one of this node's handles. It dies with that handle.
 *
 * @param ended completes when no byte can move through it any more
 */
public record Loan(RdmaBuffer buffer, CompletableFuture<Done> ended, Runnable end) {}

package dev.remora.internal.runtime;

import java.util.stream.Stream;

/**
 * Bounds the recursion of a chain of futures that are already complete. In {@code
 * put(..).thenCompose(next)}, each such future runs {@code next} on the caller's stack; one that
 * completes later lets the stack unwind.
 */
public final class CallDepth {
  /**
   * Walking the stack takes microseconds, so it is done once in many calls while the stack does not
   * grow.
   */
  private static final int MOST_CALLS_PER_WALK = 128;

  private static final int FEWEST_CALLS_PER_WALK = 8;

  /** A stack of up to so many frames may grow. */
  private static final int SHALLOW_FRAMES = 256;

  /** A deeper stack may be a chain that goes on from other calls than those that were refused. */
  private static final int MOST_FRAMES = 768;

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO);
  private static final ThreadLocal<CallDepth> OF_THREAD = ThreadLocal.withInitial(CallDepth::new);

  private int callsPerWalk = FEWEST_CALLS_PER_WALK;
  private int callsLeft = FEWEST_CALLS_PER_WALK;
  private long lastFrames;

  private CallDepth() {}

  /** Whether the calling thread may be given a future that is already complete. */
  public static boolean allowsCompletedFuture() {
    CallDepth own = OF_THREAD.get();
    return --own.callsLeft > 0 || own.walk();
  }

  private boolean walk() {
    long frames = STACK.walk(Stream::count);
    boolean grown = frames > lastFrames;
    boolean allowed = frames <= (grown ? SHALLOW_FRAMES : MOST_FRAMES);
    lastFrames = frames;
    callsPerWalk = grown ? FEWEST_CALLS_PER_WALK : Math.min(2 * callsPerWalk, MOST_CALLS_PER_WALK);
    // The next future may complete before its continuation is added, and so unwind nothing.
    callsLeft = allowed ? callsPerWalk : 0;
    return allowed;
  }
}

package dev.remora.internal.runtime;

/**
 * Bounds the recursion of a chain of futures that are already complete. In {@code
 * put(..).thenCompose(next)}, each such future runs {@code next} on the caller's stack; one that
 * completes later lets the stack unwind.
 */
public final class CallDepth {
  /** Walking the stack takes microseconds, so it is done only once in so many calls. */
  private static final int CALLS_PER_WALK = 256;

  /** With the frames of those calls on top, this stays well below a default stack of 1 MiB. */
  private static final int MOST_FRAMES = 512;

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO);
  private static final ThreadLocal<CallDepth> OF_THREAD = ThreadLocal.withInitial(CallDepth::new);

  private int callsLeft = CALLS_PER_WALK;

  private CallDepth() {}

  /** Whether the calling thread may be given a future that is already complete. */
  public static boolean allowsCompletedFuture() {
    CallDepth own = OF_THREAD.get();
    return --own.callsLeft > 0 || own.walk();
  }

  private boolean walk() {
    boolean shallow = STACK.walk(frames -> frames.skip(MOST_FRAMES).findAny().isEmpty());
    callsLeft = shallow ? CALLS_PER_WALK : 0;
    return shallow;
  }
}

package dev.remora.internal.remoting.lane;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which frame a lane writes next. Messages go in their outbox's order, except that a large
 * one steps aside into a line of its own. The later messages for its recipient follow it there. The
 * lines take turns, so a huge message holds up only its own recipient.
 */
final class Scheduler {
  private static final int TURN_BYTES = 64 << 10;

  /** About what one {@link #write} copies. */
  private static final int PUMP_BYTES = 256 << 10;

  /** What a step counts against a turn beside its bytes. */
  private static final int STEP_BYTES = 32;

  private static final class Line {
    final int key;
    final Deque<Outgoing> messages = new ArrayDeque<>();
    int stream;

    // The state of the first message.
    int position = FrameWriter.UNSTARTED;
    boolean inWindow;
    boolean awaitsMemory;
    @Nullable LentPieces pieces;

    Line(int key) {
      this.key = key;
    }
  }

  private final Outbox outbox;
  private final SendWindow window;
  private final FrameWriter frames;
  private final Egress egress;
  private final Lender lender;
  private final Runnable wake;
  private final int peerLimit;

  private final Line main = new Line(Frame.ANY_KEY);
  private final Map<Integer, Line> aside = new HashMap<>();

  /** The lines aside that have no stream, and those that have one. */
  private final Deque<Line> waiting = new ArrayDeque<>();

  private final Deque<Line> active = new ArrayDeque<>();
  private final @Nullable Line[] byStream = new Line[Frame.STREAMS];
  private final Deque<Barrier> barriers = new ArrayDeque<>();
  private Deque<Entry> incoming = new ArrayDeque<>();
  private boolean mainsTurn;
  private boolean full;
  private boolean mayActivate;
  private boolean mayPassBarriers;

  Scheduler(
      Outbox outbox,
      SendWindow window,
      FrameWriter frames,
      Egress egress,
      Lender lender,
      Runnable wake,
      int peerLimit) {
    this.outbox = outbox;
    this.window = window;
    this.frames = frames;
    this.egress = egress;
    this.lender = lender;
    this.wake = wake;
    this.peerLimit = peerLimit;
    byStream[0] = main;
  }

  /** Commits some frames. Returns zero if nothing happened. */
  int write() {
    full = false;
    int total = 0;
    for (int idle = 0; idle < 2 && total < PUMP_BYTES && !full; ) {
      int bytes = mainsTurn ? writeMain() : writeAside();
      // A line that finds the channel full keeps its turn, or a busy other line would starve it.
      mainsTurn ^= bytes > 0 || !full;
      idle = bytes == 0 ? idle + 1 : 0;
      total += bytes;
    }
    if (mayPassBarriers) {
      passBarriers();
    }
    return total;
  }

  /** Whether some message has bytes that are not written yet. */
  boolean hasUnwritten() {
    return !main.messages.isEmpty() || !aside.isEmpty() || !incoming.isEmpty();
  }

  void onAcknowledged() {
    mayActivate = true;
    mayPassBarriers = !barriers.isEmpty();
  }

  /** Returns false if no message on that stream waits for its memory. */
  boolean tryResume(int stream) {
    Line line = lineOn(stream);
    if (line == null || !line.awaitsMemory) {
      return false;
    }
    line.awaitsMemory = false;
    return true;
  }

  /** Returns false if no piece on that stream waits for an answer. */
  boolean tryAnswerPiece(int stream, boolean taken) {
    Line line = lineOn(stream);
    if (line == null || line.pieces == null || !line.pieces.awaitsAnswer()) {
      return false;
    }
    line.position += line.pieces.onAnswer(taken);
    return true;
  }

  /** Frees the pieces that are still lent. */
  void close() {
    for (Line line : byStream) {
      if (line != null && line.pieces != null) {
        line.pieces.close();
      }
    }
  }

  /** All that was taken from the outbox, and has not been written whole. */
  List<Entry> unwritten() {
    List<Entry> entries = new ArrayList<>(incoming);
    entries.addAll(barriers);
    entries.addAll(main.messages);
    aside.values().forEach(line -> entries.addAll(line.messages));
    return entries;
  }

  private @Nullable Line lineOn(int stream) {
    return stream >= 0 && stream < Frame.STREAMS ? byStream[stream] : null;
  }

  private int writeMain() {
    int total = 0;
    for (int bytes = 1; bytes > 0 && total < TURN_BYTES; total += bytes) {
      bytes = !main.messages.isEmpty() ? writeFrame(main) : trySortNext() ? STEP_BYTES : 0;
    }
    return total;
  }

  /** Moves the outbox's next entry to its line. Returns false if there is none, or it must wait. */
  private boolean trySortNext() {
    if (incoming.isEmpty() && outbox.hasEntries()) {
      incoming = outbox.takeAll(incoming);
    }
    Entry next = incoming.peek();
    if (next == null || (next instanceof Outgoing any && any.isForAnyActor() && !aside.isEmpty())) {
      return false;
    }
    incoming.remove();
    if (next instanceof Outgoing message) {
      sort(message);
    } else {
      barriers.add((Barrier) next);
      mayPassBarriers = true;
    }
    return true;
  }

  private void sort(Outgoing message) {
    if (message.size() > peerLimit) {
      outbox.release(message);
      egress.onTooLarge(message, peerLimit);
      return;
    }
    Line line = aside.isEmpty() ? null : aside.get(message.key);
    if (line == null && message.isLarge() && !message.isForAnyActor()) {
      line = new Line(message.key);
      aside.put(line.key, line);
      waiting.add(line);
      mayActivate = true;
    }
    (line == null ? main : line).messages.add(message);
  }

  /** Gives one turn to the first line aside that can use it. */
  private int writeAside() {
    if (mayActivate) {
      activate();
    }
    int total = 0;
    for (int left = active.size(); left > 0 && total == 0 && !full; left--) {
      Line line = active.element();
      total = takeTurn(line);
      if (total > 0 || !full) {
        endTurn(active.remove());
      }
    }
    return total;
  }

  private int takeTurn(Line line) {
    int total = 0;
    while (total < TURN_BYTES && !line.messages.isEmpty()) {
      boolean large = line.messages.element().isLarge();
      int bytes = writeFrame(line);
      total += bytes;
      // After a large message, the lines that wait get the stream.
      if (bytes == 0 || (large && !line.inWindow)) {
        break;
      }
    }
    return total;
  }

  private void endTurn(Line line) {
    if (line.inWindow) {
      active.add(line);
      return;
    }
    byStream[line.stream] = null;
    mayActivate = true;
    if (line.messages.isEmpty()) {
      aside.remove(line.key);
    } else {
      waiting.add(line);
    }
  }

  private void activate() {
    mayActivate = false;
    for (Iterator<Line> lines = waiting.iterator();
        lines.hasNext() && active.size() < Frame.STREAMS - 1; ) {
      Line line = lines.next();
      if (window.tryEnter(line.messages.element())) {
        lines.remove();
        line.inWindow = true;
        line.stream = Arrays.asList(byStream).indexOf(null);
        byStream[line.stream] = line;
        active.add(line);
      }
    }
  }

  /** Returns about the frame's bytes, or zero if the line must wait. */
  private int writeFrame(Line line) {
    Outgoing message = line.messages.element();
    line.inWindow = line.inWindow || window.tryEnter(message);
    if (!line.inWindow || line.awaitsMemory) {
      return 0;
    }
    if (message.size() > Frame.PIECE_BYTES) {
      LentPieces pieces = piecesOf(line, message);
      if (pieces != null && pieces.tryAdvance()) {
        return writePiece(pieces, line.stream);
      }
    }
    int before = line.position;
    int after = frames.write(message, line.stream, before);
    if (after == FrameWriter.NO_ROOM) {
      full = true;
      return 0;
    }
    line.position = after;
    line.awaitsMemory = before == FrameWriter.UNSTARTED && message.size() > Frame.HUGE_BYTES;
    if (after == FrameWriter.lengthOf(message)) {
      window.onWritten(line.messages.remove());
      line.position = FrameWriter.UNSTARTED;
      line.inWindow = false;
      line.pieces = null;
    }
    return STEP_BYTES + after - before;
  }

  /** Lending may start anywhere in the payload, since a new lane's peer has no rails at first. */
  private @Nullable LentPieces piecesOf(Line line, Outgoing message) {
    if (line.pieces == null && line.position != FrameWriter.UNSTARTED && lender.isWorthwhile()) {
      int from = message.size() - (FrameWriter.lengthOf(message) - line.position);
      if (from >= 0) {
        line.pieces = new LentPieces(lender, wake, message.payload.bytes(), from);
      }
    }
    return line.pieces;
  }

  private int writePiece(LentPieces pieces, int stream) {
    if (!pieces.hasPieceToWrite()) {
      return 0;
    }
    boolean written = pieces.tryWrite(frames, stream);
    full |= !written;
    return written ? STEP_BYTES : 0;
  }

  private void passBarriers() {
    mayPassBarriers = false;
    Stream<Outgoing> firsts =
        Stream.concat(Stream.of(main), aside.values().stream())
            .flatMap(line -> Stream.ofNullable(line.messages.peek()));
    long oldest =
        Stream.concat(firsts, window.written().stream())
            .mapToLong(it -> it.place)
            .min()
            .orElse(Long.MAX_VALUE);
    while (!barriers.isEmpty() && barriers.element().place < oldest) {
      Barrier barrier = barriers.remove();
      outbox.release(barrier);
      barrier.run();
    }
  }
}

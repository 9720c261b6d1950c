package dev.remora;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.remora.internal.model.Action;
import dev.remora.internal.model.FormatVersion;
import dev.remora.internal.model.Handle;
import dev.remora.internal.transport.spi.Verb;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link RdmaOp} as Jackson stores it. Each kind has only its own fields. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
final class OpForm {
  private int v;
  private String op = "";
  private long tag;
  private long timeoutNanos;
  private @Nullable RdmaBuffer source;
  private @Nullable RdmaBuffer target;

  /** The sources of a gather, or the targets of a scatter or a broadcast. */
  private @Nullable List<RdmaBuffer> buffers;

  private long @Nullable [] offsets;
  private long @Nullable [] targetOffsets;
  private int rowSize;
  private long operand;
  private long update;
  private @Nullable RdmaInbox inbox;
  private @Nullable Integer immediate;
  private long total;
  private @Nullable List<RdmaOp> parts;

  private void write(Action action) {
    switch (action) {
      case Action.Move it -> {
        ends(it.kind().label(), it.source(), it.target());
        write(it.notice());
      }
      case Action.Gather it -> {
        ends("gather", null, it.target());
        buffers = it.sources().stream().map(RdmaBuffer::new).toList();
        write(it.notice());
      }
      case Action.Scatter it -> {
        ends("scatter", it.source(), null);
        buffers = it.targets().stream().map(RdmaBuffer::new).toList();
      }
      case Action.Broadcast it -> {
        ends("broadcast", it.source(), null);
        buffers = it.targets().stream().map(RdmaBuffer::new).toList();
      }
      case Action.Rows it -> {
        ends("rows", it.source(), it.target());
        offsets = it.offsets();
        targetOffsets = it.targetOffsets();
        rowSize = it.rowSize();
      }
      case Action.Atomic it -> {
        ends(it.verb() == Verb.FETCH_ADD ? "fetch-add" : "compare-swap", null, it.word());
        operand = it.operand();
        update = it.update();
      }
      case Action.Send it -> {
        ends("send", it.source(), null);
        inbox = new RdmaInbox(it.inbox());
        it.immediate().ifPresent(value -> immediate = value);
      }
      case Action.Await it -> {
        op = "await";
        inbox = new RdmaInbox(it.inbox());
        total = it.total();
      }
      case Action.Group it -> {
        op = it.ordered() ? "sequence" : "batch";
        parts = RdmaInternals.partsOf(it);
      }
    }
  }

  private void write(Action.@Nullable Notice notice) {
    if (notice != null) {
      inbox = new RdmaInbox(notice.inbox());
      immediate = notice.immediate();
    }
  }

  private void ends(String kind, @Nullable Handle from, @Nullable Handle to) {
    op = kind;
    source = from == null ? null : new RdmaBuffer(from);
    target = to == null ? null : new RdmaBuffer(to);
  }

  private RdmaOp read() {
    return switch (op) {
      case "put" -> notifying(RdmaOp.put(need(source), need(target)));
      case "gather" -> notifying(RdmaOp.put(need(buffers), need(target)));
      case "get" -> RdmaOp.get(need(source), need(target));
      case "scatter" -> RdmaOp.get(need(source), need(buffers));
      case "broadcast" -> RdmaOp.broadcast(need(source), need(buffers));
      case "copy" -> RdmaOp.copy(need(source), need(target));
      case "rows" ->
          targetOffsets == null
              ? RdmaOp.getRows(need(source), need(offsets), rowSize, need(target))
              : RdmaOp.getRows(need(source), need(offsets), rowSize, need(target), targetOffsets);
      case "fetch-add" -> RdmaOp.fetchAdd(need(target), operand);
      case "compare-swap" -> RdmaOp.compareSwap(need(target), operand, update);
      case "send" -> {
        RdmaOp.Send send =
            source == null
                ? RdmaOp.signal(need(inbox), need(immediate))
                : RdmaOp.send(source, need(inbox));
        yield immediate == null ? send : send.withImmediate(immediate);
      }
      case "await" -> RdmaOp.awaitArrivals(need(inbox), total);
      case "batch" -> RdmaOp.batch(need(parts));
      case "sequence" -> RdmaOp.sequence(need(parts));
      default ->
          throw new IllegalArgumentException(
              "this version of Remora does not know that kind of operation; upgrade it");
    };
  }

  private RdmaOp notifying(RdmaOp.Put put) {
    return inbox == null ? put : put.notifying(inbox, need(immediate));
  }

  private <T> T need(@Nullable T field) {
    if (field == null) {
      throw new IllegalArgumentException(
          "this " + op + " operation lacks a field, so it is damaged");
    }
    return field;
  }

  static final class Writer extends StdConverter<RdmaOp, OpForm> {
    @Override
    public OpForm convert(RdmaOp op) {
      OpForm form = new OpForm();
      form.v = FormatVersion.CURRENT;
      form.tag = op.tag();
      form.timeoutNanos = op.timeoutNanos;
      form.write(op.action);
      return form;
    }
  }

  static final class Reader extends StdConverter<OpForm, RdmaOp> {
    @Override
    public RdmaOp convert(OpForm form) {
      FormatVersion.check("operation", form.v);
      RdmaOp op = form.read().withTag(form.tag);
      return form.timeoutNanos == 0 ? op : op.withTimeout(Duration.ofNanos(form.timeoutNanos));
    }
  }
}

package dev.remora;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.remora.internal.value.FormatVersion;
import java.time.Duration;

/** An {@link RdmaOp} as Jackson stores it. */
@JsonIgnoreProperties(ignoreUnknown = true)
record OpForm(int v, String op, RdmaBuffer source, RdmaBuffer target, long tag, long timeoutNanos) {
  static final class Writer extends StdConverter<RdmaOp, OpForm> {
    @Override
    public OpForm convert(RdmaOp op) {
      return new OpForm(
          FormatVersion.CURRENT,
          op.move.kind().label(),
          new RdmaBuffer(op.move.source()),
          new RdmaBuffer(op.move.target()),
          op.tag(),
          op.timeout().toNanos());
    }
  }

  static final class Reader extends StdConverter<OpForm, RdmaOp> {
    @Override
    public RdmaOp convert(OpForm form) {
      FormatVersion.check("operation", form.v);
      RdmaOp op =
          switch (form.op) {
            case "put" -> RdmaOp.put(form.source, form.target);
            case "get" -> RdmaOp.get(form.source, form.target);
            case "copy" -> RdmaOp.copy(form.source, form.target);
            case null, default ->
                throw new IllegalArgumentException(
                    "this version of Remora does not know that kind of operation; upgrade it");
          };
      return op.withTag(form.tag).withTimeout(Duration.ofNanos(form.timeoutNanos));
    }
  }
}

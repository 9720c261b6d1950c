package dev.remora;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.remora.RdmaResult.Completed;
import dev.remora.RdmaResult.Failed;
import dev.remora.RdmaResult.Outcome;
import dev.remora.RdmaResult.Reason;
import dev.remora.internal.model.FormatVersion;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An {@link RdmaResult} as Jackson stores it. One with a reason is a failure. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
record ResultForm(
    int v,
    long tag,
    @Nullable Long bytes,
    @Nullable String transport,
    @Nullable String reason,
    @Nullable String outcome,
    @Nullable String message,
    @Nullable Long previous,
    @Nullable List<RdmaResult> parts,
    @Nullable Boolean staged) {

  static final class Writer extends StdConverter<RdmaResult, ResultForm> {
    @Override
    public ResultForm convert(RdmaResult result) {
      int v = FormatVersion.CURRENT;
      List<RdmaResult> parts = result.parts().isEmpty() ? null : result.parts();
      return switch (result) {
        case Completed it ->
            new ResultForm(
                v,
                it.tag(),
                it.bytes(),
                it.transport(),
                null,
                null,
                null,
                it.previous() == 0 ? null : it.previous(),
                parts,
                it.isStaged() ? true : null);
        case Failed it ->
            new ResultForm(
                v,
                it.tag(),
                null,
                null,
                it.reason().name(),
                it.outcome().name(),
                it.message(),
                null,
                parts,
                null);
      };
    }
  }

  static final class Reader extends StdConverter<ResultForm, RdmaResult> {
    @Override
    public RdmaResult convert(ResultForm form) {
      FormatVersion.check("result", form.v);
      List<RdmaResult> parts = form.parts == null ? List.of() : List.copyOf(form.parts);
      if (form.reason == null) {
        return new Completed(
            form.tag,
            requireNonNull(form.bytes, "bytes"),
            requireNonNull(form.transport, "transport"),
            form.previous == null ? 0 : form.previous,
            parts,
            Boolean.TRUE.equals(form.staged));
      }
      // A newer node may know more reasons than this one.
      Reason reason =
          Stream.of(Reason.values())
              .filter(known -> known.name().equals(form.reason))
              .findAny()
              .orElse(Reason.TRANSPORT_ERROR);
      Outcome outcome =
          Outcome.NOT_APPLIED.name().equals(form.outcome) ? Outcome.NOT_APPLIED : Outcome.UNKNOWN;
      return new Failed(form.tag, reason, outcome, requireNonNull(form.message, "message"), parts);
    }
  }
}

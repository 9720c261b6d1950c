package dev.remora.internal.endpoint.replica;

import java.util.List;

/**
 * The end of a request.
 *
 * @param writes the table's count of writes by then; the request changes nothing after that
 * @param more whether a further page follows
 */
public record Answer(long id, long writes, Outcome outcome, List<Entry> entries, boolean more) {

  /** What has become of a request. */
  public enum Outcome {
    DONE,
    CANCELLED,
    /** It is so old that the table does not know whether it was applied. */
    FORGOTTEN
  }
}

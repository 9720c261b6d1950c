package dev.remora.internal.benchmarks.messages;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.remora.internal.benchmarks.app.Tally;
import dev.remora.internal.benchmarks.drive.Round;
import dev.remora.internal.benchmarks.pair.Mismatch;
import dev.remora.internal.benchmarks.pair.RunFailure;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** A line of JSON from a {@link MessageNode}, among the lines of its log. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
sealed interface Answer {
  String PREFIX = "answer ";
  ObjectMapper JSON = newMapper();

  /**
   * A node's counters.
   *
   * @param sent the meter {@code remora.remoting.messages} by transport; empty with remoting off
   */
  record Status(String address, long compilerMillis, Map<String, Long> sent) implements Answer {
    long sentOver(String transport) {
      return sent.getOrDefault(transport, 0L);
    }
  }

  /**
   * A round's {@link Tally}.
   *
   * @param latencies how often each number of nanoseconds was seen
   */
  record Ran(long sent, long replies, long nanos, long heapBytes, Map<Long, Long> latencies)
      implements Answer {
    static Ran of(Tally tally, long heapBytes) {
      Map<Long, Long> latencies = new HashMap<>();
      tally
          .latencies()
          .recordedValues()
          .forEach(it -> latencies.put(it.getValueIteratedTo(), it.getCountAtValueIteratedTo()));
      return new Ran(tally.sent(), tally.replies(), tally.nanos(), heapBytes, latencies);
    }

    Histogram histogram() {
      Histogram all = Round.newLatencies();
      latencies.forEach(all::recordValueWithCount);
      return all;
    }
  }

  record Failed(String reason, boolean mismatch) implements Answer {}

  static Failed failure(Throwable thrown) {
    return new Failed(RunFailure.describe(thrown), thrown.getCause() instanceof Mismatch);
  }

  static Answer parse(String line) {
    try {
      return JSON.readValue(line.substring(PREFIX.length()), Answer.class);
    } catch (JsonProcessingException e) {
      return failure(e);
    }
  }

  default String toLine() {
    return PREFIX + JSON.valueToTree(this);
  }

  private static ObjectMapper newMapper() {
    var mapper = new ObjectMapper();
    mapper.registerSubtypes(Answer.class.getPermittedSubclasses());
    return mapper;
  }
}
